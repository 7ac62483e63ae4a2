//! The distances that the interpreter has worked out in one room, so that asking again costs nothing.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::world::Agent;
use crate::base::grid::{Bits, Distances};
use crate::base::value::Value;
use crate::language::rule::CheckedRule;
use crate::language::rule::expr::{Distance, Uses};

/// The last for each `distance` or `nearest` in the rule, by its address.
#[derive(Default)]
pub(crate) struct KeptDistances(RefCell<FxHashMap<*const Distance, Kept>>);

struct Kept {
    distances: Rc<RefCell<Option<Distances>>>,
    agent: Agent,
    locals: Vec<Value>,
    /// Those that it reads, each with its place among all.
    layers: Vec<(usize, Rc<Bits>)>,
}

impl KeptDistances {
    /// How many rooms' worth of distances it may hold.
    pub(super) fn count(&self) -> usize {
        self.0.borrow().len()
    }

    pub(super) fn get(
        &self,
        rule: &CheckedRule,
        query: &Distance,
        agent: &Agent,
        locals: &[Value],
        layers: &[Rc<Bits>],
    ) -> Rc<RefCell<Option<Distances>>> {
        let mut all = self.0.borrow_mut();
        let kept = all.entry(query).or_insert_with(|| {
            let is_read = |&layer: &usize| {
                [&query.to, &query.through, &query.steps].iter().any(|part| part.reads_class(rule.layers[layer]))
            };
            let layers = (0..layers.len()).filter(is_read).map(|layer| (layer, layers[layer].clone())).collect();
            Kept { distances: Rc::default(), agent: agent.clone(), locals: locals.to_vec(), layers }
        });
        let reads = |uses| query.uses().intersects(uses);
        let has_changed = reads(Uses::AGENT) && kept.agent.cell != agent.cell
            || reads(Uses::HEADING | Uses::ARRIVED) && kept.agent.heading != agent.heading
            || reads(Uses::VARS) && kept.agent.vars != agent.vars
            || reads(Uses::LOCALS) && kept.locals != locals
            || kept.layers.iter().any(|(layer, cells)| *cells != layers[*layer]);
        if has_changed {
            kept.distances.take();
            kept.agent.clone_from(agent);
            kept.locals = locals.to_vec();
        }
        // The very same layer is quick to compare.
        kept.layers.iter_mut().for_each(|(layer, cells)| cells.clone_from(&layers[*layer]));
        kept.distances.clone()
    }
}

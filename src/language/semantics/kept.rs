//! The distances and regions that the interpreter has worked out in one room, so that asking again costs nothing.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::contents::{Agent, Contents};
use crate::base::grid::{Bits, Distances, Regions};
use crate::base::value::Value;
use crate::language::rule::CheckedRule;
use crate::language::rule::expr::{Expr, Uses};

#[derive(Default)]
pub(crate) struct KeptResults {
    pub(super) distances: Kept<Distances>,
    pub(super) regions: Kept<Regions>,
}

impl KeptResults {
    /// The bytes for each cell of the room, apart from those of the one that is being worked out.
    pub(super) fn bytes_a_cell(&self) -> usize {
        let others = |count: usize| count.saturating_sub(1);
        others(self.distances.0.borrow().len()) * Distances::BYTES_A_CELL
            + others(self.regions.0.borrow().len()) * size_of::<u32>()
    }
}

/// The last result of each query in the rule, by the address of the query's first part.
pub(super) struct Kept<T>(RefCell<FxHashMap<*const Expr, Entry<T>>>);

/// A result, and what it was worked out from.
struct Entry<T> {
    result: Rc<RefCell<Option<T>>>,
    agent: Agent,
    locals: Vec<Value>,
    joined: Option<Rc<Bits>>,
    /// Those that it reads, each with its place among all.
    layers: Vec<(usize, Arc<Bits>)>,
    values: Vec<(usize, Arc<Vec<i64>>)>,
}

/// All that a query can depend on, as it is now.
pub(super) struct Inputs<'a> {
    pub agent: &'a Agent,
    pub locals: &'a [Value],
    pub joined: Option<&'a Rc<Bits>>,
    pub contents: &'a Contents,
}

impl<T> Default for Kept<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<T> Kept<T> {
    /// A place for the result of the query with these parts. It is empty unless the result was left there when all that
    /// it depends on was as it is now.
    pub fn get(&self, rule: &CheckedRule, parts: [&Expr; 3], now: Inputs) -> Rc<RefCell<Option<T>>> {
        let Inputs { agent, locals, joined, contents: Contents { layers, values } } = now;
        let mut all = self.0.borrow_mut();
        let kept = all.entry(parts[0]).or_insert_with(|| {
            let is_read = |class| parts.iter().any(|part| part.reads_class(class));
            Entry {
                result: Rc::default(),
                agent: agent.clone(),
                locals: locals.to_vec(),
                joined: joined.cloned(),
                layers: layers.iter().cloned().enumerate().filter(|(at, _)| is_read(rule.layers[*at])).collect(),
                values: values.iter().cloned().enumerate().filter(|(at, _)| is_read(rule.values[*at].class)).collect(),
            }
        });
        let reads = |uses| parts.iter().any(|part| part.uses.intersects(uses));
        let has_changed = reads(Uses::AGENT) && kept.agent.cell != agent.cell
            || reads(Uses::HEADING | Uses::ARRIVED) && kept.agent.heading != agent.heading
            || reads(Uses::VARS) && kept.agent.vars != agent.vars
            || reads(Uses::LOCALS) && kept.locals != locals
            || reads(Uses::JOINED) && kept.joined.as_ref() != joined
            || kept.layers.iter().any(|(at, cells)| *cells != layers[*at])
            || kept.values.iter().any(|(at, held)| *held != values[*at]);
        if has_changed {
            kept.result.take();
            kept.agent.clone_from(agent);
            kept.locals = locals.to_vec();
        }
        // The very same allocation is quick to compare next time.
        kept.joined = joined.cloned();
        for (at, cells) in &mut kept.layers {
            cells.clone_from(&layers[*at]);
        }
        for (at, held) in &mut kept.values {
            held.clone_from(&values[*at]);
        }
        kept.result.clone()
    }
}

//! A cache of the distance maps and region labels computed in one room, so that a repeated query is not recomputed.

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
pub(crate) struct QueryCaches {
    pub(super) distances: QueryCache<Distances>,
    pub(super) regions: QueryCache<Regions>,
}

impl QueryCaches {
    /// Returns the cache's memory per cell of the room. It omits one result of each kind, because the caller counts the
    /// one that it is computing.
    pub(super) fn bytes_per_cell(&self) -> usize {
        let others = |count: usize| count.saturating_sub(1);
        others(self.distances.0.borrow().len()) * Distances::BYTES_PER_CELL
            + others(self.regions.0.borrow().len()) * size_of::<u32>()
    }
}

/// The last result of each query in the rule, keyed by the address of the query's first argument.
pub(super) struct QueryCache<T>(RefCell<FxHashMap<*const Expr, CachedQuery<T>>>);

/// A cached result, and the inputs that it was computed from.
struct CachedQuery<T> {
    result: Rc<RefCell<Option<T>>>,
    agent: Agent,
    locals: Vec<Value>,
    joined: Option<Rc<Bits>>,
    /// The layers and value arrays that the query reads, each with its index in `Contents`.
    layers: Vec<(usize, Arc<Bits>)>,
    values: Vec<(usize, Arc<Vec<i64>>)>,
}

/// The current value of everything that a query can depend on.
pub(super) struct Inputs<'a> {
    pub agent: &'a Agent,
    pub locals: &'a [Value],
    pub joined: Option<&'a Rc<Bits>>,
    pub contents: &'a Contents,
}

impl<T> Default for QueryCache<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<T> QueryCache<T> {
    /// Returns the cache slot of the query whose arguments are `parts`. The slot is emptied first if any input that the
    /// query reads has changed since the last call.
    pub fn get(&self, rule: &CheckedRule, parts: [&Expr; 3], now: Inputs) -> Rc<RefCell<Option<T>>> {
        let Inputs { agent, locals, joined, contents: Contents { layers, values } } = now;
        let mut all = self.0.borrow_mut();
        let cached = all.entry(parts[0]).or_insert_with(|| {
            let is_read = |class| parts.iter().any(|part| part.reads_class(class));
            CachedQuery {
                result: Rc::default(),
                agent: agent.clone(),
                locals: locals.to_vec(),
                joined: joined.cloned(),
                layers: layers.iter().cloned().enumerate().filter(|(at, _)| is_read(rule.layers[*at])).collect(),
                values: values.iter().cloned().enumerate().filter(|(at, _)| is_read(rule.values[*at].class)).collect(),
            }
        });
        let reads = |uses| parts.iter().any(|part| part.uses.intersects(uses));
        let has_changed = reads(Uses::AGENT) && cached.agent.cell != agent.cell
            || reads(Uses::HEADING | Uses::ARRIVED) && cached.agent.heading != agent.heading
            || reads(Uses::VARS) && cached.agent.vars != agent.vars
            || reads(Uses::LOCALS) && cached.locals != locals
            || reads(Uses::JOINED) && cached.joined.as_ref() != joined
            || cached.layers.iter().any(|(at, cells)| *cells != layers[*at])
            || cached.values.iter().any(|(at, held)| *held != values[*at]);
        if has_changed {
            cached.result.take();
            cached.agent.clone_from(agent);
            cached.locals = locals.to_vec();
        }
        // The entry adopts the current allocations even if they are equal, so that the next comparison is by pointer.
        cached.joined = joined.cloned();
        for (at, cells) in &mut cached.layers {
            cells.clone_from(&layers[*at]);
        }
        for (at, held) in &mut cached.values {
            held.clone_from(&values[*at]);
        }
        cached.result.clone()
    }
}

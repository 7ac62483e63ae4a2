//! Builds a room's state graph or decision process with the fastest kernel that can supply it: the bucket queue, the
//! general kernel or the reference interpreter.
//!
//! As in `strategy.rs`, a deferred table is built after all if the room exceeds a limit without it.

use super::compiled::{CompiledRule, ForSetting};
use super::general::General;
use super::queue::{FlatSpace, Queue};
use super::spaces::{BranchingSpace, Hashed, StateSpace, number_starts};
use super::strategy::KernelChoice;
use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::kernel_name::Kernel;
use crate::base::outcome::Limit;
use crate::engine::compile::MAX_WORK;
use crate::engine::mdp::Mdp;
use crate::engine::search::graph::{Extent, Graph};
use crate::language::rule::Mode;
use crate::language::semantics::{Problem, Reference, State};

/// A description of the graph to build.
#[derive(Clone, Copy)]
pub(crate) struct GraphQuery<'a> {
    /// The state to begin in and the cost of reaching it. If this is `None`, the graph begins at the room's starts.
    pub from: Option<(&'a State, Decimal)>,
    pub extent: Extent,
}

/// Builds the graph and passes it to `then`, together with the space that holds its states. `then` may be called again
/// on another kernel if the first declines or reaches a limit.
pub(crate) fn with_graph<T>(
    compiled: &CompiledRule,
    problem: &Problem,
    choice: KernelChoice,
    query: GraphQuery,
    mut then: impl FnMut(Graph, &mut dyn StateSpace) -> Result<T, Abort>,
) -> Result<T, Abort> {
    let entry = compiled.for_setting(problem.setting, problem.board.legend.table_kinds());
    let mut explore = |space: &mut dyn StateSpace| {
        let starts = match query.from {
            Some((state, _)) => vec![space.number(state)?],
            None => number_starts(problem, space)?,
        };
        let spent = query.from.map_or(Decimal::ZERO, |(_, spent)| spent);
        then(Graph::new(space, starts, spent, query.extent, &problem.budget)?, space)
    };
    // The table for a walk is incomplete, because it leaves out the moves that a walk never takes.
    let has_table = problem.rule.layers.is_empty() && problem.rule.mode != Mode::Walk;
    let takes_table = has_table && (choice.is_automatic() || choice == KernelChoice::Only(Kernel::Queue));
    let work = choice.table_work(problem.board.size);
    let first = if takes_table { flat_space(compiled, &entry, problem, work) } else { None };
    let is_deferred = takes_table && first.is_none();
    match first.map(|mut space| explore(&mut space)) {
        None | Some(Err(Abort::Declined(_) | Abort::Limit(Limit::Memory))) => {}
        Some(result) => return result,
    }
    let result = with_hashed_space(compiled, problem, choice, |space| explore(space));
    if is_deferred
        && matches!(result, Err(Abort::Limit(Limit::Memory | Limit::Work)))
        && let Some(Ok(found)) = flat_space(compiled, &entry, problem, MAX_WORK).map(|mut space| explore(&mut space))
    {
        return Ok(found);
    }
    result
}

/// Builds the room's decision process and passes it to `then`. If `with_graph` is set, `then` also gets the whole
/// graph, whose order numbers the states.
pub(crate) fn with_mdp<T>(
    compiled: &CompiledRule,
    problem: &Problem,
    choice: KernelChoice,
    with_graph: bool,
    mut then: impl FnMut(Mdp, Option<Graph>, &mut dyn StateSpace) -> Result<T, Abort>,
) -> Result<T, Abort> {
    with_hashed_space(compiled, problem, choice, |space| {
        let starts = number_starts(problem, space)?;
        let graph = with_graph
            .then(|| Graph::new(space, starts.clone(), Decimal::ZERO, Extent::Whole, &problem.budget))
            .transpose()?;
        then(Mdp::explore(space, &starts, graph.as_ref(), problem)?, graph, space)
    })
}

/// Explores on the general kernel, or if that declines, on the reference interpreter.
fn with_hashed_space<T>(
    compiled: &CompiledRule,
    problem: &Problem,
    choice: KernelChoice,
    mut explore: impl FnMut(&mut dyn BranchingSpace) -> Result<T, Abort>,
) -> Result<T, Abort> {
    if choice != KernelChoice::Only(Kernel::Reference) {
        let result = compiled
            .machine(problem, choice.backend())
            .and_then(|mut machine| explore(&mut Hashed::new(General::new(problem, &mut machine), &problem.budget)));
        if !matches!(result, Err(Abort::Declined(_))) {
            return result;
        }
    }
    explore(&mut Hashed::new(Reference::new(problem), &problem.budget))
}

/// Lays out the room for the bucket queue. Returns `None` if the table is deferred or cannot be used for this room.
fn flat_space<'a>(
    compiled: &CompiledRule,
    entry: &'a ForSetting,
    problem: &'a Problem<'a>,
    work: u64,
) -> Option<FlatSpace<'a>> {
    entry.kinds?;
    let table = compiled.table(entry, work, problem.budget.limits)?.as_ref().ok()?;
    if table.until_unknown.is_some() || table.may_fault(problem.board.kinds_present()) {
        return None;
    }
    FlatSpace::new(problem, table, entry.queue.get_or_init(|| Queue::prepare(table)).as_ref().ok()?).ok()
}

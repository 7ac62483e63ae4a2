//! Lists the states of a room.

use std::cell::RefCell;

use crate::base::budget::{Abort, Budget, Limits};
use crate::base::decimal::Decimal;
use crate::base::grid::{Cell, Size};
use crate::base::value::Value;
use crate::engine::Engine;
use crate::engine::kernel::{Labels, Query};
use crate::engine::search::StateId;
use crate::engine::search::graph::{Extent, Graph};
use crate::language::room::GivenRoom;
use crate::language::rule::{CheckedRule, Mode};
use crate::language::semantics::{Problem, State, held_value};

/// What a state's row takes in memory, roughly, and each cell that it lists.
const BYTES_A_ROW: usize = 96;
const BYTES_A_CELL: usize = 16;

/// One state of a room, with its distances.
pub(crate) struct Listed<'a> {
    pub state: State,
    id: StateId,
    graph: &'a Graph,
    problem: &'a Problem<'a>,
    labels: &'a RefCell<Labels>,
}

impl Listed<'_> {
    pub fn size(&self) -> Size {
        self.problem.board.size
    }

    /// The cells of one of the rule's layers, row by row, each with its value if the class keeps those.
    pub fn cells(&self, layer: usize) -> impl Iterator<Item = (Cell, Option<Value>)> {
        let (rule, contents) = (self.problem.rule, &self.state.contents);
        let (class, size) = (rule.layers[layer], self.size());
        let values = rule.kept_values(class).map(|kept| &contents.values[kept]);
        let value = move |index: usize| Some(held_value(values?[index], rule.tiles.classes[class].value_type));
        contents.layers[layer].iter().map(move |index| (size.cell(index), value(index)))
    }

    pub fn cost(&self) -> Decimal {
        self.graph.cost(self.id)
    }

    pub fn to_goal(&self) -> Option<Decimal> {
        self.graph.to_goal(self.id)
    }

    /// The labels of the actions that begin a best path from it.
    pub fn best(&self) -> String {
        let labels = self.labels.borrow_mut().joined(self.problem, &self.state, self.graph.best(self.id));
        labels.expect("these `for` values were evaluated before, and there is no clock")
    }
}

/// Why the rule's states cannot be listed, if they cannot.
pub(crate) fn can_list_states(rule: &CheckedRule) -> Result<(), &'static str> {
    match rule.mode {
        Mode::Walk => Err("a walk has one way to go, and no table of states; its `trail` column lists its cells"),
        Mode::Search if rule.deadline.is_some() => Err(
            "a search with a `deadline` has no table of states, since the way on from one depends on when it is reached",
        ),
        _ => Ok(()),
    }
}

/// Shows `visit` each state that can be reached, nearest first. After an error it has seen none. `kept_bytes` is what
/// the room's own fields add to each row.
pub(crate) fn list_states(
    engine: &mut Engine,
    room: &GivenRoom,
    kept_bytes: usize,
    visit: impl FnMut(&Listed),
) -> Result<(), Abort> {
    engine.load(room, false)?;
    list_loaded_states(engine, kept_bytes, visit)
}

pub(crate) fn list_loaded_states(
    engine: &Engine,
    kept_bytes: usize,
    mut visit: impl FnMut(&Listed),
) -> Result<(), Abort> {
    let (rule, limits) = (engine.rule(), &engine.loaded.limits);
    let extent = if rule.mode == Mode::Reach { Extent::Reach { leaves_ends: !rule.own_until } } else { Extent::Whole };
    // Once the first row is out, nothing may stop the others.
    let (mut problem, untimed) = (engine.problem(), Limits { memory: limits.memory, ..Limits::default() });
    problem.budget = Budget::new(&untimed, rule.terms, None);
    let (problem, labels) = (&problem, &RefCell::default());
    engine.with_graph(Query { from: None, extent }, |graph, space| {
        let graph = &graph;
        let last = graph.order.last().map(|&last| space.state(last)).unwrap_or_default();
        let cells: u64 = last.contents.layers.iter().map(|layer| layer.count()).sum();
        let row_bytes = BYTES_A_ROW + BYTES_A_CELL * cells as usize + kept_bytes;
        problem.budget.hold(graph.bytes() + space.bytes() + graph.order.len() * row_bytes)?;
        graph.order.iter().for_each(|&id| visit(&Listed { state: space.state(id), id, graph, problem, labels }));
        Ok(())
    })
}

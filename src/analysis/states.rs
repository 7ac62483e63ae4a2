//! Lists the states of a room, or the edges between them.

use std::cell::RefCell;

use crate::base::budget::{Abort, Budget, Limits};
use crate::base::column::Wanted;
use crate::base::decimal::Decimal;
use crate::base::grid::{Cell, Size};
use crate::base::outcome::Outcome;
use crate::base::value::Value;
use crate::engine::Engine;
use crate::engine::kernel::{GraphQuery, LabelCache, StateSpace};
use crate::engine::mdp::{Edge, Mdp, Solution, Solver, rounded};
use crate::engine::search::graph::{Extent, Graph};
use crate::language::room::GivenRoom;
use crate::language::rule::{CheckedRule, Mode};
use crate::language::semantics::{Problem, State, held_value};
use crate::language::transitions::ActionId;

/// The approximate memory for one row, and for each cell that a row lists.
const BYTES_PER_ROW: usize = 96;
const BYTES_PER_CELL: usize = 16;

/// The figures that the Markov decision process gives for each state, indexed by its number. A list that was not
/// computed is empty.
#[derive(Default)]
struct Figures {
    cost: Vec<Decimal>,
    success: Vec<Option<Decimal>>,
    to_goal: Vec<Option<Decimal>>,
    value: Vec<Option<Decimal>>,
    /// Whether each choice of the process is optimal. This list and the next are indexed by choice, and not by state.
    is_best: Vec<bool>,
    is_best_for_value: Vec<bool>,
}

impl Figures {
    fn new(mdp: &Mdp, problem: &Problem, wanted: Wanted) -> Result<Self, Abort> {
        let (rule, mut figures) = (problem.rule, Self::default());
        let written =
            |solution: &Solution| solution.figures.iter().map(|&figure| rounded(figure)).collect::<Result<_, _>>();
        if wanted.value {
            let value = Solver::for_all_states(mdp, problem)?.value()?;
            (figures.value, figures.is_best_for_value) = (written(&value)?, value.is_optimal);
        }
        if wanted.edges {
            return Ok(figures);
        }
        if rule.has_chance {
            let solver = Solver::for_all_states(mdp, problem)?;
            let (success, cost) = (solver.success()?, solver.cost()?);
            (figures.success, figures.to_goal) = (written(&success)?, written(&cost)?);
            if rule.mode == Mode::Search {
                figures.is_best = solver.best(&success, &cost)?;
            }
        } else if rule.mode == Mode::Walk {
            // Each state of a walk leads to the next by its one edge.
            let mut cost = Decimal::ZERO;
            for state in 0..mdp.ids.len() {
                figures.cost.push(cost);
                cost = mdp.choices(state).fold(cost, |cost, choice| cost.plus(mdp.effect(&mdp.edges(choice)[0]).cost));
            }
        }
        Ok(figures)
    }
}

/// Everything known about a room's states. It has a graph, a Markov decision process, or both.
struct StateTable<'a> {
    problem: &'a Problem<'a>,
    labels: RefCell<LabelCache>,
    graph: Option<Graph>,
    mdp: Option<Mdp>,
    figures: Figures,
}

impl StateTable<'_> {
    fn list(
        &self,
        space: &mut dyn StateSpace,
        kept_bytes: usize,
        mut visit: impl FnMut(&ListedState),
    ) -> Result<(), Abort> {
        let ids = match &self.graph {
            Some(graph) => &graph.order,
            None => &self.mdp.as_ref().expect("it has a graph or a process").ids,
        };
        let with_edges = self.mdp.as_ref().filter(|_| self.problem.wanted.edges);
        let last = ids.last().map(|&last| space.state(last)).unwrap_or_default();
        let cells: u64 = last.contents.layers.iter().map(|layer| layer.count()).sum();
        let of_rows = match with_edges {
            Some(mdp) => mdp.edge_count() * (BYTES_PER_ROW + kept_bytes),
            None => ids.len() * (BYTES_PER_ROW + BYTES_PER_CELL * cells as usize + kept_bytes),
        };
        let held = self.graph.as_ref().map_or(0, Graph::bytes) + self.mdp.as_ref().map_or(0, Mdp::bytes);
        self.problem.budget.hold(held + space.bytes() + of_rows)?;
        for (number, &id) in ids.iter().enumerate() {
            let mut listed = ListedState { state: space.state(id), number, edge: None, table: self };
            let Some(mdp) = with_edges else {
                visit(&listed);
                continue;
            };
            for choice in mdp.choices(number) {
                for edge in mdp.edges(choice) {
                    listed.edge = Some(ListedEdge::new(mdp, choice, edge));
                    visit(&listed);
                }
            }
        }
        Ok(())
    }
}

/// One result of one action.
pub(crate) struct ListedEdge<'a> {
    pub action: ActionId,
    pub probability: f64,
    pub next: Option<usize>,
    pub stop: Option<&'a Outcome>,
    pub cost: Decimal,
    pub reward: Decimal,
}

impl<'a> ListedEdge<'a> {
    fn new(mdp: &'a Mdp, choice: usize, edge: &Edge) -> Self {
        let (effect, action, probability) = (mdp.effect(edge), mdp.action(choice), edge.probability);
        Self {
            action,
            probability,
            next: mdp.next(edge),
            stop: effect.stop.as_ref(),
            cost: effect.cost,
            reward: effect.reward,
        }
    }
}

/// One state of a room, with its figures. In a table of edges, a state is listed once for each of its edges.
pub(crate) struct ListedState<'a> {
    pub state: State,
    /// The state's index among the room's states.
    pub number: usize,
    pub edge: Option<ListedEdge<'a>>,
    table: &'a StateTable<'a>,
}

impl ListedState<'_> {
    pub fn size(&self) -> Size {
        self.table.problem.board.size
    }

    /// Yields the cells of one of the rule's layers in reading order, each with its value if the class keeps values.
    pub fn cells(&self, layer: usize) -> impl Iterator<Item = (Cell, Option<Value>)> {
        let (rule, contents) = (self.table.problem.rule, &self.state.contents);
        let (class, size) = (rule.layers[layer], self.size());
        let values = rule.kept_values(class).map(|kept| &contents.values[kept]);
        let value = move |index: usize| Some(held_value(values?[index], rule.tiles.classes[class].value_type));
        contents.layers[layer].iter().map(move |index| (size.cell(index), value(index)))
    }

    /// Returns the cost of the cheapest path to this state, or `None` under a rule with chance.
    pub fn cost(&self) -> Option<Decimal> {
        match &self.table.graph {
            Some(graph) => Some(graph.cost(graph.order[self.number])),
            None => self.table.figures.cost.get(self.number).copied(),
        }
    }

    pub fn to_goal(&self) -> Option<Decimal> {
        match &self.table.graph {
            Some(graph) => graph.to_goal(graph.order[self.number]),
            None => *self.table.figures.to_goal.get(self.number)?,
        }
    }

    pub fn success(&self) -> Option<Decimal> {
        *self.table.figures.success.get(self.number)?
    }

    pub fn value(&self) -> Option<Decimal> {
        *self.table.figures.value.get(self.number)?
    }

    /// Returns the actions that begin a best path from this state. Under chance, they are the actions that are optimal
    /// and make progress.
    pub fn best(&self) -> Vec<ActionId> {
        match &self.table.graph {
            Some(graph) => graph.best(graph.order[self.number]).collect(),
            None => self.actions_where(&self.table.figures.is_best),
        }
    }

    /// Returns the actions that achieve the state's value.
    pub fn best_for_value(&self) -> Vec<ActionId> {
        self.actions_where(&self.table.figures.is_best_for_value)
    }

    fn actions_where(&self, is_chosen: &[bool]) -> Vec<ActionId> {
        let Some(mdp) = &self.table.mdp else { return Vec::new() };
        let chosen = mdp.choices(self.number).filter(|&choice| is_chosen.get(choice) == Some(&true));
        chosen.map(|choice| mdp.action(choice)).collect()
    }

    /// Returns the labels of the given actions in this state, separated by spaces.
    pub fn labels(&self, actions: &[ActionId]) -> String {
        let labels = self.table.labels.borrow_mut().joined(self.table.problem, &self.state, actions.iter().copied());
        labels.expect("these `for` values were evaluated before, and there is no clock")
    }
}

/// Checks that the rule's states can be listed. The error says why they cannot.
pub(crate) fn can_list_states(rule: &CheckedRule) -> Result<(), &'static str> {
    if rule.mode == Mode::Search && rule.deadline.is_some() {
        return Err(
            "a search with a `deadline` has no table of states, since the way on from one depends on when it is reached",
        );
    }
    Ok(())
}

/// Calls `visit` on each reachable state, nearest first. If it fails, it does so before the first call. `kept_bytes` is
/// the memory that the room's own fields add to each row.
pub(crate) fn list_states(
    engine: &mut Engine,
    room: &GivenRoom,
    kept_bytes: usize,
    visit: impl FnMut(&ListedState),
) -> Result<(), Abort> {
    engine.load(room, false)?;
    list_loaded_states(engine, engine.loaded.wanted, kept_bytes, visit)
}

pub(crate) fn list_loaded_states(
    engine: &Engine,
    wanted: Wanted,
    kept_bytes: usize,
    mut visit: impl FnMut(&ListedState),
) -> Result<(), Abort> {
    let rule = engine.rule();
    // The listing runs with no time limit or cancellation, so that it cannot stop after the first row is written.
    let (mut problem, untimed) =
        (engine.problem(), Limits { memory: engine.loaded.limits.memory, ..Limits::default() });
    (problem.budget, problem.wanted) = (Budget::new(&untimed, rule.terms, None), wanted);
    let table = |graph, mdp, figures| StateTable { problem: &problem, labels: RefCell::default(), graph, mdp, figures };
    let has_graph = !rule.has_chance && rule.mode != Mode::Walk;
    if has_graph && !wanted.value && !wanted.edges {
        let extent =
            if rule.mode == Mode::Reach { Extent::Reach { leaves_ends: !rule.own_until } } else { Extent::Whole };
        return engine.with_graph(GraphQuery { from: None, extent }, |graph, space| {
            table(Some(graph), None, Figures::default()).list(space, kept_bytes, &mut visit)
        });
    }
    engine.with_mdp(has_graph, |mdp, graph, space| {
        let figures = Figures::new(&mdp, &engine.problem(), wanted)?;
        table(graph, Some(mdp), figures).list(space, kept_bytes, &mut visit)
    })
}

//! Gives the states of a finished search their distances, so that best paths can be traced and counted.
//!
//! The planes of `stood` are mostly empty, so a state is numbered by how many bits are set before its own.

use super::moves::{FlatControl, Possible};
use super::states::{State, States};
use crate::base::budget::Abort;
use crate::base::grid::{Cell, ones};
use crate::engine::search::StateId;
use crate::engine::search::best_paths::{Labelled, TightEdge};
use crate::engine::search::dijkstra::Distance;
use crate::language::semantics::Problem;
use crate::language::transitions::ActionId;

/// The states of each level, as the search took them.
#[derive(Default)]
pub(super) struct History {
    pub levels: Vec<(Distance, Box<[State]>)>,
    pub states: usize,
    /// Those of the last level in which `until` holds.
    pub answers: Vec<State>,
}

impl History {
    /// With the labels that are made from it.
    pub fn bytes(&self) -> usize {
        self.states * (size_of::<State>() + size_of::<Label>()) + 2 * size_of_val(&self.levels[..])
    }
}

#[derive(Clone, Copy, Default)]
struct Label {
    state: State,
    /// [`ANSWER`] is set in it if `until` holds.
    level: u32,
}

const ANSWER: u32 = 1 << 31;

pub(super) struct Labels<'a> {
    problem: &'a Problem<'a>,
    states: States,
    moves: &'a [FlatControl<'a>],
    possible: Possible<'a>,
    /// For each word of `stood`, the states before it.
    before: Vec<u32>,
    labels: Vec<Label>,
    /// By level.
    distances: Vec<Distance>,
}

impl<'a> Labels<'a> {
    pub fn new(
        problem: &'a Problem<'a>,
        states: States,
        history: History,
        moves: &'a [FlatControl<'a>],
        possible: Possible<'a>,
    ) -> Self {
        let count_on = |count: &mut u32, word: &u64| Some(std::mem::replace(count, *count + word.count_ones()));
        let before = states.stood.iter().scan(0, count_on).collect();
        let labels = vec![Label::default(); history.states];
        let mut all = Self { problem, states, moves, possible, before, labels, distances: Vec::new() };
        for (level, (distance, states)) in (0..).zip(history.levels) {
            all.distances.push(distance);
            for state in states {
                let id = all.id_of_met(state);
                all.labels[id.index()] = Label { state, level };
            }
        }
        for state in history.answers {
            let id = all.id_of_met(state);
            all.labels[id.index()].level |= ANSWER;
        }
        all
    }

    #[inline]
    fn id(&self, state: State) -> Option<StateId> {
        let (word, bit) = self.states.locate(state);
        let stood = self.states.stood[word];
        (stood & bit != 0).then(|| StateId::new((self.before[word] + (stood & (bit - 1)).count_ones()) as usize))
    }

    pub fn id_of_met(&self, state: State) -> StateId {
        self.id(state).expect("the search has taken this state")
    }

    #[inline]
    fn distance(&self, state: StateId) -> Distance {
        self.distances[(self.labels[state.index()].level & !ANSWER) as usize]
    }
}

impl Labelled for Labels<'_> {
    type Action = (ActionId, Cell);

    fn state_count(&self) -> usize {
        self.labels.len()
    }

    fn is_answer(&mut self, state: StateId) -> Result<bool, Abort> {
        Ok(self.labels[state.index()].level & ANSWER != 0)
    }

    fn tight_edges(&mut self, id: StateId, edges: &mut Vec<TightEdge<Self::Action>>) -> Result<(), Abort> {
        let Label { state, level } = self.labels[id.index()];
        if level as usize + 1 == self.distances.len() {
            return Ok(());
        }
        let (distance, agent) = (self.distance(id), state.agent as usize);
        let configuration = self.states.configurations.get(state.configuration);
        let control = States::control(configuration);
        let flat = &self.moves[control.index()];
        for step in ones(self.possible.legal(flat, control, configuration, agent)).map(|place| &flat.moves[place]) {
            let configuration = if step.only_moves(control) {
                state.configuration
            } else {
                self.states.change(state, step);
                self.states.configurations.find(&self.states.changed).expect("the search has taken this move")
            };
            let end = agent.wrapping_add_signed(step.by);
            let after = distance.plus(step.of_table.cost)?;
            if let Some(to) =
                self.id(State { configuration, agent: end as u32 }).filter(|&to| self.distance(to) == after)
            {
                edges.push(TightEdge { action: (step.of_table.action, self.problem.board.cell(end)), to: Some(to) });
            }
        }
        Ok(())
    }
}

//! Gives the states of a finished search their distances, so that best paths can be traced and counted.
//!
//! The planes of `stood` are mostly empty, so states are numbered by rank: a state's number is the count of set bits
//! before its own.

use super::moves::{FlatControl, StaticMasks};
use super::states::{SplitState, States};
use crate::base::budget::Abort;
use crate::base::grid::ones;
use crate::engine::search::StateId;
use crate::engine::search::best_paths::{Labelled, TightEdge};
use crate::engine::search::dijkstra::PathLength;
use crate::language::semantics::Problem;

/// The states of each level, in the order in which the search took them.
#[derive(Default)]
pub(super) struct History {
    pub levels: Vec<(PathLength, Box<[SplitState]>)>,
    pub states: usize,
    /// The states of the last level in which `until` holds.
    pub answers: Vec<SplitState>,
}

impl History {
    /// Returns the bytes of the history and of the labels that will be built from it.
    pub fn bytes(&self) -> usize {
        self.states * (size_of::<SplitState>() + size_of::<StateLabel>()) + 2 * size_of_val(&self.levels[..])
    }
}

#[derive(Clone, Copy, Default)]
struct StateLabel {
    state: SplitState,
    /// The index of the state's level, with the `ANSWER` bit set if `until` holds.
    level: u32,
}

const ANSWER: u32 = 1 << 31;

pub(super) struct LabelledStates<'a> {
    problem: &'a Problem<'a>,
    states: States,
    moves: &'a [FlatControl<'a>],
    static_masks: StaticMasks<'a>,
    /// The number of set bits before each word of `stood`.
    before: Vec<u32>,
    labels: Vec<StateLabel>,
    /// The distance of each level.
    distances: Vec<PathLength>,
}

impl<'a> LabelledStates<'a> {
    pub fn new(
        problem: &'a Problem<'a>,
        states: States,
        history: History,
        moves: &'a [FlatControl<'a>],
        static_masks: StaticMasks<'a>,
    ) -> Self {
        let count_on = |count: &mut u32, word: &u64| Some(std::mem::replace(count, *count + word.count_ones()));
        let before = states.stood.iter().scan(0, count_on).collect();
        let labels = vec![StateLabel::default(); history.states];
        let mut all = Self { problem, states, moves, static_masks, before, labels, distances: Vec::new() };
        for (level, (distance, states)) in (0..).zip(history.levels) {
            all.distances.push(distance);
            for state in states {
                let id = all.id_of_visited(state);
                all.labels[id.index()] = StateLabel { state, level };
            }
        }
        for state in history.answers {
            let id = all.id_of_visited(state);
            all.labels[id.index()].level |= ANSWER;
        }
        all
    }

    #[inline]
    fn id(&self, state: SplitState) -> Option<StateId> {
        let (word, bit) = self.states.locate(state);
        let stood = self.states.stood[word];
        (stood & bit != 0).then(|| StateId::new((self.before[word] + (stood & (bit - 1)).count_ones()) as usize))
    }

    pub fn id_of_visited(&self, state: SplitState) -> StateId {
        self.id(state).expect("the search has taken this state")
    }

    #[inline]
    fn distance(&self, state: StateId) -> PathLength {
        self.distances[(self.labels[state.index()].level & !ANSWER) as usize]
    }
}

impl Labelled for LabelledStates<'_> {
    fn state_count(&self) -> usize {
        self.labels.len()
    }

    fn is_answer(&mut self, state: StateId) -> Result<bool, Abort> {
        Ok(self.labels[state.index()].level & ANSWER != 0)
    }

    fn tight_edges(&mut self, id: StateId, edges: &mut Vec<TightEdge>) -> Result<(), Abort> {
        let StateLabel { state, level } = self.labels[id.index()];
        if level as usize + 1 == self.distances.len() {
            return Ok(());
        }
        let (distance, agent) = (self.distance(id), state.agent as usize);
        let configuration = self.states.configurations.get(state.configuration);
        let control = States::control(configuration);
        let flat = &self.moves[control.index()];
        for step in ones(self.static_masks.legal(flat, control, configuration, agent)).map(|place| &flat.moves[place]) {
            let configuration = if step.only_moves(control) {
                state.configuration
            } else {
                self.states.change(state, step);
                self.states.configurations.find(&self.states.changed).expect("the search has taken this move")
            };
            let end = agent.wrapping_add_signed(step.by);
            let after = distance.plus(step.of_table.cost)?;
            if let Some(to) =
                self.id(SplitState { configuration, agent: end as u32 }).filter(|&to| self.distance(to) == after)
            {
                edges.push(TightEdge { step: (step.of_table.action, self.problem.board.cell(end)), to: Some(to) });
            }
        }
        Ok(())
    }
}

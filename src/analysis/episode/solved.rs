//! A solved room: its table of states, indexed so that an episode can look up its current state.

use std::ops::Range;

use crate::analysis::states::list_loaded_states;
use crate::base::budget::Abort;
use crate::base::column::Wanted;
use crate::base::decimal::Decimal;
use crate::engine::Engine;
use crate::engine::search::StateSet;
use crate::language::semantics::{Problem, Reference, State};
use crate::language::transitions::{ActionId, Transitions};

/// The memory that a state takes besides its encoding: its figures, its best actions and its slots in the hash set.
const BYTES_PER_STATE: usize = 256;

pub(crate) struct SolvedRoom {
    /// A state's id here is its number in the table of states.
    states: StateSet,
    figures: Vec<StateFigures>,
    best: Vec<ActionId>,
}

pub(super) struct StateFigures {
    pub to_goal: Option<Decimal>,
    pub value: Option<Decimal>,
    best: Range<usize>,
}

impl SolvedRoom {
    /// Solves the loaded room. With `with_value`, each state also gets its value, and the best actions are those that
    /// maximise it.
    pub fn new(engine: &Engine, with_value: bool) -> Result<Self, Abort> {
        let problem = engine.problem();
        let width = Reference::new(&problem).width();
        let mut solved = Self { states: StateSet::new(width), figures: Vec::new(), best: Vec::new() };
        let (wanted, mut stored) = (Wanted { value: with_value, ..Wanted::default() }, Ok(()));
        list_loaded_states(engine, wanted, BYTES_PER_STATE + width * size_of::<u64>(), |listed| {
            let words = saved(&problem, listed.state.clone());
            stored = stored.and_then(|()| solved.states.insert(&words, &problem.budget, 0).map(drop));
            let first = solved.best.len();
            solved.best.extend(if with_value { listed.best_for_value() } else { listed.best() });
            let best = first..solved.best.len();
            solved.figures.push(StateFigures { to_goal: listed.to_goal(), value: listed.value(), best });
        })?;
        stored?;
        Ok(solved)
    }

    pub fn len(&self) -> usize {
        self.figures.len()
    }

    pub fn bytes(&self) -> usize {
        self.states.bytes() + size_of_val(&self.figures[..]) + size_of_val(&self.best[..])
    }

    pub(super) fn number(&self, problem: &Problem, state: State) -> Option<usize> {
        Some(self.states.find(&saved(problem, state))?.index())
    }

    pub(super) fn figures(&self, number: usize) -> &StateFigures {
        &self.figures[number]
    }

    pub(super) fn best(&self, number: usize) -> &[ActionId] {
        &self.best[self.figures[number].best.clone()]
    }
}

/// Encodes a state as words. Two states of a room are equal exactly when their encodings are.
pub(super) fn saved(problem: &Problem, state: State) -> Vec<u64> {
    let cursor = Reference::resume(problem, state);
    let mut words = vec![0; cursor.width()];
    cursor.save(&mut words);
    words
}

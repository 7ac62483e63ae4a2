//! The reference interpreter as a cursor. It is slow but simple, and it produces the message of every fault and the
//! label of every action.

use std::sync::Arc;

use super::candidates::Candidate;
use super::contents::Contents;
use super::problem::Problem;
use super::setting::VarRange;
use super::state::{ActionResult, State};
use super::world::ActionFailure;
use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::grid::{Bits, Cell, Direction};
use crate::language::rule::Mode;
use crate::language::rule::diagnostic::Span;
use crate::language::transitions::{ActionId, ActionResults, AfterVisit, Transition, Transitions, is_in_time};

/// A saved state begins with a word each for row, column and heading.
const POSE_WORDS: usize = 3;

pub(crate) struct Reference<'a> {
    pub problem: &'a Problem<'a>,
    pub state: State,
    /// The action last taken, and the cells that it entered.
    pub last: Candidate,
    pub entered: Vec<Cell>,
    /// Every cell entered since the start. It is tracked only in walk mode.
    pub visited: Bits,
    /// The total cost of the actions applied by `take` since the start, which is compared with the deadline.
    pub spent: Decimal,
    /// Why the action last asked for did not apply.
    pub failure: Option<(ActionFailure, Span)>,
    /// A number from 0 to 1 that picks the result of an action with chance.
    pub luck: f64,
}

impl<'a> Reference<'a> {
    /// Creates a cursor that is in no state. The caller must start or restore it before anything else.
    pub fn new(problem: &'a Problem<'a>) -> Self {
        Self::resume(problem, State::default())
    }

    pub fn resume(problem: &'a Problem<'a>, state: State) -> Self {
        Self {
            problem,
            state,
            last: Candidate::default(),
            entered: Vec::new(),
            visited: Bits::default(),
            spent: Decimal::ZERO,
            failure: None,
            luck: 0.0,
        }
    }

    pub fn last_label(&self) -> String {
        self.last.label(self.problem.rule)
    }

    fn apply(&mut self, candidate: &Candidate, applied: ActionResult) -> Result<Transition, Abort> {
        self.state = applied.state;
        self.last.clone_from(candidate);
        self.entered = applied.entered;
        let ActionResult { cost, earned, probability, stop, deadline, .. } = applied;
        Ok(Transition { action: candidate.id()?, cost, earned, probability, stop, deadline })
    }

    /// Lists every result of each action that applies, or only those of the first such action if `first_only` is set.
    /// The cursor's state does not change.
    pub fn list_results(&mut self, first_only: bool, results: &mut ActionResults) -> Result<(), Abort> {
        let (problem, before) = (self.problem, std::mem::take(&mut self.state));
        before.each_candidate(problem, |candidate| {
            let lengths = (results.transitions.len(), results.states.len());
            let failure = before.each_result(problem, candidate, |applied| {
                results.transitions.push(self.apply(candidate, applied)?);
                results.states.extend(self.words());
                Ok(problem.budget.hold(results.bytes())?)
            })?;
            if failure.is_some() {
                results.transitions.truncate(lengths.0);
                results.states.truncate(lengths.1);
            }
            Ok((first_only && failure.is_none()).then_some(()))
        })?;
        self.state = before;
        Ok(())
    }

    fn note_visits(&mut self) {
        if !self.visited.words.is_empty() {
            for &cell in &self.entered {
                self.visited.set(self.problem.board.size.index(cell), true);
            }
        }
    }

    fn layer_words(&self) -> usize {
        self.problem.board.size.area().div_ceil(64)
    }

    fn value_words(&self, range: VarRange) -> usize {
        self.problem.board.size.area().div_ceil(64 / range.bits())
    }

    fn words(&self) -> impl Iterator<Item = u64> {
        let agent = &self.state.agent;
        let pose = [agent.cell.row, agent.cell.col, agent.heading.eighths() as i64];
        let numbers = pose.into_iter().chain(agent.vars.iter().copied()).map(|number| number as u64);
        let Contents { layers, values } = &self.state.contents;
        let packed = values.iter().zip(&self.problem.setting.values).flat_map(|(values, &range)| pack(values, range));
        numbers.chain(layers.iter().flat_map(|layer| layer.words.iter().copied())).chain(packed)
    }
}

/// Packs the values into words as offsets from the range's low end, with no value split between two words. A cell
/// outside the class holds 0, which always packs to the same bits, so equal states give equal words.
fn pack(values: &[i64], range: VarRange) -> impl Iterator<Item = u64> {
    let bits = range.bits();
    let field = move |value: &i64| value.wrapping_sub(range.low) as u64 & u64::MAX >> (64 - bits);
    values
        .chunks(64 / bits)
        .map(move |values| values.iter().enumerate().fold(0, |word, (at, value)| word | field(value) << (at * bits)))
}

/// Reverses `pack`. Cells outside `members` get the value 0.
fn unpack(words: &[u64], range: VarRange, members: &Bits, area: usize) -> Vec<i64> {
    let (bits, mut values) = (range.bits(), vec![0; area]);
    for index in members.iter() {
        let field = words[index / (64 / bits)] >> (index % (64 / bits) * bits) & u64::MAX >> (64 - bits);
        values[index] = range.low.wrapping_add_unsigned(field);
    }
    values
}

impl Transitions for Reference<'_> {
    fn start_count(&self) -> usize {
        self.problem.board.starts.len()
    }

    fn start(&mut self, start: usize) {
        let board = self.problem.board;
        self.state = State::start(self.problem, board.starts[start]);
        self.spent = Decimal::ZERO;
        if self.problem.rule.mode == Mode::Walk {
            self.visited.reset(board.size.area());
            self.visited.set(board.size.index(self.state.agent.cell), true);
        }
    }

    fn cell(&self) -> Cell {
        self.state.agent.cell
    }

    fn until(&mut self) -> Result<bool, Abort> {
        self.state.until(self.problem)
    }

    fn try_actions(
        &mut self,
        mut visit: impl FnMut(&Self, Transition) -> Result<AfterVisit, Abort>,
    ) -> Result<(), Abort> {
        let before = std::mem::take(&mut self.state);
        let stayed = before.each_candidate(self.problem, |candidate| {
            let Ok(applied) = before.attempt(self.problem, candidate, self.luck)? else { return Ok(None) };
            let transition = self.apply(candidate, applied)?;
            Ok((visit(self, transition)? == AfterVisit::Stay).then_some(()))
        })?;
        match stayed {
            Some(()) => self.note_visits(),
            None => self.state = before,
        }
        Ok(())
    }

    /// Takes this action without trying any other, so that a fault in another action cannot stop a replay.
    fn take(&mut self, action: ActionId) -> Result<Option<Transition>, Abort> {
        self.problem.budget.begin_state()?;
        self.failure = None;
        let candidate = Candidate::numbered(action, &mut self.state.interpreter(self.problem));
        let Some(candidate) = candidate.map_err(|halt| self.state.abort(self.problem, halt))? else { return Ok(None) };
        match self.state.attempt(self.problem, &candidate, self.luck)? {
            Ok(applied) if !is_in_time(self.spent, applied.cost, applied.deadline) => {
                self.failure = self.problem.rule.deadline.as_ref().map(|deadline| (ActionFailure::Late, deadline.span));
                Ok(None)
            }
            Ok(applied) => {
                self.spent = self.spent.plus(applied.cost);
                let transition = self.apply(&candidate, applied)?;
                self.note_visits();
                Ok(Some(transition))
            }
            Err(failure) => {
                self.failure = Some(failure);
                Ok(None)
            }
        }
    }

    fn width(&self) -> usize {
        let rule = self.problem.rule;
        let value_words: usize = self.problem.setting.values.iter().map(|&range| self.value_words(range)).sum();
        POSE_WORDS + rule.vars.len() + rule.layers.len() * self.layer_words() + value_words
    }

    fn save(&self, state: &mut [u64]) {
        for (saved, word) in state.iter_mut().zip(self.words()) {
            *saved = word;
        }
    }

    fn restore(&mut self, state: &[u64]) {
        let (pose, rest) = state.split_at(POSE_WORDS);
        let rule = self.problem.rule;
        let (vars, rest) = rest.split_at(rule.vars.len());
        let (layers, mut rest) = rest.split_at(rule.layers.len() * self.layer_words());
        self.state.agent.cell = Cell { row: pose[0] as i64, col: pose[1] as i64 };
        self.state.agent.heading = Direction::NORTH.rotated(pose[2] as i64);
        self.state.agent.vars = vars.iter().map(|&var| var as i64).collect();
        let layers: Vec<_> =
            layers.chunks(self.layer_words()).map(|words| Arc::new(Bits { words: words.into() })).collect();
        let mut values = Vec::new();
        for (kept, &range) in self.problem.setting.values.iter().enumerate() {
            let words = rest.split_off(..self.value_words(range)).expect("the state is as wide as was said");
            let members = &layers[rule.layer_of_values(kept)];
            values.push(Arc::new(unpack(words, range, members, self.problem.board.size.area())));
        }
        self.state.contents = Contents { layers, values };
    }

    fn is_in(&self, state: &[u64]) -> bool {
        self.words().eq(state.iter().copied())
    }

    fn is_with(&self, other: &Self) -> bool {
        self.state == other.state
    }
}

//! A state as a plain value, and how actions are run on it in a real room. Every action works on a fresh copy.

use std::sync::Arc;

use super::candidates::{Candidate, Candidates};
use super::contents::{Agent, Contents, held_number};
use super::draws::Draws;
use super::interpret::{Interpreter, Pause};
use super::problem::Problem;
use super::real_world::RealWorld;
use super::rounds::Rounds;
use super::world::{ActionFailure, Halt};
use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::grid::{Bits, Cell, Pose};
use crate::base::outcome::Outcome;
use crate::base::room_error::RoomErrorKind;
use crate::base::text::quoted;
use crate::base::value::Value;
use crate::language::rule::diagnostic::Span;
use crate::language::rule::expr::Expr;
use crate::language::rule::tiles::{ClassId, VISITED};
use crate::language::rule::{CheckedRule, KeptValues};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct State {
    pub agent: Agent,
    pub contents: Contents,
}

/// One result of an action.
pub(crate) struct ActionResult {
    pub state: State,
    pub cost: Decimal,
    pub earned: Decimal,
    pub probability: f64,
    pub stop: Option<Outcome>,
    pub deadline: Decimal,
    pub entered: Vec<Cell>,
}

/// The result of trying an action. If the action does not apply, the error gives the reason and the step that failed.
pub(crate) type Attempt = Result<ActionResult, (ActionFailure, Span)>;

impl State {
    pub fn start(problem: &Problem, pose: Pose) -> Self {
        let Problem { rule, board, setting, .. } = problem;
        let size = board.size;
        let as_given = |class, cell| if class == VISITED { cell == pose.cell } else { board.has(class, cell) };
        let layer = |&class: &ClassId| Arc::new(Bits::from_fn(size.area(), |index| as_given(class, size.cell(index))));
        let agent = Agent { cell: pose.cell, heading: pose.heading.unwrap_or_default(), vars: setting.start_vars() };
        let values = |&KeptValues { class, .. }: &KeptValues| {
            let value = |cell| board.legend.value(board.kind(cell), class).and_then(held_number).unwrap_or(0);
            Arc::new(size.cells().map(value).collect())
        };
        let contents = Contents {
            layers: rule.layers.iter().map(layer).collect(),
            values: rule.values.iter().map(values).collect(),
        };
        Self { agent, contents }
    }

    pub fn pose(&self, rule: &CheckedRule) -> Pose {
        Pose { cell: self.agent.cell, heading: rule.has_heading().then_some(self.agent.heading) }
    }

    pub fn interpreter<'a>(&self, problem: &'a Problem<'a>) -> Interpreter<'a, RealWorld<'a>> {
        let world = RealWorld { problem, contents: self.contents.clone(), entered: Vec::new(), found: None };
        Interpreter::new(problem.rule, problem.setting, world, self.agent.clone())
    }

    /// Converts a halt that happened in this state into the room's error, with a message that quotes the rule.
    pub fn abort(&self, problem: &Problem, halt: Halt) -> Abort {
        match halt.strictly() {
            Halt::Fault(cause, span) => {
                let source = &problem.rule.source;
                let (text, line) = (quoted(&source.excerpt(span)), source.line(span.start));
                let mut message = format!("{cause}, in {text} on line {line} of the rule");
                if problem.rule.has_agent {
                    message += &format!(", with the agent at {}", self.agent.cell.shown(problem.board.origin));
                }
                RoomErrorKind::Rule(span.start).error(message).into()
            }
            Halt::Limit(limit) => limit.into(),
            Halt::Fails(..) | Halt::Unknown(_) => unreachable!("a real room has an answer to everything"),
        }
    }

    pub fn until(&self, problem: &Problem) -> Result<bool, Abort> {
        problem.budget.begin_state()?;
        self.interpreter(problem).until().map_err(|halt| self.abort(problem, halt))
    }

    /// Runs an action once, with the sequence of draws that `draws` has reached.
    fn run_once(&self, problem: &Problem, candidate: &Candidate, draws: &mut Draws<Value>) -> Result<Attempt, Abort> {
        let action = &problem.rule.actions[candidate.family];
        let mut run = self.interpreter(problem);
        run.locals = candidate.locals();
        run.draws = std::mem::take(draws);
        let (mut next, mut rounds) = (action.entry, Rounds::default());
        let ended = loop {
            match run.run(next, action.span) {
                Ok(Pause::Looping(step)) => next = step,
                Ok(Pause::Ended(stop)) => break Ok(stop),
                Err(Halt::Fails(failure, span)) => break Err((failure, span)),
                Err(halt) => return Err(self.abort(problem, halt)),
            }
            if rounds.repeats(next, &run).map_err(|halt| self.abort(problem, halt))? {
                match run.recover().map_err(|halt| self.abort(problem, halt))? {
                    Some(otherwise) => next = otherwise,
                    None => break Err((ActionFailure::Endless, problem.rule.code[next].span)),
                }
            }
        };
        *draws = std::mem::take(&mut run.draws);
        let stop = match ended {
            Ok(stop) => stop,
            Err(failure) => return Ok(Err(failure)),
        };
        let deadline = if stop == Some(Outcome::Fail) { Ok(Decimal::NEVER) } else { run.deadline() };
        let state = Self { agent: run.agent, contents: run.world.contents };
        let deadline = deadline.map_err(|halt| state.abort(problem, halt))?;
        let (cost, earned, probability) = (run.cost, run.earned, draws.probability());
        Ok(Ok(ActionResult { state, cost, earned, probability, stop, deadline, entered: run.world.entered }))
    }

    /// Calls `visit` with the result of each sequence of draws of an action. An action without chance has one result.
    ///
    /// If some run fails, the action does not apply, and this returns why. The later runs are followed all the same,
    /// because a fault in any of them counts.
    pub fn each_result(
        &self,
        problem: &Problem,
        candidate: &Candidate,
        mut visit: impl FnMut(ActionResult) -> Result<(), Abort>,
    ) -> Result<Option<(ActionFailure, Span)>, Abort> {
        let (mut draws, mut first_failure) = (Draws::default(), None);
        loop {
            match self.run_once(problem, candidate, &mut draws)? {
                Ok(applied) => visit(applied)?,
                Err(failure) => first_failure = first_failure.or(Some(failure)),
            }
            if !draws.next_run() {
                return Ok(first_failure);
            }
        }
    }

    /// Tries an action. If it has several results, `luck`, which is from 0 to 1, picks one by their probabilities.
    pub fn attempt(&self, problem: &Problem, candidate: &Candidate, mut luck: f64) -> Result<Attempt, Abort> {
        let mut picked = None;
        let failure = self.each_result(problem, candidate, |applied| {
            if picked.is_none() || luck >= 0.0 {
                luck -= applied.probability;
                picked = Some(applied);
            }
            Ok(())
        })?;
        if let Some(failure) = failure {
            return Ok(Err(failure));
        }
        Ok(Ok(picked.expect("an action that does not fail has a result")))
    }

    /// Calls `visit` with each action in the rule's order, and stops at the first `Some` that it returns.
    pub fn each_candidate<T>(
        &self,
        problem: &Problem,
        mut visit: impl FnMut(&Candidate) -> Result<Option<T>, Abort>,
    ) -> Result<Option<T>, Abort> {
        problem.budget.begin_state()?;
        let mut before = self.interpreter(problem);
        let mut candidates = Candidates::default();
        while let Some(candidate) = candidates.next(&mut before).map_err(|halt| self.abort(problem, halt))? {
            if let Some(found) = visit(candidate)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// Evaluates the rule's reports in this state. `found` holds the cells that were reached, or that are on a best
    /// path, indexed in row-major order.
    pub fn reports(&self, problem: &Problem, found: Option<&Bits>) -> Result<Vec<Value>, Abort> {
        problem.budget.begin_state()?;
        let mut run = self.interpreter(problem);
        run.world.found = found;
        let evaluate = |(_, expr): &(String, Expr)| run.evaluate(expr).map_err(|halt| self.abort(problem, halt));
        problem.rule.reports.iter().map(evaluate).collect()
    }
}

//! A state as a plain value, and the interpreter on a real room, with a fresh copy of the state for every action.

use std::sync::Arc;

use super::candidates::{Candidate, Candidates};
use super::contents::{Agent, Contents, held_number};
use super::interpret::{Interpreter, Pause, Registers};
use super::problem::Problem;
use super::real_world::RealWorld;
use super::world::{Failure, Halt};
use crate::base::budget::Abort;
use crate::base::cycle::CycleFinder;
use crate::base::decimal::Decimal;
use crate::base::grid::{Bits, Cell, Pose};
use crate::base::outcome::Outcome;
use crate::base::room_error::Kind;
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

/// An action that applied.
pub(crate) struct Applied {
    pub state: State,
    pub cost: Decimal,
    pub stop: Option<Outcome>,
    pub deadline: Decimal,
    pub entered: Vec<Cell>,
}

/// What came of trying an action: if it does not apply, why, and at which step.
pub(crate) type Attempt = Result<Applied, (Failure, Span)>;

/// All that decides how a `while` goes on.
#[derive(Default)]
struct Round {
    step: usize,
    state: State,
    locals: Vec<Value>,
    registers: Registers,
}

impl Round {
    fn of(step: usize, run: &Interpreter<RealWorld>) -> Self {
        let state = State { agent: run.agent.clone(), contents: run.world.contents.clone() };
        Self { step, state, locals: run.locals.clone(), registers: run.registers.clone() }
    }

    fn is(&self, step: usize, run: &Interpreter<RealWorld>) -> bool {
        self.step == step
            && self.state.agent == run.agent
            && self.registers == run.registers
            && self.locals == run.locals
            && self.state.contents == run.world.contents
    }
}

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

    /// Words a halt that happened in this state.
    pub fn abort(&self, problem: &Problem, halt: Halt) -> Abort {
        match halt.strictly() {
            Halt::Fault(cause, span) => {
                let source = &problem.rule.source;
                let (text, line) = (quoted(&source.excerpt(span)), source.line(span.start));
                let agent = problem
                    .rule
                    .has_agent
                    .then(|| format!(", with the agent at {}", self.agent.cell.shown(problem.board.origin)));
                let message = format!("{cause}, in {text} on line {line} of the rule{}", agent.unwrap_or_default());
                Kind::Rule(span.start).error(message).into()
            }
            Halt::Limit(limit) => limit.into(),
            Halt::Fails(..) | Halt::Unknown(_) => unreachable!("a real room has an answer to everything"),
        }
    }

    pub fn until(&self, problem: &Problem) -> Result<bool, Abort> {
        problem.budget.begin_state()?;
        self.interpreter(problem).until().map_err(|halt| self.abort(problem, halt))
    }

    pub fn attempt(&self, problem: &Problem, candidate: &Candidate) -> Result<Attempt, Abort> {
        let action = &problem.rule.actions[candidate.family];
        let mut run = self.interpreter(problem);
        run.locals = candidate.locals();
        let mut next = action.entry;
        // A loop inside a `try` may come round to a state of an earlier `try` and still end, since what a failure would
        // restore is different. So each open `try` has a finder of its own, which is known by the `try`'s number.
        let mut finders: Vec<(u64, CycleFinder<Round>)> = Vec::new();
        loop {
            match run.run(next, action.span) {
                Ok(Pause::Looping(step)) => next = step,
                Ok(Pause::Ended(stop)) => {
                    let deadline = if stop == Some(Outcome::Fail) { Ok(Decimal::NEVER) } else { run.deadline() };
                    let state = Self { agent: run.agent, contents: run.world.contents };
                    let deadline = deadline.map_err(|halt| state.abort(problem, halt))?;
                    return Ok(Ok(Applied { state, cost: run.cost, stop, deadline, entered: run.world.entered }));
                }
                Err(Halt::Fails(failure, span)) => return Ok(Err((failure, span))),
                Err(halt) => return Err(self.abort(problem, halt)),
            }
            let (depth, number) = run.innermost_try();
            finders.resize_with(depth + 1, Default::default);
            if finders[depth].0 != number {
                finders[depth] = (number, CycleFinder::default());
            }
            if finders[depth].1.repeats(|kept| kept.is(next, &run), |kept| *kept = Round::of(next, &run)) {
                match run.recover().map_err(|halt| self.abort(problem, halt))? {
                    Some(otherwise) => next = otherwise,
                    None => return Ok(Err((Failure::Endless, problem.rule.code[next].span))),
                }
            }
        }
    }

    /// Tries each action in the rule's order, until `visit` returns something.
    pub fn try_actions<T>(
        &self,
        problem: &Problem,
        mut visit: impl FnMut(&Candidate, Attempt) -> Result<Option<T>, Abort>,
    ) -> Result<Option<T>, Abort> {
        problem.budget.begin_state()?;
        let mut before = self.interpreter(problem);
        let mut candidates = Candidates::default();
        while let Some(candidate) = candidates.next(&mut before).map_err(|halt| self.abort(problem, halt))? {
            if let Some(found) = visit(candidate, self.attempt(problem, candidate)?)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// `found` is the cells that were reached, or that are on a best path, in reading order.
    pub fn reports(&self, problem: &Problem, found: Option<&Bits>) -> Result<Vec<Value>, Abort> {
        problem.budget.begin_state()?;
        let mut run = self.interpreter(problem);
        run.world.found = found;
        let evaluate = |(_, expr): &(String, Expr)| run.evaluate(expr).map_err(|halt| self.abort(problem, halt));
        problem.rule.reports.iter().map(evaluate).collect()
    }
}

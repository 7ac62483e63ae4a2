//! A state as a plain value, and the interpreter on a real room, with a fresh copy of the state for every action.

use std::cell::RefCell;
use std::rc::Rc;

use super::candidates::{Candidate, Candidates};
use super::interpret::{Interpreter, Pause, Pieces};
use super::problem::Problem;
use super::world::{Agent, Failure, Halt, World};
use crate::base::budget::Abort;
use crate::base::cycle::CycleFinder;
use crate::base::decimal::Decimal;
use crate::base::grid::{Bits, Cell, Distances, Offset, Pose, Size};
use crate::base::outcome::Outcome;
use crate::base::room_error::Kind;
use crate::base::text::quoted;
use crate::base::value::Value;
use crate::language::rule::CheckedRule;
use crate::language::rule::diagnostic::Span;
use crate::language::rule::expr::{Distance, Expr};
use crate::language::rule::tiles::{ClassId, VISITED};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct State {
    pub agent: Agent,
    /// One for each of the rule's layers, in reading order. Shared until written.
    pub layers: Vec<Rc<Bits>>,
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

pub(crate) struct RealWorld<'a> {
    problem: &'a Problem<'a>,
    layers: Vec<Rc<Bits>>,
    entered: Vec<Cell>,
    found: Option<&'a Bits>,
}

impl World for RealWorld<'_> {
    fn size(&self) -> Result<Size, Halt> {
        Ok(self.problem.board.size)
    }

    fn cell_at(&mut self, from: Cell, by: Offset) -> Result<Option<Cell>, Halt> {
        Ok(self.problem.board.size.cell_at(from, by, self.problem.rule.wrap))
    }

    fn has(&mut self, class: ClassId, cell: Cell) -> Result<bool, Halt> {
        let Problem { rule, board, .. } = self.problem;
        Ok(match rule.layer(class) {
            Some(layer) => self.layers[layer].get(board.size.index(cell)),
            None => board.has(class, cell),
        })
    }

    fn value(&mut self, class: ClassId, cell: Cell) -> Result<Option<Value>, Halt> {
        let board = self.problem.board;
        Ok(board.legend.value(board.kind(cell), class).cloned())
    }

    fn put(&mut self, class: ClassId, cell: Cell, member: bool) {
        let size = self.problem.board.size;
        if let Some(layer) = self.problem.rule.layer(class)
            && self.layers[layer].get(size.index(cell)) != member
        {
            Rc::make_mut(&mut self.layers[layer]).set(size.index(cell), member);
        }
        if class == VISITED {
            // A long loop may enter the same cells without end.
            if self.entered.len() > 2 * size.area() + 1000 {
                self.entered.sort_unstable();
                self.entered.dedup();
            }
            self.entered.push(cell);
        }
    }

    fn spend(&mut self, work: u64) -> Result<(), Halt> {
        self.problem.budget.spend(work).map_err(Halt::Limit)
    }

    fn origin(&self) -> i64 {
        self.problem.board.origin
    }

    fn hold(&self, bytes: u64) -> Result<(), Halt> {
        let kept =
            self.problem.distances.count().saturating_sub(1) * Distances::BYTES_A_CELL * self.problem.board.size.area();
        self.problem.budget.hold(usize::try_from(bytes).unwrap_or(usize::MAX).saturating_add(kept)).map_err(Halt::Limit)
    }

    fn cells_of(&self, class: ClassId) -> Vec<Cell> {
        let layer = self.problem.rule.layer(class).map(|layer| &self.layers[layer]);
        layer.iter().flat_map(|cells| cells.iter()).map(|index| self.problem.board.size.cell(index)).collect()
    }

    fn set_class(&mut self, class: ClassId, cells: Bits) {
        if let Some(layer) = self.problem.rule.layer(class) {
            self.layers[layer] = Rc::new(cells);
        }
    }

    fn is_found(&self, cell: Cell) -> bool {
        self.found.is_some_and(|found| found.get(self.problem.board.size.index(cell)))
    }

    fn distances(&self, query: &Distance, agent: &Agent, locals: &[Value]) -> Rc<RefCell<Option<Distances>>> {
        self.problem.distances.get(self.problem.rule, query, agent, locals, &self.layers)
    }
}

/// All that decides how a `while` goes on.
#[derive(Default)]
struct Round {
    step: usize,
    state: State,
    locals: Vec<Value>,
    focus: Cell,
    pieces: Pieces,
}

impl Round {
    fn of(step: usize, run: &Interpreter<RealWorld>) -> Self {
        let state = State { agent: run.agent.clone(), layers: run.world.layers.clone() };
        Self { step, state, locals: run.locals.clone(), focus: run.focus, pieces: run.pieces.clone() }
    }

    fn is(&self, step: usize, run: &Interpreter<RealWorld>) -> bool {
        self.step == step
            && self.state.agent == run.agent
            && self.focus == run.focus
            && self.pieces == run.pieces
            && self.locals == run.locals
            && self.state.layers == run.world.layers
    }
}

impl State {
    pub fn start(problem: &Problem, pose: Pose) -> Self {
        let Problem { rule, board, setting, .. } = problem;
        let size = board.size;
        let as_given = |class, cell| if class == VISITED { cell == pose.cell } else { board.has(class, cell) };
        let layer = |&class: &ClassId| Rc::new(Bits::from_fn(size.area(), |index| as_given(class, size.cell(index))));
        let agent = Agent { cell: pose.cell, heading: pose.heading.unwrap_or_default(), vars: setting.start_vars() };
        Self { agent, layers: rule.layers.iter().map(layer).collect() }
    }

    pub fn pose(&self, rule: &CheckedRule) -> Pose {
        Pose { cell: self.agent.cell, heading: rule.has_heading().then_some(self.agent.heading) }
    }

    pub fn interpreter<'a>(&self, problem: &'a Problem<'a>) -> Interpreter<'a, RealWorld<'a>> {
        let world = RealWorld { problem, layers: self.layers.clone(), entered: Vec::new(), found: None };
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
        let mut cycle = CycleFinder::<Round>::default();
        loop {
            match run.run(next, action.span) {
                Ok(Pause::Looping(step)) => next = step,
                Ok(Pause::Ended(stop)) => {
                    let deadline = if stop == Some(Outcome::Fail) { Ok(Decimal::NEVER) } else { run.deadline() };
                    let state = Self { agent: run.agent, layers: run.world.layers };
                    let deadline = deadline.map_err(|halt| state.abort(problem, halt))?;
                    return Ok(Ok(Applied { state, cost: run.cost, stop, deadline, entered: run.world.entered }));
                }
                Err(Halt::Fails(failure, span)) => return Ok(Err((failure, span))),
                Err(halt) => return Err(self.abort(problem, halt)),
            }
            if cycle.repeats(|kept| kept.is(next, &run), |kept| *kept = Round::of(next, &run)) {
                return Ok(Err((Failure::Endless, problem.rule.code[next].span)));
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

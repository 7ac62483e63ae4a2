//! The three modes for a kernel that is a cursor: runs a driver on it, and makes an answer of what that finds.

use crate::base::answer::{Answer, Reached, push_label};
use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::grid::{Bits, Cell, Size};
use crate::base::outcome::Outcome;
use crate::engine::search::StateId;
use crate::engine::search::best_paths::{self, Best, Labelled};
use crate::engine::search::dijkstra::{Dijkstra, Distance};
use crate::engine::search::walk::Walk;
use crate::language::rule::Mode;
use crate::language::rule::expr::Uses;
use crate::language::semantics::{Problem, Reference, State};
use crate::language::transitions::{ActionId, Transitions};

/// What an answer needs to know of a cursor's state. The drivers do not ask.
pub(super) trait Located: Transitions {
    /// The state as the interpreter has it. Its layers are needed only if the rule has reports.
    fn state(&self) -> State;
    /// How many cells a walk has entered.
    fn visited(&self) -> u64;
}

impl Located for Reference<'_> {
    fn state(&self) -> State {
        self.state.clone()
    }

    fn visited(&self) -> u64 {
        self.visited.count()
    }
}

/// Gives back the cursor too. `second` makes another, if there is a loop to measure.
pub(super) fn walk<T: Located>(
    problem: &Problem,
    space: T,
    second: impl FnOnce() -> Result<T, Abort>,
) -> Result<(Answer, T), Abort> {
    let mut walk = Walk::new(space, 0);
    let (outcome, period) = walk.finish(problem.budget.limits.steps, second)?;
    let last = walk.space.state();
    let answer = Answer {
        end: problem.rule.has_agent.then(|| last.pose(problem.rule)),
        visited: problem.rule.has_agent.then(|| walk.space.visited()),
        period,
        reports: last.reports(problem, None)?,
        ..Answer::after(outcome, walk.steps, walk.cost)
    };
    Ok((answer, walk.space))
}

/// Adds the path to a walk's answer, if it is wanted, by taking the walk again. `label` names the action last taken.
pub(super) fn with_walk_path<T: Transitions, L: AsRef<str>>(
    problem: &Problem,
    answer: Answer,
    space: T,
    label: impl Fn(&T) -> L,
) -> Result<Answer, Abort> {
    let Some(steps) = answer.steps.filter(|_| problem.wanted.path) else { return Ok(answer) };
    problem.budget.hold(usize::try_from(steps).unwrap_or(usize::MAX).saturating_mul(2))?;
    let mut walk = Walk::new(space, 0);
    let mut path = String::new();
    while walk.steps < steps {
        walk.step_by_rule()?;
        push_label(&mut path, label(&walk.space).as_ref());
        problem.budget.hold(path.len())?;
    }
    Ok(Answer { path: Some(path), ..answer })
}

pub(super) fn search(problem: &Problem, space: impl Transitions) -> Result<Answer, Abort> {
    let mut dijkstra = Dijkstra::new(space, &problem.budget)?;
    let Some(distance) = dijkstra.search()? else { return Ok(Answer::unreachable()) };
    let starts = dijkstra.starts.clone();
    searched(problem, &mut dijkstra, &starts, distance)
}

/// Whether a search must go back over its states once it has the answer.
pub(super) fn needs_paths(problem: &Problem) -> bool {
    problem.rule.mode == Mode::Search && (problem.wanted.needs_paths() || !problem.rule.reports.is_empty())
}

/// The answer of a search that has found one at `distance`.
pub(super) fn searched(
    problem: &Problem,
    labelled: &mut impl Labelled<Action = (ActionId, Cell)>,
    starts: &[StateId],
    distance: Distance,
) -> Result<Answer, Abort> {
    let Problem { rule, board, budget, wanted, .. } = problem;
    let mut answer = Answer::after(Outcome::Goal, distance.steps(), distance.cost());
    if !needs_paths(problem) {
        return Ok(answer);
    }
    budget.hold(budget.most_held() + size_of::<u64>() * labelled.state_count())?;
    let mut on_best = Bits::empty(board.size.area());
    let mut note = |part| {
        let cell = match part {
            Best::Start(start) => board.starts[start].cell,
            Best::Action((_, cell)) => cell,
        };
        on_best.set(board.size.index(cell), true);
    };
    let count_all = wanted.best_paths || rule.uses.intersects(Uses::ON_BEST_PATH);
    let found = best_paths::find(labelled, starts, count_all, budget, &mut note)?;
    answer.from = rule.has_agent.then(|| board.starts[found.start]);
    answer.best_paths = Some(found.count);
    if wanted.path || !rule.reports.is_empty() {
        let mut reference = Reference::new(problem);
        reference.start(found.start);
        let mut path = String::new();
        for (action, _) in found.actions {
            reference.take(action)?.expect("kernels agree on the actions of a state");
            push_label(&mut path, &reference.last_label());
        }
        answer.path = Some(path);
        answer.reports = reference.state.reports(problem, Some(&on_best))?;
    }
    Ok(answer)
}

/// The cells that reach has counted so far, by their place in reading order.
pub(super) struct Tally {
    size: Size,
    pub stood: Bits,
    goals: Bits,
    farthest: Decimal,
}

impl Tally {
    pub fn new(size: Size) -> Self {
        Self { size, stood: Bits::empty(size.area()), goals: Bits::empty(size.area()), farthest: Decimal::ZERO }
    }

    /// States must come nearest first.
    #[inline]
    pub fn add(&mut self, cell: Cell, distance: Distance, until: bool) {
        let index = self.size.index(cell);
        if !self.stood.get(index) {
            self.stood.set(index, true);
            self.farthest = distance.cost();
        }
        if until {
            self.goals.set(index, true);
        }
    }

    pub fn answer(&self, problem: &Problem) -> Result<Answer, Abort> {
        let answer =
            Answer::done(Reached { cells: self.stood.count(), goals: self.goals.count(), farthest: self.farthest });
        if problem.rule.reports.is_empty() {
            return Ok(answer);
        }
        let first = State::start(problem, problem.board.starts[0]);
        Ok(Answer { reports: first.reports(problem, Some(&self.stood))?, ..answer })
    }
}

pub(super) fn reach(problem: &Problem, space: impl Transitions) -> Result<Tally, Abort> {
    let mut tally = Tally::new(problem.board.size);
    let count = |space: &_, distance, until| tally.add(Transitions::cell(space), distance, until);
    Dijkstra::new(space, &problem.budget)?.reach(problem.rule.own_until, count)?;
    Ok(tally)
}

/// Any mode, with every label from the interpreter.
pub(super) fn run<T: Located>(problem: &Problem, new_cursor: impl Fn() -> Result<T, Abort>) -> Result<Answer, Abort> {
    match problem.rule.mode {
        Mode::Search => search(problem, new_cursor()?),
        Mode::Reach => reach(problem, new_cursor()?)?.answer(problem),
        Mode::Walk => {
            let (answer, _) = walk(problem, new_cursor()?, new_cursor)?;
            with_walk_path(problem, answer, Reference::new(problem), Reference::last_label)
        }
    }
}

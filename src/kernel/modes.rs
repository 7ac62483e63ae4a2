//! The three modes for a kernel that is a cursor: runs a driver on it, and makes an answer of what that finds.

use super::answer::{Answer, Reached, push_label};
use crate::budget::Abort;
use crate::decimal::Decimal;
use crate::grid::{Bits, Cell};
use crate::outcome::Outcome;
use crate::rule::Mode;
use crate::search::dijkstra::Dijkstra;
use crate::search::walk::Walk;
use crate::search::{ActionId, Transitions};
use crate::semantics::{Problem, Reference, State};

/// What an answer needs to know of a cursor's state. The drivers do not ask.
pub(super) trait Located: Transitions {
    fn cell(&self) -> Cell;
    /// The state as the interpreter has it. Its layers are needed only if the rule has reports.
    fn state(&self) -> State;
    /// How many cells a walk has entered.
    fn visited(&self) -> u64;
}

impl Located for Reference<'_> {
    fn cell(&self) -> Cell {
        self.state.agent.cell
    }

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
        end: Some(last.pose(problem.rule)),
        visited: Some(walk.space.visited()),
        period,
        reports: last.reports(problem)?,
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
    let mut answer = Answer::after(Outcome::Goal, distance.steps(), distance.cost());
    if problem.wanted.needs_paths() {
        let found = dijkstra.best_paths(problem.wanted.best_paths)?;
        answer.from = Some(problem.board.starts[found.start]);
        answer.best_paths = Some(found.count);
        answer.path = problem.wanted.path.then(|| labels(problem, found.start, &found.actions)).transpose()?;
    }
    Ok(answer)
}

fn labels(problem: &Problem, start: usize, actions: &[ActionId]) -> Result<String, Abort> {
    let mut reference = Reference::new(problem);
    reference.start(start);
    let mut path = String::new();
    for &action in actions {
        reference.take(action)?.expect("kernels agree on the actions of a state");
        push_label(&mut path, &reference.last_label());
    }
    Ok(path)
}

/// Also gives the cells where some state stands, by their place in reading order.
pub(super) fn reach(problem: &Problem, space: impl Located) -> Result<(Answer, Bits), Abort> {
    let size = problem.board.size;
    let mut stood = Bits::empty(size.area());
    let mut goals = Bits::empty(size.area());
    let mut farthest = Decimal::ZERO;
    Dijkstra::new(space, &problem.budget)?.reach(problem.rule.own_until, |space, distance, until| {
        let cell = size.index(space.cell());
        if !stood.get(cell) {
            stood.set(cell, true);
            farthest = distance.cost();
        }
        if until {
            goals.set(cell, true);
        }
    })?;
    Ok((Answer::done(Reached { cells: stood.count(), goals: goals.count(), farthest }), stood))
}

/// Any mode, with every label from the interpreter.
pub(super) fn run<T: Located>(problem: &Problem, new_cursor: impl Fn() -> Result<T, Abort>) -> Result<Answer, Abort> {
    match problem.rule.mode {
        Mode::Search => search(problem, new_cursor()?),
        Mode::Reach => Ok(reach(problem, new_cursor()?)?.0),
        Mode::Walk => {
            let (answer, _) = walk(problem, new_cursor()?, new_cursor)?;
            with_walk_path(problem, answer, Reference::new(problem), Reference::last_label)
        }
    }
}

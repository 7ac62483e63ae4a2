//! The three modes for a kernel that is a cursor: runs a driver on it, and makes an answer of what that finds.

use super::labels::Labels;
use crate::base::answer::{Answer, Reached};
use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::grid::{Bits, Cell, Size};
use crate::base::outcome::Outcome;
use crate::engine::search::StateId;
use crate::engine::search::best_paths::{self, Best, BestPaths, Labelled};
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

/// Adds the path to a walk's answer, if it is wanted, by taking the walk again. `step` takes one step and labels it.
pub(super) fn with_walk_path<T: Transitions>(
    problem: &Problem,
    answer: Answer,
    mut space: T,
    mut step: impl FnMut(&mut T, &mut Labels) -> Result<(), Abort>,
) -> Result<Answer, Abort> {
    let Some(steps) = answer.steps.filter(|_| problem.wanted.path) else { return Ok(answer) };
    problem.budget.hold(usize::try_from(steps).unwrap_or(usize::MAX).saturating_mul(2))?;
    let mut labels = Labels::new(problem);
    space.start(0);
    for _ in 0..steps {
        step(&mut space, &mut labels)?;
    }
    Ok(Answer { path: Some(labels.path), ..answer })
}

pub(super) fn search(problem: &Problem, space: impl Located) -> Result<Answer, Abort> {
    let mut dijkstra = Dijkstra::new(space, &problem.budget)?;
    let Some(distance) = dijkstra.search()? else { return Ok(Answer::unreachable()) };
    let starts = dijkstra.starts.clone();
    best_paths(problem, &mut dijkstra, &starts, distance)?.answer(problem, dijkstra.space)
}

/// Whether a search must go back over its states once it has the answer.
pub(super) fn needs_paths(problem: &Problem) -> bool {
    problem.rule.mode == Mode::Search && (problem.wanted.needs_paths() || !problem.rule.reports.is_empty())
}

/// What a search has found at the distance of its answer.
pub(super) struct Found {
    answer: Answer,
    /// The best paths if they are needed, and the cells that they stand in.
    paths: Option<(BestPaths<(ActionId, Cell)>, Bits)>,
}

/// Goes back over the states of a search that has found an answer at `distance`, if that is needed.
pub(super) fn best_paths(
    problem: &Problem,
    labelled: &mut impl Labelled<Action = (ActionId, Cell)>,
    starts: &[StateId],
    distance: Distance,
) -> Result<Found, Abort> {
    let Problem { rule, board, budget, wanted, .. } = problem;
    let answer = Answer::after(Outcome::Goal, distance.steps(), distance.cost());
    if !needs_paths(problem) {
        return Ok(Found { answer, paths: None });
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
    let paths = best_paths::find(labelled, starts, count_all, budget, &mut note)?;
    Ok(Found { answer, paths: Some((paths, on_best)) })
}

impl Found {
    /// The first best path is taken again on `cursor` if its labels, or the reports, need its states.
    pub fn answer(self, problem: &Problem, mut cursor: impl Located) -> Result<Answer, Abort> {
        let (Self { mut answer, paths }, rule) = (self, problem.rule);
        let Some((paths, on_best)) = paths else { return Ok(answer) };
        answer.from = rule.has_agent.then(|| problem.board.starts[paths.start]);
        answer.best_paths = Some(paths.count);
        let mut labels = Labels::new(problem);
        let needs_states = problem.wanted.path && labels.need_states();
        cursor.start(paths.start);
        for (action, _) in paths.actions {
            if problem.wanted.path {
                labels.push(action, needs_states.then(|| cursor.state()).as_ref())?;
            }
            if needs_states || !rule.reports.is_empty() {
                cursor.take(action)?.expect("kernels agree on the actions of a state");
            }
        }
        if !rule.reports.is_empty() {
            answer.reports = cursor.state().reports(problem, Some(&on_best))?;
        }
        Ok(Answer { path: problem.wanted.path.then_some(labels.path), ..answer })
    }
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
    pub fn add(&mut self, cell: Cell, cost: Decimal, until: bool) {
        let index = self.size.index(cell);
        if !self.stood.get(index) {
            self.stood.set(index, true);
            self.farthest = cost;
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
    let count = |space: &_, distance: Distance, until| tally.add(Transitions::cell(space), distance.cost(), until);
    Dijkstra::new(space, &problem.budget)?.reach(problem.rule.own_until, count)?;
    Ok(tally)
}

/// Any mode, on the reference interpreter.
pub(super) fn run_reference(problem: &Problem) -> Result<Answer, Abort> {
    match problem.rule.mode {
        Mode::Search => search(problem, Reference::new(problem)),
        Mode::Reach => reach(problem, Reference::new(problem))?.answer(problem),
        Mode::Walk => {
            let (answer, cursor) = walk(problem, Reference::new(problem), || Ok(Reference::new(problem)))?;
            with_walk_path(problem, answer, cursor, |cursor, labels| {
                cursor.take_first()?;
                labels.push_text(&cursor.last_label())
            })
        }
    }
}

//! Implements walk, search and reach for any cursor, by running a driver on it and turning the result into an answer.

use super::labels::LabelCache;
use super::spaces::{Located, run_chance};
use crate::base::answer::{Answer, Reached, push_label};
use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::grid::{Bits, Cell, Size};
use crate::base::outcome::Outcome;
use crate::engine::program::Machine;
use crate::engine::search::StateId;
use crate::engine::search::best_paths::{self, BestPaths, Labelled, OnBestPath};
use crate::engine::search::dijkstra::{Dijkstra, PathLength};
use crate::engine::search::walk::Walk;
use crate::language::rule::expr::Uses;
use crate::language::rule::{Action, Mode};
use crate::language::semantics::{Problem, Reference, State};
use crate::language::transitions::Transitions;

/// A kernel's result: an answer without its reports, and the data needed to evaluate them.
pub(super) struct KernelResult {
    pub answer: Answer,
    /// The state in which a walk or the first best path ends, if the rule has reports.
    pub last: Option<Box<State>>,
    /// The cells that are `reached` or `on_best_path`, indexed in reading order, if the rule uses them.
    pub found: Option<Bits>,
}

impl From<Answer> for KernelResult {
    fn from(answer: Answer) -> Self {
        Self { answer, last: None, found: None }
    }
}

impl KernelResult {
    /// Builds the result of a walk or search. `last` is called only if the rule has reports.
    pub fn ending_in(problem: &Problem, answer: Answer, last: impl FnOnce() -> State) -> Self {
        Self { answer, last: (!problem.rule.reports.is_empty()).then(|| Box::new(last())), found: None }
    }

    /// Builds the result of a reach. `cells` is called only if the rule uses `reached`.
    pub fn reached(problem: &Problem, reached: Reached, cells: impl FnOnce() -> Bits) -> Self {
        Self { found: problem.rule.uses.intersects(Uses::REACHED).then(cells), ..Answer::done(reached).into() }
    }

    /// Evaluates the reports and returns the complete answer. The machine evaluates them if there is one, and the
    /// reference interpreter does so if there is none or it declines.
    pub fn with_reports(self, problem: &Problem, machine: Option<&mut Machine>) -> Result<Answer, Abort> {
        let state = match self.last {
            Some(last) => *last,
            None if problem.rule.mode == Mode::Reach => State::start(problem, problem.board.starts[0]),
            None => return Ok(self.answer),
        };
        let compiled = machine.and_then(|machine| machine.reports(problem, &state, self.found.as_ref()));
        Ok(Answer { reports: compiled.map_or_else(|| state.reports(problem, self.found.as_ref()), Ok)?, ..self.answer })
    }
}

/// Runs a walk. `second` creates another cursor, which is needed only to measure a cycle. If a path is wanted, the walk
/// is replayed through `step`, which takes one step and appends its label.
pub(super) fn walk<T: Located>(
    problem: &Problem,
    space: T,
    second: impl FnOnce() -> Result<T, Abort>,
    mut step: impl FnMut(&mut T, &mut String) -> Result<(), Abort>,
) -> Result<KernelResult, Abort> {
    let mut walk = Walk::new(space, 0);
    let (outcome, period) = walk.finish(problem.budget.limits.steps, second)?;
    let last = walk.space.state();
    let mut answer = Answer {
        end: problem.rule.has_agent.then(|| last.pose(problem.rule)),
        visited: problem.rule.has_agent.then(|| walk.space.visited()),
        period,
        ..Answer::after(outcome, walk.steps, walk.cost)
    };
    if problem.wanted.path {
        problem.budget.hold(usize::try_from(walk.steps).unwrap_or(usize::MAX).saturating_mul(2))?;
        let path = answer.path.insert(String::new());
        walk.space.start(0);
        for _ in 0..walk.steps {
            step(&mut walk.space, path)?;
            problem.budget.hold(path.len())?;
        }
    }
    Ok(KernelResult::ending_in(problem, answer, || last))
}

pub(super) fn search(problem: &Problem, space: impl Located) -> Result<KernelResult, Abort> {
    let mut dijkstra = Dijkstra::new(space, &problem.budget)?;
    let Some(distance) = dijkstra.search()? else { return Ok(Answer::unreachable().into()) };
    let starts = dijkstra.starts.clone();
    best_paths(problem, &mut dijkstra, &starts, distance)?.answer(problem, dijkstra.space)
}

/// Returns whether a search must trace best paths once it has found their cost.
pub(super) fn needs_paths(Problem { rule, wanted, .. }: &Problem) -> bool {
    rule.mode == Mode::Search && (wanted.path || wanted.best_paths || !rule.reports.is_empty())
}

/// Returns whether a search must trace all the best paths, and not only the first.
pub(super) fn needs_all_paths(Problem { rule, wanted, .. }: &Problem) -> bool {
    wanted.best_paths || wanted.best_first || rule.uses.intersects(Uses::ON_BEST_PATH)
}

/// Returns whether the label of any action depends on the state that it is taken from.
pub(super) fn labels_need_states(problem: &Problem) -> bool {
    !problem.rule.actions.iter().all(Action::has_fixed_labels)
}

/// The result of a successful search, before its actions are given labels.
pub(super) struct SearchResult {
    pub answer: Answer,
    pub paths: Option<BestPaths>,
    pub on_best: Option<Bits>,
}

/// Traces the best paths of a search that reached its goal at `distance`, if they are needed.
pub(super) fn best_paths(
    problem: &Problem,
    labelled: &mut impl Labelled,
    starts: &[StateId],
    distance: PathLength,
) -> Result<SearchResult, Abort> {
    let Problem { rule, board, budget, .. } = problem;
    let answer = Answer::after(Outcome::Goal, distance.steps(), distance.cost());
    if !needs_paths(problem) {
        return Ok(SearchResult { answer, paths: None, on_best: None });
    }
    budget.hold(budget.peak_bytes() + size_of::<u64>() * labelled.state_count())?;
    let mut on_best = rule.uses.intersects(Uses::ON_BEST_PATH).then(|| Bits::empty(board.size.area()));
    let mut note = |part| {
        let cell = match part {
            OnBestPath::Start(start) => board.starts[start].cell,
            OnBestPath::Cell(cell) => cell,
        };
        if let Some(cells) = &mut on_best {
            cells.set(board.size.index(cell), true);
        }
    };
    let paths = best_paths::find(labelled, starts, needs_all_paths(problem), budget, &mut note)?;
    Ok(SearchResult { answer, paths: Some(paths), on_best })
}

impl SearchResult {
    /// Completes the answer. The first best path is replayed on `cursor` if its labels or the reports need its states.
    pub fn answer(self, problem: &Problem, mut cursor: impl Located) -> Result<KernelResult, Abort> {
        let Self { mut answer, paths, on_best } = self;
        let Problem { rule, wanted, .. } = problem;
        let Some(paths) = paths else { return Ok(answer.into()) };
        answer.from = rule.has_agent.then(|| problem.board.starts[paths.start]);
        answer.best_paths = Some(paths.count);
        answer.path = wanted.path.then(String::new);
        let mut labels = LabelCache::default();
        cursor.start(paths.start);
        if wanted.best_first {
            let openings = paths.openings.iter().map(|(action, _)| *action);
            answer.extras.get_or_insert_default().best_first =
                Some(labels.joined(problem, &cursor.state(), openings)?);
        }
        let needs_states = wanted.path && labels_need_states(problem) || !rule.reports.is_empty();
        for (action, _) in paths.steps {
            if let Some(path) = &mut answer.path {
                labels.push(problem, path, action, || cursor.state())?;
                problem.budget.hold(path.len())?;
            }
            if needs_states {
                cursor.take(action)?.expect("kernels agree on the actions of a state");
            }
        }
        Ok(KernelResult { found: on_best, ..KernelResult::ending_in(problem, answer, || cursor.state()) })
    }
}

/// The cells that a reach has counted so far, indexed in reading order.
pub(super) struct ReachCounts {
    size: Size,
    pub stood: Bits,
    goals: Bits,
    farthest: Decimal,
}

impl ReachCounts {
    fn new(size: Size) -> Self {
        Self { size, stood: Bits::empty(size.area()), goals: Bits::empty(size.area()), farthest: Decimal::ZERO }
    }

    /// Returns empty counts if the rule's mode is reach, for the kernels that run search and reach in one loop.
    pub fn if_reach(problem: &Problem) -> Option<Self> {
        (problem.rule.mode == Mode::Reach).then(|| Self::new(problem.board.size))
    }

    /// Counts a state. States must be added in order of increasing cost.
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

    pub fn answer(self, problem: &Problem) -> KernelResult {
        let reached = Reached { cells: self.stood.count(), goals: self.goals.count(), farthest: self.farthest };
        KernelResult::reached(problem, reached, || self.stood)
    }
}

pub(super) fn reach(problem: &Problem, space: impl Transitions) -> Result<ReachCounts, Abort> {
    let mut tally = ReachCounts::new(problem.board.size);
    let count = |space: &_, distance: PathLength, until| tally.add(Transitions::cell(space), distance.cost(), until);
    Dijkstra::new(space, &problem.budget)?.reach(problem.rule.own_until, count)?;
    Ok(tally)
}

/// Evaluates a room on the reference interpreter, in any mode.
pub(super) fn run_reference(problem: &Problem) -> Result<KernelResult, Abort> {
    let cursor = Reference::new(problem);
    match problem.rule.mode {
        _ if problem.rule.has_chance => run_chance(problem, cursor).map(KernelResult::from),
        Mode::Search => search(problem, cursor),
        Mode::Reach => Ok(reach(problem, cursor)?.answer(problem)),
        Mode::Walk => walk(
            problem,
            cursor,
            || Ok(Reference::new(problem)),
            |cursor, path| cursor.take_first().map(|_| push_label(path, &cursor.last_label())),
        ),
    }
}

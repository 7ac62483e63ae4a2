//! The three modes for a kernel that is a cursor: runs a driver on it, and makes an answer of what that finds.

use super::labels::Labels;
use super::spaces::run_chance;
use crate::base::answer::{Answer, Reached, push_label};
use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::grid::{Bits, Cell, Size};
use crate::base::outcome::Outcome;
use crate::engine::program::Machine;
use crate::engine::search::StateId;
use crate::engine::search::best_paths::{self, Best, BestPaths, Labelled};
use crate::engine::search::dijkstra::{Dijkstra, Distance};
use crate::engine::search::walk::Walk;
use crate::language::rule::expr::Uses;
use crate::language::rule::{Action, Mode};
use crate::language::semantics::{Problem, Reference, State};
use crate::language::transitions::{ActionId, Transitions};

/// What a kernel finds: an answer without its reports, and what those are about.
pub(super) struct Finding {
    pub answer: Answer,
    /// The state in which a walk or the first best path ends, if the rule has reports.
    pub last: Option<Box<State>>,
    /// The cells that are `reached` or `on_best_path`, by their place in reading order, if the rule asks about them.
    pub found: Option<Bits>,
}

impl From<Answer> for Finding {
    fn from(answer: Answer) -> Self {
        Self { answer, last: None, found: None }
    }
}

impl Finding {
    pub fn ending_in(problem: &Problem, answer: Answer, last: impl FnOnce() -> State) -> Self {
        Self { answer, last: (!problem.rule.reports.is_empty()).then(|| Box::new(last())), found: None }
    }

    pub fn reached(problem: &Problem, reached: Reached, cells: impl FnOnce() -> Bits) -> Self {
        Self { found: problem.rule.uses.intersects(Uses::REACHED).then(cells), ..Answer::done(reached).into() }
    }

    /// The reports are compiled if there is a machine, and the reference interpreter takes them where that is unsure.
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

/// `second` makes another cursor, if there is a loop to measure. For a path the walk is taken again, and `step` takes one
/// step and adds its label.
pub(super) fn walk<T: Located>(
    problem: &Problem,
    space: T,
    second: impl FnOnce() -> Result<T, Abort>,
    mut step: impl FnMut(&mut T, &mut String) -> Result<(), Abort>,
) -> Result<Finding, Abort> {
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
    Ok(Finding::ending_in(problem, answer, || last))
}

pub(super) fn search(problem: &Problem, space: impl Located) -> Result<Finding, Abort> {
    let mut dijkstra = Dijkstra::new(space, &problem.budget)?;
    let Some(distance) = dijkstra.search()? else { return Ok(Answer::unreachable().into()) };
    let starts = dijkstra.starts.clone();
    best_paths(problem, &mut dijkstra, &starts, distance)?.answer(problem, dijkstra.space)
}

/// Whether a search must go back over its states once it has the answer.
pub(super) fn needs_paths(Problem { rule, wanted, .. }: &Problem) -> bool {
    rule.mode == Mode::Search && (wanted.path || wanted.best_paths || !rule.reports.is_empty())
}

/// Whether it must go over all the best paths, and not only the first.
pub(super) fn needs_all_paths(Problem { rule, wanted, .. }: &Problem) -> bool {
    wanted.best_paths || wanted.best_first || rule.uses.intersects(Uses::ON_BEST_PATH)
}

/// Whether the label of any action depends on the state that it is taken from.
pub(super) fn labels_need_states(problem: &Problem) -> bool {
    !problem.rule.actions.iter().all(Action::has_fixed_labels)
}

/// What a search has found at the distance of its answer.
pub(super) struct Found {
    pub answer: Answer,
    pub paths: Option<BestPaths<(ActionId, Cell)>>,
    pub on_best: Option<Bits>,
}

/// Goes back over the states of a search that has found an answer at `distance`, if that is needed.
pub(super) fn best_paths(
    problem: &Problem,
    labelled: &mut impl Labelled<Action = (ActionId, Cell)>,
    starts: &[StateId],
    distance: Distance,
) -> Result<Found, Abort> {
    let Problem { rule, board, budget, .. } = problem;
    let answer = Answer::after(Outcome::Goal, distance.steps(), distance.cost());
    if !needs_paths(problem) {
        return Ok(Found { answer, paths: None, on_best: None });
    }
    budget.hold(budget.most_held() + size_of::<u64>() * labelled.state_count())?;
    let mut on_best = rule.uses.intersects(Uses::ON_BEST_PATH).then(|| Bits::empty(board.size.area()));
    let mut note = |part| {
        let cell = match part {
            Best::Start(start) => board.starts[start].cell,
            Best::Action((_, cell)) => cell,
        };
        on_best.iter_mut().for_each(|cells| cells.set(board.size.index(cell), true));
    };
    let paths = best_paths::find(labelled, starts, needs_all_paths(problem), budget, &mut note)?;
    Ok(Found { answer, paths: Some(paths), on_best })
}

impl Found {
    /// The first best path is taken again on `cursor` if its labels, or the reports, need its states.
    pub fn answer(self, problem: &Problem, mut cursor: impl Located) -> Result<Finding, Abort> {
        let (Self { mut answer, paths, on_best }, Problem { rule, wanted, .. }) = (self, problem);
        let Some(paths) = paths else { return Ok(answer.into()) };
        answer.from = rule.has_agent.then(|| problem.board.starts[paths.start]);
        answer.best_paths = Some(paths.count);
        answer.path = wanted.path.then(String::new);
        let mut labels = Labels::default();
        cursor.start(paths.start);
        if wanted.best_first {
            let openings = paths.openings.iter().map(|(action, _)| *action);
            answer.extras.get_or_insert_default().best_first =
                Some(labels.joined(problem, &cursor.state(), openings)?);
        }
        let needs_states = wanted.path && labels_need_states(problem) || !rule.reports.is_empty();
        for (action, _) in paths.actions {
            if let Some(path) = &mut answer.path {
                labels.push(problem, path, action, || cursor.state())?;
                problem.budget.hold(path.len())?;
            }
            if needs_states {
                cursor.take(action)?.expect("kernels agree on the actions of a state");
            }
        }
        Ok(Finding { found: on_best, ..Finding::ending_in(problem, answer, || cursor.state()) })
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

    pub fn answer(self, problem: &Problem) -> Finding {
        let reached = Reached { cells: self.stood.count(), goals: self.goals.count(), farthest: self.farthest };
        Finding::reached(problem, reached, || self.stood)
    }
}

pub(super) fn reach(problem: &Problem, space: impl Transitions) -> Result<Tally, Abort> {
    let mut tally = Tally::new(problem.board.size);
    let count = |space: &_, distance: Distance, until| tally.add(Transitions::cell(space), distance.cost(), until);
    Dijkstra::new(space, &problem.budget)?.reach(problem.rule.own_until, count)?;
    Ok(tally)
}

/// Any mode, on the reference interpreter.
pub(super) fn run_reference(problem: &Problem) -> Result<Finding, Abort> {
    let cursor = Reference::new(problem);
    match problem.rule.mode {
        _ if problem.rule.has_chance => run_chance(problem, cursor).map(Finding::from),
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

//! The traits that a kernel implements to supply a state graph, and their implementation for any cursor.

use crate::base::answer::Answer;
use crate::base::budget::{Abort, Budget};
use crate::base::decimal::Decimal;
use crate::base::outcome::Outcome;
use crate::engine::mdp::{Branching, Mdp, Solver};
use crate::engine::search::graph::{Edges, STOP, Space};
use crate::engine::search::{StateId, StateSet};
use crate::language::semantics::{Problem, Reference, State};
use crate::language::transitions::{ActionResults, AfterVisit, Transition, Transitions};

/// A space whose states can be converted to and from the reference interpreter's form.
pub(crate) trait StateSpace: Space {
    fn number(&mut self, state: &State) -> Result<StateId, Abort>;
    fn state(&mut self, id: StateId) -> State;
}

/// A space that can supply a decision process too.
pub(super) trait BranchingSpace: StateSpace + Branching {}

impl<T: Resumable> BranchingSpace for Hashed<'_, T> {}

/// A cursor that exposes the details of its state which an answer needs but the drivers do not.
pub(super) trait Located: Transitions {
    /// Returns the state in the reference interpreter's form. Its layers are needed only if the rule has reports.
    fn state(&self) -> State;
    /// Returns the number of cells that a walk has entered.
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

/// A cursor that can be put in any state. Its `state` must include the layers.
pub(super) trait Resumable: Located {
    fn resume(&mut self, state: &State);
    /// Lists every result of each applicable action, or only of the first such action. The cursor keeps its state.
    fn list_results(&mut self, first_only: bool, results: &mut ActionResults) -> Result<(), Abort>;
}

impl Resumable for Reference<'_> {
    fn resume(&mut self, state: &State) {
        self.state = state.clone();
    }

    fn list_results(&mut self, first_only: bool, results: &mut ActionResults) -> Result<(), Abort> {
        Reference::list_results(self, first_only, results)
    }
}

/// Numbers the room's starts.
pub(super) fn number_starts(problem: &Problem, space: &mut dyn StateSpace) -> Result<Vec<StateId>, Abort> {
    problem.board.starts.iter().map(|&pose| space.number(&State::start(problem, pose))).collect()
}

/// Answers a room under a rule with chance.
pub(super) fn run_chance(problem: &Problem, cursor: impl Resumable) -> Result<Answer, Abort> {
    let mut space = Hashed::new(cursor, &problem.budget);
    let starts = number_starts(problem, &mut space)?;
    let mdp = Mdp::explore(&mut space, &starts, None, problem)?;
    Solver::for_starts(&mdp, problem)?.answer()
}

/// A state space that numbers a cursor's states by storing them in a hash set.
pub(super) struct Hashed<'a, T> {
    cursor: T,
    budget: &'a Budget<'a>,
    states: StateSet,
    saved: Vec<u64>,
    results: ActionResults,
}

impl<'a, T: Transitions> Hashed<'a, T> {
    pub fn new(cursor: T, budget: &'a Budget<'a>) -> Self {
        Self {
            states: StateSet::new(cursor.width()),
            saved: vec![0; cursor.width()],
            results: ActionResults::default(),
            cursor,
            budget,
        }
    }
}

impl<T: Transitions> Space for Hashed<'_, T> {
    fn len(&self) -> usize {
        self.states.len()
    }

    fn bytes(&self) -> usize {
        self.states.bytes()
    }

    fn until(&mut self, state: StateId) -> Result<bool, Abort> {
        self.cursor.restore(self.states.get(state));
        self.cursor.until()
    }

    fn expand(&mut self, state: StateId, spent: Decimal, edges: &mut Edges) -> Result<(), Abort> {
        self.cursor.restore(self.states.get(state));
        self.cursor.try_actions(|after, transition| {
            let to = match transition.stop {
                _ if spent.plus(transition.cost) > transition.deadline => return Ok(AfterVisit::TryNext),
                None => {
                    after.save(&mut self.saved);
                    self.states.insert(&self.saved, self.budget, 0)?
                }
                Some(Outcome::Goal) => STOP,
                Some(_) => return Ok(AfterVisit::TryNext),
            };
            let way = edges.way(transition.action, transition.cost);
            edges.push_if(true, way, to);
            Ok(AfterVisit::TryNext)
        })
    }
}

impl<T: Resumable> Branching for Hashed<'_, T> {
    fn results(
        &mut self,
        state: StateId,
        first_only: bool,
        visit: &mut dyn FnMut(&Transition, Option<StateId>),
    ) -> Result<(), Abort> {
        self.results.transitions.clear();
        self.results.states.clear();
        self.cursor.restore(self.states.get(state));
        self.cursor.list_results(first_only, &mut self.results)?;
        for (transition, after) in self.results.transitions.iter().zip(self.results.states.chunks(self.saved.len())) {
            let next = if transition.stop.is_none() { Some(self.states.insert(after, self.budget, 0)?) } else { None };
            visit(transition, next);
        }
        Ok(())
    }
}

impl<T: Resumable> StateSpace for Hashed<'_, T> {
    fn number(&mut self, state: &State) -> Result<StateId, Abort> {
        self.cursor.resume(state);
        self.cursor.save(&mut self.saved);
        Ok(self.states.insert(&self.saved, self.budget, 0)?)
    }

    fn state(&mut self, id: StateId) -> State {
        self.cursor.restore(self.states.get(id));
        self.cursor.state()
    }
}

//! What a kernel must do to supply a graph, and how any cursor does it.

use crate::base::budget::{Abort, Budget};
use crate::base::decimal::Decimal;
use crate::base::outcome::Outcome;
use crate::engine::search::graph::{Edges, STOP, Space};
use crate::engine::search::{StateId, StateSet};
use crate::language::semantics::{Reference, State};
use crate::language::transitions::{Then, Transitions};

/// A space whose states can be had as the interpreter has them.
pub(crate) trait StateSpace: Space {
    fn number(&mut self, state: &State) -> Result<StateId, Abort>;
    fn state(&mut self, id: StateId) -> State;
}

/// A cursor that can be put in any state.
pub(super) trait Resumable: Transitions {
    fn resume(&mut self, state: &State);
    fn whole_state(&self) -> State;
}

impl Resumable for Reference<'_> {
    fn resume(&mut self, state: &State) {
        self.state = state.clone();
    }

    fn whole_state(&self) -> State {
        self.state.clone()
    }
}

/// A cursor's states, saved and hashed.
pub(super) struct Hashed<'a, T> {
    cursor: T,
    budget: &'a Budget<'a>,
    states: StateSet,
    saved: Vec<u64>,
}

impl<'a, T: Transitions> Hashed<'a, T> {
    pub fn new(cursor: T, budget: &'a Budget<'a>) -> Self {
        Self { states: StateSet::new(cursor.width()), saved: vec![0; cursor.width()], cursor, budget }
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
                _ if spent.plus(transition.cost) > transition.deadline => return Ok(Then::TryNext),
                None => {
                    after.save(&mut self.saved);
                    self.states.insert(&self.saved, self.budget, 0)?
                }
                Some(Outcome::Goal) => STOP,
                Some(_) => return Ok(Then::TryNext),
            };
            let way = edges.way(transition.action, transition.cost);
            edges.push_if(true, way, to);
            Ok(Then::TryNext)
        })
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
        self.cursor.whole_state()
    }
}

//! The `Transitions` trait, through which every search, walk and replay steps through the states of a room.

use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::grid::Cell;
use crate::base::outcome::Outcome;

/// The number of an action. It is relative to the state that the action is taken from, and is the same on every kernel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct ActionId {
    /// The index of the action in the rule's `actions`.
    pub family: usize,
    /// The action's `for` values, encoded as a mixed-radix number with one digit for each name, the first name's
    /// lowest.
    pub member: u64,
}

/// An action that applies, with one of its results.
#[derive(Clone, Debug)]
pub(crate) struct Transition {
    pub action: ActionId,
    pub cost: Decimal,
    /// The sum of the action's `earn` steps. Kernels that run on a move table leave it 0, since only the column `value`
    /// and episodes read it.
    pub earned: Decimal,
    pub probability: f64,
    pub stop: Option<Outcome>,
    /// The transition applies only if the cost of the path, including this transition, is at most this.
    pub deadline: Decimal,
}

impl Transition {
    /// Builds a transition that is certain, earns nothing and has no deadline.
    #[inline]
    pub fn plain(action: ActionId, cost: Decimal, stop: Option<Outcome>) -> Self {
        Self { action, cost, earned: Decimal::ZERO, probability: 1.0, stop, deadline: Decimal::NEVER }
    }

    pub fn reward(&self) -> Decimal {
        self.earned.plus(Decimal(-self.cost.0))
    }
}

/// Returns whether an action of this cost ends by its deadline, after a path that has cost `spent`.
#[inline]
pub(crate) fn is_in_time(spent: Decimal, cost: Decimal, deadline: Decimal) -> bool {
    spent.plus(cost) <= deadline
}

/// Returns the outcome of a run that is taken one step at a time, if it has ended. An outcome that the last step gave,
/// such as that of a `stop`, is final, and `until` is tested only if there is none.
#[inline]
pub(crate) fn ending(
    given: Option<Outcome>,
    until: impl FnOnce() -> Result<bool, Abort>,
) -> Result<Option<Outcome>, Abort> {
    if given.is_some() { Ok(given) } else { Ok(until()?.then_some(Outcome::Goal)) }
}

/// The results of the actions of one state, in the rule's order and then in the order of their draws.
#[derive(Default)]
pub(crate) struct ActionResults {
    pub transitions: Vec<Transition>,
    /// The saved state after each transition, concatenated.
    pub states: Vec<u64>,
}

impl ActionResults {
    /// Estimates the memory in use, doubled to allow for the vectors' spare capacity.
    pub fn bytes(&self) -> usize {
        2 * (size_of_val(&self.transitions[..]) + size_of_val(&self.states[..]))
    }
}

/// What a driver wants after it has seen a transition.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum AfterVisit {
    /// The cursor stays in the state that the transition led to.
    Stay,
    /// The cursor undoes the transition and tries the next action.
    TryNext,
}

/// A cursor on the states of one room under one rule.
///
/// It is always *in* a state, which actions change in place, so a walk copies nothing. To keep a state, a driver saves
/// it as a few words; two states are the same exactly if their words are. After an error the cursor is in no known
/// state, until it is started or restored.
pub(crate) trait Transitions {
    /// Returns the number of start states in the room.
    fn start_count(&self) -> usize;
    /// Goes to the start state with this index.
    fn start(&mut self, start: usize);
    /// Returns the agent's cell.
    fn cell(&self) -> Cell;
    /// Returns whether the rule's `until` holds.
    fn until(&mut self) -> Result<bool, Abort>;
    /// Takes each action that applies, in the rule's order, and calls `visit` with the cursor in the resulting state.
    fn try_actions(&mut self, visit: impl FnMut(&Self, Transition) -> Result<AfterVisit, Abort>) -> Result<(), Abort>;

    /// Returns the number of words in a saved state.
    fn width(&self) -> usize;
    fn save(&self, state: &mut [u64]);
    fn restore(&mut self, state: &[u64]);
    /// Returns whether saving would give these words. A walk asks at every step, so a mismatch must be found quickly.
    fn is_in(&self, state: &[u64]) -> bool;
    /// Returns whether another cursor on the same room is in the same state. A mismatch must be found quickly.
    fn is_with(&self, other: &Self) -> bool;

    /// Takes the first action that applies, if there is one. This is one step of a walk.
    #[inline]
    fn take_first(&mut self) -> Result<Option<Transition>, Abort> {
        take_where(self, |_| true)
    }

    /// Takes this action, if it applies.
    fn take(&mut self, action: ActionId) -> Result<Option<Transition>, Abort> {
        take_where(self, |other| other == action)
    }

    /// Fast-forwards a walk by up to `most` steps, none of which can end it. Returns their number and total cost.
    ///
    /// The driver detects a loop by seeing the walk return to a saved state, whose cell is `watched`. An implementation
    /// must therefore either take no step from that cell, or stop at the same states on every lap of a loop, wherever
    /// it began.
    #[inline]
    fn skip_ahead(&mut self, _most: u64, _watched: Cell) -> Result<(u64, Decimal), Abort> {
        Ok((0, Decimal::ZERO))
    }
}

/// Takes the first action that applies and satisfies `accepts`, if there is one.
#[inline]
fn take_where<T: Transitions + ?Sized>(
    cursor: &mut T,
    accepts: impl Fn(ActionId) -> bool,
) -> Result<Option<Transition>, Abort> {
    let mut taken = None;
    cursor.try_actions(|_, transition| {
        if !accepts(transition.action) {
            return Ok(AfterVisit::TryNext);
        }
        taken = Some(transition);
        Ok(AfterVisit::Stay)
    })?;
    Ok(taken)
}

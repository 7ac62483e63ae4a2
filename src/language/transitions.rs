//! The one way to step through the states of a room.

use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::grid::Cell;
use crate::base::outcome::Outcome;

/// An action, by number. It means the same on every kernel, in the state that it is taken from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct ActionId {
    /// Its place among the rule's `actions`.
    pub family: usize,
    /// Its `for` values, as one number with a digit for each name. The first name's digit is the lowest.
    pub member: u64,
}

/// An action that applies, with one of its results.
#[derive(Clone, Debug)]
pub(crate) struct Transition {
    pub action: ActionId,
    pub cost: Decimal,
    /// The kernels that run on a move table leave this 0, since only `value` and an episode read it.
    pub earned: Decimal,
    pub probability: f64,
    pub stop: Option<Outcome>,
    /// It applies only if the path, with it, costs no more than this.
    pub deadline: Decimal,
}

impl Transition {
    /// One that has no chance, earns nothing and has no deadline.
    #[inline]
    pub fn plain(action: ActionId, cost: Decimal, stop: Option<Outcome>) -> Self {
        Self { action, cost, earned: Decimal::ZERO, probability: 1.0, stop, deadline: Decimal::NEVER }
    }

    pub fn reward(&self) -> Decimal {
        self.earned.plus(Decimal(-self.cost.0))
    }
}

/// The results of the actions of one state, in the rule's order and then in the order of their draws.
#[derive(Default)]
pub(crate) struct Results {
    pub transitions: Vec<Transition>,
    /// The saved state after each, one after another.
    pub states: Vec<u64>,
}

impl Results {
    pub fn bytes(&self) -> usize {
        2 * (size_of_val(&self.transitions[..]) + size_of_val(&self.states[..]))
    }
}

/// What a driver wants after it has seen a transition.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Then {
    /// Stay in the state that it led to.
    Stay,
    /// Undo it, and try the next action.
    TryNext,
}

/// A cursor on the states of one room under one rule.
///
/// It is always *in* a state, which actions change in place, so a walk copies nothing. To keep a state, a driver saves
/// it as a few words; two states are the same exactly if their words are. After an error the cursor is in no known
/// state, until it is started or restored.
pub(crate) trait Transitions {
    /// How many start states the room has.
    fn start_count(&self) -> usize;
    /// Goes to one of them.
    fn start(&mut self, start: usize);
    /// Where the agent is.
    fn cell(&self) -> Cell;
    /// Whether the rule's `until` holds.
    fn until(&mut self) -> Result<bool, Abort>;
    /// Takes each action that applies, in the rule's order, and shows `visit` the state after it.
    fn try_actions(&mut self, visit: impl FnMut(&Self, Transition) -> Result<Then, Abort>) -> Result<(), Abort>;

    /// The words in a saved state.
    fn width(&self) -> usize;
    fn save(&self, state: &mut [u64]);
    fn restore(&mut self, state: &[u64]);
    /// Whether saving would give these words. A walk asks at every step, so "no" must be quick.
    fn is_in(&self, state: &[u64]) -> bool;
    /// Whether another cursor on the same room is in the same state. Here too "no" must be quick.
    fn is_with(&self, other: &Self) -> bool;

    /// In a walk, takes the first action that applies, if there is one.
    #[inline]
    fn take_first(&mut self) -> Result<Option<Transition>, Abort> {
        take_where(self, |_| true)
    }

    /// Takes this action, if it applies.
    fn take(&mut self, action: ActionId) -> Result<Option<Transition>, Abort> {
        take_where(self, |other| other == action)
    }

    /// A short cut for walks: takes up to `most` steps that cannot end the walk. Returns their number and cost.
    ///
    /// The driver must still notice a loop, by coming back to a state whose cell is `watched`. So this takes no step
    /// from that cell, unless it ends in the same places each time round, wherever it begins.
    #[inline]
    fn skip_ahead(&mut self, _most: u64, _watched: Cell) -> Result<(u64, Decimal), Abort> {
        Ok((0, Decimal::ZERO))
    }
}

/// Takes the first action that applies and that `accepts` likes, if there is one.
#[inline]
fn take_where<T: Transitions + ?Sized>(
    cursor: &mut T,
    accepts: impl Fn(ActionId) -> bool,
) -> Result<Option<Transition>, Abort> {
    let mut taken = None;
    cursor.try_actions(|_, transition| {
        if !accepts(transition.action) {
            return Ok(Then::TryNext);
        }
        taken = Some(transition);
        Ok(Then::Stay)
    })?;
    Ok(taken)
}

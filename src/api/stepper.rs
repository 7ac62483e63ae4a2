use std::marker::PhantomData;

use super::decimal::Decimal;
use super::picture::Picture;
use crate::analysis;
use crate::base::error::Error;
use crate::tools::view;

/// A state to step by hand, from [`Evaluator::stepper`](crate::Evaluator::stepper).
///
/// ```
/// use roomwalk::{Evaluator, Options, Room, Rule};
///
/// let evaluator = Evaluator::new(&Rule::load("turn-and-advance")?, &Options::default())?;
/// let mut robot = evaluator.stepper(&Room::new().with("grid", ">.G/..#"))?;
/// assert_eq!(robot.actions()?, ["left", "right", "go(1)", "go(2)"]);
/// assert!(robot.take("go(3)").is_err());
/// robot.take("go(2)")?;
/// assert_eq!((robot.cell(), robot.heading(), robot.outcome()), ((0, 2), Some("east"), Some("goal")));
/// assert_eq!(robot.cost().to_string(), "1");
/// # Ok::<(), roomwalk::Error>(())
/// ```
pub struct Stepper<'a>(analysis::ManualRun, PhantomData<&'a ()>);

/// The result of [`Stepper::hint`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hint {
    /// Whether the goal can still be reached. It is known for a search, and once a run has ended.
    pub can_reach_goal: Option<bool>,
    /// The label of an action that begins a best path, or for a walk, of the action that the rule would take.
    pub action: Option<String>,
}

impl Stepper<'_> {
    pub(super) fn new(inner: analysis::ManualRun) -> Self {
        Self(inner, PhantomData)
    }

    /// Returns the labels of the actions that apply, in the rule's order. There are none once the run has ended.
    ///
    /// # Errors
    /// Returns [`Error::Step`] if an action meets a fault or a limit.
    pub fn actions(&mut self) -> Result<Vec<String>, Error> {
        self.0.labels().map_err(Error::Step)
    }

    /// Takes the action with this label.
    ///
    /// # Errors
    /// Returns [`Error::Step`], with the reason, if the action does not apply or the rule has `chance`. The state is
    /// then unchanged.
    pub fn take(&mut self, label: &str) -> Result<(), Error> {
        self.0.take(label, None).map_err(Error::Step)
    }

    /// Takes an action that may have chance. `luck` is a random number from 0 to 1, which decides its result.
    ///
    /// # Errors
    /// Returns [`Error::Step`], with the reason, if the action does not apply.
    pub fn take_with_luck(&mut self, label: &str, luck: f64) -> Result<(), Error> {
        self.0.take(label, Some(luck)).map_err(Error::Step)
    }

    /// Searches for the best action from this state.
    ///
    /// # Errors
    /// Returns [`Error::Step`] if the search meets a fault or a limit.
    pub fn hint(&mut self) -> Result<Hint, Error> {
        let (can_reach_goal, action) = self.0.hint().map_err(Error::Step)?;
        Ok(Hint { can_reach_goal, action })
    }

    /// Draws the state.
    pub fn picture(&self) -> Picture {
        Picture { drawn: view::RoomPicture::of_state(self.0.trace()), row: None }
    }

    /// Returns the agent's row and column, counted from 0.
    pub fn cell(&self) -> (usize, usize) {
        let cell = self.0.pose().cell;
        (cell.row as usize, cell.col as usize)
    }

    /// Returns the agent's heading as a compass name, if the rule has a heading.
    pub fn heading(&self) -> Option<&'static str> {
        self.0.pose().heading.map(|heading| heading.name())
    }

    /// Returns the value of one of the rule's vars.
    pub fn var(&self, name: &str) -> Option<i64> {
        self.0.var(name)
    }

    /// Returns the total cost of the actions taken.
    pub fn cost(&self) -> Decimal {
        Decimal(self.0.cost)
    }

    /// Returns how the run ended, if it has: `goal` once `until` holds, or the name of a `stop`.
    pub fn outcome(&self) -> Option<&str> {
        self.0.outcome.as_ref().map(|outcome| outcome.name())
    }
}

impl std::fmt::Debug for Stepper<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Stepper")
            .field("cell", &self.cell())
            .field("heading", &self.heading())
            .finish_non_exhaustive()
    }
}

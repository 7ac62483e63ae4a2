use std::marker::PhantomData;

use super::decimal::Decimal;
use crate::analysis;
use crate::base::error::Error;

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
pub struct Stepper<'a>(analysis::Stepper, PhantomData<&'a ()>);

impl Stepper<'_> {
    pub(super) fn new(inner: analysis::Stepper) -> Self {
        Self(inner, PhantomData)
    }

    /// The labels of the actions that apply, in the rule's order. There are none once the run has ended.
    ///
    /// # Errors
    /// [`Error::Step`] if an action meets a fault or a limit.
    pub fn actions(&mut self) -> Result<Vec<String>, Error> {
        self.0.labels().map_err(Error::Step)
    }

    /// Takes the action with this label.
    ///
    /// # Errors
    /// [`Error::Step`], saying why, if it does not apply. The state is then as it was.
    pub fn take(&mut self, label: &str) -> Result<(), Error> {
        self.0.take(label).map_err(Error::Step)
    }

    /// The agent's row and column, counted from 0.
    pub fn cell(&self) -> (usize, usize) {
        let cell = self.0.pose().cell;
        (cell.row as usize, cell.col as usize)
    }

    /// A compass name, if the rule has a heading.
    pub fn heading(&self) -> Option<&'static str> {
        self.0.pose().heading.map(|heading| heading.name())
    }

    /// The value of one of the rule's vars.
    pub fn var(&self, name: &str) -> Option<i64> {
        self.0.var(name)
    }

    /// The cost of the actions taken.
    pub fn cost(&self) -> Decimal {
        Decimal(self.0.cost)
    }

    /// `goal` once `until` holds, or the name of a `stop`.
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

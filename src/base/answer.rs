//! The result of evaluating one room.

use crate::base::decimal::Decimal;
use crate::base::grid::Pose;
use crate::base::kernel_name::Kernel;
use crate::base::outcome::Outcome;
use crate::base::room_error::{RoomError, RoomErrorKind};
use crate::base::value::Value;

/// The result of evaluating one room. A field that does not apply to the run is `None`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Answer {
    pub outcome: Outcome,
    pub steps: Option<u64>,
    pub cost: Option<Decimal>,
    pub end: Option<Pose>,
    pub visited: Option<u64>,
    pub period: Option<u64>,
    pub reached: Option<Reached>,
    pub best_paths: Option<u64>,
    pub from: Option<Pose>,
    pub path: Option<String>,
    pub unused: Option<u64>,
    pub reports: Vec<Value>,
    pub extras: Option<Box<Extras>>,
    pub error: Option<Box<RoomError>>,
    /// The kernel that produced the answer. It is `None` if no kernel was needed, or if none could finish.
    pub kernel: Option<Kernel>,
}

/// The result columns that few runs ask for. They are boxed to keep `Answer` small.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Extras {
    pub trail: Option<String>,
    pub best_first: Option<String>,
    pub best_cost: Option<Decimal>,
    pub remaining: Option<Decimal>,
    pub first_mistake: Option<u64>,
    pub success: Option<Decimal>,
    pub value: Option<Decimal>,
    pub state_counts: Option<StateCounts>,
}

/// The number of reachable states, and the number of those from which the goal cannot be reached.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct StateCounts {
    pub all: u64,
    pub dead: u64,
}

/// The result columns of a run in `reach` mode.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Reached {
    pub cells: u64,
    pub goals: u64,
    pub farthest: Decimal,
}

impl Answer {
    pub fn new(outcome: Outcome) -> Self {
        Self { outcome, ..Self::default() }
    }

    pub fn after(outcome: Outcome, steps: u64, cost: Decimal) -> Self {
        Self { steps: Some(steps), cost: Some(cost), ..Self::new(outcome) }
    }

    pub fn unreachable() -> Self {
        Self { best_paths: Some(0), ..Self::new(Outcome::Unreachable) }
    }

    pub fn done(reached: Reached) -> Self {
        Self { reached: Some(reached), ..Self::new(Outcome::Done) }
    }

    pub fn success(&self) -> Option<Decimal> {
        self.extras.as_ref()?.success
    }

    /// Returns the number that a report charts: the probability of success under chance, the number of cells reached in
    /// `reach` mode, and otherwise the cost.
    pub fn measure(&self) -> Option<Decimal> {
        self.success().or(self.cost).or(self.reached.map(|reached| Decimal::from(reached.cells as i64)))
    }

    /// Returns a number that ranks rooms from easy to hard: the cost, or in `reach` mode the number of cells. With
    /// chance, the risk of failing comes first, and the cost only breaks ties.
    pub fn difficulty(&self) -> Option<Decimal> {
        match self.success() {
            Some(success) => {
                Some(Decimal(Decimal::SCALE - success.0).times(u64::MAX).plus(self.cost.unwrap_or_default()))
            }
            None => self.measure(),
        }
    }

    pub fn error(error: RoomError) -> Self {
        let outcome = if matches!(error.kind, RoomErrorKind::Limit(_)) { Outcome::Limit } else { Outcome::Error };
        Self { error: Some(Box::new(error)), ..Self::new(outcome) }
    }

    /// Returns the error that left the room without an answer. A rejected plan counts as an answer, although it has an
    /// `error`.
    pub fn failure(&self) -> Option<&RoomError> {
        self.error.as_deref().filter(|_| !self.outcome.is_answer())
    }
}

/// Appends an action's label to a space-separated path.
pub(crate) fn push_label(path: &mut String, label: &str) {
    if !path.is_empty() {
        path.push(' ');
    }
    path.push_str(label);
}

//! The ways in which a run can end, including the limits that can cut it short.

use std::sync::Arc;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Outcome {
    Goal,
    Fail,
    Stuck,
    Loop,
    Unreachable,
    Done,
    Illegal,
    Unreadable,
    #[default]
    Unfinished,
    Limit,
    Error,
    /// A custom outcome that a walk names after `stop`.
    Named(Arc<str>),
}

impl Outcome {
    pub const BUILT_IN: [Self; 11] = [
        Self::Goal,
        Self::Fail,
        Self::Stuck,
        Self::Loop,
        Self::Unreachable,
        Self::Done,
        Self::Illegal,
        Self::Unreadable,
        Self::Unfinished,
        Self::Limit,
        Self::Error,
    ];

    /// Returns the outcome of a room with chance in which success is possible but not certain. It is not among the
    /// built-in outcomes, because a walk without chance may use the word for a `stop` of its own.
    pub fn maybe() -> Self {
        Self::Named("maybe".into())
    }

    pub fn named(name: &str) -> Self {
        Self::BUILT_IN.into_iter().find(|outcome| outcome.name() == name).unwrap_or_else(|| Self::Named(name.into()))
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Goal => "goal",
            Self::Fail => "fail",
            Self::Stuck => "stuck",
            Self::Loop => "loop",
            Self::Unreachable => "unreachable",
            Self::Done => "done",
            Self::Illegal => "illegal",
            Self::Unreadable => "unreadable",
            Self::Unfinished => "unfinished",
            Self::Limit => "limit",
            Self::Error => "error",
            Self::Named(name) => name,
        }
    }

    pub fn is_answer(&self) -> bool {
        !matches!(self, Self::Limit | Self::Error)
    }
}

/// The cause of the outcome `limit`: a resource that ran out, or cancellation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Limit {
    Steps,
    Memory,
    Time,
    /// The work allowed for expanding one state.
    Work,
    Cancelled,
}

//! The error for a run that could not start or finish.

/// Why a call failed as a whole. A fault in one room is not one of these: it is that room's `error` column.
///
/// Each message is complete and ready to print.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The rule cannot be read or has errors.
    #[error("{0}")]
    #[non_exhaustive]
    Rule(String),
    /// An option does not fit the rule or the dataset.
    #[error("{0}")]
    #[non_exhaustive]
    Option(String),
    /// A dataset cannot be read, or a call that gives no row meets a bad room.
    #[error("{0}")]
    #[non_exhaustive]
    Dataset(String),
    /// A [`Stepper`](crate::Stepper) or an [`Episode`](crate::Episode) cannot start in a room, or cannot take an action.
    #[error("{0}")]
    #[non_exhaustive]
    Step(String),
    /// Writing results, or starting threads, failed.
    #[error("{action}: {source}")]
    #[non_exhaustive]
    Io {
        /// What could not be done.
        action: String,
        /// The system's reason.
        source: std::io::Error,
    },
    /// The run was stopped through [`Options::cancel`](crate::Options::cancel).
    #[error("the run was cancelled")]
    Cancelled,
}

impl Error {
    pub(crate) fn writing(target: impl std::fmt::Display) -> impl Fn(std::io::Error) -> Self {
        move |source| Self::Io { action: format!("cannot write {target}"), source }
    }
}

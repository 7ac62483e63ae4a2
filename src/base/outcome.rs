//! How a run ends, and the names of the result columns.

use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Outcome {
    Goal,
    Fail,
    Stuck,
    Loop,
    Unreachable,
    Done,
    Illegal,
    Unreadable,
    Unfinished,
    Limit,
    Error,
    /// A walk's own word after `stop`.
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

/// A column that an evaluation fills.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Column {
    Outcome,
    Steps,
    Cost,
    EndRow,
    EndCol,
    EndHeading,
    Visited,
    Period,
    Cells,
    Goals,
    Farthest,
    BestPaths,
    Path,
    From,
    Unused,
    Error,
    Trail,
    BestFirst,
    BestCost,
    Remaining,
    FirstMistake,
    /// The rule's report with this index.
    Report(usize),
}

impl Column {
    pub const NAMED: [(&str, Self); 16] = [
        ("outcome", Self::Outcome),
        ("steps", Self::Steps),
        ("cost", Self::Cost),
        ("end_row", Self::EndRow),
        ("end_col", Self::EndCol),
        ("end_heading", Self::EndHeading),
        ("visited", Self::Visited),
        ("period", Self::Period),
        ("cells", Self::Cells),
        ("goals", Self::Goals),
        ("farthest", Self::Farthest),
        ("best_paths", Self::BestPaths),
        ("path", Self::Path),
        ("from", Self::From),
        ("unused", Self::Unused),
        ("error", Self::Error),
    ];
    /// A rule's own report hides one of these. All later columns belong here, or stored rules would stop loading.
    pub const HIDEABLE: [(&str, Self); 5] = [
        ("trail", Self::Trail),
        ("best_first", Self::BestFirst),
        ("best_cost", Self::BestCost),
        ("remaining", Self::Remaining),
        ("first_mistake", Self::FirstMistake),
    ];
    pub const OF_REPLAY: [Self; 6] =
        [Self::Steps, Self::Cost, Self::EndRow, Self::EndCol, Self::EndHeading, Self::Unused];

    /// Whether results have, or can have, a column of this name that is no report.
    pub fn is_reserved(name: &str) -> bool {
        let same = |other: &str| other.eq_ignore_ascii_case(name);
        same("id") || same("matches") || Self::NAMED.iter().any(|(other, _)| same(other))
    }
}

/// What a room can run out of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Limit {
    Steps,
    Memory,
    Time,
    /// Work in expanding one state.
    Work,
    Cancelled,
}

//! The result columns. The `columns!` table below defines each one's name, type, availability and value.

use crate::base::answer::Answer;
use crate::base::datum::Datum;
use crate::base::grid::Notation;
use crate::base::value::Type;

/// A bit set of the types of run, built from the constants below.
pub(crate) type Runs = u8;
pub(crate) const WALK: Runs = 1;
pub(crate) const SEARCH: Runs = 2;
pub(crate) const REACH: Runs = 4;
/// A replay under a search rule, which can be graded.
pub(crate) const GRADED_REPLAY: Runs = 8;
pub(crate) const OTHER_REPLAY: Runs = 16;
/// A search or a walk under a rule with `chance`.
pub(crate) const CHANCE: Runs = 32;
const REPLAY: Runs = GRADED_REPLAY | OTHER_REPLAY;

pub(crate) struct Definition {
    pub name: &'static str,
    /// The type of the column's values, or `None` for text.
    pub of_type: Option<Type>,
    /// The types of run that always show the column.
    pub always: Runs,
    /// The types of run that show the column on request.
    pub on_request: Runs,
    /// The condition under which the column has a value.
    pub requires: Requires,
    /// A function that sets the flags for any extra work that the column needs.
    work: fn(&mut Wanted),
    /// Whether a report is forbidden to use the column's name. Every column added after the first release is instead
    /// shadowed by a report of the same name, so that stored rules keep loading.
    pub is_reserved: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Requires {
    Nothing,
    /// The run took a path, so the outcome is not `unreachable`. The variants below require this too.
    Path,
    Loop,
    Agent,
    Heading,
}

/// The requested results that cost extra work to compute.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Wanted {
    /// Whether `path`, or a column derived from it, is requested.
    pub path: bool,
    pub best_paths: bool,
    /// Whether the rule's reports are requested. Only a replay omits them when this is false.
    pub reports: bool,
    pub trail: bool,
    pub best_first: bool,
    /// Whether `best_cost` or `first_mistake` is requested.
    pub grade: bool,
    pub remaining: bool,
    pub value: bool,
    /// Whether `states` or `dead_states` is requested.
    pub state_counts: bool,
    /// Whether a search may give any path, and not only a best one.
    pub any_path: bool,
    /// Whether a table of states lists the transitions instead of the states.
    pub edges: bool,
}

const PLAIN: Definition = Definition {
    name: "",
    of_type: None,
    always: 0,
    on_request: 0,
    requires: Requires::Path,
    work: |_| {},
    is_reserved: false,
};
const WHOLE: Option<Type> = Some(Type::Whole);
const DECIMAL: Option<Type> = Some(Type::Decimal);

/// Generates the `Column` enum, its definitions and its accessor from one table. The accessor is a `match`, and not a
/// function pointer in the definition, so that it is inlined into the loop that writes rows.
macro_rules! columns {
    (|$answer:ident, $notation:ident| $($column:ident { $($key:ident: $setting:expr),* } => $value:expr,)*) => {
        /// A column that an evaluation fills.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Column {
            $($column,)*
            /// The rule's report with this index.
            Report(usize),
        }

        impl Column {
            /// Every column except the reports, in display order.
            pub const ALL: &[Self] = &[$(Self::$column),*];

            /// Returns the column's definition. That of a report is a placeholder, since the rule gives its name and
            /// type.
            pub fn definition(self) -> Definition {
                match self {
                    $(Self::$column => Definition { $($key: $setting,)* ..PLAIN },)*
                    Self::Report(_) => Definition { work: |wanted| wanted.reports = true, ..PLAIN },
                }
            }

            #[inline]
            pub fn of(self, $answer: &Answer, $notation: Notation) -> Datum<'_> {
                let read = || match self {
                    $(Self::$column => $value,)*
                    Self::Report(index) => $answer.reports.get(index).map(Datum::from),
                };
                read().unwrap_or(Datum::Empty)
            }
        }
    };
}

columns! {
    |answer, notation|
    Outcome {
        name: "outcome", always: WALK | SEARCH | REACH | REPLAY | CHANCE, requires: Requires::Nothing, is_reserved: true
    } => text(answer.outcome.name()),
    Success { name: "success", of_type: DECIMAL, always: CHANCE, requires: Requires::Nothing }
        => answer.success().map(Datum::Decimal),
    Steps { name: "steps", of_type: WHOLE, always: WALK | SEARCH | REPLAY, is_reserved: true }
        => count(answer.steps?),
    Cost { name: "cost", of_type: DECIMAL, always: WALK | SEARCH | REPLAY | CHANCE, is_reserved: true }
        => answer.cost.map(Datum::Decimal),
    EndRow { name: "end_row", of_type: WHOLE, always: WALK | REPLAY, requires: Requires::Agent, is_reserved: true }
        => Some(Datum::Whole(answer.end?.cell.row + notation.origin)),
    EndCol { name: "end_col", of_type: WHOLE, always: WALK | REPLAY, requires: Requires::Agent, is_reserved: true }
        => Some(Datum::Whole(answer.end?.cell.col + notation.origin)),
    EndHeading {
        name: "end_heading", of_type: Some(Type::Offset), always: WALK | REPLAY, requires: Requires::Heading,
        is_reserved: true
    } => text(answer.end?.heading?.name()),
    Visited { name: "visited", of_type: WHOLE, always: WALK, requires: Requires::Agent, is_reserved: true }
        => count(answer.visited?),
    Period { name: "period", of_type: WHOLE, always: WALK, requires: Requires::Loop, is_reserved: true }
        => count(answer.period?),
    Cells { name: "cells", of_type: WHOLE, always: REACH, is_reserved: true }
        => count(answer.reached?.cells),
    Goals { name: "goals", of_type: WHOLE, always: REACH, is_reserved: true }
        => count(answer.reached?.goals),
    Farthest { name: "farthest", of_type: DECIMAL, always: REACH, is_reserved: true }
        => Some(Datum::Decimal(answer.reached?.farthest)),
    Unused { name: "unused", of_type: WHOLE, always: REPLAY, is_reserved: true }
        => count(answer.unused?),
    BestPaths {
        name: "best_paths", of_type: WHOLE, on_request: SEARCH, requires: Requires::Nothing,
        work: |wanted| wanted.best_paths = true, is_reserved: true
    } => count(answer.best_paths?),
    From {
        name: "from", on_request: SEARCH, requires: Requires::Agent, work: |wanted| wanted.path = true,
        is_reserved: true
    } => Some(Datum::Text(notation.pose(answer.from?).into())),
    Path { name: "path", on_request: WALK | SEARCH, work: |wanted| wanted.path = true, is_reserved: true }
        => text(answer.path.as_ref()?),
    Error { name: "error", is_reserved: true }
        => Some(Datum::Text(answer.error.as_ref()?.to_string().into())),
    Trail { name: "trail", on_request: WALK | SEARCH | REPLAY, work: |wanted| (wanted.path, wanted.trail) = (true, true) }
        => text(answer.extras.as_ref()?.trail.as_ref()?),
    BestFirst { name: "best_first", on_request: SEARCH, work: |wanted| (wanted.path, wanted.best_first) = (true, true) }
        => text(answer.extras.as_ref()?.best_first.as_ref()?),
    BestCost { name: "best_cost", of_type: DECIMAL, on_request: GRADED_REPLAY, work: |wanted| wanted.grade = true }
        => answer.extras.as_ref()?.best_cost.map(Datum::Decimal),
    Remaining { name: "remaining", of_type: DECIMAL, on_request: GRADED_REPLAY, work: |wanted| wanted.remaining = true }
        => answer.extras.as_ref()?.remaining.map(Datum::Decimal),
    FirstMistake { name: "first_mistake", of_type: WHOLE, on_request: GRADED_REPLAY, work: |wanted| wanted.grade = true }
        => count(answer.extras.as_ref()?.first_mistake?),
    Value {
        name: "value", of_type: DECIMAL, on_request: WALK | SEARCH | CHANCE, requires: Requires::Nothing,
        work: |wanted| wanted.value = true
    } => answer.extras.as_ref()?.value.map(Datum::Decimal),
    States {
        name: "states", of_type: WHOLE, on_request: SEARCH | CHANCE, requires: Requires::Nothing,
        work: |wanted| wanted.state_counts = true
    } => count(answer.extras.as_ref()?.state_counts?.all),
    DeadStates {
        name: "dead_states", of_type: WHOLE, on_request: SEARCH | CHANCE, requires: Requires::Nothing,
        work: |wanted| wanted.state_counts = true
    } => count(answer.extras.as_ref()?.state_counts?.dead),
}

fn count(count: u64) -> Option<Datum<'static>> {
    Some(Datum::Whole(count as i64))
}

fn text(text: &str) -> Option<Datum<'_>> {
    Some(Datum::Text(text.into()))
}

impl Column {
    /// Returns whether the column holds an expected value in this answer. Such a value is accurate only to within
    /// `Decimal::precision`.
    pub fn is_approximate(self, answer: &Answer) -> bool {
        matches!(self, Self::Success | Self::Value) || self == Self::Cost && answer.success().is_some()
    }

    /// Returns whether the column is computed from all the states of a room. A search with a `deadline` has no such
    /// table of states.
    pub fn needs_all_states(self) -> bool {
        matches!(self, Self::Value | Self::States | Self::DeadStates)
    }

    /// Returns whether a report is forbidden to have this name.
    pub fn is_reserved(name: &str) -> bool {
        let is_same = |other: &str| other.eq_ignore_ascii_case(name);
        let mut columns = Self::ALL.iter().map(|column| column.definition());
        is_same("id") || is_same("matches") || columns.any(|column| column.is_reserved && is_same(column.name))
    }
}

impl Wanted {
    pub fn add(&mut self, column: Column) {
        (column.definition().work)(self);
    }
}

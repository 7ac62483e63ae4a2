//! Turns answers into result rows, and handles their columns, expectations, formats and summary.

mod columns;
mod expect;
mod judge;
mod layout;
mod names;
mod row;
mod same;
mod states;
mod study;
mod summary;
mod summary_table;
mod tally;
mod variants;
mod write;

pub(crate) use columns::{Expression, RowOptions, letter};
pub(crate) use judge::printed_answer;
pub(crate) use layout::ResultLayout;
pub(crate) use row::ResultRow;
pub(crate) use study::{Objective, StudyOptions, SummaryPlan};
pub(crate) use summary::{Summary, difference};
pub(crate) use summary_table::{SummaryLine, SummaryTable};
pub(crate) use tally::{MeasureCounts, Tallier};
pub(crate) use variants::{Variant, Variants};
pub(crate) use write::{RowFormat, RowWriter};

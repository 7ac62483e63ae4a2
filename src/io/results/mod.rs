//! From answers to rows: their columns, expectations, formats and summary.

mod columns;
mod expect;
mod judge;
mod layout;
mod row;
mod same;
mod states;
mod summary;
mod write;

pub(crate) use columns::{Expression, RowOptions, letter};
pub(crate) use judge::printed_answer;
pub(crate) use layout::Layout;
pub(crate) use row::Row;
pub(crate) use summary::{Summary, difference};
pub(crate) use write::{RowFormat, RowWriter};

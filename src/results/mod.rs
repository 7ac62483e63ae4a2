//! From answers to rows: their columns, expectations, formats and summary.

mod cell;
mod expect;
mod layout;
mod summary;
mod write;

pub(crate) use cell::Cell;
pub(crate) use layout::{Layout, Row, Shape};
pub(crate) use summary::{Summary, difference};
pub(crate) use write::{RowFormat, RowWriter};

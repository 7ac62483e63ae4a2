//! A rule made fast: as a move table where it has one, and as closures where it has none.

mod counters;
mod explore;
pub(crate) mod program;
mod specialise;
pub(crate) mod table;
mod tabulate;

pub(crate) use tabulate::{MAX_WORK, tabulate};

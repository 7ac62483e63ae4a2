//! Compilation of a rule into a move table, for the rules that allow it.

mod explore;
pub(crate) mod table;
mod tabulate;

pub(crate) use tabulate::{MAX_WORK, tabulate};

//! The move table of a rule that has one.

mod explore;
pub(crate) mod table;
mod tabulate;

pub(crate) use tabulate::{MAX_WORK, tabulate};

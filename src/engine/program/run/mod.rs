//! Runs a program in one room.

mod helpers;
mod machine;
mod planes;
mod successors;
mod trace;

pub(crate) use machine::{BAILOUT, Machine};
pub(crate) use successors::{Successor, Successors};
pub(crate) use trace::Shifts;

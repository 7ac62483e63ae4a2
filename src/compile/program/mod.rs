//! A rule as closures over plain 64-bit values, and the machine that they run on.
//!
//! This is the second statement of what steps mean, written for speed; `semantics/` is the first, and the tests hold
//! the two equal. It words no fault and holds no number past 64 bits. On meeting either it says that it is unsure, and
//! the plain interpreter takes the room.

mod expressions;
mod machine;
mod steps;

pub(crate) use machine::Machine;
pub(crate) use steps::Program;

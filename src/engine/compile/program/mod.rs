//! A rule, specialised for one setting, as closures over plain 64-bit values, and the machine that they run on.
//!
//! This is the second statement of what steps mean, written for speed; `semantics/` is the first, and the tests hold
//! the two equal. It words no fault and holds no number past 64 bits. On meeting either it says that it is unsure, and
//! the plain interpreter takes the room.
//!
//! A set of cells is a *plane*: a bit for each index of the board. A condition is compiled in two ways, as a *test* of
//! one cell, and as a *sieve* that takes a plane and keeps the cells for which it holds, 64 at a time where it can.

mod actions;
mod arithmetic;
mod compiler;
mod expressions;
mod machine;
mod neighbours;
mod planes;
mod scans;
mod shifts;
mod sieves;
mod steps;
mod word;

pub(crate) use actions::Program;
pub(crate) use machine::{Machine, Registers};
pub(crate) use shifts::Shifts;

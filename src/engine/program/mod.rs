//! Compiles a rule to functions in the IR, and runs them on a room.
//!
//! `semantics/` defines what steps mean. This module implements the same meaning again for speed, and the tests check
//! that the two agree. Compiled code cannot describe a fault or hold a number that needs more than 64 bits. On meeting
//! either it *bails out* with `UNSURE`, and the reference interpreter evaluates the room instead.
//!
//! A program is made for a *shape* (`shape.rs`), which many rooms share. The shape decides how a state is packed into
//! words (`layout.rs`). `lower/` writes the functions and decides where everything lies in their memory (`memory.rs`),
//! and `run/` fills that memory for one room and provides the helpers.

mod layout;
mod lower;
mod memory;
mod run;
mod shape;

pub(crate) use layout::{Piece, StateLayout};
pub(crate) use lower::Program;
pub(crate) use memory::MAX_BATCH;
pub(crate) use run::{BAILOUT, Machine, Shifts, Successor, Successors};
pub(crate) use shape::{Shape, ShapeAnalysis};

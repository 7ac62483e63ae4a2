//! A rule as functions in the IR, and the machine that runs them on a room.
//!
//! This is the second statement of what steps mean, written for speed. `semantics/` is the first, and the tests hold the
//! two equal. Compiled code words no fault and holds no number past 64 bits. On meeting either it says that it is
//! *unsure*, and the reference interpreter takes the room.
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
pub(crate) use run::{Machine, Shifts, Successor, Successors, UNSURE};
pub(crate) use shape::{Shape, Shaper};

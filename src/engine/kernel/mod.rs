//! The kernels, and the logic that chooses among them. All give the same answers, and each is fast for some kind of
//! rule.
//!
//! A kernel is *prepared* once for a rule and its setting, which all threads then share, and is *run* on each room with
//! a thread's own scratch memory. At either stage it may decline, and the next one takes over.

pub(crate) mod any;
mod bitboard;
mod bitboards;
mod compiled;
mod general;
mod graphs;
mod guards;
mod labels;
mod layered;
mod modes;
mod queue;
mod room_cursor;
mod rows;
mod shifts;
mod spaces;
mod strategy;
mod vector;
mod walker;

pub(crate) use compiled::CompiledRule;
pub(crate) use graphs::{GraphQuery, with_graph, with_mdp};
pub(crate) use labels::LabelCache;
pub(crate) use room_cursor::RoomCursor;
pub(crate) use spaces::StateSpace;
pub(crate) use strategy::{KernelChoice, Scratch, cells_reached, explain_choice, run};

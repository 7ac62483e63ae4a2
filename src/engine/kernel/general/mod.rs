//! The general kernel: rules that have no move table or none yet, and rooms that the table kernels decline.
//!
//! It works as the reference interpreter does, one state and one action at a time under the same drivers, but it
//! allocates nothing as it goes. The rule is a `Program` of closures, which changes a `Machine` in place; an action that
//! fails, or that the driver is done with, is undone. A state is saved in as few bits as it needs:
//!
//! ```text
//! | a bit for each cell of each layer ... | row | col | heading | var | var |
//! ```
//!
//! A *layer* is a class of cells that the rule changes, such as boxes. The closures are in `compile/program/`, and
//! decline a room in which they meet a fault or a number past 64 bits.
//!
//! The layered kernel's walks run on this cursor too, with a move table to take most of their steps (`shortcut.rs`).

mod cursor;
mod packing;
mod shortcut;

pub(super) use cursor::General;

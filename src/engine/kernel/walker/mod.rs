//! The table walker, which runs walk mode for rules that have a move table and change no class but `visited`.
//! This kernel supplies a *cursor*, which holds one state (`cursor.rs`). The driver in `search/walk.rs` steps it and
//! detects loops.

mod cursor;
mod planes;
mod run;

pub(super) use cursor::{Scratch, Walker, footprint};

//! The table walker: walks, for rules that have a move table and change no class but `visited`.
//!
//! A step looks up the moves of the present control state (heading and vars) and takes the first whose tests hold. Each
//! test is one bit of a *plane*, a set of the room's cells held as 8×8 bitboards (`planes.rs`).
//!
//! Most walks go straight for long stretches, taking the same move again and again. Such a stretch is a *run*, and is
//! taken a bitboard at a time (`run.rs`). Going east from `@`:
//!
//! ```text
//!   bitboard:   |. . . @ . . . .|. . . . . . . .|. . # . . . . .|
//!   ahead:      |        x x x x|x x x x x x x x|x x x x x x x x|
//!   stops:      |               |               |    x          |     not open, visited if that matters, or a goal
//!   entered:    |        x x x x|x x x x x x x x|x x            |     14 steps, in three looks
//! ```
//!
//! A plane is cleared by undoing what was written to it, so a short walk in a large room that is given as a list of
//! obstacles does not cost the room's area.
//!
//! The walk itself, and noticing that it has come round to an earlier state, are `search/walk.rs`. It steps a *cursor*,
//! which holds one state (`cursor.rs`).

mod cursor;
mod planes;
mod run;

pub(super) use cursor::{Scratch, Walker, footprint};

//! The layered kernel: searches that mark and clear, such as pushing boxes.
//!
//! A *layer* is a class of cells that the rule changes. In such puzzles most moves change only the agent's cell, and
//! hashing a whole state for each of them is what a plain solver spends its time on. So a state is split in two:
//!
//! - its *configuration*, the layers and the control state (heading and vars), which is hashed and stored once;
//! - the agent's cell, which is one bit in a plane beside that configuration.
//!
//! ```text
//!   configuration 0     stood on           configuration 1     stood on
//!     . $ . .           x . . .    push      . . $ .           . x . .
//!     . . . .           x x x .   ------>    . . . .           . . . .
//! ```
//!
//! A move that writes nothing and keeps its control state then only sets a bit. Tests are split likewise: those on what
//! never changes are made once for each cell, and those on layers become look-ups of single bits (`moves.rs`).
//!
//! States are taken a level at a time, nearest first (`search.rs`). With one cost they are met in the order of their
//! first best paths, so the way by which each was first met is its path. Otherwise, and to count paths, they are labelled
//! with their distances afterwards (`labels.rs`).

mod labels;
mod moves;
mod search;
mod states;

pub(super) use search::{Layered, footprint};

//! The layered kernel: searches that mark and clear, such as pushing boxes.
//!
//! A *layer* is a class of cells that the rule changes. In such puzzles most moves change only the agent's cell, and a
//! plain solver spends its time hashing a whole state for each of them. So a state is split in two:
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
//! A move that writes nothing and keeps its control state then only sets a bit. Tests are split likewise: tests on the
//! static room are evaluated once for each cell, and tests on layers become look-ups of single bits (`moves.rs`).
//!
//! States are expanded a level at a time, nearest first (`search.rs`). If all moves cost the same, states are
//! discovered in the order of their first best paths, so parent pointers give the path. Otherwise, and to count paths,
//! states are labelled with their distances afterwards (`labels.rs`).

mod labels;
mod moves;
mod search;
mod states;

pub(super) use search::{Layered, footprint};

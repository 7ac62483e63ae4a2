//! The bucket queue: search and reach with any costs, with slides, and with counts of paths. It is A* on flat arrays.
//!
//! **States.** A state is a control state (heading and vars) and a cell of a padded grid, so it is an index into one
//! array of distances. A distance is one `u64`, with the cost in the high bits and the steps in the low bits, so one
//! addition updates both and one comparison orders by cost and then by steps. The amount that a move adds to a distance
//! is its *weight*.
//!
//! **Moves.** The moves of one action that differ only in the kind of one cell become one *branch*, which looks that
//! cell up (`branches.rs`). All its other tests are worked out for the whole room beforehand, as a bit in each cell
//! (`flat.rs`). So a step onto terrain is a bit test and a load, not a chain of tests:
//!
//! ```text
//!   step(east)   guard bit: none      the cell east   wall    `1`   `2`   `3`  ...
//!                                     weight          never    1     2     3
//! ```
//!
//! **Loops.** A *loop* is a `while`, whose head is a control state that an action passes through. A *round* is one pass
//! of it, and a *slide* is a round that is one move repeated. All rounds are taken before a state is queued.
//! Where a loop is nothing but a slide, its length from each cell is worked out beforehand (`slides.rs`).
//!
//! **Order.** States wait in a ring of buckets, by their distance plus a heuristic that is derived from the moves
//! (`buckets.rs`, `heuristic.rs`). A bucket may span several priorities, so order within one is loose, and a state is
//! simply queued again if it improves (`search.rs`). Paths are found afterwards, from the distances alone.
//!
//! The kernel declines a room whose distances outgrow their 64 bits.

mod branches;
mod buckets;
mod flat;
mod heuristic;
mod search;
mod slides;
mod space;
mod stepping;

pub(super) use branches::Queue;
pub(super) use search::Scratch;
pub(super) use space::FlatSpace;

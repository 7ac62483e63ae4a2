//! The bitboard BFS: search and reach with equal costs, 256 states to a vector.
//!
//! **States as bits.** The room is cut into *bitboards* of 8×8 cells, a `u64` each. A vector has four *lanes*, and
//! holds one bitboard for a *group* of four control states (heading and vars). A bitboard with a group is an *item*,
//! and the frontier is a list of items, so a level touches only the part of the room that it is in.
//!
//! **A move as a rotation.** Moving every state of a bitboard at once is a rotation of its bits. Cells that cross the
//! edge belong to a neighbour, so a move is split into up to four *parts*, each with a mask of the cells that it takes.
//! Two steps east, on one row of a bitboard:
//!
//! ```text
//!   frontier            . . x . . . . x |
//!   part 1: columns 0-5     `-> x       |                 stays in this bitboard
//!   part 2: columns 6-7               `-|-> . x . . .     goes to the next one east
//! ```
//!
//! A part is also masked by its move's *guard*, the plane of cells where the move's tests hold (`planes.rs`).
//!
//! **Four parts at once.** An *op* does a part in each lane: it fetches the lane that the part starts from, masks it
//! and rotates it. The ops whose results go to the same places make a *batch*, and are ORed together before they are
//! stored. `ops.rs` packs a rule's moves into batches, once; `frontier.rs` runs them on a level, with no branch that
//! depends on a cell.
//!
//! **The search** (`search.rs`) grows from the starts and from the ends, the smaller frontier first, until they meet.
//! When a path is wanted, it grows from the ends alone and keeps every level. It then walks from a start to an end,
//! each time taking the earliest move that lands on the next level.

mod frontier;
mod ops;
mod planes;
mod search;

pub(super) use ops::BitboardBfs;
pub(super) use search::Scratch;

//! The row BFS: search and reach with equal costs, for few moves in a modest, open room.
//!
//! A *plane* is a set of cells as one long string of bits, row after row, with a gap after each row so that no shift
//! carries a cell into the next (`layout.rs`). There is a plane of the frontier for each control state (heading and
//! vars). One move from all of it at once is a shift, an AND with the plane where the move's tests hold, and an OR:
//!
//! ```text
//!   frontier          0 1 0 0 _ 0 0 1 1 _      two rows of four cells; _ is the gap
//!   shifted east      0 0 1 0 _ 0 0 0 1 1
//!   AND its guard     1 1 1 1 _ 1 1 1 1 _      where the move may arrive; then OR in the other moves
//!   AND unvisited     1 0 1 1 0 1 1 0 0 0      which has no wall and no gap
//!   next frontier     0 0 1 0 _ 0 0 0 0 _
//! ```
//!
//! A search grows from the starts and from the ends until the two sides meet, the one that spans fewer rows first
//! (`search.rs`, `side.rs`).
//!
//! Each level touches every row between the frontier's first and last, far more than the frontier itself, but it needs
//! no lists and is about three times as fast as the bitboard BFS while the levels are few. It gives up on a room with
//! many levels, such as a maze, and keeps no levels from which to trace a path.
//!
//! The moves come from the rule's table (`tabled.rs`) or, if it has none, from running its actions on the whole room
//! (`traced.rs`). A slide of any length is a few shifts too (`slides.rs`).

mod layout;
mod search;
mod side;
mod slides;
mod tabled;
mod traced;

use std::ops::Range;

pub(super) use search::Scratch;
pub(super) use tabled::Rows;
pub(super) use traced::run as run_traced;

use crate::engine::compile::table::Table;
use crate::language::semantics::Problem;

/// In other rooms the vector or the bitboard BFS is faster; with slides, the queue; and with no table, the shift search.
const AREAS: Range<usize> = 257..40_000;
const AREAS_WITH_NO_TABLE: Range<usize> = 0..400_000;
/// The tests' rooms are small, and must slide too.
const AREAS_WITH_SLIDES: Range<usize> = if cfg!(test) { 0 } else { 150 }..400_000;

/// What it can tell before it prepares anything.
pub(super) fn suits(problem: &Problem, table: Option<&Table>) -> Result<(), &'static str> {
    let areas = match table {
        Some(table) if table.has_loops() => AREAS_WITH_SLIDES,
        Some(_) => AREAS,
        None => AREAS_WITH_NO_TABLE,
    };
    match () {
        _ if problem.rule.deadline.is_some() => Err("it has a deadline"),
        _ if !areas.contains(&problem.board.size.area()) => Err("the room is very small or very large"),
        _ => Ok(()),
    }
}

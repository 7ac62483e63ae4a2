//! The row BFS, which runs search and reach with equal costs for rules with few moves, in open rooms of moderate size.
//!
//! A *plane* is a set of cells as one long string of bits, row after row, with a gap after each row so that no shift
//! carries a cell into the next (`layout.rs`). The frontier has one plane for each control state (heading and vars).
//! Taking a move from the whole frontier is a shift, an AND with the plane where the move's tests hold, and an OR:
//!
//! ```text
//!   frontier          0 1 0 0 _ 0 0 1 1 _      two rows of four cells; _ is the gap
//!   shifted east      0 0 1 0 _ 0 0 0 1 1
//!   AND its guard     1 1 1 1 _ 1 1 1 1 _      where the move may arrive; then OR in the other moves
//!   AND unvisited     1 0 1 1 0 1 1 0 0 0      which has no wall and no gap
//!   next frontier     0 0 1 0 _ 0 0 0 0 _
//! ```
//!
//! The search is bidirectional. It grows from the starts and from the goal states until the two sides meet, and always
//! advances the side whose frontier spans fewer rows (`search.rs`, `side.rs`).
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
pub(super) use tabled::RowKernel;
pub(super) use traced::run as run_traced;

use crate::engine::compile::table::MoveTable;
use crate::language::semantics::Problem;

/// The room areas, in cells, for which this kernel is the fastest. Outside them, the vector or bitboard BFS is faster
/// for a plain table, the bucket queue for a table with slides, and the shift search for a rule with no table.
const AREAS: Range<usize> = 257..40_000;
const AREAS_WITH_NO_TABLE: Range<usize> = 0..400_000;
const AREAS_WITH_SLIDES: Range<usize> = 150..400_000;

/// Makes the checks that need no preparation. The error is the reason for declining the room. If this kernel was asked
/// for by name, it takes slides in the smallest rooms too.
pub(super) fn suits(problem: &Problem, table: Option<&MoveTable>, is_named: bool) -> Result<(), &'static str> {
    let areas = match table {
        Some(table) if table.has_loops() && is_named => 0..AREAS_WITH_SLIDES.end,
        Some(table) if table.has_loops() => AREAS_WITH_SLIDES,
        Some(_) => AREAS,
        None => AREAS_WITH_NO_TABLE,
    };
    if problem.rule.deadline.is_some() {
        return Err("it has a deadline");
    }
    if !areas.contains(&problem.board.size.area()) {
        return Err("the room is very small or very large");
    }
    Ok(())
}

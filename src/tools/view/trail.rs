//! Breaks the agent's path into strokes from cell to cell.

use crate::analysis::{Trace, TraceStep};
use crate::base::grid::{Cell, Direction, Offset};

#[derive(Clone, Copy)]
pub(super) enum Stroke {
    /// A move to an adjacent cell, which may be on the far side of a room that wraps.
    Step(Cell, Direction, Cell),
    Jump(Cell, Cell),
}

/// Returns, for each moment, the strokes that led to it.
pub(super) fn strokes<'a>(trace: &'a Trace, moments: &'a [TraceStep]) -> impl Iterator<Item = Vec<Stroke>> + 'a {
    let mut at = moments[0].pose.cell;
    moments.iter().enumerate().map(move |(step, moment)| {
        let entered = moment.entered.iter().filter(|_| step > 0 && trace.has_agent);
        let stroke = |&to: &Cell| {
            let from = std::mem::replace(&mut at, to);
            let across_edge = || {
                Direction::all(4)
                    .chain(Direction::all(8))
                    .find(|way| trace.size.cell_at(from, way.offset(), trace.wraps) == Some(to))
            };
            let way = Direction::of(from.offset_to(to)).or_else(across_edge);
            (from != to).then(|| way.map_or(Stroke::Jump(from, to), |way| Stroke::Step(from, way, to)))
        };
        entered.filter_map(stroke).collect()
    })
}

/// Converts strokes to two strings of SVG path data: the line, which continues from the current point, and the arcs of
/// jumps.
pub(super) fn outlines(strokes: &[Stroke]) -> [String; 2] {
    let [mut line, mut arcs] = [String::new(), String::new()];
    for &stroke in strokes {
        match stroke {
            Stroke::Step(from, way, to) if from.offset_to(to) == way.offset() => {
                line += &match way.offset() {
                    Offset { dy: 0, dx } => format!("h{dx}"),
                    Offset { dy, dx: 0 } => format!("v{dy}"),
                    Offset { dy, dx } => format!("l{dx} {dy}"),
                };
            }
            // The step wraps, so the line leaves by one edge and enters by the opposite one.
            Stroke::Step(_, way, to) => {
                let (dx, dy) = (way.offset().dx as f64 / 2.0, way.offset().dy as f64 / 2.0);
                line += &format!("l{dx} {dy}M{} {}l{dx} {dy}", to.col as f64 - dx, to.row as f64 - dy);
            }
            Stroke::Jump(from, to) => {
                let Offset { dy, dx } = from.offset_to(to);
                // The segment of length zero draws a dot where the jump lands.
                line += &format!("m{dx} {dy}h0");
                let bend = |along: i64, across: i64| along as f64 / 2.0 + across as f64 / 4.0;
                arcs += &format!("M{} {}q{} {} {dx} {dy}", from.col, from.row, bend(dx, dy), bend(dy, -dx));
            }
        }
    }
    [line, arcs]
}

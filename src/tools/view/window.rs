//! The part of a room that fits a terminal.

use std::ops::Range;

use super::scene::Scene;
use crate::base::grid::Cell;

const MARGIN: i64 = 6;

pub(super) struct Window {
    pub rows: Range<i64>,
    pub cols: Range<i64>,
    /// A note on what is left out, if anything is.
    pub note: Option<String>,
}

impl Window {
    /// Chooses the whole room if it fits, or else the path, or else as much as fits around the end of the path.
    pub fn new(scene: &Scene, max_rows: usize, max_cols: usize) -> Self {
        let (trace, moments) = (scene.trace, scene.moments());
        let end = moments.last().map_or(Default::default(), |moment| moment.pose.cell);
        let along = |length: usize, most: usize, coordinate: fn(Cell) -> i64| {
            let (length, most) = (length as i64, most as i64);
            let stops = || moments.iter().map(|moment| coordinate(moment.pose.cell));
            let (first, last) = (stops().min().unwrap_or(0), stops().max().unwrap_or(0));
            let span = if length <= most { length } else { (last - first + 2 * MARGIN + 1).clamp(most / 2, most) };
            let start =
                ((first + last + 1 - span) / 2).min(coordinate(end) - MARGIN).max(coordinate(end) + MARGIN + 1 - span);
            let start = start.clamp(0, length - span);
            start..start + span
        };
        let (rows, cols) =
            (along(trace.size.rows, max_rows, |cell| cell.row), along(trace.size.cols, max_cols, |cell| cell.col));
        let mut window = Self { rows, cols, note: None };
        if window.cells().count() < trace.size.area() {
            let [rows, cols] = [&window.rows, &window.cols]
                .map(|range| format!("{} to {}", range.start + trace.origin, range.end - 1 + trace.origin));
            let holds_path = moments.iter().all(|moment| window.contains(moment.pose.cell));
            let beyond = if holds_path { "" } else { "; the path goes beyond them" };
            window.note = Some(format!("cropped to rows {rows} and columns {cols} of {}{beyond}", trace.size));
        }
        window
    }

    pub fn contains(&self, cell: Cell) -> bool {
        self.rows.contains(&cell.row) && self.cols.contains(&cell.col)
    }

    pub fn row(&self, row: i64) -> impl Iterator<Item = Cell> + use<> {
        self.cols.clone().map(move |col| Cell { row, col })
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> + '_ {
        self.rows.clone().flat_map(|row| self.row(row))
    }
}

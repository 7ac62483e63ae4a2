//! Cells, and the sizes of rooms.

use std::fmt;

use super::direction::{Direction, Offset};

/// The maximum number of cells in a room.
pub(crate) const MAX_CELLS: usize = 1 << 26;

/// A position in a room, counted from 0. Cells sort in reading order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Cell {
    pub row: i64,
    pub col: i64,
}

impl Cell {
    /// Adds an offset. The sum saturates, so that a huge offset lands outside every room.
    pub fn plus(self, by: Offset) -> Self {
        Self { row: self.row.saturating_add(by.dy), col: self.col.saturating_add(by.dx) }
    }

    pub fn offset_to(self, other: Self) -> Offset {
        Offset { dy: other.row - self.row, dx: other.col - self.col }
    }

    /// Returns the dot product with `offset`, which measures how far the cell lies in that direction.
    pub fn along(self, offset: Offset) -> i128 {
        i128::from(self.row) * i128::from(offset.dy) + i128::from(self.col) * i128::from(offset.dx)
    }

    /// Formats the cell as `ROW COL`, counting from `origin`.
    pub fn shown(self, origin: i64) -> String {
        format!("{} {}", self.row.saturating_add(origin), self.col.saturating_add(origin))
    }
}

/// The convention by which results write a cell's coordinates.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Notation {
    /// The number of the first row and column.
    pub origin: i64,
    /// Whether the column comes first.
    pub xy: bool,
}

impl Notation {
    pub fn cell(self, cell: Cell) -> String {
        self.pose(Pose { cell, heading: None })
    }

    pub fn pose(self, Pose { cell, heading }: Pose) -> String {
        let cell = if self.xy { Cell { row: cell.col, col: cell.row } } else { cell };
        Pose { cell, heading }.shown(self.origin)
    }
}

/// The numbers of rows and columns in a room.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub(crate) struct Size {
    pub rows: usize,
    pub cols: usize,
}

impl Size {
    /// Builds a size, or fails if the room would be empty or have more than `MAX_CELLS` cells.
    pub fn checked(rows: usize, cols: usize) -> Result<Self, String> {
        match rows.checked_mul(cols) {
            Some(0) => Err(format!("a room of {rows}x{cols} has no cells")),
            Some(..=MAX_CELLS) => Ok(Self { rows, cols }),
            _ => Err(format!("a room of {rows}x{cols} is past the limit of 2^26 ({MAX_CELLS}) cells")),
        }
    }

    pub fn area(self) -> usize {
        self.rows * self.cols
    }

    pub fn contains(self, cell: Cell) -> bool {
        (cell.row as u64) < self.rows as u64 && (cell.col as u64) < self.cols as u64
    }

    /// Returns the cell's index in reading order.
    pub fn index(self, cell: Cell) -> usize {
        cell.row as usize * self.cols + cell.col as usize
    }

    pub fn cell(self, index: usize) -> Cell {
        Cell { row: (index / self.cols) as i64, col: (index % self.cols) as i64 }
    }

    /// Yields every cell in reading order.
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        (0..self.rows as i64).flat_map(move |row| (0..self.cols as i64).map(move |col| Cell { row, col }))
    }

    /// Returns the cell at offset `by` from `from`, or `None` if that is outside a room that does not wrap.
    #[inline]
    pub fn cell_at(self, from: Cell, by: Offset, wrap: bool) -> Option<Cell> {
        let cell = from.plus(by);
        if self.contains(cell) {
            return Some(cell);
        }
        let around = |at: i64, by: i64, length: usize| (at + by.rem_euclid(length as i64)) % length as i64;
        wrap.then(|| Cell { row: around(from.row, by.dy, self.rows), col: around(from.col, by.dx, self.cols) })
    }
}

impl fmt::Display for Size {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}x{}", self.rows, self.cols)
    }
}

/// A cell, and a heading if the rule has one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Pose {
    pub cell: Cell,
    pub heading: Option<Direction>,
}

impl Pose {
    /// Formats the pose as `ROW COL`, followed by the heading if there is one.
    pub fn shown(self, origin: i64) -> String {
        match self.heading {
            Some(heading) => format!("{} {}", self.cell.shown(origin), heading.name()),
            None => self.cell.shown(origin),
        }
    }
}

//! Starts, goals and headings, as a room or a rule gives them.

use crate::base::grid::{Cell, Direction, Size};

/// A cell that may depend on the room's size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CellSpec {
    Cell(Cell),
    Corner { bottom: bool, right: bool },
}

impl CellSpec {
    pub fn within(self, size: Size) -> Cell {
        let edge = |far: bool, length: usize| if far { length as i64 - 1 } else { 0 };
        match self {
            Self::Cell(cell) => cell,
            Self::Corner { bottom, right } => Cell { row: edge(bottom, size.rows), col: edge(right, size.cols) },
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Heading {
    Any,
    Facing(Direction),
}

/// The starts, goals and headings of a room or a rule. An empty list or `None` means that the part was not given.
#[derive(Clone, Debug, Default)]
pub(crate) struct Poses {
    pub starts: Vec<CellSpec>,
    pub goals: Vec<CellSpec>,
    pub heading: Option<Heading>,
    pub goal_heading: Option<Heading>,
}

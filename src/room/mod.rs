//! A room as it was given: its raw cells, poses and params. Nothing here knows a file format.

pub(crate) mod list;
pub(crate) mod rows;
pub(crate) mod spell;

use std::sync::Arc;

use crate::grid::{Cell, Direction, Size};
use crate::value::Value;
pub(crate) use rows::Cells;

/// The fields of a room, which no param may be named like.
pub(crate) const FIELDS: [&str; 18] = [
    "id",
    "grid",
    "rows",
    "cols",
    "obstacles",
    "map",
    "start",
    "goal",
    "heading",
    "goal_heading",
    "start_row",
    "start_col",
    "start_x",
    "start_y",
    "goal_row",
    "goal_col",
    "goal_x",
    "goal_y",
];

/// A field's name as it is matched: no outer spaces, lower case, `_` for a space or `-`.
pub(crate) fn field_key(name: &str) -> String {
    name.trim().to_lowercase().replace([' ', '-'], "_")
}

/// A cell that may depend on the room's size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Cell(Cell),
    Corner { bottom: bool, right: bool },
}

impl Place {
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

/// Starts, goals and headings. An empty list or `None` is not given.
#[derive(Clone, Debug, Default)]
pub(crate) struct Poses {
    pub starts: Vec<Place>,
    pub goals: Vec<Place>,
    pub heading: Option<Heading>,
    pub goal_heading: Option<Heading>,
}

/// A map that many rooms name.
#[derive(Debug)]
pub(crate) enum SharedMap {
    /// Floor and wall alone, whatever symbols a rule gives them; `true` is wall.
    Plain {
        size: Size,
        walls: Vec<bool>,
    },
    Text(String),
}

/// Where a room's cells come from.
#[derive(Clone, Debug)]
pub(crate) enum Ground<'a> {
    Grid(&'a str),
    /// An open room of the declared size, with walls at the details' `obstacles`.
    Open,
    Shared(Arc<SharedMap>),
}

/// How a grid's text is read.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    pub cells: Option<Cells>,
    pub pad: Option<String>,
    pub rows: Option<usize>,
    pub cols: Option<usize>,
}

/// All of a room but its ground. Its buffers serve room after room.
#[derive(Clone, Debug, Default)]
pub(crate) struct Details {
    pub layout: Layout,
    pub obstacles: Vec<Place>,
    pub poses: Poses,
    /// A value for each of the rule's params.
    pub params: Vec<Value>,
    /// The number of the first row and column, for messages.
    pub origin: i64,
}

/// A room as given.
#[derive(Clone, Debug)]
pub(crate) struct GivenRoom<'a> {
    pub ground: Ground<'a>,
    pub details: &'a Details,
}

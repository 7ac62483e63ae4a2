//! What the interpreter asks of a room, and the ways in which it can halt.

use super::contents::{Agent, Contents};
use super::kept::KeptResults;
use crate::base::grid::{Bits, Cell, Offset, Size};
use crate::base::outcome::Limit;
use crate::base::value::Value;
use crate::language::rule::diagnostic::Span;
use crate::language::rule::tiles::ClassId;

/// Why an action does not apply.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Failure {
    Outside,
    Blocked(Cell),
    NotTrue,
    Missing,
    Endless,
    NoPiece,
    NothingToDraw,
    /// Past the deadline.
    Late,
}

#[derive(Clone, Debug)]
pub(crate) enum Halt {
    Fails(Failure, Span),
    Fault(String, Span),
    Limit(Limit),
    /// The world cannot say; the text names what was asked.
    Unknown(&'static str),
}

impl Halt {
    /// For `blocked`, `until` and reports, where a missing value is a fault.
    pub fn strictly(self) -> Self {
        match self {
            Self::Fails(_, span) => Self::Fault("a value is missing".to_owned(), span),
            other => other,
        }
    }
}

/// What the interpreter asks about single cells. A world that guesses them can answer too.
pub(crate) trait World {
    /// `None` outside the room.
    fn cell_at(&mut self, from: Cell, by: Offset) -> Result<Option<Cell>, Halt>;
    fn has(&mut self, class: ClassId, cell: Cell) -> Result<bool, Halt>;
    fn value(&mut self, class: ClassId, cell: Cell) -> Result<Option<Value>, Halt>;
    /// A cell that is added has no value yet.
    fn put(&mut self, class: ClassId, cell: Cell, member: bool);
    fn spend(&mut self, work: u64) -> Result<(), Halt>;
    /// The value of `blocked` for a cell, if the world knows it without its being evaluated.
    fn known_blocked(&mut self, cell: Cell, agent: &Agent) -> Option<bool>;
    /// For all that needs to know more than a few cells, or where in the room they are.
    fn whole(&mut self) -> Result<&mut dyn WholeRoom, Halt>;
}

/// What only a real room can answer.
pub(crate) trait WholeRoom {
    fn size(&self) -> Size;
    /// The number of the first row and column, for messages.
    fn origin(&self) -> i64;
    /// Checks that a list or table of so many bytes may be made.
    fn hold(&self, bytes: u64) -> Result<(), Halt>;
    /// Of a class that is part of the state, in reading order.
    fn cells_of(&self, class: ClassId) -> &Bits;
    /// The cells that stay in the class keep their values.
    fn set_class(&mut self, class: ClassId, cells: Bits);
    /// Adds a cell to a class that keeps values, or replaces its value there.
    fn put_value(&mut self, class: ClassId, cell: Cell, value: i64) -> Result<(), Halt>;
    /// Whether the cell was reached, or is on a best path.
    fn is_found(&self, cell: Cell) -> bool;
    /// All that steps have changed so far.
    fn save(&self) -> Result<Saved, Halt>;
    fn restore(&mut self, saved: Saved);
    fn contents(&self) -> &Contents;
    /// The distances and regions that have been worked out in this room.
    fn kept(&self) -> &KeptResults;
}

pub(crate) struct Saved {
    pub(super) contents: Contents,
    pub(super) entered: Vec<Cell>,
}

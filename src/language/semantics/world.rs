//! What the interpreter asks of a room, and the ways in which it can halt.

use super::contents::{Agent, Contents};
use super::query_cache::QueryCaches;
use crate::base::grid::{Bits, Cell, Offset, Size};
use crate::base::outcome::Limit;
use crate::base::value::Value;
use crate::language::rule::diagnostic::Span;
use crate::language::rule::tiles::ClassId;

/// Why an action does not apply.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ActionFailure {
    Outside,
    Blocked(Cell),
    NotTrue,
    Missing,
    Endless,
    NoPiece,
    NothingToDraw,
    /// The action would end past the deadline.
    Late,
}

/// The reason why the interpreter stopped before the end of an action or expression.
#[derive(Clone, Debug)]
pub(crate) enum Halt {
    /// The action does not apply. A `try` can recover from this.
    Fails(ActionFailure, Span),
    /// The rule did something invalid, which is an error for the whole room.
    Fault(String, Span),
    Limit(Limit),
    /// The world cannot answer a question. The text names what was asked.
    Unknown(&'static str),
}

impl Halt {
    /// Turns a failure into a fault. This is used for `blocked`, `until`, `deadline` and reports, whose values must
    /// exist.
    pub fn strictly(self) -> Self {
        match self {
            Self::Fails(_, span) => Self::Fault("a value is missing".to_owned(), span),
            other => other,
        }
    }
}

/// The questions that the interpreter asks about single cells. A world that only guesses cells can answer these too.
pub(crate) trait World {
    /// Returns the cell at offset `by` from `from`, or `None` if that is outside the room.
    fn cell_at(&mut self, from: Cell, by: Offset) -> Result<Option<Cell>, Halt>;
    fn has(&mut self, class: ClassId, cell: Cell) -> Result<bool, Halt>;
    fn value(&mut self, class: ClassId, cell: Cell) -> Result<Option<Value>, Halt>;
    /// Adds a cell to a class or removes it. A cell that is added has no value yet.
    fn put(&mut self, class: ClassId, cell: Cell, member: bool);
    fn spend(&mut self, work: u64) -> Result<(), Halt>;
    /// Returns the value of `blocked` for a cell, if the world knows it without evaluating the expression.
    fn known_blocked(&mut self, cell: Cell, agent: &Agent) -> Option<bool>;
    /// Gives access to the whole room, for operations that need many cells or absolute positions. A world that guesses
    /// cells returns `Halt::Unknown`.
    fn whole(&mut self) -> Result<&mut dyn WholeRoom, Halt>;
}

/// The operations that only a real room supports.
pub(crate) trait WholeRoom {
    fn size(&self) -> Size;
    /// Returns the number that messages give to the first row and column.
    fn origin(&self) -> i64;
    /// Checks that allocating this many bytes stays within the memory limit.
    fn hold(&self, bytes: u64) -> Result<(), Halt>;
    /// Returns the cells of a class that is part of the state, indexed in row-major order.
    fn cells_of(&self, class: ClassId) -> &Bits;
    /// Replaces the cells of a class. Those that stay in the class keep their values.
    fn set_class(&mut self, class: ClassId, cells: Bits);
    /// Adds a cell to a class that keeps values, or replaces its value there.
    fn put_value(&mut self, class: ClassId, cell: Cell, value: i64) -> Result<(), Halt>;
    /// Returns whether the cell was reached, or is on a best path.
    fn is_found(&self, cell: Cell) -> bool;
    /// Takes a snapshot of everything in the room that steps can change.
    fn save(&self) -> Result<RoomSnapshot, Halt>;
    fn restore(&mut self, saved: RoomSnapshot);
    fn contents(&self) -> &Contents;
    /// Returns the cache of the distances and regions computed in this room.
    fn caches(&self) -> &QueryCaches;
}

pub(crate) struct RoomSnapshot {
    pub(super) contents: Contents,
    pub(super) entered: Vec<Cell>,
}

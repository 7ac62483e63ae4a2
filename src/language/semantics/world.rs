//! What the interpreter asks of a room, and the ways in which it can halt.

use std::cell::RefCell;
use std::rc::Rc;

use crate::base::grid::{Bits, Cell, Direction, Distances, Offset, Size};
use crate::base::outcome::Limit;
use crate::base::value::Value;
use crate::language::rule::diagnostic::Span;
use crate::language::rule::expr::Distance;
use crate::language::rule::tiles::ClassId;

/// A state, less its layers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Agent {
    pub cell: Cell,
    /// North in a rule without a heading.
    pub heading: Direction,
    pub vars: Vec<i64>,
}

/// Why an action does not apply.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Failure {
    Outside,
    Blocked(Cell),
    NotTrue,
    Missing,
    Endless,
    NoPiece,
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

pub(crate) trait World {
    /// The room's size, for what needs to know where in it a cell is.
    fn size(&self) -> Result<Size, Halt>;
    /// `None` outside the room.
    fn cell_at(&mut self, from: Cell, by: Offset) -> Result<Option<Cell>, Halt>;
    fn has(&mut self, class: ClassId, cell: Cell) -> Result<bool, Halt>;
    fn value(&mut self, class: ClassId, cell: Cell) -> Result<Option<Value>, Halt>;
    fn put(&mut self, class: ClassId, cell: Cell, member: bool);
    fn spend(&mut self, work: u64) -> Result<(), Halt>;

    // The rest are asked only of a world that knows its size.

    /// The number of the first row and column, for messages.
    fn origin(&self) -> i64 {
        0
    }

    /// Checks that a list or table of so many bytes may be made.
    fn hold(&self, _bytes: u64) -> Result<(), Halt> {
        Ok(())
    }

    /// Of a class that is part of the state.
    fn cells_of(&self, _class: ClassId) -> Vec<Cell> {
        Vec::new()
    }

    /// `cells` is in reading order.
    fn set_class(&mut self, _class: ClassId, _cells: Bits) {}

    /// Whether the cell was reached, or is on a best path.
    fn is_found(&self, _cell: Cell) -> bool {
        false
    }

    /// A place for the distances that `query` asks about. It is empty unless they were left there when all that they
    /// depend on was as it is now.
    fn distances(&self, _query: &Distance, _agent: &Agent, _locals: &[Value]) -> Rc<RefCell<Option<Distances>>> {
        Rc::default()
    }

    /// The value of `blocked` for a cell, if the world knows it without its being evaluated.
    fn known_blocked(&mut self, _cell: Cell, _agent: &Agent) -> Option<bool> {
        None
    }
}

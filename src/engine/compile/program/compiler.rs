//! The kinds of compiled code, and the state of compiling it.

use std::sync::Arc;

use super::machine::Machine;
use super::word::{Trap, encode_offset};
use crate::base::grid::{Cell, Offset};
use crate::language::rule::tiles::ClassId;

/// An expression's value, given the current cell.
pub(super) type Code = Box<dyn Fn(&mut Machine, Cell) -> Result<i64, Trap> + Send + Sync>;
/// Pushes a list's items on the machine's stack.
pub(super) type ListCode = Box<dyn Fn(&mut Machine, Cell) -> Result<(), Trap> + Send + Sync>;
/// Keeps the cells of a plane for which a condition holds. It traps only if the condition does for one of them.
pub(super) type Sieve = Box<dyn Fn(&mut Machine, &mut [u64]) -> Result<(), Trap> + Send + Sync>;

pub(super) fn code(closure: impl Fn(&mut Machine, Cell) -> Result<i64, Trap> + Send + Sync + 'static) -> Code {
    Box::new(closure)
}

pub(super) fn list_code(closure: impl Fn(&mut Machine, Cell) -> Result<(), Trap> + Send + Sync + 'static) -> ListCode {
    Box::new(closure)
}

pub(super) fn sieve(closure: impl Fn(&mut Machine, &mut [u64]) -> Result<(), Trap> + Send + Sync + 'static) -> Sieve {
    Box::new(closure)
}

/// A value that another is made from. The commonest kinds need no call.
pub(super) enum Argument {
    Constant(i64),
    Var(usize),
    Local(usize),
    /// `find(agent)`.
    ToAgent,
    Code(Code),
}

impl Argument {
    #[inline(always)]
    pub fn get(&self, machine: &mut Machine, cell: Cell) -> Result<i64, Trap> {
        match *self {
            Self::Code(ref code) => code(machine, cell),
            Self::Constant(word) => Ok(word),
            Self::Var(var) => Ok(machine.vars[var]),
            Self::Local(local) => Ok(machine.locals[local]),
            Self::ToAgent => encode_offset(Some(cell.offset_to(machine.cell))),
        }
    }
}

/// A condition on one cell. The commonest kinds need no call.
pub(super) enum Test {
    Classes(Classes),
    /// Of the cell at an offset; false outside the room.
    ClassesAt(Offset, Classes),
    Code(Code),
}

/// Whether a cell is in any of some classes, or in none.
#[derive(Default)]
pub(super) struct Classes {
    pub any_of: Vec<ClassId>,
    pub or_agent: bool,
    pub is_negated: bool,
}

impl Classes {
    #[inline(always)]
    pub fn hold(&self, machine: &Machine, cell: Cell) -> bool {
        // Every class is tested, since which one holds is a coin toss.
        let is_agent = self.or_agent & (cell == machine.cell);
        let is_in = self.any_of.iter().fold(is_agent, |is_in, &class| is_in | machine.has(class, cell));
        is_in != self.is_negated
    }
}

impl Test {
    #[inline(always)]
    pub fn holds(&self, machine: &mut Machine, cell: Cell) -> Result<bool, Trap> {
        Ok(match self {
            Self::Classes(classes) => classes.hold(machine, cell),
            Self::ClassesAt(by, classes) => machine.cell_by(cell, *by).is_some_and(|cell| classes.hold(machine, cell)),
            Self::Code(code) => code(machine, cell)? != 0,
        })
    }
}

/// A condition, compiled both ways.
pub(super) struct Condition {
    pub test: Test,
    pub sieve: Sieve,
}

#[derive(Default)]
pub(super) struct Compiler {
    /// Set once `blocked` itself is compiled; it cannot read `free`.
    pub blocked: Option<Arc<Condition>>,
    /// How many of the machine's slots are taken.
    pub slots: usize,
    /// Whether the results of what is being compiled are kept anyway, so that its parts need not be.
    pub is_kept: bool,
}

impl Compiler {
    pub fn slot(&mut self) -> usize {
        self.slots += 1;
        self.slots - 1
    }

    pub fn blocked(&self) -> Arc<Condition> {
        self.blocked.clone().expect("`blocked` is compiled first")
    }
}

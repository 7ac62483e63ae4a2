//! The program and its machine, as a cursor for the drivers.

use super::packing::Packing;
use super::shortcut::Shortcut;
use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::grid::Cell;
use crate::engine::compile::program::{Machine, Program};
use crate::engine::compile::table::Table;
use crate::engine::kernel::modes::Located;
use crate::engine::kernel::spaces::Resumable;
use crate::language::semantics::{Problem, State};
use crate::language::transitions::{Then, Transition, Transitions};

pub(in crate::engine::kernel) struct General<'a> {
    program: &'a Program,
    machine: Machine<'a>,
    packing: Packing,
    shortcut: Option<Shortcut<'a>>,
}

impl<'a> General<'a> {
    pub fn new(problem: &'a Problem<'a>, program: &'a Program) -> Result<Self, Abort> {
        let machine = Machine::new(problem, program.slots)?;
        Ok(Self { program, packing: Packing::new(&machine), machine, shortcut: None })
    }

    /// For a walk, with a table that has no loop and cannot fault in this room.
    pub fn with_table(self, table: &'a Table) -> Self {
        Self { shortcut: Some(Shortcut::new(table)), ..self }
    }
}

impl<'a> AsMut<Machine<'a>> for General<'a> {
    #[inline]
    fn as_mut(&mut self) -> &mut Machine<'a> {
        &mut self.machine
    }
}

impl Transitions for General<'_> {
    fn start_count(&self) -> usize {
        self.machine.problem.board.starts.len()
    }

    fn start(&mut self, start: usize) {
        self.machine.start(self.machine.problem.board.starts[start]);
    }

    fn cell(&self) -> Cell {
        self.machine.cell
    }

    fn until(&mut self) -> Result<bool, Abort> {
        self.program.until(&mut self.machine)
    }

    fn try_actions(&mut self, mut visit: impl FnMut(&Self, Transition) -> Result<Then, Abort>) -> Result<(), Abort> {
        self.program.try_actions(self, &mut visit)
    }

    fn width(&self) -> usize {
        self.packing.width
    }

    #[inline]
    fn save(&self, state: &mut [u64]) {
        self.packing.pack(&self.machine, state);
    }

    #[inline]
    fn restore(&mut self, state: &[u64]) {
        self.packing.unpack(state, &mut self.machine);
    }

    fn is_in(&self, state: &[u64]) -> bool {
        self.packing.matches(&self.machine, state)
    }

    fn is_with(&self, other: &Self) -> bool {
        self.machine.same_state(&other.machine)
    }

    #[inline]
    fn skip_ahead(&mut self, most: u64, watched: Cell) -> (u64, Decimal) {
        let Self { shortcut: Some(shortcut), machine, program, .. } = self else { return (0, Decimal::ZERO) };
        shortcut.take(machine, program, most, watched)
    }
}

impl Resumable for General<'_> {
    fn resume(&mut self, state: &State) {
        self.machine.resume(state);
    }

    fn whole_state(&self) -> State {
        self.machine.as_reference_state()
    }
}

impl Located for General<'_> {
    fn state(&self) -> State {
        self.whole_state()
    }

    fn visited(&self) -> u64 {
        self.machine.visited_count()
    }
}

//! The walker as a cursor for the walk driver.

use super::planes::{FixedPlanes, PlaneView, SparsePlane};
use super::run::{Run, Runner};
use crate::base::answer::push_label;
use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::grid::{Cell, Offset};
use crate::engine::compile::table::{ControlId, Guard, LabelId, Move, MoveTable, Requirement, SetId};
use crate::engine::kernel::bitboards::Bitboards;
use crate::engine::kernel::modes::{self, KernelResult};
use crate::engine::kernel::spaces::Located;
use crate::language::rule::CheckedRule;
use crate::language::rule::tiles::{GOAL, START, VISITED};
use crate::language::semantics::{Problem, State};
use crate::language::transitions::{AfterVisit, Transition, Transitions};

/// The table walker, prepared for one move table.
pub(in crate::engine::kernel) struct Walker {
    /// The straight run of each control state, if it has one.
    runs: Vec<Option<Run>>,
}

#[derive(Default)]
pub(in crate::engine::kernel) struct Scratch {
    fixed: FixedPlanes,
    /// One plane of visited cells for each of the driver's two cursors.
    visited: [SparsePlane; 2],
}

/// Returns the bytes needed for a room: a plane for each set of kinds, one each for obstacles, starts and goals, and
/// two for visited cells.
pub(in crate::engine::kernel) fn footprint(problem: &Problem, table: &MoveTable) -> usize {
    size_of::<u64>() * Bitboards::new(problem.board.size, 0).len * (table.sets.len() + 5)
}

impl Walker {
    pub fn prepare(rule: &CheckedRule, table: &MoveTable) -> Result<Self, &'static str> {
        if rule.layers.iter().any(|&class| class != VISITED) {
            return Err("it marks or clears");
        }
        if table.has_loops() {
            return Err("it has a `while`");
        }
        // Reports are evaluated on the result of `Cursor::state`, which has no layers.
        if !rule.layers.is_empty() && !rule.reports.is_empty() {
            return Err("it has reports and reads `visited`");
        }
        Ok(Self { runs: table.numbered_controls().map(|(id, _)| Run::find(table, id)).collect() })
    }

    pub fn run(&self, problem: &Problem, table: &MoveTable, scratch: &mut Scratch) -> Result<KernelResult, Abort> {
        let Scratch { fixed, visited: [first, second] } = scratch;
        fixed.fill(problem.board, table);
        let sets: Vec<_> = (0..table.sets.len()).map(|set| fixed.view(problem.board, table, SetId::new(set))).collect();
        let cursor = |visited| Cursor {
            problem,
            table,
            runs: &self.runs,
            fixed,
            sets: &sets,
            visited,
            at: Position::default(),
            last: LabelId::default(),
        };
        modes::walk(
            problem,
            cursor(first),
            || Ok(cursor(second)),
            |cursor, path| cursor.take_first().map(|_| push_label(path, table.label(cursor.last))),
        )
    }
}

#[derive(Clone, Copy, Default)]
struct Position {
    cell: Cell,
    control: ControlId,
    /// How many cells have been visited.
    visited: u64,
}

struct Cursor<'a> {
    problem: &'a Problem<'a>,
    table: &'a MoveTable,
    runs: &'a [Option<Run>],
    fixed: &'a FixedPlanes,
    sets: &'a [PlaneView<'a>],
    visited: &'a mut SparsePlane,
    at: Position,
    /// The label of the last move taken.
    last: LabelId,
}

impl Cursor<'_> {
    #[inline]
    fn holds(&self, guard: &Guard) -> bool {
        guard.iter().all(|test| {
            let cell = Cell { row: self.at.cell.row + test.at.dy, col: self.at.cell.col + test.at.dx };
            if !self.problem.board.size.contains(cell) {
                return matches!(test.wants, Requirement::Kinds(set) if self.table.accepts_outside(set));
            }
            let (at, bit) = self.fixed.layout.locate(cell);
            match test.wants {
                Requirement::Kinds(set) => self.sets[set.index()].get(at) & bit != 0,
                Requirement::Class(START, member) => (self.fixed.starts.bitboards[at] & bit != 0) == member,
                Requirement::Class(GOAL, member) => (self.fixed.goals.bitboards[at] & bit != 0) == member,
                Requirement::Class(_, member) => (self.visited.bitboards[at] & bit != 0) == member,
            }
        })
    }

    /// Returns the position after a move, without updating the plane of visited cells.
    #[inline]
    fn after(&self, step: &Move) -> Position {
        let is_new = |&(place, cell): &(usize, Offset)| {
            let (at, bit) = self.fixed.layout.locate(self.at.cell.plus(cell));
            self.visited.bitboards[at] & bit == 0 && step.writes[..place].iter().all(|earlier| earlier.at != cell)
        };
        let new_cells = step.writes.iter().map(|write| write.at).enumerate().filter(is_new).count();
        Position { cell: self.at.cell.plus(step.by), control: step.next, visited: self.at.visited + new_cells as u64 }
    }

    /// Returns the saved form of the state. The visited set only grows, so within one walk its size identifies it.
    #[inline]
    fn words(&self) -> [u64; 4] {
        let Position { cell, control, visited } = self.at;
        let is_part_of_state = !self.problem.rule.layers.is_empty();
        [cell.row as u64, cell.col as u64, control.index() as u64, if is_part_of_state { visited } else { 0 }]
    }
}

impl Transitions for Cursor<'_> {
    fn start_count(&self) -> usize {
        1
    }

    fn start(&mut self, start: usize) {
        let start = self.problem.board.starts[start];
        self.visited.reset(&self.fixed.layout, &[start.cell]);
        self.at = Position { cell: start.cell, control: self.table.start_control(start), visited: 1 };
    }

    #[inline]
    fn cell(&self) -> Cell {
        self.at.cell
    }

    fn until(&mut self) -> Result<bool, Abort> {
        self.problem.budget.tick(1)?;
        Ok(self.table.control(self.at.control).until.iter().any(|guard| self.holds(guard)))
    }

    #[inline]
    fn try_actions(
        &mut self,
        mut visit: impl FnMut(&Self, Transition) -> Result<AfterVisit, Abort>,
    ) -> Result<(), Abort> {
        let before = self.at;
        for step in &self.table.control(before.control).moves {
            if !self.holds(&step.guard) {
                continue;
            }
            self.at = self.after(step);
            self.last = step.label;
            if visit(self, Transition::plain(step.action, step.cost, step.stop.clone()))? == AfterVisit::Stay {
                for (at, bit) in step.writes.iter().map(|write| self.fixed.layout.locate(before.cell.plus(write.at))) {
                    self.visited.add(at, bit);
                }
                break;
            }
            self.at = before;
        }
        Ok(())
    }

    fn width(&self) -> usize {
        self.words().len()
    }

    fn save(&self, state: &mut [u64]) {
        state.copy_from_slice(&self.words());
    }

    /// Restores a state by walking to it from the start, since only the number of visited cells was saved.
    fn restore(&mut self, state: &[u64]) {
        self.start(0);
        while !self.is_in(state) && matches!(self.take_first(), Ok(Some(_))) {}
    }

    #[inline]
    fn is_in(&self, state: &[u64]) -> bool {
        self.words().iter().zip(state).all(|(word, saved)| word == saved)
    }

    fn is_with(&self, other: &Self) -> bool {
        self.is_in(&other.words())
    }

    #[inline]
    fn skip_ahead(&mut self, most: u64, _: Cell) -> Result<(u64, Decimal), Abort> {
        let Some(run) = &self.runs[self.at.control.index()] else { return Ok((0, Decimal::ZERO)) };
        let mut runner = Runner {
            size: self.problem.board.size,
            fixed: self.fixed,
            has_goals: !self.problem.board.goals.is_empty(),
            open: self.sets[run.open.index()],
            visited: self.visited,
        };
        let taken = runner.take(run, self.at.cell, most);
        let length = taken.steps as i64;
        self.at.cell = self.at.cell.plus(Offset { dy: run.by.dy * length, dx: run.by.dx * length });
        self.at.visited += taken.new_cells;
        Ok((taken.steps, run.cost.times(taken.steps)))
    }
}

impl Located for Cursor<'_> {
    fn state(&self) -> State {
        self.table.state(self.at.control, self.at.cell)
    }

    fn visited(&self) -> u64 {
        self.at.visited
    }
}

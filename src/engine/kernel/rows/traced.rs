//! The row BFS for a rule with no move table: its moves are found in each room, by running its actions for all cells at
//! once (`program/run/trace.rs`).
//!
//! Each configuration (heading and vars) becomes a control state, and each traced shift becomes a move whose guard is
//! already a plane. The few cells that cannot be traced, such as those beside a portal, are expanded one at a time
//! before the search. Each of their transitions is added to a shift with the same displacement and target if there is
//! one, and otherwise becomes a *link* between two single states.

use super::layout::{RowLayout, RowPlanes};
use super::search::{Scratch, suits_mode};
use super::side::{Link, RowShift, SideMoves};
use crate::base::answer::Answer;
use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::grid::{Cell, Offset, ones};
use crate::base::outcome::{Limit, Outcome};
use crate::engine::compile::table::ControlId;
use crate::engine::program::{self, Machine, StateLayout, Successor};
use crate::engine::search::{StateId, StateSet};
use crate::language::semantics::Problem;

const MAX_CONFIGURATIONS: usize = 16;
const MAX_SHIFTS: usize = 96;
/// How many states may be expanded one at a time, in addition to one for each word of a plane.
const MAX_EXPANDED: usize = 32;

const TOO_MANY: Abort = Abort::Declined("it has too many moves in this room");

/// Traces the rule's moves in this room and searches with them. Any failure but a timeout or cancellation declines the
/// room.
pub(in crate::engine::kernel) fn run(
    problem: &Problem,
    machine: &mut Machine,
    scratch: &mut Scratch,
) -> Result<Answer, Abort> {
    let result = Traced::new(problem, machine).and_then(|traced| traced.search(scratch));
    match result {
        Ok(_) | Err(Abort::Limit(Limit::Time | Limit::Cancelled)) => result,
        Err(_) => Err(scratch.give_up()),
    }
}

/// A configuration, and a cell in it.
type CellState = (StateId, Cell);

/// The moves that tracing has found in one room.
struct Traced<'a> {
    problem: &'a Problem<'a>,
    starts: Vec<CellState>,
    /// The shifts of each configuration.
    shifts: Vec<program::Shifts>,
    links: Vec<[CellState; 2]>,
    /// The cost that all moves share, once one has been seen.
    cost: Option<Decimal>,
}

/// The configurations seen so far, each stored as a state with the agent at (0, 0). These rules have no layers, so a
/// state has no arrays.
struct ConfigurationIds {
    set: StateSet,
    key: Vec<u64>,
}

impl ConfigurationIds {
    /// Returns the id of a state's configuration, adding it if it is new.
    fn number(&mut self, problem: &Problem, layout: &StateLayout, state: &[u64]) -> Result<StateId, Abort> {
        state.clone_into(&mut self.key);
        layout.set_cell(&mut self.key, Cell::default());
        let number = self.set.insert(&self.key, &problem.budget, 0)?;
        if number.index() < MAX_CONFIGURATIONS { Ok(number) } else { Err(TOO_MANY) }
    }
}

impl<'a> Traced<'a> {
    fn new(problem: &'a Problem<'a>, machine: &mut Machine) -> Result<Self, Abort> {
        let (program, board) = (machine.program.clone(), problem.board);
        let layout = &program.layout;
        let mut configurations = ConfigurationIds { set: StateSet::new(layout.width), key: Vec::new() };
        let mut traced = Self { problem, starts: Vec::new(), shifts: Vec::new(), links: Vec::new(), cost: None };
        problem.budget.hold(size_of::<CellState>() * board.starts.len())?;
        for &pose in &board.starts {
            machine.start(problem, pose);
            traced.starts.push((configurations.number(problem, layout, machine.state())?, pose.cell));
        }
        let (mut shifts_left, mut expanded_left) = (MAX_SHIFTS, MAX_EXPANDED + board.index_count() / 64);
        while traced.shifts.len() < configurations.set.len() {
            machine.set_state(configurations.set.get(StateId::new(traced.shifts.len())));
            let mut number = |successor: Successor| configurations.number(problem, layout, successor.state());
            let shifts = machine.trace(problem, &mut number)?.ok_or(TOO_MANY)?;
            let cells: Vec<_> =
                indexes(&shifts.expanded).take(expanded_left + 1).map(|index| board.cell(index)).collect();
            shifts_left = shifts_left.checked_sub(shifts.all.len()).ok_or(TOO_MANY)?;
            expanded_left = expanded_left.checked_sub(cells.len()).ok_or(TOO_MANY)?;
            problem.budget.hold((MAX_SHIFTS - shifts_left) * size_of_val(&shifts.until[..]))?;
            for shift in &shifts.all {
                traced.note_cost(shift.cost)?;
            }
            traced.shifts.push(shifts);
            for batch in cells.chunks(machine.batch_size()) {
                machine.select_cells(batch.iter().copied());
                machine.expand(problem, true, &mut |successors| {
                    for next in successors.iter() {
                        traced.add(batch[next.from()], next, layout, &mut configurations)?;
                    }
                    Ok(())
                })?;
            }
        }
        Ok(traced)
    }

    fn note_cost(&mut self, cost: Decimal) -> Result<(), Abort> {
        if *self.cost.get_or_insert(cost) == cost { Ok(()) } else { Err(Abort::Declined("its costs differ")) }
    }

    /// Records one transition from a cell of the configuration that was traced last.
    fn add(
        &mut self,
        cell: Cell,
        next: Successor,
        layout: &StateLayout,
        configurations: &mut ConfigurationIds,
    ) -> Result<(), Abort> {
        let Problem { rule, board, .. } = self.problem;
        match next.stop(rule) {
            Some(Outcome::Goal) => return Err(Abort::Declined("it has a `stop goal`")),
            Some(_) => return Ok(()),
            None => self.note_cost(next.cost())?,
        }
        let (own, index) = (StateId::new(self.shifts.len() - 1), board.index(cell));
        let (to, end) = (configurations.number(self.problem, layout, next.state())?, layout.cell(next.state()));
        match self.shifts[own.index()].all.iter_mut().find(|shift| shift.by == cell.offset_to(end) && shift.to == to) {
            Some(shift) => shift.from[index / 64] |= 1 << (index % 64),
            None => self.links.push([(own, cell), (to, end)]),
        }
        if self.links.len() > 4 * (MAX_EXPANDED + board.index_count() / 64) { Err(TOO_MANY) } else { Ok(()) }
    }

    fn search(self, scratch: &mut Scratch) -> Result<Answer, Abort> {
        let Problem { board, budget, rule, .. } = self.problem;
        let all = || self.shifts.iter().flat_map(|shifts| &shifts.all);
        let layout = RowLayout::like(board, all().map(|shift| shift.by));
        let controls = self.shifts.len();
        suits_mode(rule, controls).map_err(Abort::Declined)?;
        budget.hold(size_of::<u64>() * layout.len * (1 + 3 * all().count() + 6 * controls))?;

        let control = |configuration: StateId| ControlId::new(configuration.index());
        let bit = |(configuration, cell): CellState| 64 * layout.len * configuration.index() + layout.bit(cell);
        let [forward, backward] = self.fill(&mut scratch.planes, layout);
        scratch.reset(controls);
        for &(configuration, cell) in &self.starts {
            layout.put(scratch.forward.seeds(control(configuration)), cell, 1);
        }
        for (number, shifts) in self.shifts.iter().enumerate() {
            layout.copy(&shifts.until, scratch.backward.seeds(ControlId::new(number)));
        }
        let links = |from: usize, to: usize| -> Vec<_> {
            self.links.iter().map(|ends| Link { from: bit(ends[from]), to: bit(ends[to]) }).collect()
        };
        let forward = SideMoves { shifts: &forward, links: &links(0, 1), heads: &[] };
        let backward = SideMoves { shifts: &backward, links: &links(1, 0), heads: &[] };
        scratch.search(self.problem, self.cost.unwrap_or_default(), [forward, backward])
    }

    /// Adds the guards to `planes`, and returns the forward and backward shifts.
    fn fill(&self, planes: &mut RowPlanes, layout: RowLayout) -> [Vec<RowShift>; 2] {
        planes.begin(layout);
        let [mut forward, mut backward] = [Vec::new(), Vec::new()];
        for (number, shifts) in self.shifts.iter().enumerate() {
            for shift in &shifts.all {
                let (from, to) = (ControlId::new(number), ControlId::new(shift.to.index()));
                let (back, leaving) = (Offset::HERE - shift.by, planes.add_guard(&shift.from));
                let arriving = planes.add_shifted_guard(leaving, back);
                forward.push(RowShift { from, to, back, guard: arriving, words: planes.span(arriving) });
                let words = planes.span(leaving);
                backward.push(RowShift { from: to, to: from, back: shift.by, guard: leaving, words });
            }
        }
        [forward, backward]
    }
}

/// Yields the index of each set bit.
fn indexes(plane: &[u64]) -> impl Iterator<Item = usize> {
    plane.iter().enumerate().flat_map(|(at, &word)| ones(word).map(move |bit| 64 * at + bit))
}

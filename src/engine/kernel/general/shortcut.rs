//! Takes a walk's steps from the move table, in place of the closures, wherever the table holds.
//!
//! That is everywhere but at a `stop`, near the edge of a room that wraps, and where a counter is near the end of its
//! range. Those steps are left to the closures, one at a time.

use crate::base::decimal::Decimal;
use crate::base::grid::Cell;
use crate::engine::compile::program::{Machine, Program};
use crate::engine::compile::table::{ControlId, ControlState, Table};
use crate::engine::kernel::flat_moves::{FlatControl, Possible, flatten};

/// The walk's driver looks for a loop between one stretch and the next.
const LONGEST_STRETCH: u64 = 512;

pub(super) struct Shortcut<'a> {
    table: &'a Table,
    /// The steps that the closures must still take before laying the moves out looks worth its time.
    patience: usize,
    laid_out: Option<(Vec<FlatControl<'a>>, Possible<'a>)>,
    /// Scratch memory, for looking a control state up.
    state: ControlState,
}

impl<'a> Shortcut<'a> {
    pub fn new(table: &'a Table) -> Self {
        let state = table.controls[0].state.clone();
        // The tests' walks are short, and must take it too.
        Self { table, patience: if cfg!(test) { 0 } else { 32 + 4 * table.controls.len() }, laid_out: None, state }
    }

    /// Takes up to `most` steps that cannot end the walk, and none from `watched`. Returns their number and cost.
    pub fn take(&mut self, machine: &mut Machine<'a>, program: &Program, most: u64, watched: Cell) -> (u64, Decimal) {
        let (mut steps, mut cost) = (0, Decimal::ZERO);
        self.patience = self.patience.saturating_sub(1);
        let Some(mut control) = (self.patience == 0).then(|| self.control(machine)).flatten() else {
            return (steps, cost);
        };
        let (problem, table) = (machine.problem, self.table);
        let most = most.min(LONGEST_STRETCH).min(self.steps_in_range(machine));
        let lay_out = || (flatten(problem, table, machine.plane_words), Possible::new(problem, table));
        let (moves, possible) = self.laid_out.get_or_insert_with(lay_out);
        let has_own_vars = table.counters.len() < machine.vars.len();
        let (mut agent, watched) = (problem.board.index(machine.cell), problem.board.index(watched));
        while steps < most && agent != watched && program.surely_goes_on(machine) {
            let (here, layers) = (&moves[control.index()], machine.changing_mut());
            let first = possible.legal(here, control, layers, agent).trailing_zeros();
            let Some(flat) = here.moves.get(first as usize).filter(|flat| flat.of_table.stop.is_none()) else { break };
            flat.write(layers, agent);
            agent = agent.wrapping_add_signed(flat.by);

            let step = flat.of_table;
            let after = &table.control(step.next).state;
            machine.cell = Cell { row: machine.cell.row + step.by.dy, col: machine.cell.col + step.by.dx };
            machine.heading = after.heading;
            if has_own_vars {
                // A counter is 0 in both.
                let changes = machine.vars.iter_mut().zip(table.control(control).state.vars.iter().zip(&after.vars));
                changes.filter(|(_, (before, after))| before != after).for_each(|(var, (_, &after))| *var = after);
            }
            table.counters.iter().zip(&step.counts).for_each(|(counter, count)| machine.vars[counter.var] += count);
            control = flat.next;
            cost = cost.plus(step.cost);
            steps += 1;
        }
        (steps, cost)
    }

    fn control(&mut self, machine: &Machine) -> Option<ControlId> {
        self.state.heading = machine.heading;
        self.state.vars.copy_from_slice(&machine.vars);
        self.table.counters.iter().for_each(|counter| self.state.vars[counter.var] = 0);
        self.table.control_ids.get(&self.state).copied()
    }

    /// How many steps are sure to keep every counter in its range.
    fn steps_in_range(&self, machine: &Machine) -> u64 {
        let steps = self.table.counters.iter().flat_map(|counter| {
            let (now, range) = (machine.vars[counter.var], machine.problem.setting.vars[counter.var]);
            [
                now.abs_diff(range.low).checked_div(counter.most_down),
                now.abs_diff(range.high).checked_div(counter.most_up),
            ]
        });
        steps.flatten().min().unwrap_or(u64::MAX)
    }
}

//! Breadth-first search for rules that mark and clear, such as pushing boxes.
//!
//! Most moves change only the agent's cell. So a state is split into a *configuration* (layers and control state),
//! which is hashed once, and a cell, which is one bit beside it. A move that changes no layer then needs no hashing.
//! States are met in the order of their first best paths, so the way by which each was met is its path.

use super::Room;
use super::answer::Answer;
use super::best_paths::StateId;
use super::budget::Abort;
use super::general::states::StateSet;
use super::general::{Machine, Program};
use crate::compile::table::{Move, Table, Test, Wants};
use crate::grid::{Cell, Offset, ones};
use crate::outcome::{Limit, Outcome};
use crate::rule::expr::Uses;
use crate::rule::tiles::ClassId;
use crate::rule::{CheckedRule, Mode};

/// Set in a cell's mask of moves once it has been worked out.
const KNOWN: u64 = 1 << 63;

pub(super) fn accepts(rule: &CheckedRule, table: &Table) -> Result<(), &'static str> {
    match () {
        _ if rule.mode != Mode::Search || rule.layers.is_empty() => Err("it is for searches that mark or clear"),
        _ if table.has_loops() => Err("it has a `while`"),
        _ if table.equal_cost().is_none() => Err("its costs differ"),
        _ if table.moves().any(|step| step.stop.is_some()) => Err("it has a `stop goal`"),
        _ if table.controls.iter().any(|control| control.moves.len() > 63) => Err("a state has more than 63 moves"),
        _ => Ok(()),
    }
}

/// A move, with its offsets as distances between bits of a configuration.
struct Shift {
    label: u32,
    by: isize,
    next: usize,
    tests: Vec<(isize, bool)>,
    writes: Vec<(isize, bool)>,
}

struct Search<'a> {
    table: &'a Table,
    program: &'a Program,
    /// Evaluates `until`, which may count.
    machine: Machine<'a>,
    until_reads_cell: bool,
    /// The layers' words, then the control state.
    configurations: StateSet,
    /// For each configuration, the cells that the agent has stood on.
    stood: Vec<u64>,
    next_level: Vec<(StateId, u32)>,
    /// If a path is wanted: for each state in the order met, how it was.
    trail: Option<Vec<Arrival>>,
    /// Where in that order the first answer is.
    found: Option<usize>,
}

#[derive(Clone, Copy)]
enum Arrival {
    /// Its place among the starts.
    Start(u32),
    Move {
        from: u32,
        label: u32,
    },
}

pub(super) fn run(room: &Room, table: &Table, program: &Program) -> Result<Answer, Abort> {
    let (board, machine) = (room.board, Machine::new(room)?);
    let (cells, control_at) = (board.index_count(), machine.layers().len());
    room.budget.hold_dense(16 * cells * table.controls.len())?;
    let shifts: Vec<Vec<_>> =
        table.controls.iter().map(|control| control.moves.iter().map(|step| shift(&machine, step)).collect()).collect();
    let mut possible = vec![0u64; cells * table.controls.len()];
    let (configurations, until_reads_cell) = (StateSet::new(control_at + 1), room.rule.until.uses.contains(Uses::CELL));
    let mut search = Search {
        table,
        program,
        machine,
        until_reads_cell,
        configurations,
        stood: Vec::new(),
        next_level: Vec::new(),
        trail: room.wanted.path.then(Vec::new),
        found: None,
    };

    let mut changed = Vec::new();
    for (start, &pose) in (0..).zip(&board.starts) {
        search.machine.start(pose);
        changed = [search.machine.layers(), &[table.start_control(pose) as u64]].concat();
        search.visit_changed(&changed, board.index(pose.cell), Arrival::Start(start))?;
    }
    let (mut level, mut steps, mut expanded) = (Vec::new(), 0, 0usize);
    while search.found.is_none() {
        std::mem::swap(&mut level, &mut search.next_level);
        search.next_level.clear();
        if level.is_empty() {
            return Ok(Answer::unreachable());
        }
        steps += 1;
        let trail = search.trail.as_ref().map_or(0, |trail| size_of::<Arrival>() * trail.capacity());
        if search.trail.as_ref().is_some_and(|trail| u32::try_from(trail.len()).is_err()) {
            return Err(Limit::Memory.into());
        }
        room.budget.hold(trail + search.configurations.bytes() + 8 * (search.stood.len() + 2 * level.capacity()))?;
        for &(id, cell) in &level {
            room.budget.tick(1)?;
            let (cell, configuration) = (cell as usize, search.configurations.get(id));
            let control = configuration[control_at] as usize;
            let possible = &mut possible[control * cells + cell];
            if *possible == 0 {
                *possible = KNOWN | fixed_tests(room, table, control, board.cell(cell));
            }
            let shifts = &shifts[control];
            let mut legal = *possible & !KNOWN;
            for at in ones(legal) {
                let is_set = |bit: usize| configuration[bit / 64] >> (bit % 64) & 1 == 1;
                let fails = shifts[at]
                    .tests
                    .iter()
                    .fold(false, |fails, &(bit, member)| fails | (is_set(cell.wrapping_add_signed(bit)) != member));
                legal &= !(u64::from(fails) << at);
            }
            for shift in ones(legal).map(|at| &shifts[at]) {
                let (to, arrival) =
                    (cell.wrapping_add_signed(shift.by), Arrival::Move { from: expanded as u32, label: shift.label });
                if shift.writes.is_empty() && shift.next == control {
                    search.visit(id, to, arrival)?;
                    continue;
                }
                changed.copy_from_slice(search.configurations.get(id));
                changed[control_at] = shift.next as u64;
                for (bit, member) in shift.writes.iter().map(|&(bit, member)| (cell.wrapping_add_signed(bit), member)) {
                    changed[bit / 64] = changed[bit / 64] & !(1 << (bit % 64)) | u64::from(member) << (bit % 64);
                }
                search.visit_changed(&changed, to, arrival)?;
            }
            expanded += 1;
        }
    }
    let mut answer = Answer::after(Outcome::Goal, steps, table.equal_cost().unwrap_or_default().times(steps));
    if let Some((trail, mut at)) = search.trail.zip(search.found) {
        let mut labels = Vec::new();
        answer.from = loop {
            match trail[at] {
                Arrival::Start(start) => break Some(board.starts[start as usize]),
                Arrival::Move { from, label } => {
                    labels.push(table.labels[label as usize].as_str());
                    at = from as usize;
                }
            }
        };
        labels.reverse();
        answer.path = Some(labels.join(" "));
    }
    Ok(answer)
}

fn shift(machine: &Machine, step: &Move) -> Shift {
    let along = |by: Offset| by.dy as isize * machine.room.board.stride as isize + by.dx as isize;
    let bit = |class: ClassId, at, member| {
        Some(((machine.room.rule.layer(class)? * machine.plane_words * 64) as isize + along(at), member))
    };
    let tests = step.guard.iter().filter_map(|test| {
        if let Wants::Class(class, member) = test.wants { bit(class, test.at, member) } else { None }
    });
    let writes = step.writes.iter().filter_map(|&(class, at, member)| bit(class, at, member));
    Shift {
        label: step.label as u32,
        by: along(step.by),
        next: step.next,
        tests: tests.collect(),
        writes: writes.collect(),
    }
}

/// A bit for each move whose tests on what never changes hold at `cell`.
fn fixed_tests(room: &Room, table: &Table, control: usize, cell: Cell) -> u64 {
    let holds = |test: &Test| match test.wants {
        Wants::Kinds(set) => table.sets[set].kinds.get(room.board.kind(cell.plus(test.at)) as usize),
        Wants::Class(class, member) => {
            room.rule.layer(class).is_some() || room.board.has(class, cell.plus(test.at)) == member
        }
    };
    table.controls[control]
        .moves
        .iter()
        .enumerate()
        .fold(0, |mask, (at, step)| mask | u64::from(step.guard.iter().all(holds)) << at)
}

impl Search<'_> {
    fn visit_changed(&mut self, configuration: &[u64], cell: usize, arrival: Arrival) -> Result<(), Abort> {
        let (known, words) = (self.configurations.len(), self.machine.plane_words);
        let id = self.configurations.insert(configuration, self.machine.room.budget, 8 * words)?;
        if id as usize == known {
            self.stood.extend(std::iter::repeat_n(0, words));
            if !self.until_reads_cell {
                self.test_until(id, cell)?;
            }
        }
        self.visit(id, cell, arrival)
    }

    #[inline(always)]
    fn visit(&mut self, id: StateId, cell: usize, arrival: Arrival) -> Result<(), Abort> {
        let word = &mut self.stood[id as usize * self.machine.plane_words + cell / 64];
        let is_new = *word >> (cell % 64) & 1 == 0;
        *word |= 1 << (cell % 64);
        // Pushed and taken back, since a branch here is a coin toss.
        self.next_level.push((id, cell as u32));
        self.next_level.truncate(self.next_level.len() - usize::from(!is_new));
        if self.until_reads_cell && is_new {
            self.test_until(id, cell)?;
        }
        if let Some(trail) = &mut self.trail
            && is_new
        {
            trail.push(arrival);
        }
        Ok(())
    }

    /// For a new state, before it joins the trail.
    fn test_until(&mut self, id: StateId, cell: usize) -> Result<(), Abort> {
        let (control, layers) =
            self.configurations.get(id).split_last().expect("a configuration ends with its control state");
        let (state, machine) = (&self.table.controls[*control as usize].state, &mut self.machine);
        machine.layers_mut().copy_from_slice(layers);
        machine.vars.clone_from(&state.vars);
        (machine.cell, machine.heading) = (machine.room.board.cell(cell), state.heading);
        machine.room.budget.begin_state()?;
        if self.program.until(machine)? {
            self.found.get_or_insert(self.trail.as_ref().map_or(0, Vec::len));
        }
        Ok(())
    }
}

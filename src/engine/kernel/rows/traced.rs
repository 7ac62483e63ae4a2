//! The row BFS for a rule with no move table: its moves are found in each room, by running its actions for all cells at
//! once (`compile/program/shifts.rs`).
//!
//! Each configuration (heading and vars) is then a control state, and each shift a move whose guard is already a plane.
//! The few cells that must be interpreted, such as those beside a portal, are interpreted beforehand. What they do joins
//! a shift if one fits, and is otherwise a *link* from one state to another.

use super::layout::{Layout, Planes};
use super::search::{Moves, Scratch};
use super::side::{Course, Link, Shift};
use crate::base::answer::Answer;
use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::grid::{Cell, Offset, ones};
use crate::base::outcome::Limit;
use crate::base::outcome::Outcome;
use crate::engine::compile::program::{self, Machine, Program};
use crate::engine::compile::table::ControlId;
use crate::engine::search::{StateId, StateSet};
use crate::language::semantics::Problem;
use crate::language::transitions::{Then, Transition};

const MOST_CONFIGURATIONS: usize = 16;
const MOST_SHIFTS: usize = 96;
/// The states that may be interpreted: these, and one for each word of a plane.
const MOST_INTERPRETED: usize = 32;

const TOO_MANY: Abort = Abort::Declined("it has too many moves in this room");

pub(in crate::engine::kernel) fn run(
    problem: &Problem,
    program: &Program,
    scratch: &mut Scratch,
) -> Result<Answer, Abort> {
    let result = Traced::new(problem, program).and_then(|traced| traced.search(scratch));
    match result {
        Ok(_) | Err(Abort::Limit(Limit::Time | Limit::Cancelled)) => result,
        Err(_) => Err(scratch.give_up()),
    }
}

/// A configuration, and a cell in it.
type State = (StateId, Cell);

struct Traced<'a> {
    problem: &'a Problem<'a>,
    starts: Vec<State>,
    /// For each configuration.
    shifts: Vec<program::Shifts>,
    links: Vec<[State; 2]>,
    /// Of every move.
    cost: Option<Decimal>,
}

struct Configurations {
    set: StateSet,
    key: Vec<u64>,
}

impl Configurations {
    fn number(&mut self, machine: &Machine) -> Result<StateId, Abort> {
        machine.save_configuration(&mut self.key);
        let number = self.set.insert(&self.key, &machine.problem.budget, 0)?;
        if number.index() < MOST_CONFIGURATIONS { Ok(number) } else { Err(TOO_MANY) }
    }
}

impl<'a> Traced<'a> {
    fn new(problem: &'a Problem<'a>, program: &Program) -> Result<Self, Abort> {
        let machine = &mut Machine::new(problem, program.slots)?;
        let mut key = Vec::new();
        machine.save_configuration(&mut key);
        let mut configurations = Configurations { set: StateSet::new(key.len()), key };
        let mut traced = Self { problem, starts: Vec::new(), shifts: Vec::new(), links: Vec::new(), cost: None };
        problem.budget.hold(size_of::<State>() * problem.board.starts.len())?;
        for &pose in &problem.board.starts {
            machine.start(pose);
            traced.starts.push((configurations.number(machine)?, pose.cell));
        }
        let (mut shifts_left, mut interpreted_left) = (MOST_SHIFTS, MOST_INTERPRETED + machine.plane_words);
        while traced.shifts.len() < configurations.set.len() {
            machine.restore_configuration(configurations.set.get(StateId::new(traced.shifts.len())));
            let shifts = program.shifts(machine, &mut |machine| configurations.number(machine))?.ok_or(TOO_MANY)?;
            let interpreted: Vec<_> = indexes(&shifts.interpreted).take(interpreted_left + 1).collect();
            shifts_left = shifts_left.checked_sub(shifts.all.len()).ok_or(TOO_MANY)?;
            interpreted_left = interpreted_left.checked_sub(interpreted.len()).ok_or(TOO_MANY)?;
            problem.budget.hold((MOST_SHIFTS - shifts_left) * size_of_val(&shifts.until[..]))?;
            shifts.all.iter().try_for_each(|shift| traced.note_cost(shift.cost))?;
            traced.shifts.push(shifts);
            for index in interpreted {
                machine.cell = problem.board.cell(index);
                traced.interpret(program, machine, &mut configurations)?;
            }
        }
        Ok(traced)
    }

    fn note_cost(&mut self, cost: Decimal) -> Result<(), Abort> {
        if *self.cost.get_or_insert(cost) == cost { Ok(()) } else { Err(Abort::Declined("its costs differ")) }
    }

    /// Adds what the machine's state can do, which is of the newest configuration.
    fn interpret(
        &mut self,
        program: &Program,
        machine: &mut Machine,
        configurations: &mut Configurations,
    ) -> Result<(), Abort> {
        let (own, cell) = (StateId::new(self.shifts.len() - 1), machine.cell);
        let index = self.problem.board.index(cell);
        program.try_actions(machine, &mut |machine: &Machine, Transition { cost, stop, .. }| {
            match stop {
                Some(Outcome::Goal) => return Err(Abort::Declined("it has a `stop goal`")),
                Some(_) => return Ok(Then::TryNext),
                None => self.note_cost(cost)?,
            }
            let to = if machine.has_only_moved() { own } else { configurations.number(machine)? };
            let by = cell.offset_to(machine.cell);
            match self.shifts[own.index()].all.iter_mut().find(|shift| shift.by == by && shift.to == to) {
                Some(shift) => shift.from[index / 64] |= 1 << (index % 64),
                None => self.links.push([(own, cell), (to, machine.cell)]),
            }
            if self.links.len() > 4 * (MOST_INTERPRETED + machine.plane_words) {
                Err(TOO_MANY)
            } else {
                Ok(Then::TryNext)
            }
        })
    }

    fn search(self, scratch: &mut Scratch) -> Result<Answer, Abort> {
        let Problem { board, budget, rule, .. } = self.problem;
        let all = || self.shifts.iter().flat_map(|shifts| &shifts.all);
        let layout = Layout::like(board, all().map(|shift| shift.by));
        let controls = self.shifts.len();
        Moves::suit(rule, controls).map_err(Abort::Declined)?;
        budget.hold(size_of::<u64>() * layout.len * (1 + 3 * all().count() + 6 * controls))?;

        let control = |configuration: StateId| ControlId::new(configuration.index());
        let bit = |(configuration, cell): State| 64 * layout.len * configuration.index() + layout.bit(cell);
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
        let moves = Moves {
            cost: self.cost.unwrap_or_default(),
            courses: [
                Course { shifts: &forward, links: &links(0, 1), heads: &[] },
                Course { shifts: &backward, links: &links(1, 0), heads: &[] },
            ],
        };
        scratch.search(self.problem, moves)
    }

    /// Lays out the guards, and gives the shifts forwards and backwards.
    fn fill(&self, planes: &mut Planes, layout: Layout) -> [Vec<Shift>; 2] {
        planes.begin(layout);
        let [mut forward, mut backward] = [Vec::new(), Vec::new()];
        for (number, shifts) in self.shifts.iter().enumerate() {
            for shift in &shifts.all {
                let (from, to) = (ControlId::new(number), ControlId::new(shift.to.index()));
                let (back, leaving) = (Offset::HERE - shift.by, planes.add_guard(&shift.from));
                let arriving = planes.add_shifted_guard(leaving, back);
                forward.push(Shift { from, to, back, guard: arriving, words: planes.span(arriving) });
                backward.push(Shift {
                    from: to,
                    to: from,
                    back: shift.by,
                    guard: leaving,
                    words: planes.span(leaving),
                });
            }
        }
        [forward, backward]
    }
}

fn indexes(plane: &[u64]) -> impl Iterator<Item = usize> {
    plane.iter().enumerate().flat_map(|(at, &word)| ones(word).map(move |bit| 64 * at + bit))
}

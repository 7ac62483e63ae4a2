//! Runs an action for every cell of the room at once.
//!
//! With the heading, the vars and the layers fixed, most actions do one of a few things, whichever cell the agent is
//! in. So the steps are run on a plane of cells in place of one cell. A move shifts the plane and drops the cells that
//! are blocked; an `if` splits it, and each part goes on as a *lane* of its own. A lane that gets to the end is a
//! [`Shift`]: from these cells, this action moves the agent so far, at this cost, into that configuration.
//!
//! A lane that meets anything else, such as a `while`, a `mark` or a value that differs from cell to cell, gives up.
//! The cells that it began in are *interpreted*, one state at a time. Twelve portals then slow only the cells beside
//! them.

use super::actions::Program;
use super::compiler::Sieve;
use super::machine::Machine;
use super::planes::{Plane, combine, is_empty};
use super::steps::{Operand, Step, Steps, line};
use super::word::{Trap, decode_offset};
use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::grid::{Cell, Offset};
use crate::base::outcome::Limit;
use crate::base::outcome::Outcome;
use crate::engine::search::StateId;
use crate::language::transitions::{ActionId, Then};

const MOST_LANES: usize = 1024;
/// A longer move is not taken cell by cell.
const SHORT_MOVE: u64 = 3;

pub(crate) struct Shift {
    pub action: ActionId,
    /// None of them is interpreted.
    pub from: Plane,
    /// It does not wrap.
    pub by: Offset,
    pub cost: Decimal,
    pub to: StateId,
}

/// All that can happen in one configuration.
pub(crate) struct Shifts {
    /// In the rule's order.
    pub all: Vec<Shift>,
    pub interpreted: Plane,
    pub until: Plane,
}

/// Gives the number of the machine's configuration.
type Number<'n> = dyn FnMut(&Machine) -> Result<StateId, Abort> + 'n;

impl Program {
    /// For the machine's configuration. `None` if every cell must be interpreted.
    pub fn shifts(&self, machine: &mut Machine, number: &mut Number) -> Result<Option<Shifts>, Abort> {
        machine.problem.budget.begin_state()?;
        let mut until = machine.scratch.full();
        if !self.can_shift || (self.until.sieve)(machine, &mut until).is_err() {
            return Ok(None);
        }
        let shifts = Shifts { all: Vec::new(), interpreted: machine.scratch.empty(), until };
        let mut tracer = Tracer { steps: &self.steps, number, action: ActionId::default(), shifts, lanes: 0 };
        self.each_action(machine, &mut |machine, action, entry| {
            let lane = Lane { cells: machine.scratch.full(), by: Offset::HERE, next: entry };
            tracer.action = action;
            tracer.follow(machine, lane)?;
            machine.roll_back();
            Ok(if tracer.lanes > MOST_LANES { Then::Stay } else { Then::TryNext })
        })?;
        let mut shifts = tracer.shifts;
        for shift in &mut shifts.all {
            combine(&mut shift.from, &shifts.interpreted, |from, interpreted| from & !interpreted);
        }
        shifts.all.retain(|shift| !is_empty(&shift.from));
        Ok((tracer.lanes <= MOST_LANES && !shifts.all.is_empty()).then_some(shifts))
    }
}

struct Lane {
    /// Where the agent is now, for each cell that it may have begun in.
    cells: Plane,
    /// How far it has come.
    by: Offset,
    next: usize,
}

struct Tracer<'t, 'n> {
    steps: &'t Steps,
    number: &'t mut Number<'n>,
    action: ActionId,
    shifts: Shifts,
    lanes: usize,
}

impl Tracer<'_, '_> {
    fn follow(&mut self, machine: &mut Machine, mut lane: Lane) -> Result<(), Abort> {
        self.lanes += 1;
        while !is_empty(&lane.cells) && self.lanes <= MOST_LANES {
            let step = &self.steps.all[lane.next];
            lane.next += 1;
            let went_on = match step {
                Step::End(Some(Outcome::Fail)) if machine.paid >= 0 => break,
                Step::End(None) if machine.paid >= 0 => return self.finish(machine, lane),
                Step::Goto(step) => {
                    lane.next = *step;
                    Ok(())
                }
                Step::After => {
                    lane.next = 0;
                    Ok(())
                }
                Step::Require(condition) => {
                    split(machine, &mut lane.cells, &condition.sieve).map(|failing| machine.scratch.recycle(failing))
                }
                Step::Unless(condition, skip_to) => match split(machine, &mut lane.cells, &condition.sieve) {
                    Ok(cells) => self
                        .branch(machine, Lane { cells, next: *skip_to, ..lane }, |tracer, machine, lane| {
                            tracer.follow(machine, lane)
                        })
                        .map(Ok)?,
                    Err(trap) => Err(trap),
                },
                Step::Enter(by) => self.enter(machine, &mut lane, *by),
                Step::SetClass { .. } => step.apply(machine, Cell::default()),
                Step::Move(operand)
                | Step::Jump(operand)
                | Step::Turn(operand)
                | Step::Pay(operand)
                | Step::Set(_, operand)
                | Step::Let(_, operand) => self.take(machine, &mut lane, step, operand)?,
                _ => Err(Trap::Unsure),
            };
            if let Err(trap) = went_on {
                return self.give_up(machine, lane, trap);
            }
        }
        machine.scratch.recycle(lane.cells);
        Ok(())
    }

    /// Lets `go` take a lane that has split off to its end, and then puts the machine back.
    fn branch(
        &mut self,
        machine: &mut Machine,
        lane: Lane,
        go: impl FnOnce(&mut Self, &mut Machine, Lane) -> Result<(), Abort>,
    ) -> Result<(), Abort> {
        if is_empty(&lane.cells) {
            machine.scratch.recycle(lane.cells);
            return Ok(());
        }
        let checkpoint = machine.checkpoint();
        go(self, machine, lane)?;
        machine.return_to(checkpoint);
        Ok(())
    }

    /// A step with an operand. An `if` there splits the lane too.
    fn take(
        &mut self,
        machine: &mut Machine,
        lane: &mut Lane,
        step: &Step,
        operand: &Operand,
    ) -> Result<Result<(), Trap>, Abort> {
        Ok(match operand {
            Operand::Code(_, true) => Err(Trap::Unsure),
            Operand::Either(either) => {
                let (condition, yes, no) = &**either;
                let cells = match split(machine, &mut lane.cells, &condition.sieve) {
                    Ok(failing) => failing,
                    Err(trap) => return Ok(Err(trap)),
                };
                self.branch(machine, Lane { cells, ..*lane }, |tracer, machine, mut lane| {
                    match tracer.take(machine, &mut lane, step, no)? {
                        Ok(()) => tracer.follow(machine, lane),
                        Err(trap) => tracer.give_up(machine, lane, trap),
                    }
                })?;
                self.take(machine, lane, step, yes)?
            }
            _ => operand.get(machine, Cell::default()).and_then(|word| match step {
                Step::Jump(_) if word == 0 => Ok(()),
                Step::Jump(_) => self.enter(machine, lane, decode_offset(word)),
                Step::Move(_) => match line(machine, word)? {
                    (by, count @ ..=SHORT_MOVE) => (0..count).try_for_each(|_| self.enter(machine, lane, by)),
                    (by, count) => self.go_far(machine, lane, by, count as i64),
                },
                _ => step.apply_word(machine, word),
            }),
        })
    }

    fn enter(&self, machine: &mut Machine, lane: &mut Lane, by: Offset) -> Result<(), Trap> {
        machine.problem.budget.tick(lane.cells.len() as u64).map_err(Trap::Limit)?;
        let mut blocked = machine.scratch.moved(&lane.cells, by);
        let free = split(machine, &mut blocked, &self.steps.blocked.sieve)?;
        [blocked, std::mem::replace(&mut lane.cells, free)]
            .into_iter()
            .for_each(|plane| machine.scratch.recycle(plane));
        lane.by = lane.by.checked_add(by).expect("a few offsets of 32 bits");
        Ok(())
    }

    /// By doubling: a cell has 2n free cells ahead if it has n, and so has the cell n ahead.
    fn go_far(&self, machine: &mut Machine, lane: &mut Lane, by: Offset, count: i64) -> Result<(), Trap> {
        machine.problem.budget.tick(lane.cells.len() as u64).map_err(Trap::Limit)?;
        let times = |count: i64| Offset { dy: by.dy * count, dx: by.dx * count };
        let mut blocked = machine.scratch.full();
        let free = split(machine, &mut blocked, &self.steps.blocked.sieve)?;
        let mut clear = machine.scratch.leading_to(&free, by);
        let mut length = 1;
        while length < count {
            let more = length.min(count - length);
            let further = machine.scratch.leading_to(&clear, times(more));
            combine(&mut clear, &further, |near, far| near & far);
            machine.scratch.recycle(further);
            length += more;
        }
        combine(&mut clear, &lane.cells, |clear, cell| clear & cell);
        let moved = machine.scratch.moved(&clear, times(count));
        [blocked, free, clear, std::mem::replace(&mut lane.cells, moved)]
            .into_iter()
            .for_each(|plane| machine.scratch.recycle(plane));
        lane.by = lane.by.checked_add(times(count)).expect("a few offsets of 32 bits");
        Ok(())
    }

    fn finish(&mut self, machine: &mut Machine, lane: Lane) -> Result<(), Abort> {
        let to = (self.number)(machine)?;
        // Each plane is held twice while the kernel converts it.
        machine.hold(2 * (self.shifts.all.len() + 4) * size_of_val(&lane.cells[..]))?;
        for part in machine.scratch.parts(lane.by) {
            let mut from = machine.scratch.empty();
            machine.scratch.add_leading_to(&lane.cells, part, &mut from);
            self.shifts.all.push(Shift { action: self.action, from, by: part, cost: machine.cost(), to });
        }
        machine.scratch.recycle(lane.cells);
        Ok(())
    }

    fn give_up(&mut self, machine: &mut Machine, lane: Lane, trap: Trap) -> Result<(), Abort> {
        if let Trap::Limit(limit @ (Limit::Time | Limit::Cancelled)) = trap {
            return Err(limit.into());
        }
        let began = machine.scratch.leading_to(&lane.cells, lane.by);
        combine(&mut self.shifts.interpreted, &began, |known, began| known | began);
        [began, lane.cells].into_iter().for_each(|plane| machine.scratch.recycle(plane));
        Ok(())
    }
}

/// Keeps the cells that pass, and gives the others. After a trap, `cells` is as it was.
fn split(machine: &mut Machine, cells: &mut Plane, sieve: &Sieve) -> Result<Plane, Trap> {
    let mut passing = machine.scratch.copy(cells);
    sieve(machine, &mut passing)?;
    combine(cells, &passing, |cell, passes| cell & !passes);
    Ok(std::mem::replace(cells, passing))
}

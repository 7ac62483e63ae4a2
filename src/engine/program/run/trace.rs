//! Runs an action for every cell of the room at once.
//!
//! With the heading, the vars and the layers fixed, most actions do one of a few things, whichever cell the agent is
//! in. So the steps are lowered once more, with a plane of cells, a *lane*, in place of the agent's cell. A move shifts
//! the lane and drops the cells that are blocked. A condition splits it: the interpreter continues with one part, and
//! the other is saved for later with a copy of the registers and memory. A lane that reaches the end is a [`Shift`]:
//! from these cells, this action moves the agent by this offset, at this cost, into that configuration.
//!
//! A lane that meets anything else, such as a `while`, a `mark` or a value that differs from cell to cell, is
//! abandoned. The cells that it began in are then *expanded* one state at a time. So a few portals slow only the cells
//! beside them.

use std::ops::Range;

use super::helpers::{Helpers, Stopped};
use super::machine::Machine;
use super::planes::{Plane, combine, is_empty};
use super::successors::Successor;
use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::grid::Offset;
use crate::base::outcome::Limit;
use crate::engine::ir::{Activation, Backend};
use crate::engine::program::layout::restride;
use crate::engine::program::memory::{COPIES_ARRAYS, EPOCH, HEADER_WORDS, Helper, LOG, LOGGED, RESULTS};
use crate::engine::search::StateId;
use crate::language::semantics::Problem;
use crate::language::transitions::ActionId;

const MAX_LANES: usize = 1024;
/// A lane that would move farther than this is abandoned, so that no offset overflows.
const MAX_MOVE: u64 = 1 << 20;

/// The effect of one action on a set of cells: it moves the agent by `by`, into the configuration `to`.
pub(crate) struct Shift {
    pub action: ActionId,
    /// The cells that the shift applies to, as a plane with the board's stride. None of them has to be expanded.
    pub from: Plane,
    /// The agent's displacement, which never wraps round the room's edge.
    pub by: Offset,
    pub cost: Decimal,
    pub to: StateId,
}

/// The result of tracing every action in one configuration. Its planes have the board's stride.
pub(crate) struct Shifts {
    /// The shifts, in the order of the rule's actions.
    pub all: Vec<Shift>,
    /// The cells whose states have to be expanded one at a time.
    pub expanded: Plane,
    /// The cells in which `until` holds.
    pub until: Plane,
}

/// A callback that returns the number of a successor's configuration.
type NumberConfiguration<'n> = &'n mut dyn FnMut(Successor) -> Result<StateId, Abort>;

/// A pending lane, with the registers and memory that the function had when it split off.
struct Fork {
    activation: Activation,
    memory: Vec<u64>,
    lists: Vec<Vec<[i64; 2]>>,
    spilled: Vec<u64>,
    cells: Plane,
    by: Offset,
}

struct Tracer<'t> {
    machine: &'t mut Machine,
    problem: &'t Problem<'t>,
    number: NumberConfiguration<'t>,
    /// The addresses of the current lane's plane.
    lane: Range<usize>,
    /// The offset by which the current lane has moved since its action began.
    by: Offset,
    forks: Vec<Fork>,
    lanes: usize,
    all: Vec<Shift>,
    expanded: Plane,
    /// Scratch memory.
    spare: [Plane; 2],
}

impl Machine {
    /// Traces every action in the configuration of the machine's own state. Returns `None` if every cell has to be
    /// expanded. A successor that is passed to `number` holds valid arrays only if they have changed.
    pub fn trace(&mut self, problem: &Problem, number: NumberConfiguration) -> Result<Option<Shifts>, Abort> {
        let (at, words) = (self.program.map.at, self.held.shifter.words());
        self.memory[COPIES_ARRAYS] = 0;
        let (lane, expanded) = (at.lane..at.lane + words, vec![0; words]);
        let mut tracer = Tracer {
            machine: self,
            problem,
            number,
            lane,
            by: Offset::HERE,
            forks: Vec::new(),
            lanes: 0,
            all: Vec::new(),
            spare: [expanded.clone(), expanded.clone()],
            expanded,
        };
        let result = tracer.run();
        let Tracer { mut all, expanded, .. } = tracer;
        self.abandon_action();
        if !result? {
            return Ok(None);
        }
        let on_board = |cells: &[u64]| {
            let words = problem.board.index_count().div_ceil(64);
            // The extra capacity lets a kernel append a word of padding without reallocating.
            let mut plane = Vec::with_capacity(words + 1);
            plane.resize(words, 0);
            if !is_empty(cells) {
                restride(problem.board.size, (cells, self.layout().stride()), (&mut plane, problem.board.stride));
            }
            plane
        };
        all.retain_mut(|shift| {
            combine(&mut shift.from, &expanded, |from, expanded| from & !expanded);
            shift.from = on_board(&shift.from);
            !is_empty(&shift.from)
        });
        let (expanded, until) = (on_board(&expanded), on_board(&self.memory[at.marked..][..words]));
        Ok((!all.is_empty()).then_some(Shifts { all, expanded, until }))
    }
}

impl Tracer<'_> {
    /// Runs the trace function and answers its lane helpers. Returns whether it reached its end.
    fn run(&mut self) -> Result<bool, Abort> {
        let program = self.machine.program.clone();
        let Some(function) = &program.trace else { return Ok(false) };
        let mut answer = None;
        while self.lanes <= MAX_LANES {
            let Machine { activation, memory, held, .. } = self.machine;
            let mut helpers = Helpers { problem: self.problem, program: &program, held, sink: None, stopped: None };
            let status = match answer {
                None => function.call(Backend::Interpreter, activation, memory, &mut helpers),
                Some(answer) => function.resume(answer, activation, memory, &mut helpers),
            };
            match helpers.stopped {
                None => return Ok(status == 0),
                Some(Stopped::Abort(Abort::Limit(Limit::Work))) => break,
                Some(Stopped::Abort(abort)) => return Err(abort),
                Some(Stopped::Lane(helper, arguments)) => answer = Some(self.help(helper, arguments)?.into()),
            }
        }
        Ok(false)
    }

    fn help(&mut self, helper: Helper, [a, b, c, d]: [i64; 4]) -> Result<bool, Abort> {
        self.problem.budget.tick(self.lane.len() as u64)?;
        match helper {
            Helper::BeginLane => {
                self.machine.memory[self.lane.clone()].copy_from_slice(self.machine.held.shifter.room());
                (self.by, self.lanes) = (Offset::HERE, self.lanes + 1);
            }
            Helper::Split => return self.split(a as usize, b != 0, c != 0),
            Helper::Advance => return Ok(self.advance(a as usize, Offset { dy: b, dx: c }, d)),
            Helper::FinishLane => self.finish()?,
            Helper::GiveUpLane => self.give_up(),
            _ => self.resume_fork(),
        }
        Ok(false)
    }

    /// Returns the ranges of memory that can differ from one lane to another.
    fn lane_memory(&self) -> Vec<Range<usize>> {
        let (map, width) = (&self.machine.program.map, self.machine.layout().width);
        [&[LOGGED..LOGGED + 1, LOG..RESULTS, map.at.state..map.at.state + width], &map.temporaries[..]].concat()
    }

    /// Splits the lane by a condition, and returns the condition's truth in the part that continues. A part that is
    /// saved for later is always the one in which the condition is false.
    fn split(&mut self, address: usize, truth: bool, fails: bool) -> Result<bool, Abort> {
        let ([passing, failing], memory) = (&mut self.spare, &mut self.machine.memory);
        passing.copy_from_slice(&memory[address..][..self.lane.len()]);
        failing.copy_from_slice(&memory[self.lane.clone()]);
        combine(failing, passing, |cell, passes| cell & !passes);
        if is_empty(passing) || is_empty(failing) {
            return Ok(is_empty(failing));
        }
        memory[self.lane.clone()].copy_from_slice(if fails && truth { failing } else { passing });
        if fails {
            return Ok(!truth);
        }
        let Machine { activation, memory, held, .. } = &*self.machine;
        let memory: Vec<_> = self.lane_memory().into_iter().flat_map(|range| &memory[range]).copied().collect();
        self.problem.budget.hold(held.memory_bytes + (self.forks.len() + 1) * size_of_val(&memory[..]))?;
        let (activation, lists, spilled) = (activation.clone(), held.lists.clone(), held.spilled.clone());
        self.forks.push(Fork { activation, memory, lists, spilled, cells: self.spare[1].clone(), by: self.by });
        self.lanes += 1;
        Ok(true)
    }

    fn resume_fork(&mut self) {
        let Some(Fork { activation, memory, lists, spilled, cells, by }) = self.forks.pop() else { return };
        let mut rest = &memory[..];
        for range in self.lane_memory() {
            let words = rest.split_off(..range.len()).expect("it was saved from the same ranges");
            self.machine.memory[range].copy_from_slice(words);
        }
        self.machine.memory[EPOCH] += 1;
        (self.machine.activation, self.machine.held.lists, self.machine.held.spilled) = (activation, lists, spilled);
        self.machine.memory[self.lane.clone()].copy_from_slice(&cells);
        self.by = by;
    }

    /// Moves the lane `count` steps, drops the cells whose way is blocked, and returns whether any are left.
    ///
    /// It finds the clear stretches by doubling: a cell has 2n free cells ahead if it has n and so does the cell n
    /// ahead.
    fn advance(&mut self, blocked: usize, step: Offset, count: i64) -> bool {
        if step.length().saturating_mul(count as u64) > MAX_MOVE {
            self.give_up();
            return false;
        }
        if count == 0 {
            return true;
        }
        let (shifter, back) =
            (&mut self.machine.held.shifter, |count: i64| Offset { dy: -step.dy * count, dx: -step.dx * count });
        // From here on, `free` holds the cells at which a clear stretch of `length` cells ends.
        let [free, moved] = &mut self.spare;
        free.copy_from_slice(shifter.room());
        combine(free, &self.machine.memory[blocked..], |cell, blocked| cell & !blocked);
        let mut length = 1;
        while length < count {
            let more = length.min(count - length);
            shifter.leading_to(free, back(more), moved);
            combine(free, moved, |near, far| near & far);
            length += more;
        }
        let cells = &mut self.machine.memory[self.lane.clone()];
        shifter.leading_to(cells, back(count), moved);
        cells.copy_from_slice(moved);
        combine(cells, free, |cell, free| cell & free);
        self.by = self.by - back(count);
        !is_empty(cells)
    }

    /// Records the current lane as shifts, one for each way in which its offset can wrap.
    fn finish(&mut self) -> Result<(), Abort> {
        let Machine { program, memory, held, .. } = self.machine;
        let words = &memory[program.map.at.output..][..HEADER_WORDS + program.layout.width];
        let (successor, cells) = (Successor { words, deadline_unit: None }, &memory[self.lane.clone()]);
        let to = (self.number)(successor)?;
        // Each plane is held twice while the kernel converts it.
        self.problem.budget.hold(held.memory_bytes + 2 * (self.all.len() + 4) * size_of_val(cells))?;
        for by in held.shifter.parts(self.by) {
            let mut from = vec![0; cells.len()];
            held.shifter.add_leading_to(cells, by, &mut from);
            self.all.push(Shift { action: successor.action(), from, by, cost: successor.cost(), to });
        }
        Ok(())
    }

    /// Marks the cells in which the current lane began for expansion one at a time.
    fn give_up(&mut self) {
        let [began, _] = &mut self.spare;
        self.machine.held.shifter.leading_to(&self.machine.memory[self.lane.clone()], self.by, began);
        combine(&mut self.expanded, began, |known, began| known | began);
    }
}

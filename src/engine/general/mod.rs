//! The general stepper: any rule, compiled to closures over plain 64-bit values, with no allocation for each state.
//!
//! It words no fault and holds no number past 64 bits; on meeting either it hands the room to the reference kernel.

mod expressions;
mod machine;
mod program;
pub(super) mod states;

use super::answer::Answer;
use super::best_paths::StateId;
use super::budget::Abort;
use super::search::{self, Edge, Space};
use super::walk::{self, Walker};
use super::{Room, reference};
use crate::decimal::Decimal;
use crate::grid::{Bits, Cell, Pose};
use crate::outcome::Outcome;
use crate::rule::Mode;
pub(super) use machine::Machine;
use machine::Trap;
pub(super) use program::Program;
use states::{Packing, StateSet};

pub(super) fn run(room: &Room, program: &Program) -> Result<Answer, Abort> {
    match room.rule.mode {
        Mode::Search => search::search(room, Packed::new(room, program)?),
        Mode::Reach => reach(room, program, &mut Bits::default()),
        Mode::Walk => {
            let stroll =
                || Machine::new(room).map(|machine| Stroll { program, machine, steps: 0, cost: Decimal::ZERO });
            let (mut lead, mut trail) = (stroll()?, stroll()?);
            let (outcome, period) = walk::walk(&mut lead, &mut trail, room.budget.limits.steps)?;
            let last = lead.machine.as_reference_state();
            let (end, visited, reports) =
                (Some(last.pose(room)), Some(lead.machine.visited_count()), last.reports(room)?);
            reference::with_walk_path(
                room,
                Answer { end, visited, period, reports, ..Answer::after(outcome, lead.steps, lead.cost) },
            )
        }
    }
}

pub(super) fn reach(room: &Room, program: &Program, stood: &mut Bits) -> Result<Answer, Abort> {
    search::reach(room, Packed::new(room, program)?, stood)
}

struct Stroll<'a> {
    program: &'a Program,
    machine: Machine<'a>,
    steps: u64,
    cost: Decimal,
}

impl Walker for Stroll<'_> {
    fn restart(&mut self) {
        self.machine.start(self.machine.room.board.starts[0]);
        (self.steps, self.cost) = (0, Decimal::ZERO);
    }

    fn advance(&mut self, _: u64) -> Result<Option<Outcome>, Abort> {
        self.machine.room.budget.begin_state()?;
        if self.program.until(&mut self.machine)? {
            return Ok(Some(Outcome::Goal));
        }
        let mut outcome = Some(Outcome::Stuck);
        self.program.try_actions(&mut self.machine, &mut |machine, stop| {
            (outcome, self.steps, self.cost) = (stop.cloned(), self.steps + 1, self.cost.plus(machine.cost()));
            Ok(true)
        })?;
        Ok(outcome)
    }

    fn steps(&self) -> u64 {
        self.steps
    }

    fn remember(&mut self, other: &Self) {
        self.machine.copy_state(&other.machine);
    }

    fn same_state(&self, other: &Self) -> bool {
        self.machine.same_state(&other.machine)
    }
}

struct Packed<'a> {
    program: &'a Program,
    machine: Machine<'a>,
    packing: Packing,
    states: StateSet,
    words: Vec<u64>,
    /// The state that the machine is in.
    loaded: Option<StateId>,
}

impl<'a> Packed<'a> {
    fn new(room: &'a Room<'a>, program: &'a Program) -> Result<Self, Abort> {
        let machine = Machine::new(room)?;
        let packing = Packing::new(&machine);
        Ok(Self {
            program,
            states: StateSet::new(packing.width),
            words: vec![0; packing.width],
            packing,
            machine,
            loaded: None,
        })
    }

    fn load(&mut self, state: StateId) {
        if self.loaded.replace(state) != Some(state) {
            self.packing.unpack(self.states.get(state), &mut self.machine);
        }
    }
}

impl Space for Packed<'_> {
    fn start(&mut self, pose: Pose) -> Result<StateId, Abort> {
        self.machine.start(pose);
        self.packing.pack(&self.machine, &mut self.words);
        Ok(self.states.insert(&self.words, self.machine.room.budget, 0)?)
    }

    fn until(&mut self, state: StateId) -> Result<bool, Abort> {
        self.load(state);
        self.program.until(&mut self.machine)
    }

    fn expand(&mut self, state: StateId, edges: &mut Vec<Edge>) -> Result<(), Abort> {
        self.load(state);
        self.loaded = None;
        self.program.try_actions(&mut self.machine, &mut |machine, stop| {
            let budget = machine.room.budget;
            budget.hold(size_of_val(&edges[..])).map_err(Trap::Limit)?;
            match stop {
                None => {
                    self.packing.pack(machine, &mut self.words);
                    let to = self.states.insert(&self.words, budget, size_of::<u128>()).map_err(Trap::Limit)?;
                    edges.push(Edge { to: Some(to), cost: machine.cost() });
                }
                Some(Outcome::Goal) => edges.push(Edge { to: None, cost: machine.cost() }),
                Some(_) => {}
            }
            Ok(false)
        })
    }

    fn cell(&self, state: StateId) -> Cell {
        self.packing.cell(self.states.get(state))
    }

    fn len(&self) -> usize {
        self.states.len()
    }

    fn bytes(&self) -> usize {
        self.states.bytes()
    }
}

//! One state of one room that is stepped from outside, and borrows nothing between steps.
//!
//! The closures take each step. Where they are unsure, or the rule has none, the reference interpreter takes it.

use std::sync::Arc;

use super::compiled::{CompiledRule, ForSetting};
use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::grid::{Cell, Direction, Pose, Size};
use crate::engine::compile::program::{Machine, Program, Registers};
use crate::language::semantics::{Problem, Reference, State};
use crate::language::transitions::{ActionId, Then, Transition, Transitions};

pub(crate) struct Pawn {
    entry: Arc<ForSetting>,
    /// `None` only while a hand has it.
    held: Option<Held<Registers<()>>>,
}

/// The state, in the closures' form or else in the reference interpreter's.
enum Held<M> {
    Compiled(M),
    Plain(State),
}

impl Pawn {
    pub fn new(compiled: &CompiledRule, problem: &Problem, start: Pose) -> Result<Self, Abort> {
        let entry = compiled.for_setting(problem.setting, None);
        let held = match compiled.program(&entry) {
            Ok(program) => {
                let mut machine = Machine::new(problem, program.slots)?;
                machine.start(start);
                Held::Compiled(machine.with_problem(()))
            }
            Err(_) => Held::Plain(State::start(problem, start)),
        };
        Ok(Self { entry, held: Some(held) })
    }

    fn held(&self) -> &Held<Registers<()>> {
        self.held.as_ref().expect("a hand gives it back")
    }

    /// The agent's cell, heading and vars.
    pub fn agent(&self) -> (Cell, Direction, &[i64]) {
        match self.held() {
            Held::Compiled(registers) => (registers.cell, registers.heading, &registers.vars),
            Held::Plain(State { agent, .. }) => (agent.cell, agent.heading, &agent.vars),
        }
    }

    /// `size` is the room's.
    pub fn each_cell_of(&self, layer: usize, size: Size, visit: impl FnMut(Cell)) {
        match self.held() {
            Held::Compiled(registers) => registers.layer_cells(layer).for_each(visit),
            Held::Plain(state) => state.contents.layers[layer].iter().map(|index| size.cell(index)).for_each(visit),
        }
    }

    /// Those of each class that keeps values, in reading order.
    pub fn values(&self) -> &[Arc<Vec<i64>>] {
        match self.held() {
            Held::Compiled(_) => &[],
            Held::Plain(state) => &state.contents.values,
        }
    }

    /// Lets `act` move the pawn. `problem` is that of its room.
    #[inline]
    pub fn with_hand<T>(&mut self, compiled: &CompiledRule, problem: &Problem, act: impl FnOnce(&mut Hand) -> T) -> T {
        let held = match (self.held.take().expect("a hand gives it back"), compiled.program(&self.entry)) {
            (Held::Compiled(registers), Ok(program)) => Held::Compiled((program, registers.with_problem(problem))),
            (Held::Plain(state), _) => Held::Plain(state),
            (Held::Compiled(_), Err(_)) => unreachable!("only a rule with closures has registers"),
        };
        let mut hand = Hand { problem, held };
        let result = act(&mut hand);
        self.held = Some(match hand.held {
            Held::Compiled((_, machine)) => Held::Compiled(machine.with_problem(())),
            Held::Plain(state) => Held::Plain(state),
        });
        result
    }
}

/// A pawn in its room. `spent` is always the cost so far, for a deadline.
pub(crate) struct Hand<'a> {
    problem: &'a Problem<'a>,
    held: Held<(&'a Program, Machine<'a>)>,
}

impl<'a> Hand<'a> {
    fn reference(&self, spent: Decimal) -> Reference<'a> {
        let state = match &self.held {
            Held::Compiled((_, machine)) => machine.as_reference_state(),
            Held::Plain(state) => state.clone(),
        };
        Reference { spent, ..Reference::resume(self.problem, state) }
    }

    pub fn until(&mut self) -> Result<bool, Abort> {
        if let Held::Compiled((program, machine)) = &mut self.held
            && let Ok(holds) = program.until(machine)
        {
            return Ok(holds);
        }
        self.reference(Decimal::ZERO).until()
    }

    /// Takes the action if it applies. Otherwise, and after an error, the state is as it was.
    pub fn take(&mut self, action: ActionId, spent: Decimal) -> Result<Option<Transition>, Abort> {
        if let Held::Compiled((program, machine)) = &mut self.held {
            let taken = program.take(machine, action);
            if let Ok(Some(transition)) = &taken
                && spent.plus(transition.cost) <= transition.deadline
            {
                return taken;
            }
            machine.roll_back();
            if taken.is_ok() {
                return Ok(None);
            }
        }
        let mut reference = self.reference(spent);
        let taken = reference.take(action)?;
        match &mut self.held {
            Held::Compiled((_, machine)) => machine.resume(&reference.state),
            Held::Plain(state) => *state = reference.state,
        }
        Ok(taken)
    }

    /// Tells `applies` the place of each of `actions` that does. They are all the state's, in the rule's order. One with
    /// a fault does not apply.
    pub fn survey(&mut self, actions: &[ActionId], spent: Decimal, mut applies: impl FnMut(usize)) {
        let mut next = 0;
        if let Held::Compiled((program, machine)) = &mut self.held {
            let surveyed = program.try_actions(machine, &mut |_: &Machine, transition: Transition| {
                next += actions[next..].iter().take_while(|&&action| action != transition.action).count();
                if spent.plus(transition.cost) <= transition.deadline {
                    applies(next);
                }
                Ok(Then::TryNext)
            });
            if surveyed.is_ok() {
                return;
            }
            machine.roll_back();
        }
        let can_take = |&place: &usize| matches!(self.reference(spent).take(actions[place]), Ok(Some(_)));
        (next..actions.len()).filter(can_take).for_each(applies);
    }
}

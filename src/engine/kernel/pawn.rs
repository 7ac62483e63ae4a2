//! One state of one room that is stepped from outside, and borrows nothing between steps.
//!
//! The closures take each step. Where they are unsure, the reference interpreter takes that one.

use std::sync::Arc;

use super::compiled::{CompiledRule, ForSetting};
use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::grid::Pose;
use crate::engine::compile::program::{Machine, Program, Registers};
use crate::language::semantics::{Problem, Reference};
use crate::language::transitions::{ActionId, Then, Transition, Transitions};

pub(crate) struct Pawn {
    entry: Arc<ForSetting>,
    /// `None` only while a hand has it.
    registers: Option<Registers<()>>,
}

impl Pawn {
    pub fn new(compiled: &CompiledRule, problem: &Problem, start: Pose) -> Result<Self, Abort> {
        let entry = compiled.for_setting(problem.setting, None);
        let mut machine = Machine::new(problem, compiled.program(&entry).slots)?;
        machine.start(start);
        Ok(Self { entry, registers: Some(machine.with_problem(())) })
    }

    pub fn registers(&self) -> &Registers<()> {
        self.registers.as_ref().expect("a hand gives them back")
    }

    /// Lets `act` move the pawn. `problem` is that of its room.
    #[inline]
    pub fn with_hand<T>(&mut self, compiled: &CompiledRule, problem: &Problem, act: impl FnOnce(&mut Hand) -> T) -> T {
        let machine = self.registers.take().expect("a hand gives them back").with_problem(problem);
        let mut hand = Hand { program: compiled.program(&self.entry), machine };
        let result = act(&mut hand);
        self.registers = Some(hand.machine.with_problem(()));
        result
    }
}

/// A pawn in its room. `spent` is always the cost so far, for a deadline.
pub(crate) struct Hand<'a> {
    program: &'a Program,
    machine: Machine<'a>,
}

impl<'a> Hand<'a> {
    fn reference(&self, spent: Decimal) -> Reference<'a> {
        Reference { spent, ..Reference::resume(self.machine.problem, self.machine.as_reference_state()) }
    }

    pub fn until(&mut self) -> Result<bool, Abort> {
        self.program.until(&mut self.machine).or_else(|_| self.reference(Decimal::ZERO).until())
    }

    /// Takes the action if it applies. Otherwise, and after an error, the state is as it was.
    pub fn take(&mut self, action: ActionId, spent: Decimal) -> Result<Option<Transition>, Abort> {
        let taken = self.program.take(&mut self.machine, action);
        if let Ok(Some(transition)) = &taken
            && spent.plus(transition.cost) <= transition.deadline
        {
            return taken;
        }
        self.machine.roll_back();
        if taken.is_ok() {
            return Ok(None);
        }
        let mut reference = self.reference(spent);
        let taken = reference.take(action)?;
        self.machine.resume(&reference.state);
        Ok(taken)
    }

    /// Tells `applies` the place of each of `actions` that does. They are all the state's, in the rule's order. One with
    /// a fault does not apply.
    pub fn survey(&mut self, actions: &[ActionId], spent: Decimal, mut applies: impl FnMut(usize)) {
        let mut next = 0;
        let surveyed = self.program.try_actions(&mut self.machine, &mut |_: &Machine, transition: Transition| {
            next += actions[next..].iter().take_while(|&&action| action != transition.action).count();
            if spent.plus(transition.cost) <= transition.deadline {
                applies(next);
            }
            Ok(Then::TryNext)
        });
        if surveyed.is_err() {
            self.machine.roll_back();
            let can_take = |&place: &usize| matches!(self.reference(spent).take(actions[place]), Ok(Some(_)));
            (next..actions.len()).filter(can_take).for_each(applies);
        }
    }
}

//! A single state of a room, which the caller advances one action at a time. It borrows nothing between steps.
//!
//! The compiled program takes each step. The reference interpreter takes over if there is no program or it declines.

use super::compiled::CompiledRule;
use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::grid::{Cell, Pose, Size};
use crate::engine::ir::Backend;
use crate::engine::program::{Machine, Successors};
use crate::language::rule::CheckedRule;
use crate::language::semantics::{Agent, Problem, Reference, State};
use crate::language::transitions::{ActionId, Transition, Transitions, is_in_time};

/// A cursor over one room's states. In every method, `problem` must describe that room, and `spent` is the cost so far,
/// which is compared with any `deadline`.
pub(crate) struct RoomCursor {
    machine: Option<Box<Machine>>,
    /// The current state. If there is a machine, that holds the state, and only the agent is kept up to date here.
    state: State,
    /// The successors of the machine's state. They are valid only if `is_expanded` is set.
    successors: Vec<u64>,
    is_expanded: bool,
}

impl RoomCursor {
    pub fn new(compiled: &CompiledRule, problem: &Problem, start: Pose) -> Self {
        let mut machine = compiled.machine(problem, Backend::Tiered).ok();
        if let Some(machine) = &mut machine {
            machine.start(problem, start);
        }
        let state = if machine.is_some() { State::default() } else { State::start(problem, start) };
        let mut room_cursor =
            Self { machine: machine.map(Box::new), state, successors: Vec::new(), is_expanded: false };
        room_cursor.sync_after_move();
        room_cursor
    }

    /// Invalidates the cached successors and copies the agent from the machine, after the state has changed.
    fn sync_after_move(&mut self) {
        self.is_expanded = false;
        if let Some(machine) = &self.machine {
            let (agent, layout) = (&mut self.state.agent, machine.layout());
            (agent.cell, agent.heading) = (layout.cell(machine.state()), layout.heading(machine.state()));
            agent.vars.clear();
            agent.vars.extend(layout.vars(machine.state()));
        }
    }

    pub fn agent(&self) -> &Agent {
        &self.state.agent
    }

    /// Calls `visit` with each cell of a layer. `size` is the size of the room.
    pub fn for_each_cell(&self, layer: usize, size: Size, visit: impl FnMut(Cell)) {
        match &self.machine {
            Some(machine) => machine.layout().for_each_cell(machine.state(), layer, visit),
            None => self.state.contents.layers[layer].iter().map(|index| size.cell(index)).for_each(visit),
        }
    }

    /// Calls `visit` with each cell of a class that keeps values, and the cell's value.
    pub fn for_each_value(&self, rule: &CheckedRule, kept: usize, size: Size, mut visit: impl FnMut(Cell, i64)) {
        self.for_each_cell(rule.layer_of_values(kept), size, |cell| match &self.machine {
            Some(machine) => visit(cell, machine.layout().value(machine.state(), kept, cell)),
            None => visit(cell, self.state.contents.values[kept][size.index(cell)]),
        });
    }

    pub fn state(&self, problem: &Problem) -> State {
        self.machine.as_ref().map_or_else(|| self.state.clone(), |machine| machine.reference_state(problem))
    }

    pub fn set_state(&mut self, problem: &Problem, state: State) {
        match &mut self.machine {
            Some(machine) => machine.set_reference_state(problem, &state),
            None => self.state = state,
        }
        self.sync_after_move();
    }

    fn reference<'a>(&self, problem: &'a Problem<'a>, spent: Decimal) -> Reference<'a> {
        Reference { spent, ..Reference::resume(problem, self.state(problem)) }
    }

    pub fn until(&mut self, problem: &Problem) -> Result<bool, Abort> {
        if let Some(machine) = &mut self.machine {
            machine.select_own();
            if let Ok(holds) = machine.until(problem) {
                return Ok(holds != 0);
            }
        }
        self.reference(problem, Decimal::ZERO).until()
    }

    /// Returns the machine and the successors of its state, or `None` if there is no machine or it cannot list them.
    fn expanded(&mut self, problem: &Problem) -> Option<(&mut Machine, &[u64])> {
        let machine = self.machine.as_deref_mut()?;
        if !self.is_expanded {
            machine.list_successors(problem, &mut self.successors).ok()?;
            self.is_expanded = true;
        }
        Some((machine, &self.successors))
    }

    /// Takes the action if it applies. If it does not, or on an error, the state is unchanged. If the action has
    /// several results, `luck`, a random number from 0 to 1, picks one according to their probabilities.
    pub fn take(
        &mut self,
        problem: &Problem,
        action: ActionId,
        spent: Decimal,
        mut luck: f64,
    ) -> Result<Option<Transition>, Abort> {
        let Some((machine, words)) = self.expanded(problem) else {
            let mut reference = Reference { luck, ..self.reference(problem, spent) };
            let taken = reference.take(action)?;
            self.set_state(problem, reference.state);
            return Ok(taken);
        };
        let (program, mut picked) = (machine.program.clone(), None);
        for successor in (Successors { words, program: &program }).iter().filter(|next| next.action() == action) {
            let transition = successor.transition(problem.rule);
            luck -= transition.probability;
            picked = Some((successor, transition));
            if luck < 0.0 {
                break;
            }
        }
        let Some((successor, transition)) = picked.filter(|(_, taken)| is_in_time(spent, taken.cost, taken.deadline))
        else {
            return Ok(None);
        };
        machine.set_state(successor.state());
        self.sync_after_move();
        Ok(Some(transition))
    }

    /// Calls `applies` with the index of each of `actions` that applies. `actions` must be all the state's actions, in
    /// the rule's order.
    ///
    /// An action that faults does not apply. The first fault is returned if it comes before every action that applies.
    pub fn survey(
        &mut self,
        problem: &Problem,
        actions: &[ActionId],
        spent: Decimal,
        mut applies: impl FnMut(usize),
    ) -> Option<Abort> {
        let Some((machine, words)) = self.expanded(problem) else {
            let mut first = None;
            for (place, &action) in actions.iter().enumerate() {
                let taken = self.reference(problem, spent).take(action).transpose();
                if matches!(taken, Some(Ok(_))) {
                    applies(place);
                }
                first = first.or(taken);
            }
            return first?.err();
        };
        let mut place = 0;
        for successor in (Successors { words, program: &machine.program }).iter() {
            let Transition { action, cost, deadline, .. } = successor.transition(problem.rule);
            place += actions[place..].iter().take_while(|&&other| other != action).count();
            if is_in_time(spent, cost, deadline) {
                applies(place);
            }
        }
        None
    }
}

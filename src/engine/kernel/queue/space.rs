//! Supplies a room's state graph from the bucket queue's flat layout.

use super::branches::{Queue, STOP};
use super::flat::{Continuation, Flat, NEVER};
use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::engine::compile::table::{ControlId, ControlState, MoveTable};
use crate::engine::kernel::spaces::StateSpace;
use crate::engine::search::StateId;
use crate::engine::search::graph::{self, Edges, Space, WayId};
use crate::language::semantics::{Problem, State};

pub(in crate::engine::kernel) struct FlatSpace<'a> {
    problem: &'a Problem<'a>,
    table: &'a MoveTable,
    queue: &'a Queue,
    flat: Flat,
    numbers: StateNumbers,
    /// The most recent weight of each branch of each control state, and its `WayId`, which saves looking that up again.
    last_ways: Vec<Vec<(u64, WayId)>>,
    footprint: usize,
}

/// A numbering of the states in order of discovery.
struct StateNumbers {
    /// Each state's number plus one, or 0 if it has none, indexed like the flat room's states.
    by_index: Vec<u32>,
    /// The control state and cell index of each numbered state.
    states: Vec<(ControlId, u32)>,
}

impl StateNumbers {
    /// Returns a state's number. A new state is numbered only if `is_reached` is set, and otherwise the result is
    /// meaningless. This avoids a branch, which would be unpredictable.
    #[inline(always)]
    fn of(&mut self, flat: &Flat, control: ControlId, at: usize, is_reached: bool) -> StateId {
        let number = &mut self.by_index[flat.state(control, at).index()];
        let is_new = is_reached & (*number == 0);
        self.states.push((control, at as u32));
        *number = std::hint::select_unpredictable(is_new, self.states.len() as u32, *number);
        self.states.truncate(self.states.len() - usize::from(!is_new));
        StateId::new(number.wrapping_sub(1) as usize)
    }
}

impl<'a> FlatSpace<'a> {
    pub fn new(problem: &'a Problem<'a>, table: &'a MoveTable, queue: &'a Queue) -> Result<Self, Abort> {
        let footprint = queue.footprint(problem, table);
        problem.budget.hold_or_decline(footprint)?;
        let mut flat = Flat::default();
        flat.lay_out(problem.board, table, queue);
        let numbers = StateNumbers { by_index: vec![0; flat.layout.len * table.controls.len()], states: Vec::new() };
        let last_ways = queue.branches.iter().map(|all| vec![(NEVER, WayId::default()); all.len()]).collect();
        Ok(Self { problem, table, queue, flat, numbers, last_ways, footprint })
    }
}

impl Space for FlatSpace<'_> {
    fn len(&self) -> usize {
        self.numbers.states.len()
    }

    fn bytes(&self) -> usize {
        self.footprint + 2 * size_of_val(&self.numbers.states[..])
    }

    fn until(&mut self, state: StateId) -> Result<bool, Abort> {
        let (control, at) = self.numbers.states[state.index()];
        Ok(self.flat.until(self.queue, self.table, control, at as usize))
    }

    fn expand(&mut self, state: StateId, _: Decimal, edges: &mut Edges) -> Result<(), Abort> {
        let (control, at) = self.numbers.states[state.index()];
        let (flat, at) = (&self.flat, at as usize);
        let branches = flat.branches[control.index()].iter().zip(&self.queue.branches[control.index()]);
        for ((branch, of_table), last) in branches.zip(&mut self.last_ways[control.index()]) {
            let first = (flat.lookup().effect(branch, at), at.wrapping_add_signed(branch.by));
            let (effect, end) = match branch.then {
                Continuation::Nothing => first,
                _ => match flat.finish(&self.problem.budget, first.0, first.1)? {
                    Some(end) => end,
                    None => continue,
                },
            };
            let applies = effect.weight < NEVER;
            if applies & (last.0 != effect.weight) {
                let cost = self.queue.unit.times(effect.weight >> flat.layout.step_bits);
                *last = (effect.weight, edges.way(of_table.action, cost));
            }
            let to = if effect.next == STOP { graph::STOP } else { self.numbers.of(flat, effect.next, end, applies) };
            edges.push_if(applies, last.1, to);
        }
        Ok(())
    }
}

impl StateSpace for FlatSpace<'_> {
    fn number(&mut self, State { agent, .. }: &State) -> Result<StateId, Abort> {
        let state = ControlState { heading: agent.heading, vars: agent.vars.clone(), resume: None };
        let control = self.table.control_ids.get(&state).ok_or(Abort::Declined("the table lacks this state"))?;
        Ok(self.numbers.of(&self.flat, *control, self.flat.layout.index(agent.cell), true))
    }

    fn state(&mut self, id: StateId) -> State {
        let (control, at) = self.numbers.states[id.index()];
        self.table.state(control, self.flat.layout.cell(at as usize))
    }
}

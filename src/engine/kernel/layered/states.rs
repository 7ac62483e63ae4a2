//! The states that a layered search has met.

use super::moves::FlatMove;
use crate::engine::compile::table::ControlId;
use crate::engine::search::{StateId, StateSet};

#[derive(Clone, Copy, Default)]
pub(super) struct State {
    pub configuration: StateId,
    /// An index on the board.
    pub agent: u32,
}

pub(super) struct States {
    /// Each is the layers' words, then the control state.
    pub configurations: StateSet,
    /// For each configuration, a plane of the cells that the agent has stood on.
    pub stood: Vec<u64>,
    pub plane_words: usize,
    /// A configuration being made.
    pub changed: Vec<u64>,
}

impl States {
    #[inline(always)]
    pub fn control(configuration: &[u64]) -> ControlId {
        ControlId::new(configuration[configuration.len() - 1] as usize)
    }

    /// The state's word in `stood`, and its bit there.
    #[inline(always)]
    pub fn locate(&self, state: State) -> (usize, u64) {
        (state.configuration.index() * self.plane_words + state.agent as usize / 64, 1 << (state.agent % 64))
    }

    /// Puts the configuration after a move in `changed`.
    #[inline(always)]
    pub fn change(&mut self, state: State, step: &FlatMove) {
        self.changed.copy_from_slice(self.configurations.get(state.configuration));
        let control_at = self.changed.len() - 1;
        self.changed[control_at] = step.next.index() as u64;
        step.write(&mut self.changed, state.agent as usize);
    }

    pub fn bytes(&self) -> usize {
        self.configurations.bytes() + size_of_val(&self.stood[..])
    }
}

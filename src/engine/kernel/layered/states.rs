//! The states that a layered search has discovered.

use super::moves::FlatMove;
use crate::engine::compile::table::ControlId;
use crate::engine::search::{StateId, StateSet};

#[derive(Clone, Copy, Default)]
pub(super) struct SplitState {
    pub configuration: StateId,
    /// The index of the agent's cell on the board.
    pub agent: u32,
}

pub(super) struct States {
    /// The distinct configurations. Each is stored as the layers' words followed by the control state.
    pub configurations: StateSet,
    /// One plane for each configuration, holding the cells that the agent has stood on.
    pub stood: Vec<u64>,
    pub plane_words: usize,
    /// A buffer for the configuration that is being built.
    pub changed: Vec<u64>,
}

impl States {
    #[inline(always)]
    pub fn control(configuration: &[u64]) -> ControlId {
        ControlId::new(configuration[configuration.len() - 1] as usize)
    }

    /// Returns the index of the state's word in `stood`, and its bit in that word.
    #[inline(always)]
    pub fn locate(&self, state: SplitState) -> (usize, u64) {
        (state.configuration.index() * self.plane_words + state.agent as usize / 64, 1 << (state.agent % 64))
    }

    /// Writes the configuration that results from a move to `changed`.
    #[inline(always)]
    pub fn change(&mut self, state: SplitState, step: &FlatMove) {
        self.changed.copy_from_slice(self.configurations.get(state.configuration));
        let control_at = self.changed.len() - 1;
        self.changed[control_at] = step.next.index() as u64;
        step.write(&mut self.changed, state.agent as usize);
    }

    pub fn bytes(&self) -> usize {
        self.configurations.bytes() + size_of_val(&self.stood[..])
    }
}

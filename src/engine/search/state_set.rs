//! A set of saved states that numbers them.

use crate::base::budget::Budget;
use crate::base::id::id_type;
use crate::base::outcome::Limit;

id_type! {
    /// A state of one search.
    StateId
}

/// Runs of `width` words, stored once each and numbered in the order met.
pub(crate) struct StateSet {
    width: usize,
    words: Vec<u64>,
    len: usize,
    /// Open addressing, at most half full. One more than an id, so that 0 is empty.
    slots: Vec<u32>,
}

impl StateSet {
    pub fn new(width: usize) -> Self {
        Self { width, words: Vec::new(), len: 0, slots: vec![0; 256] }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..]) + size_of_val(&self.slots[..])
    }

    /// The words of all the states, in order.
    #[inline]
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    #[inline]
    pub fn get(&self, id: StateId) -> &[u64] {
        &self.words[id.index() * self.width..][..self.width]
    }

    /// The slot that holds `state`, or the empty one where it would go.
    #[inline]
    fn slot(&self, state: &[u64]) -> usize {
        let mix =
            |hash: u64, &word: &u64| (hash.rotate_left(29) ^ word ^ word >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut slot = (state.iter().fold(0, mix) >> (64 - self.slots.len().trailing_zeros())) as usize;
        while let Some(id) = self.id_at(slot)
            && !self.get(id).iter().zip(state).all(|(a, b)| a == b)
        {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        slot
    }

    #[inline]
    fn id_at(&self, slot: usize) -> Option<StateId> {
        self.slots[slot].checked_sub(1).map(|index| StateId::new(index as usize))
    }

    #[inline]
    pub fn find(&self, state: &[u64]) -> Option<StateId> {
        self.id_at(self.slot(state))
    }

    /// The state's id. `other_bytes` is what else the caller holds, which counts towards the limit.
    #[inline]
    pub fn insert(&mut self, state: &[u64], budget: &Budget, other_bytes: usize) -> Result<StateId, Limit> {
        debug_assert_eq!(state.len(), self.width);
        let slot = self.slot(state);
        if let Some(id) = self.id_at(slot) {
            return Ok(id);
        }
        budget.hold(self.bytes() + other_bytes)?;
        if self.words.len() == self.words.capacity() {
            // Doubling could overshoot the limit by as much again.
            self.words.reserve_exact(self.width * (1 + self.len / 4).max(64 / self.width));
        }
        self.words.extend_from_slice(state);
        self.len += 1;
        self.slots[slot] = u32::try_from(self.len).map_err(|_| Limit::Memory)?;
        if 2 * self.len > self.slots.len() {
            self.grow();
        }
        Ok(StateId::new(self.len - 1))
    }

    #[cold]
    fn grow(&mut self) {
        let slots = 2 * std::mem::take(&mut self.slots).len();
        self.slots = vec![0; slots];
        for index in 0..self.len {
            let slot = self.slot(self.get(StateId::new(index)));
            self.slots[slot] = index as u32 + 1;
        }
    }
}

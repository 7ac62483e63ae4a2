//! A hash set that interns saved states and numbers them.

use crate::base::budget::Budget;
use crate::base::id::id_type;
use crate::base::outcome::Limit;

id_type! {
    /// A state of one search.
    StateId
}

/// A set of states of `width` words each, numbered in the order of insertion.
pub(crate) struct StateSet {
    width: usize,
    words: Vec<u64>,
    len: usize,
    /// An open-addressing table that is at most half full. An empty slot is 0. Otherwise its low bits hold an id plus
    /// one, and the rest hold a tag from the state's hash, which avoids most comparisons with other states.
    slots: Vec<u32>,
}

impl StateSet {
    pub fn new(width: usize) -> Self {
        Self { width, words: Vec::new(), len: 0, slots: vec![0; 256] }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..]) + size_of_val(&self.slots[..])
    }

    /// Returns the words of all the states, in order.
    #[inline]
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    #[inline]
    pub fn get(&self, id: StateId) -> &[u64] {
        &self.words[id.index() * self.width..][..self.width]
    }

    /// Returns the mask of the bits of a slot that hold an id.
    #[inline(always)]
    fn id_mask(&self) -> u32 {
        (self.slots.len() - 1) as u32
    }

    /// Returns the slot at which probing for a state begins, and the state's tag.
    #[inline(always)]
    fn home(&self, state: &[u64]) -> (usize, u32) {
        let mix =
            |hash: u64, &word: &u64| (hash.rotate_left(29) ^ word ^ word >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let hash = state.iter().fold(0, mix);
        ((hash >> (64 - self.slots.len().trailing_zeros())) as usize, (hash >> 8) as u32 & !self.id_mask())
    }

    /// Returns the state's id, or else the empty slot where it would go.
    #[inline(always)]
    fn probe(&self, state: &[u64], (mut slot, tag): (usize, u32)) -> Result<StateId, usize> {
        while self.slots[slot] != 0 {
            let index = (self.slots[slot] ^ tag) as usize - 1;
            if index < self.len && self.words[index * state.len()..].iter().zip(state).all(|(a, b)| a == b) {
                return Ok(StateId::new(index));
            }
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        Err(slot)
    }

    #[inline]
    pub fn find(&self, state: &[u64]) -> Option<StateId> {
        self.probe(state, self.home(state)).ok()
    }

    /// Returns the state's id, adding it if it is new. `other_bytes` is the caller's other memory, which counts towards
    /// the limit.
    #[inline(always)]
    pub fn insert(&mut self, state: &[u64], budget: &Budget, other_bytes: usize) -> Result<StateId, Limit> {
        debug_assert_eq!(state.len(), self.width);
        let home = self.home(state);
        let slot = match self.probe(state, home) {
            Ok(id) => return Ok(id),
            Err(slot) => slot,
        };
        budget.hold(self.bytes() + other_bytes)?;
        if self.words.len() == self.words.capacity() {
            // Doubling could overshoot the limit by as much again.
            self.words.reserve_exact(self.width * (1 + self.len / 4).max(64 / self.width));
        }
        self.words.extend_from_slice(state);
        self.len += 1;
        self.slots[slot] = u32::try_from(self.len).map_err(|_| Limit::Memory)? | home.1;
        if 2 * self.len > self.slots.len() {
            self.grow();
        }
        Ok(StateId::new(self.len - 1))
    }

    /// Inserts several states. It reads all their slots first, so that the cache misses overlap.
    #[inline(always)]
    pub fn insert_all<'w>(
        &mut self,
        states: impl Iterator<Item = &'w [u64]> + Clone,
        budget: &Budget,
        other_bytes: usize,
    ) -> Result<(), Limit> {
        std::hint::black_box(states.clone().fold(0, |all, state| all | self.slots[self.home(state).0]));
        for state in states {
            self.insert(state, budget, other_bytes)?;
        }
        Ok(())
    }

    #[cold]
    fn grow(&mut self) {
        let slots = 2 * std::mem::take(&mut self.slots).len();
        self.slots = vec![0; slots];
        for (id, state) in (1..).zip(self.words.chunks_exact(self.width)) {
            let (mut slot, tag) = self.home(state);
            while self.slots[slot] != 0 {
                slot = (slot + 1) & (slots - 1);
            }
            self.slots[slot] = id | tag;
        }
    }
}

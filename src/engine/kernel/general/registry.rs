//! The states that a search has discovered, numbered in order of discovery.
//!
//! A state with few bits is used directly as an index into a dense table, and any other is hashed. The choice depends
//! only on the room and the memory limit.

use crate::base::budget::Budget;
use crate::base::outcome::Limit;
use crate::engine::program::StateLayout;
use crate::engine::search::{StateId, StateSet};

/// The base-2 logarithm of the most entries that a dense table may have.
const MAX_ENTRIES_LOG: usize = 23;
/// A dense table may take at most the memory limit divided by this.
const TABLE_MEMORY_DIVISOR: u64 = 8;

/// The reusable storage of a dense registry. The table is all zeros between rooms.
#[derive(Default)]
pub(in crate::engine::kernel) struct Scratch {
    table: Vec<u32>,
    states: Vec<u64>,
}

pub(super) enum Registry<'s> {
    Dense(Dense<'s>),
    Hashed(StateSet),
}

pub(super) struct Dense<'s> {
    /// The table, which is either a map or a bit set. In a map, an entry is a state's number plus one, or 0 if the
    /// state is absent. In a bit set, an entry covers 32 states.
    table: &'s mut [u32],
    entry_shift: usize,
    states: &'s mut Vec<u64>,
}

impl Drop for Dense<'_> {
    fn drop(&mut self) {
        if self.states.len() > self.table.len() / 8 {
            self.table.fill(0);
        } else {
            for &state in self.states.iter() {
                self.table[state as usize >> self.entry_shift] = 0;
            }
        }
        self.states.clear();
    }
}

impl<'s> Registry<'s> {
    /// Creates an empty registry. States must be added with `number` if `finds_numbers` is set, and otherwise with
    /// `add_all`, which needs only one bit of the table for each state.
    pub fn new(layout: &StateLayout, finds_numbers: bool, budget: &Budget, scratch: &'s mut Scratch) -> Self {
        let entry_shift = if finds_numbers { 0 } else { 5 };
        let entries_log = layout.bits.saturating_sub(entry_shift);
        if entries_log > MAX_ENTRIES_LOG
            || (size_of::<u32>() as u64) << entries_log > budget.limits.memory / TABLE_MEMORY_DIVISOR
        {
            return Self::Hashed(StateSet::new(layout.width));
        }
        if scratch.table.len() < 1 << entries_log {
            scratch.table = vec![0; 1 << entries_log];
        }
        Self::Dense(Dense { table: &mut scratch.table[..1 << entries_log], entry_shift, states: &mut scratch.states })
    }

    /// Returns the words of all the states, in order of discovery.
    #[inline]
    pub fn words(&self) -> &[u64] {
        match self {
            Self::Dense(dense) => dense.states,
            Self::Hashed(set) => set.words(),
        }
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Dense(dense) => size_of_val(dense.table) + 2 * size_of_val(&dense.states[..]),
            Self::Hashed(set) => set.bytes(),
        }
    }

    /// Adds the states that are new. `most` is an upper bound on the length of `states`, and `other_bytes` is the
    /// caller's other memory, which counts towards the limit.
    #[inline]
    pub fn add_all<'w>(
        &mut self,
        states: impl Iterator<Item = &'w [u64]> + Clone,
        most: usize,
        budget: &Budget,
        other_bytes: usize,
    ) -> Result<(), Limit> {
        match self {
            Self::Dense(Dense { table, states: all, .. }) => {
                let mut length = all.len();
                all.resize(length + most, 0);
                let (table, listed) = (&mut table[..], &mut all[..]);
                for state in states {
                    let (entry, bit) = (&mut table[state[0] as usize / 32], 1 << (state[0] % 32));
                    // This avoids a branch, which would be unpredictable.
                    listed[length] = state[0];
                    length += usize::from(*entry & bit == 0);
                    *entry |= bit;
                }
                all.truncate(length);
                budget.hold(self.bytes() + other_bytes)
            }
            // A length that the compiler can see turns the loops over words into single instructions.
            Self::Hashed(set) if set.width() == 1 => {
                set.insert_all(states.map(|state| &state[..1]), budget, other_bytes)
            }
            Self::Hashed(set) => set.insert_all(states, budget, other_bytes),
        }
    }

    /// Returns the state's number, adding the state if it is new.
    #[inline(always)]
    pub fn number(&mut self, state: &[u64], budget: &Budget, other_bytes: usize) -> Result<StateId, Limit> {
        match self {
            Self::Dense(Dense { table, states, .. }) => {
                let entry = &mut table[state[0] as usize];
                let is_new = *entry == 0;
                states.push(state[0]);
                *entry = std::hint::select_unpredictable(is_new, states.len() as u32, *entry);
                states.truncate(states.len() - usize::from(!is_new));
                Ok(StateId::new(*entry as usize - 1))
            }
            Self::Hashed(set) => set.insert(state, budget, other_bytes),
        }
    }
}

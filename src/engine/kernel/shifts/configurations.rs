//! The configurations met so far, each with its planes.

use super::moves::{Moves, Word};
use crate::base::budget::{Abort, Budget};
use crate::base::grid::Cell;
use crate::engine::program::{StateLayout, Successor};
use crate::engine::search::{StateId, StateSet};

/// Planes may take this many words for each state, beyond a first allowance.
const MAX_WORDS_A_STATE: usize = 32;
const WORDS_UP_FRONT: usize = 1 << 18;

pub(super) enum Compiled {
    /// With how many of its states have been expanded one at a time.
    NotYet(usize),
    Never,
    Moves(Box<Moves>),
}

pub(super) struct Configurations<'a> {
    budget: &'a Budget<'a>,
    layout: &'a StateLayout,
    /// Each is a state with the agent in the first cell.
    set: StateSet,
    key: Vec<u64>,
    pub plane_words: usize,
    pub compiled: Vec<Compiled>,
    /// For a rule whose `until` does not ask where the agent is: whether it holds, once that is known.
    pub until: Vec<Option<bool>>,
    /// A plane for each configuration: the states that belong to some level, and those of them that are being gathered
    /// into the present one. After the search, the second has those that may lead to an answer.
    pub seen: Vec<u64>,
    pub gathered: Vec<u64>,
    /// Whether each state will need the number of its level, for paths.
    with_levels: bool,
    /// How many states have been met, and the bytes that are held elsewhere.
    pub states: usize,
    pub other_bytes: usize,
}

impl<'a> Configurations<'a> {
    pub fn new(budget: &'a Budget<'a>, layout: &'a StateLayout, plane_words: usize, with_levels: bool) -> Self {
        Self {
            budget,
            layout,
            set: StateSet::new(layout.width),
            key: Vec::new(),
            plane_words,
            compiled: Vec::new(),
            until: Vec::new(),
            seen: Vec::new(),
            gathered: Vec::new(),
            with_levels,
            states: 0,
            other_bytes: 0,
        }
    }

    pub fn get(&self, configuration: u32) -> &[u64] {
        self.set.get(StateId::new(configuration as usize))
    }

    /// The number of the configuration that an action leads to from another.
    #[inline]
    pub fn after(&mut self, from: u32, successor: Successor) -> Result<StateId, Abort> {
        let (before, state) = (self.set.get(StateId::new(from as usize)), successor.state());
        if successor.has_changed_arrays() {
            return self.number(state);
        }
        if self.layout.scalars_match(state, before) {
            return Ok(StateId::new(from as usize));
        }
        before.clone_into(&mut self.key);
        self.key[..self.layout.scalar_words].copy_from_slice(&state[..self.layout.scalar_words]);
        self.number_key()
    }

    /// The number of a state's configuration.
    pub fn number(&mut self, state: &[u64]) -> Result<StateId, Abort> {
        state.clone_into(&mut self.key);
        self.number_key()
    }

    fn number_key(&mut self) -> Result<StateId, Abort> {
        self.layout.set_cell(&mut self.key, Cell::default());
        // In a world that moves by itself, each action of a state leads to the same one. Comparing is quicker than hashing.
        if let Some(newest) = self
            .compiled
            .len()
            .checked_sub(1)
            .map(StateId::new)
            .filter(|&newest| self.key.len() > 32 && self.set.get(newest) == self.key)
        {
            return Ok(newest);
        }
        let configuration = self.set.insert(&self.key, self.budget, 0)?;
        if configuration.index() == self.compiled.len() {
            self.add()?;
        }
        Ok(configuration)
    }

    fn add(&mut self) -> Result<(), Abort> {
        let words = self.seen.len() + self.plane_words;
        if words > WORDS_UP_FRONT.max(16 * self.plane_words) + MAX_WORDS_A_STATE * self.states || words >= 1 << 26 {
            return Err(Abort::Declined("its configurations have too few states each"));
        }
        self.compiled.push(Compiled::NotYet(0));
        self.until.push(None);
        self.check_memory()?;
        self.seen.resize(words, 0);
        self.gathered.resize(words, 0);
        self.budget.tick(self.plane_words as u64).map_err(Abort::from)
    }

    pub fn check_memory(&self) -> Result<(), Abort> {
        let bytes_a_word = 2 * size_of::<u64>() + if self.with_levels { 64 * size_of::<u32>() } else { 0 };
        // A vector that grows may be twice as large as it need be.
        let own = 2 * self.compiled.len() * (self.plane_words * bytes_a_word + size_of::<Compiled>());
        Ok(self.budget.hold(self.set.bytes() + own + self.other_bytes)?)
    }

    #[inline(always)]
    pub fn place(&self, word: &Word) -> usize {
        word.configuration as usize * self.plane_words + word.at as usize
    }
}

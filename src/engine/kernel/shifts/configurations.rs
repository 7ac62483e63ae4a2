//! The configurations seen so far, each with its planes.

use super::moves::{StateWord, TracedMoves};
use crate::base::budget::{Abort, Budget};
use crate::base::grid::Cell;
use crate::engine::program::{StateLayout, Successor};
use crate::engine::search::{StateId, StateSet};

/// The search is declined once the planes take more than this many words per state, beyond an initial allowance.
const MAX_WORDS_PER_STATE: usize = 32;
const WORDS_UP_FRONT: usize = 1 << 18;

/// Whether a configuration's actions have been traced into shifts.
pub(super) enum Tracing {
    /// It has not been traced yet. The number counts its states that have been expanded one at a time.
    NotYet(usize),
    /// Tracing failed, so its states are always expanded one at a time.
    Failed,
    Done(Box<TracedMoves>),
}

pub(super) struct Configurations<'a> {
    budget: &'a Budget<'a>,
    layout: &'a StateLayout,
    /// Each configuration is stored as a state with the agent at (0, 0).
    set: StateSet,
    key: Vec<u64>,
    pub plane_words: usize,
    pub tracing: Vec<Tracing>,
    /// A cache of whether `until` holds in each configuration, for rules whose `until` ignores the agent's cell.
    pub until: Vec<Option<bool>>,
    /// The states that belong to some level, as one plane for each configuration.
    pub seen: Vec<u64>,
    /// The states being gathered into the current level, laid out like `seen`. After the search it is reused for the
    /// states that may lead to an answer.
    pub gathered: Vec<u64>,
    /// Whether paths are wanted, in which case each state needs memory for the number of its level.
    with_levels: bool,
    /// The size of the search so far, counted as the words of states in all its levels.
    pub states: usize,
    /// The memory that the rest of the search holds, which counts towards the limit.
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
            tracing: Vec::new(),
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

    /// Returns the id of the configuration that `successor` is in, given that its action began in `from`.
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

    /// Returns the id of a state's configuration, adding it if it is new.
    pub fn number(&mut self, state: &[u64]) -> Result<StateId, Abort> {
        state.clone_into(&mut self.key);
        self.number_key()
    }

    fn number_key(&mut self) -> Result<StateId, Abort> {
        self.layout.set_cell(&mut self.key, Cell::default());
        // In a world that moves by itself, all the actions of a state lead to the same configuration, which is usually
        // the newest. For a long key, comparing with that one is quicker than hashing.
        if let Some(newest) = self.tracing.len().checked_sub(1).map(StateId::new)
            && self.key.len() > 32
            && self.set.get(newest) == self.key
        {
            return Ok(newest);
        }
        let configuration = self.set.insert(&self.key, self.budget, 0)?;
        if configuration.index() == self.tracing.len() {
            self.add()?;
        }
        Ok(configuration)
    }

    /// Allocates the planes of a new configuration.
    fn add(&mut self) -> Result<(), Abort> {
        let words = self.seen.len() + self.plane_words;
        if words > WORDS_UP_FRONT.max(16 * self.plane_words) + MAX_WORDS_PER_STATE * self.states || words >= 1 << 26 {
            return Err(Abort::Declined("its configurations have too few states each"));
        }
        self.tracing.push(Tracing::NotYet(0));
        self.until.push(None);
        self.check_memory()?;
        self.seen.resize(words, 0);
        self.gathered.resize(words, 0);
        self.budget.tick(self.plane_words as u64).map_err(Abort::from)
    }

    pub fn check_memory(&self) -> Result<(), Abort> {
        let bytes_per_word = 2 * size_of::<u64>() + if self.with_levels { 64 * size_of::<u32>() } else { 0 };
        // A growing vector may have twice the capacity that it needs.
        let own = 2 * self.tracing.len() * (self.plane_words * bytes_per_word + size_of::<Tracing>());
        Ok(self.budget.hold(self.set.bytes() + own + self.other_bytes)?)
    }

    /// Returns the index of a word in `seen` and `gathered`.
    #[inline(always)]
    pub fn place(&self, word: &StateWord) -> usize {
        word.configuration as usize * self.plane_words + word.at as usize
    }
}

//! Remembers which mutations have ruined a room, so that tries go to the others. It is a soft form of tabu list.
//!
//! A good room is fragile: most small mutations cut its path or open a short cut. The surrounding cells often predict
//! this, wherever in the room the mutation is made. So a mutation is identified by its *pattern*, a hash of what it
//! does and of those cells. Each large loss is a *strike* against the pattern, and halves its chance of being tried.
//! Any other result clears its strikes.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::design::Design;
use crate::base::grid::Cell;
use crate::tools::generate::SeededRng;

/// The size of the hash table. Patterns that collide share their strikes, which does little harm.
const SLOTS: usize = 1 << 14;
/// Strikes are capped so that a pattern which is ruinous in one place is still tried in others.
const MAX_STRIKES: u8 = 5;

pub(super) struct Strikes(Vec<u8>);

#[derive(Clone, Copy)]
pub(super) struct Pattern(usize);

impl Strikes {
    pub fn new() -> Self {
        Self(vec![0; SLOTS])
    }

    pub fn should_try(&self, pattern: Pattern, rng: &mut SeededRng) -> bool {
        rng.below(1 << self.0[pattern.0]) == 0
    }

    pub fn learn(&mut self, pattern: Pattern, is_ruin: bool) {
        let strikes = &mut self.0[pattern.0];
        *strikes = if is_ruin { MAX_STRIKES.min(*strikes + 1) } else { 0 };
    }
}

impl Pattern {
    /// Returns the pattern of a mutation, or `None` if it changed the size or a variable, which affects the whole room.
    pub fn of(before: &Design, after: &Design) -> Option<Self> {
        let size = before.size;
        if size != after.size || before.values != after.values {
            return None;
        }
        let (mut hasher, mut first) = (FxHasher::default(), None);
        let mut add = |what: u32, at: usize| {
            let Cell { row, col } = size.cell(at);
            let (first_row, first_col) = *first.get_or_insert((row, col));
            let around = [-1, 0, 1].map(|dy| [-1, 0, 1].map(|dx| Cell { row: row + dy, col: col + dx }));
            let symbol = |cell| if size.contains(cell) { before.cells[size.index(cell)] } else { u32::MAX };
            (what, row - first_row, col - first_col, around.map(|line| line.map(symbol))).hash(&mut hasher);
        };
        for (&(_, from), &(_, to)) in before.marks.iter().zip(&after.marks).filter(|(old, new)| old != new) {
            add(u32::MAX, from);
            add(u32::MAX, to);
        }
        for (at, (_, &new)) in before.cells.iter().zip(&after.cells).enumerate().filter(|(_, (old, new))| old != new) {
            add(new, at);
        }
        Some(Self(hasher.finish() as usize % SLOTS))
    }
}

//! Remembers which changes have ruined a room, so that tries go to the others.
//!
//! A good room is tight: most small changes cut its path or open a short cut. Whether one does can often be told from the
//! cells around it, wherever in the room it is made. So a change is known by its *pattern*, a hash of what it does and of
//! those cells. Each ruin is a strike against the pattern and halves its chance to be tried; any other result clears them.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::design::Design;
use crate::base::grid::Cell;
use crate::tools::generate::Dice;

/// Patterns that share a slot share their strikes, which costs little.
const SLOTS: usize = 1 << 14;
/// So that a pattern which is ruinous in one place is still tried in others.
const MAX_STRIKES: u8 = 5;

pub(super) struct Strikes(Vec<u8>);

#[derive(Clone, Copy)]
pub(super) struct Pattern(usize);

impl Strikes {
    pub fn new() -> Self {
        Self(vec![0; SLOTS])
    }

    pub fn lets_try(&self, pattern: Pattern, dice: &mut Dice) -> bool {
        dice.below(1 << self.0[pattern.0]) == 0
    }

    pub fn learn(&mut self, pattern: Pattern, is_ruin: bool) {
        let strikes = &mut self.0[pattern.0];
        *strikes = if is_ruin { MAX_STRIKES.min(*strikes + 1) } else { 0 };
    }
}

impl Pattern {
    /// `None` if the size or a variable changed: that is felt in the whole room.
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

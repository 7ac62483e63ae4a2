//! The novelty test, which asks whether a state has a feature that no earlier state with the same estimates had.
//!
//! A greedy search can spend all its time on rearrangements that look equally near to the goal and lead nowhere. Such
//! states have no new features, so preferring new features takes the search elsewhere. A feature is a piece, the value
//! of a var, or the pose that an action has left the agent in.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::engine::program::{Piece, StateLayout};

#[derive(Default)]
pub(super) struct Novelty {
    /// The hashes of all pairs of estimates and feature seen so far. A collision only changes the order of the search.
    seen: FxHashSet<u64>,
}

impl Novelty {
    /// Records the features of a state, and returns whether any is new.
    #[inline]
    pub fn see(&mut self, estimates: u64, layout: &StateLayout, state: &[u64], pieces: &[Piece]) -> bool {
        let mut is_novel = false;
        let mut record = |feature: Piece| is_novel |= self.seen.insert(FxBuildHasher.hash_one((estimates, feature)));
        for &piece in pieces {
            record(piece);
        }
        for (index, value) in (0..).zip(layout.vars(state)) {
            record(Piece { layer: u32::MAX, index, value });
        }
        record(Piece { layer: u32::MAX - 1, index: layout.pose(state), value: 0 });
        is_novel
    }

    pub fn bytes(&self) -> usize {
        2 * self.seen.capacity() * size_of::<u64>()
    }
}

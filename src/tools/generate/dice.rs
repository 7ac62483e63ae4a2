//! Seeded random draws.

use std::ops::RangeInclusive;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::base::decimal::Decimal;

pub(crate) struct Dice(ChaCha8Rng);

impl Dice {
    /// Each position has draws of its own, so that no room depends on another.
    pub fn new(seed: u64, position: u64) -> Self {
        Self::of_stream(seed, position, 0)
    }

    /// Each stream has its own too, so that what one draws leaves the others as they were.
    pub fn of_stream(seed: u64, position: u64, stream: u64) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        key[8..16].copy_from_slice(&position.to_le_bytes());
        key[16..24].copy_from_slice(&stream.to_le_bytes());
        Self(ChaCha8Rng::from_seed(key))
    }

    /// From 0 to `count - 1`.
    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.0.next_u64()) * count as u128) >> 64) as usize
    }

    pub fn among(&mut self, range: &RangeInclusive<i64>) -> i64 {
        let count = u128::from(range.end().abs_diff(*range.start())) + 1;
        range.start().wrapping_add_unsigned(((u128::from(self.0.next_u64()) * count) >> 64) as u64)
    }

    /// From 0 up to 1. It is for `find`, whose draws may change from one release to the next.
    pub fn fraction(&mut self) -> f64 {
        f64::from(self.0.next_u32()) / (1u64 << 32) as f64
    }

    pub fn chance(&mut self, share: Decimal) -> bool {
        (u64::from(self.0.next_u32()) * Decimal::SCALE as u64) >> 32 < share.0 as u64
    }
}

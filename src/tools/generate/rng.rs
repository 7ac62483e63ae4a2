//! Seeded random draws.

use std::ops::RangeInclusive;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::base::decimal::Decimal;

/// A random generator whose output depends only on its seed, its position and its stream.
pub(crate) struct SeededRng(ChaCha8Rng);

impl SeededRng {
    /// Creates the generator for the room at `position`. Each position has its own, so no room depends on another.
    pub fn new(seed: u64, position: u64) -> Self {
        Self::with_stream(seed, position, 0)
    }

    /// Creates one of several independent generators for a position. Drawing from one stream does not affect the
    /// others.
    pub fn with_stream(seed: u64, position: u64, stream: u64) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        key[8..16].copy_from_slice(&position.to_le_bytes());
        key[16..24].copy_from_slice(&stream.to_le_bytes());
        Self(ChaCha8Rng::from_seed(key))
    }

    /// Returns a number from 0 to `count - 1`. A `count` of 0 gives 0, and still consumes a draw.
    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.0.next_u64()) * count as u128) >> 64) as usize
    }

    pub fn among(&mut self, range: &RangeInclusive<i64>) -> i64 {
        let count = u128::from(range.end().abs_diff(*range.start())) + 1;
        range.start().wrapping_add_unsigned(((u128::from(self.0.next_u64()) * count) >> 64) as u64)
    }

    /// Returns a float in `[0, 1)`. Only `find` may use this, because its draws may change from one release to the
    /// next.
    pub fn fraction(&mut self) -> f64 {
        f64::from(self.0.next_u32()) / (1u64 << 32) as f64
    }

    /// Returns true with probability `share`, using only integer arithmetic.
    pub fn chance(&mut self, share: Decimal) -> bool {
        (u64::from(self.0.next_u32()) * Decimal::SCALE as u64) >> 32 < share.0 as u64
    }
}

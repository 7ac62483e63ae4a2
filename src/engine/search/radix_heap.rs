//! A priority queue for keys that never fall below the least one taken so far, as in Dijkstra's method.
//!
//! An entry waits in the bucket for the highest bit in which its key differs from that least one. Only the lowest bucket
//! that has entries is ever sorted out, and each of its entries then moves to a lower one.

pub(crate) struct RadixHeap<T> {
    least: u64,
    buckets: [Vec<(u64, T)>; 65],
    /// A bit for each bucket that has entries.
    occupied: u128,
    len: usize,
}

impl<T> Default for RadixHeap<T> {
    fn default() -> Self {
        Self { least: 0, buckets: std::array::from_fn(|_| Vec::new()), occupied: 0, len: 0 }
    }
}

impl<T> RadixHeap<T> {
    #[inline]
    pub fn push(&mut self, key: u64, item: T) {
        debug_assert!(key >= self.least);
        let bucket = (u64::BITS - (key ^ self.least).leading_zeros()) as usize;
        self.buckets[bucket].push((key, item));
        self.occupied |= 1 << bucket;
        self.len += 1;
    }

    /// Shows `take` every item with the least key, which it gives.
    pub fn pop_least(&mut self, mut take: impl FnMut(u64, T)) -> Option<u64> {
        let lowest = (self.occupied != 0).then(|| self.occupied.trailing_zeros() as usize)?;
        let mut entries = std::mem::take(&mut self.buckets[lowest]);
        self.occupied &= self.occupied - 1;
        self.len -= entries.len();
        self.least = entries.iter().map(|(key, _)| *key).min()?;
        for (key, item) in entries.drain(..) {
            if key == self.least { take(key, item) } else { self.push(key, item) }
        }
        self.buckets[lowest] = entries;
        Some(self.least)
    }

    /// A vector that grows may be twice as large as it need be.
    pub fn bytes(&self) -> usize {
        2 * size_of::<(u64, T)>() * self.len
    }
}

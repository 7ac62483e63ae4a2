//! A radix heap: a priority queue whose keys never fall below the last one popped, as in Dijkstra's algorithm.
//! An entry waits in the bucket for the highest bit in which its key differs from the last key popped. A pop scans only
//! the lowest non-empty bucket, and moves each of its remaining entries to a lower one.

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

    /// Removes every item with the least key and passes it to `take`. Returns that key, or `None` if the heap is empty.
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

    /// Returns the memory in use, allowing for a growing vector to have twice the capacity that it needs.
    pub fn bytes(&self) -> usize {
        2 * size_of::<(u64, T)>() * self.len
    }
}

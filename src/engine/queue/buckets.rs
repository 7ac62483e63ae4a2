//! A ring of buckets, for priorities that never fall and that rise by little at a time.

/// A state, and the distance at which it was queued.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub distance: u64,
    pub at: u32,
    pub control: u32,
}

#[derive(Default)]
pub(super) struct Buckets {
    ring: Vec<Vec<Entry>>,
    /// A bit for each bucket that may hold entries.
    occupied: Vec<u64>,
    /// A bucket holds the priorities that agree above this many bits.
    shift: u32,
    mask: u64,
    current: u64,
    /// How many of the current bucket's entries have left from its front.
    taken: usize,
    newest_first: bool,
}

impl Buckets {
    /// Empties the ring, and sizes it for priorities that rise by up to `rise`, in buckets no finer than `finest` bits.
    pub fn reset(&mut self, rise: u64, finest: u32, newest_first: bool) {
        for (word, occupied) in self.occupied.iter_mut().enumerate() {
            crate::grid::ones(std::mem::take(occupied)).for_each(|bit| self.ring[word * 64 + bit].clear());
        }
        let needed = (64 - rise.leading_zeros()).saturating_sub(finest);
        // Exact buckets are worth a large ring. Inexact ones are better few, so that they stay in the cache.
        let bits = if needed <= 12 { needed.max(6) } else { 8 };
        (self.shift, self.mask) = (finest + needed.saturating_sub(bits), (1 << bits) - 1);
        self.ring.resize_with(self.ring.len().max(1 << bits), Vec::new);
        self.occupied.resize(1 << (bits - 6), 0);
        (self.current, self.taken, self.newest_first) = (0, 0, newest_first);
    }

    /// Skips ahead to the bucket of the least priority that will be pushed.
    pub fn begin_at(&mut self, priority: u64) {
        self.current = priority >> self.shift;
    }

    /// A priority beyond the ring goes into its last bucket, and [`Buckets::is_early`] when it comes out.
    #[inline]
    pub fn push(&mut self, priority: u64, entry: Entry) {
        let bucket = ((priority >> self.shift).min(self.current + self.mask) & self.mask) as usize;
        self.occupied[bucket / 64] |= 1 << (bucket % 64);
        self.ring[bucket].push(entry);
    }

    #[inline]
    pub fn is_early(&self, priority: u64) -> bool {
        priority >> self.shift > self.current
    }

    /// An entry of the lowest bucket, unless all that are left have a priority above `limit`.
    #[inline]
    pub fn pop(&mut self, limit: u64) -> Option<Entry> {
        loop {
            let at = (self.current & self.mask) as usize;
            let bucket = &mut self.ring[at];
            if self.taken < bucket.len() {
                if self.newest_first {
                    return bucket.pop();
                }
                self.taken += 1;
                return Some(bucket[self.taken - 1]);
            }
            bucket.clear();
            self.taken = 0;
            self.occupied[at / 64] &= !(1 << (at % 64));
            self.current += self.gap_after(at)?;
            if self.current > limit >> self.shift {
                return None;
            }
        }
    }

    #[inline]
    fn gap_after(&self, at: usize) -> Option<u64> {
        let rest = self.occupied[at / 64] >> (at % 64);
        if rest != 0 {
            return Some(rest.trailing_zeros().into());
        }
        let words = self.occupied.len();
        let word = |ahead: usize| self.occupied[(at / 64 + ahead) & (words - 1)];
        let ahead = (1..=words).find(|&ahead| word(ahead) != 0)?;
        Some((ahead * 64 - at % 64) as u64 + u64::from(word(ahead).trailing_zeros()))
    }
}

//! A ring of buckets, for priorities that never fall and that rise by little at a time.

/// A state, and the distance at which it was queued.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub distance: u64,
    pub at: u32,
    pub control: u32,
}

/// The end of a list.
const NONE: u32 = u32::MAX;

/// Each bucket is a linked list in one array. A freed node is the next one used, so the nodes stay in the cache.
#[derive(Default)]
pub(super) struct Buckets {
    ring: Vec<u32>,
    nodes: Vec<(Entry, u32)>,
    free: u32,
    /// A bit for each bucket that may hold entries.
    occupied: Vec<u64>,
    /// A bucket holds the priorities that agree above this many bits.
    shift: u32,
    mask: u64,
    current: u64,
    /// Unless the newest go first: the current bucket as it was, which leaves before what has joined it since.
    leaving: u32,
    newest_first: bool,
}

impl Buckets {
    /// Empties the ring, and sizes it for priorities that rise by up to `rise`, in buckets no finer than `finest` bits.
    pub fn reset(&mut self, rise: u64, finest: u32, newest_first: bool) {
        let needed = (64 - rise.leading_zeros()).saturating_sub(finest);
        // Exact buckets are worth a large ring. Inexact ones are better few, so that they stay in the cache.
        let bits = if needed <= 12 { needed.max(6) } else { 8 };
        (self.shift, self.mask) = (finest + needed.saturating_sub(bits), (1 << bits) - 1);
        self.ring.clear();
        self.ring.resize(1 << bits, NONE);
        self.nodes.clear();
        self.occupied.clear();
        self.occupied.resize(1 << (bits - 6), 0);
        (self.current, self.free, self.leaving, self.newest_first) = (0, NONE, NONE, newest_first);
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
        let (node, next) = (self.free, self.ring[bucket]);
        if let Some(free) = self.nodes.get_mut(node as usize) {
            (self.free, *free, self.ring[bucket]) = (free.1, (entry, next), node);
        } else {
            self.ring[bucket] = self.nodes.len() as u32;
            self.nodes.push((entry, next));
        }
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
            if !self.newest_first && self.leaving == NONE {
                self.leaving = std::mem::replace(&mut self.ring[at], NONE);
            }
            let head = if self.newest_first { &mut self.ring[at] } else { &mut self.leaving };
            if let Some((entry, next)) = self.nodes.get_mut(*head as usize) {
                (self.free, *head, *next) = (*head, *next, self.free);
                return Some(*entry);
            }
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

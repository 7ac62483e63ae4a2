//! A bucket queue in a ring, for priorities that never decrease and that rise by small amounts.
//!
//! ```text
//!   priority >> shift    13   14   15 | 16   17   18        the ring turns as `current` passes each bucket
//!   bucket                5    6    7 |  0    1    2
//!   entries              a-b        c |       d-e-f
//!                         ^ current
//! ```
//!
//! A priority beyond the ring waits in a heap until the ring has turned that far, so one very expensive move does not
//! make the buckets too wide for the cheap ones.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::RangeInclusive;

use crate::engine::compile::table::ControlId;

/// A state, and the distance at which it was queued.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct QueuedState {
    pub distance: u64,
    pub at: u32,
    pub control: ControlId,
}

/// The base-2 logarithm of the most buckets in an exact ring, whose buckets each hold a single cost.
const EXACT_BITS: u32 = 12;
/// A ring of wider buckets spans at most about this many times the smallest rise in priority.
const WIDEST_SPREAD: u64 = 255;

/// The end of a list.
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct BucketNode {
    entry: QueuedState,
    priority: u64,
    next: u32,
}

/// The queue. Each bucket is a linked list in one shared array. The node freed last is reused first, so the nodes stay
/// in the cache.
#[derive(Default)]
pub(super) struct Buckets {
    /// The first node of each bucket.
    ring: Vec<u32>,
    nodes: Vec<BucketNode>,
    overflow: BinaryHeap<Reverse<(u64, QueuedState)>>,
    /// The head of the list of unused nodes.
    free: u32,
    /// A bit for each bucket that may hold entries.
    occupied: Vec<u64>,
    /// The number of low bits of a priority that are ignored when choosing its bucket.
    shift: u32,
    mask: u64,
    current: u64,
    /// The entries detached from the current bucket, which are popped before any that were pushed since. It is unused
    /// if `newest_first` is set.
    leaving: u32,
    newest_first: bool,
}

impl Buckets {
    pub const BYTES_PER_ENTRY: usize = size_of::<BucketNode>();

    /// Empties the ring, and sizes it for priorities that begin at `least` and rise by the amounts in `rises`. At least
    /// the low `finest` bits of a priority are ignored when choosing its bucket.
    pub fn reset(&mut self, least: u64, rises: RangeInclusive<u64>, finest: u32, newest_first: bool) {
        let bits_for = |rise: u64| (64 - rise.leading_zeros()).saturating_sub(finest);
        // Exact buckets are worth a large ring. A ring of inexact ones is kept small, so that it stays in the cache.
        let widest = bits_for(rises.start().saturating_mul(WIDEST_SPREAD)).max(EXACT_BITS);
        let needed = bits_for(*rises.end()).min(widest);
        let bits = if needed <= EXACT_BITS { needed.max(6) } else { 8 };
        self.shift = finest + needed.saturating_sub(bits);
        self.mask = (1 << bits) - 1;
        self.ring.clear();
        self.ring.resize(1 << bits, NONE);
        self.nodes.clear();
        self.overflow.clear();
        self.occupied.clear();
        self.occupied.resize(1 << (bits - 6), 0);
        self.current = least >> self.shift;
        self.free = NONE;
        self.leaving = NONE;
        self.newest_first = newest_first;
    }

    pub fn bytes(&self) -> usize {
        size_of::<BucketNode>() * (self.nodes.len() + self.overflow.len())
    }

    #[inline(always)]
    pub fn push(&mut self, priority: u64, entry: QueuedState) {
        if self.is_beyond(priority) {
            return self.push_overflow(priority, entry.distance, entry.at, entry.control);
        }
        let bucket = (priority >> self.shift & self.mask) as usize;
        self.occupied[bucket / 64] |= 1 << (bucket % 64);
        let node = BucketNode { entry, priority, next: self.ring[bucket] };
        if let Some(unused) = self.nodes.get_mut(self.free as usize) {
            self.ring[bucket] = self.free;
            self.free = unused.next;
            *unused = node;
        } else {
            self.ring[bucket] = self.nodes.len() as u32;
            self.nodes.push(node);
        }
    }

    #[inline]
    fn is_beyond(&self, priority: u64) -> bool {
        priority >> self.shift > self.current + self.mask
    }

    /// Pushes an entry onto the overflow heap. The fields are passed separately so that the caller can keep them in
    /// registers.
    #[cold]
    #[inline(never)]
    fn push_overflow(&mut self, priority: u64, distance: u64, at: u32, control: ControlId) {
        self.overflow.push(Reverse((priority, QueuedState { distance, at, control })));
    }

    /// Advances from the current bucket, which must be empty, to the next that may hold entries, and moves entries that
    /// the ring then covers out of the heap. Returns `None` if no remaining entry can have a priority within `limit`.
    #[inline]
    pub fn turn(&mut self, limit: u64) -> Option<()> {
        let from = (self.current & self.mask) as usize;
        self.occupied[from / 64] &= !(1 << (from % 64));
        self.current = match self.gap_after(from) {
            Some(gap) => self.current + gap,
            None => self.overflow.peek()?.0.0 >> self.shift,
        };
        if !self.overflow.is_empty() {
            self.drain_overflow();
        }
        (self.current <= limit >> self.shift).then_some(())
    }

    #[cold]
    fn drain_overflow(&mut self) {
        while let Some(&Reverse((priority, entry))) = self.overflow.peek().filter(|first| !self.is_beyond(first.0.0)) {
            self.overflow.pop();
            self.push(priority, entry);
        }
    }

    /// Removes an entry from the current bucket, and returns it with its priority.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<(u64, QueuedState)> {
        let at = (self.current & self.mask) as usize;
        if !self.newest_first && self.leaving == NONE {
            self.leaving = std::mem::replace(&mut self.ring[at], NONE);
        }
        let head = if self.newest_first { &mut self.ring[at] } else { &mut self.leaving };
        let node = self.nodes.get_mut(*head as usize)?;
        (*head, node.next, self.free) = (node.next, self.free, *head);
        Some((node.priority, node.entry))
    }

    /// Returns the distance round the ring to the next bucket that may hold entries.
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

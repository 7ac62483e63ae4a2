//! The nodes that wait to be expanded.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The least key comes first, and among equal keys the node that came first.
#[derive(Default)]
pub(super) struct Queue(BinaryHeap<Reverse<(u64, u32)>>);

impl Queue {
    #[inline]
    pub fn push(&mut self, key: u64, node: u32) {
        self.0.push(Reverse((key, node)));
    }

    #[inline]
    pub fn pop(&mut self) -> Option<u32> {
        self.0.pop().map(|Reverse((_, node))| node)
    }

    pub fn bytes(&self) -> usize {
        self.0.capacity() * size_of::<(u64, u32)>()
    }
}

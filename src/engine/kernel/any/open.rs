//! The open list, which holds the nodes that wait to be expanded.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A priority queue of nodes. It pops the least key first, and the oldest node among equal keys.
#[derive(Default)]
pub(super) struct OpenList(BinaryHeap<Reverse<(u64, u32)>>);

impl OpenList {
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

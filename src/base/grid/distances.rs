//! The distance from every cell to the nearest of some targets.
//!
//! It is one breadth-first search, backwards from all the targets at once, so asking about every cell costs no more
//! than asking about one. The search goes only as far as the cells asked about so far need.

use std::ops::Range;

use super::bits::Bits;
use super::cell::{Cell, Size};
use super::direction::Offset;

/// The distance where there is no way.
pub(crate) const FAR: i64 = 1_000_000_000;

pub(crate) struct Distances {
    size: Size,
    wrap: bool,
    /// The steps, reversed. In a room that wraps, each goes down and right by less than the room's size.
    back: Vec<(i32, i32)>,
    through: Bits,
    distances: Vec<u32>,
    /// The index of each cell's nearest target. Empty if that is not wanted.
    targets: Vec<u32>,
    /// Rows and columns, and the part of them that waits to be expanded.
    queue: Vec<(i32, i32)>,
    waiting: Range<usize>,
}

impl Distances {
    pub const BYTES_A_CELL: usize = 16;

    /// `to` and `through` have a bit for each cell, in reading order.
    pub fn new(size: Size, wrap: bool, steps: &[Offset], [to, through]: [Bits; 2], with_targets: bool) -> Self {
        let reversed = |by: i64, length: usize| match wrap {
            true => Some((length as i64 - by.rem_euclid(length as i64)) as i32 % length as i32),
            false => (by.unsigned_abs() < length as u64).then(|| -by as i32),
        };
        let mut back: Vec<_> =
            steps.iter().filter_map(|step| reversed(step.dy, size.rows).zip(reversed(step.dx, size.cols))).collect();
        back.sort_unstable();
        back.dedup();
        let mut distances = vec![FAR as u32; size.area()];
        to.iter().for_each(|index| distances[index] = 0);
        let targets = if with_targets { (0..distances.len() as u32).collect() } else { Vec::new() };
        let queue: Vec<_> = to.iter().map(|index| ((index / size.cols) as i32, (index % size.cols) as i32)).collect();
        Self { size, wrap, back, through, distances, targets, waiting: 0..queue.len(), queue }
    }

    /// The work that a room of this size and so many steps counts as.
    pub fn work(size: Size, steps: usize) -> u64 {
        (size.area() as u64).saturating_mul(1 + steps as u64 / 8)
    }

    #[inline]
    pub fn of(&mut self, cell: Cell) -> i64 {
        let index = self.size.index(cell);
        let is_open = |all: &Self| {
            all.distances[index] == FAR as u32 || !all.targets.is_empty() && all.next_distance() <= all.distances[index]
        };
        while !self.waiting.is_empty() && is_open(self) {
            self.expand_some();
        }
        self.distances[index].into()
    }

    /// Of several, the first in reading order.
    pub fn nearest(&mut self, cell: Cell) -> Option<Cell> {
        let is_near = self.of(cell) < FAR;
        let target = self.targets[self.size.index(cell)] as usize;
        is_near.then(|| self.size.cell(target))
    }

    /// Of the cells that the next to be expanded leads to.
    fn next_distance(&self) -> u32 {
        let (row, col) = self.queue[self.waiting.start];
        self.distances[row as usize * self.size.cols + col as usize] + 1
    }

    fn expand_some(&mut self) {
        let count = self.waiting.len().min(1 + 256 / (1 + self.back.len()));
        self.make_room(count * self.back.len() + 1);
        let (rows, cols, stride, wrap) = (self.size.rows as i32, self.size.cols as i32, self.size.cols, self.wrap);
        let (distances, targets, queue) = (&mut self.distances[..], &mut self.targets[..], &mut self.queue[..]);
        let Range { start, mut end } = self.waiting;
        for at in start..start + count {
            let (row, col) = queue[at];
            let from = row as usize * stride + col as usize;
            let distance = distances[from] + 1;
            for &(dy, dx) in &self.back {
                let (mut row, mut col) = (row + dy, col + dx);
                if row as u32 >= rows as u32 || col as u32 >= cols as u32 {
                    if !wrap {
                        continue;
                    }
                    (row, col) = (row % rows, col % cols);
                }
                let index = row as usize * stride + col as usize;
                let known = distances[index];
                // No branch, since none could be predicted.
                distances[index] = known.min(distance);
                queue[end] = (row, col);
                end += usize::from((known > distance) & self.through.get(index));
                if !targets.is_empty() && (known > distance || known == distance && targets[from] < targets[index]) {
                    targets[index] = targets[from];
                }
            }
        }
        self.waiting = start + count..end;
    }

    fn make_room(&mut self, more: usize) {
        if self.queue.len() < self.waiting.end + more {
            self.queue.copy_within(self.waiting.clone(), 0);
            self.waiting = 0..self.waiting.len();
            self.queue.resize(self.queue.len().max(2 * (self.waiting.end + more)), (0, 0));
        }
    }
}

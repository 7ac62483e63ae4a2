//! The distance from every cell to the nearest of some targets.
//!
//! It is one breadth-first search, backwards from all the targets at once, so asking about every cell costs no more
//! than asking about one. The search goes only as far as the cells asked about so far need.

use std::ops::Range;

use super::bits::Bits;
use super::cell::{Cell, Size};
use super::direction::Offset;

/// The distance of a cell from which no target can be reached.
pub(crate) const FAR: i64 = 1_000_000_000;

pub(crate) struct Distances {
    size: Size,
    wrap: bool,
    /// The reversed steps. In a room that wraps, each is normalised to go down and right by less than the room's size.
    back: Vec<(i32, i32)>,
    through: Bits,
    distances: Vec<u32>,
    /// The index of each cell's nearest target. The list is empty if the targets were not requested.
    targets: Vec<u32>,
    /// The row and column of each queued cell. `waiting` is the range of those that are still to be expanded.
    queue: Vec<(i32, i32)>,
    waiting: Range<usize>,
}

impl Distances {
    pub const BYTES_PER_CELL: usize = 16;

    /// Sets up the search. `to` holds the targets and `through` the cells that a path may cross, each with a bit for
    /// every cell in reading order. `with_targets` must be set if `nearest` will be called.
    pub fn new(size: Size, wrap: bool, steps: &[Offset], [to, through]: [Bits; 2], with_targets: bool) -> Self {
        let reversed = |by: i64, length: usize| {
            if wrap {
                Some((length as i64 - by.rem_euclid(length as i64)) as i32 % length as i32)
            } else {
                (by.unsigned_abs() < length as u64).then(|| -by as i32)
            }
        };
        let mut back: Vec<_> =
            steps.iter().filter_map(|step| reversed(step.dy, size.rows).zip(reversed(step.dx, size.cols))).collect();
        back.sort_unstable();
        back.dedup();
        let mut distances = vec![FAR as u32; size.area()];
        for index in to.iter() {
            distances[index] = 0;
        }
        let targets = if with_targets { (0..distances.len() as u32).collect() } else { Vec::new() };
        let queue: Vec<_> = to.iter().map(|index| ((index / size.cols) as i32, (index % size.cols) as i32)).collect();
        Self { size, wrap, back, through, distances, targets, waiting: 0..queue.len(), queue }
    }

    /// Returns the work to charge to the budget for a room of this size with this number of steps.
    pub fn work(size: Size, steps: usize) -> u64 {
        (size.area() as u64).saturating_mul(1 + steps as u64 / 8)
    }

    /// Returns the cell's distance, and advances the search until both that and its nearest target are final.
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

    /// Returns the nearest target, breaking ties by reading order.
    pub fn nearest(&mut self, cell: Cell) -> Option<Cell> {
        let is_near = self.of(cell) < FAR;
        let target = self.targets[self.size.index(cell)] as usize;
        is_near.then(|| self.size.cell(target))
    }

    /// Returns the distance that expanding the next queued cell would give to its neighbours.
    fn next_distance(&self) -> u32 {
        let (row, col) = self.queue[self.waiting.start];
        self.distances[row as usize * self.size.cols + col as usize] + 1
    }

    fn expand_some(&mut self) {
        let count = self.waiting.len().min(1 + 256 / (1 + self.back.len()));
        self.reserve_queue(count * self.back.len() + 1);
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
                // The update is branch-free, because a branch here would be unpredictable.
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

    /// Makes space for `more` entries at the end of the queue, by dropping the expanded ones and growing if needed.
    fn reserve_queue(&mut self, more: usize) {
        if self.queue.len() < self.waiting.end + more {
            self.queue.copy_within(self.waiting.clone(), 0);
            self.waiting = 0..self.waiting.len();
            self.queue.resize(self.queue.len().max(2 * (self.waiting.end + more)), (0, 0));
        }
    }
}

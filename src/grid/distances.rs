//! The distance from every cell to the nearest of some targets.
//!
//! It is one breadth-first search, backwards from all the targets at once, so asking about every cell costs no more
//! than asking about one. The search goes only as far as the cells asked about so far need.

use super::bits::Bits;
use super::cell::{Cell, Size};
use super::direction::Offset;

/// The distance where there is no way.
pub(crate) const FAR: i64 = 1_000_000_000;

pub(crate) struct Distances {
    size: Size,
    /// From a cell's index to that of the cell below.
    stride: usize,
    wrap: bool,
    /// The steps, reversed. In a room that wraps, each goes down and right by less than the room's size.
    back: Vec<(i32, i32)>,
    through: Bits,
    distances: Vec<u32>,
    /// The index of each cell's nearest target. Empty if that is not wanted.
    targets: Vec<u32>,
    /// Rows and columns. Those before `expanded` are done with.
    queue: Vec<(i32, i32)>,
    expanded: usize,
}

impl Distances {
    pub const BYTES_A_CELL: usize = 16;

    /// `to` and `through` have a bit at each cell's index.
    pub fn new(
        size: Size,
        stride: usize,
        wrap: bool,
        steps: &[Offset],
        [to, through]: [Bits; 2],
        with_targets: bool,
    ) -> Self {
        let reversed = |by: i64, length: usize| match wrap {
            true => Some((length as i64 - by.rem_euclid(length as i64)) as i32 % length as i32),
            false => (by.unsigned_abs() < length as u64).then(|| -by as i32),
        };
        let mut back: Vec<_> =
            steps.iter().filter_map(|step| reversed(step.dy, size.rows).zip(reversed(step.dx, size.cols))).collect();
        back.sort_unstable();
        back.dedup();
        let mut distances = vec![FAR as u32; size.rows * stride];
        to.iter().for_each(|index| distances[index] = 0);
        let targets = if with_targets { (0..distances.len() as u32).collect() } else { Vec::new() };
        let queue = to.iter().map(|index| ((index / stride) as i32, (index % stride) as i32)).collect();
        Self { size, stride, wrap, back, through, distances, targets, queue, expanded: 0 }
    }

    /// The work that a room of this size and so many steps counts as.
    pub fn work(size: Size, steps: usize) -> u64 {
        (size.area() as u64).saturating_mul(1 + steps as u64 / 8)
    }

    #[inline]
    pub fn of(&mut self, cell: Cell) -> i64 {
        let index = cell.row as usize * self.stride + cell.col as usize;
        if self.distances[index] == FAR as u32 || !self.targets.is_empty() {
            self.settle(index);
        }
        self.distances[index].into()
    }

    /// Of several, the first in reading order.
    pub fn nearest(&mut self, cell: Cell) -> Option<Cell> {
        let is_near = self.of(cell) < FAR;
        let target = self.targets[cell.row as usize * self.stride + cell.col as usize] as usize;
        is_near.then(|| Cell { row: (target / self.stride) as i64, col: (target % self.stride) as i64 })
    }

    /// Expands every cell that is nearer than this one.
    fn settle(&mut self, wanted: usize) {
        let (rows, cols) = (self.size.rows as i32, self.size.cols as i32);
        while let Some(&(row, col)) = self.queue.get(self.expanded) {
            let from = row as usize * self.stride + col as usize;
            let distance = self.distances[from] + 1;
            if self.distances[wanted] < distance {
                return;
            }
            self.expanded += 1;
            for &(dy, dx) in &self.back {
                let (mut row, mut col) = (row + dy, col + dx);
                if row as u32 >= rows as u32 || col as u32 >= cols as u32 {
                    if !self.wrap {
                        continue;
                    }
                    (row, col) = (row % rows, col % cols);
                }
                let index = row as usize * self.stride + col as usize;
                let is_new = self.distances[index] > distance;
                if is_new {
                    self.distances[index] = distance;
                    self.queue.extend(self.through.get(index).then_some((row, col)));
                }
                if !self.targets.is_empty()
                    && self.distances[index] == distance
                    && (is_new || self.targets[from] < self.targets[index])
                {
                    self.targets[index] = self.targets[from];
                }
            }
        }
    }
}

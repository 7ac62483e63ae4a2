//! Sets of cells as words, and moving all the cells of one at once.

use crate::base::grid::{Offset, Size};

/// A bit for each index of the board. Only cells of the room are ever set.
pub(super) type Plane = Vec<u64>;

const MOST_MASKS: usize = 64;

/// Makes planes for one room, reusing their memory.
pub(super) struct Planes {
    size: Size,
    stride: usize,
    wrap: bool,
    spare: Vec<Plane>,
    /// For some numbers of columns: the cells from which a step of so many stays in the room.
    masks: Vec<(i64, Plane)>,
}

pub(super) fn is_empty(plane: &[u64]) -> bool {
    plane.iter().all(|&word| word == 0)
}

pub(super) fn population(cells: &[u64]) -> usize {
    cells.iter().map(|word| word.count_ones() as usize).sum()
}

/// Makes each word of `plane` a function of itself and the same word of `other`.
#[inline]
pub(super) fn combine(plane: &mut [u64], other: &[u64], function: impl Fn(u64, u64) -> u64) {
    plane.iter_mut().zip(other).for_each(|(word, &other)| *word = function(*word, other));
}

impl Planes {
    pub fn new(size: Size, stride: usize, wrap: bool) -> Self {
        Self { size, stride, wrap, spare: Vec::new(), masks: Vec::new() }
    }

    pub fn empty(&mut self) -> Plane {
        let mut plane = self.spare.pop().unwrap_or_default();
        plane.clear();
        plane.resize((self.size.rows * self.stride).div_ceil(64), 0);
        plane
    }

    pub fn copy(&mut self, cells: &[u64]) -> Plane {
        let mut plane = self.spare.pop().unwrap_or_default();
        cells.clone_into(&mut plane);
        plane
    }

    /// Every cell of the room.
    pub fn full(&mut self) -> Plane {
        let (mask, mut plane) = (self.mask(0), self.spare.pop().unwrap_or_default());
        plane.clone_from(&self.masks[mask].1);
        plane
    }

    pub fn recycle(&mut self, plane: Plane) {
        self.spare.push(plane);
    }

    fn mask(&mut self, dx: i64) -> usize {
        if let Some(known) = self.masks.iter().position(|(known, _)| *known == dx) {
            return known;
        }
        let mut mask = self.empty();
        let (first, end) = ((-dx).max(0) as usize, (self.size.cols as i64 - dx.max(0)) as usize);
        for row in 0..self.size.rows {
            let (mut at, end) = (row * self.stride + first, row * self.stride + end);
            while at < end {
                let bits = (end - at).min(64 - at % 64);
                mask[at / 64] |= u64::MAX >> (64 - bits) << (at % 64);
                at += bits;
            }
        }
        self.masks.truncate(MOST_MASKS);
        self.masks.push((dx, mask));
        self.masks.len() - 1
    }

    /// The offsets that do not wrap and that `by` comes to, each for some of the cells.
    pub fn parts(&self, by: Offset) -> impl Iterator<Item = Offset> + use<> {
        let ways = |by: i64, length: usize| {
            let length = length as i64;
            let ways = if self.wrap { [by.rem_euclid(length), by.rem_euclid(length) - length] } else { [by, length] };
            ways.into_iter().filter(move |way| way.abs() < length)
        };
        let across = ways(by.dx, self.size.cols);
        ways(by.dy, self.size.rows).flat_map(move |dy| across.clone().map(move |dx| Offset { dy, dx }))
    }

    /// The cells from which `by` leads to one of `cells`.
    pub fn leading_to(&mut self, cells: &[u64], by: Offset) -> Plane {
        let mut from = self.empty();
        self.parts(by).for_each(|part| self.add_leading_to(cells, part, &mut from));
        from
    }

    /// The cells that `by` leads to from one of `cells`.
    pub fn moved(&mut self, cells: &[u64], by: Offset) -> Plane {
        self.leading_to(cells, Offset::HERE - by)
    }

    /// For one of the [`Planes::parts`] of an offset.
    pub fn add_leading_to(&mut self, cells: &[u64], part: Offset, from: &mut [u64]) {
        let mask = self.mask(part.dx);
        let (mask, count) = (&self.masks[mask].1, cells.len() as i64);
        let delta = part.dy * self.stride as i64 + part.dx;
        let (skip, shift) = (delta.div_euclid(64), delta.rem_euclid(64));
        let joined = |low: u64, high: u64| low >> shift | high << 1 << (63 - shift);
        // Between these two, both words that a word is made of exist.
        let first = (-skip).clamp(0, count);
        let end = (count - 1 - skip).clamp(first, count);
        if first < end {
            let (inner, source) = (first as usize..end as usize, &cells[(first + skip) as usize..]);
            for (((word, mask), &low), &high) in
                from[inner.clone()].iter_mut().zip(&mask[inner]).zip(source).zip(&source[1..])
            {
                *word |= joined(low, high) & mask;
            }
        }
        let word = |at: i64| cells.get(at as usize).copied().unwrap_or(0);
        for at in [first - 1, end].into_iter().filter(|at| (0..count).contains(at)) {
            from[at as usize] |= joined(word(at + skip), word(at + skip + 1)) & mask[at as usize];
        }
    }
}

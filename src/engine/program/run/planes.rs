//! Planes, which are sets of cells stored as bits, and the shifting of a whole plane by an offset.

use crate::base::grid::{Offset, Size};

/// A set of cells, with a bit for each cell index. Only cells of the room are ever set.
pub(super) type Plane = Vec<u64>;

const MAX_MASKS: usize = 64;

/// Shifts the planes of rooms of one size.
#[derive(Default)]
pub(super) struct Shifter {
    size: Size,
    stride: usize,
    wrap: bool,
    /// A cache of masks by column offset. Each has the cells from which a step of that many columns stays in the room.
    masks: Vec<(i64, Plane)>,
}

pub(super) fn is_empty(plane: &[u64]) -> bool {
    plane.iter().all(|&word| word == 0)
}

pub(super) fn population(cells: &[u64]) -> usize {
    cells.iter().map(|word| word.count_ones() as usize).sum()
}

/// Replaces each word of `plane` with `function` of it and the corresponding word of `other`.
#[inline]
pub(super) fn combine(plane: &mut [u64], other: &[u64], function: impl Fn(u64, u64) -> u64) {
    for (word, &other) in plane.iter_mut().zip(other) {
        *word = function(*word, other);
    }
}

impl Shifter {
    pub fn new(size: Size, stride: usize, wrap: bool) -> Self {
        Self { size, stride, wrap, masks: Vec::new() }
    }

    /// Returns the number of words of a plane that the room's rows take.
    pub fn words(&self) -> usize {
        (self.size.rows * self.stride).div_ceil(64)
    }

    /// Returns the plane of all the room's cells.
    pub fn room(&mut self) -> &[u64] {
        let mask = self.mask(0);
        &self.masks[mask].1
    }

    /// Returns the position in `masks` of the mask for `dx`, and builds the mask if it is not cached.
    fn mask(&mut self, dx: i64) -> usize {
        if let Some(known) = self.masks.iter().position(|(known, _)| *known == dx) {
            return known;
        }
        let mut mask = vec![0; self.words()];
        let (first, end) = ((-dx).max(0) as usize, (self.size.cols as i64 - dx.max(0)) as usize);
        for row in 0..self.size.rows {
            let (mut at, end) = (row * self.stride + first, row * self.stride + end);
            while at < end {
                let bits = (end - at).min(64 - at % 64);
                mask[at / 64] |= u64::MAX >> (64 - bits) << (at % 64);
                at += bits;
            }
        }
        self.masks.truncate(MAX_MASKS);
        self.masks.push((dx, mask));
        self.masks.len() - 1
    }

    /// Splits `by` into offsets that do not wrap. In a room that wraps there are up to four, depending on which edges a
    /// cell crosses. An offset that leads out of the room from every cell is left out.
    pub fn parts(&self, by: Offset) -> impl Iterator<Item = Offset> + use<> {
        let ways = |by: i64, length: usize| {
            let length = length as i64;
            let ways = if self.wrap { [by.rem_euclid(length), by.rem_euclid(length) - length] } else { [by, length] };
            ways.into_iter().filter(move |way| way.unsigned_abs() < length as u64)
        };
        let across = ways(by.dx, self.size.cols);
        ways(by.dy, self.size.rows).flat_map(move |dy| across.clone().map(move |dx| Offset { dy, dx }))
    }

    /// Sets `from` to the cells from which `by` leads to one of `cells`.
    pub fn leading_to(&mut self, cells: &[u64], by: Offset, from: &mut [u64]) {
        from.fill(0);
        for part in self.parts(by) {
            self.add_leading_to(cells, part, from);
        }
    }

    /// Adds to `from` the cells from which `part` leads to one of `cells`. It must be one of the [`Shifter::parts`].
    pub fn add_leading_to(&mut self, cells: &[u64], part: Offset, from: &mut [u64]) {
        let mask = self.mask(part.dx);
        let (mask, count) = (&self.masks[mask].1, cells.len() as i64);
        let delta = part.dy * self.stride as i64 + part.dx;
        let (skip, shift) = (delta.div_euclid(64), delta.rem_euclid(64));
        let joined = |low: u64, high: u64| low >> shift | high << 1 << (63 - shift);
        // Each result word joins two source words. In `first..end` both exist, so only the ends need bounds checks.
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

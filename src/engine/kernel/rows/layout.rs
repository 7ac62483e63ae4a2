//! Where a room's cells lie in a plane, and the planes of its guards.

use std::ops::Range;

use crate::base::grid::{Bits, Cell, Offset, Size};
use crate::base::simd::{Lanes, Portable, Quad};
use crate::engine::kernel::guards::{GuardId, Guards, Source};
use crate::language::board::Board;

/// A plane is a margin, the room's rows, and another margin. No shift reaches past a margin.
#[derive(Clone, Copy, Default)]
pub(super) struct Layout {
    /// In bits, from a cell to the one below.
    stride: usize,
    /// In words, each a multiple of four so that they are whole vectors.
    pub margin: usize,
    pub len: usize,
}

impl Layout {
    pub fn new(size: Size, radius: usize) -> Self {
        let stride = size.cols + radius;
        let margin = (radius * (stride + 1) / 64 + 1).next_multiple_of(4);
        Self { stride, margin, len: 2 * margin + (size.rows * stride).div_ceil(64).next_multiple_of(4) }
    }

    /// With the board's own stride, and margins for these shifts. It may have no gap, so their guards must be exact.
    pub fn like(board: &Board, shifts: impl Iterator<Item = Offset>) -> Self {
        let farthest = shifts.map(|by| (by.dy * board.stride as i64 + by.dx).unsigned_abs()).max().unwrap_or(0);
        let margin = (farthest as usize / 64 + 1).next_multiple_of(4);
        Self { stride: board.stride, margin, len: 2 * margin + board.index_count().div_ceil(64).next_multiple_of(4) }
    }

    /// The cell's place in a plane.
    #[inline(always)]
    pub fn bit(self, cell: Cell) -> usize {
        64 * self.margin + cell.row as usize * self.stride + cell.col as usize
    }

    /// Writes a bit for each index of the board to a plane that is [`Layout::like`] it.
    pub fn copy(self, cells: &[u64], plane: &mut [u64]) {
        plane[self.margin..][..cells.len()].copy_from_slice(cells);
    }

    /// The words between the margins.
    pub fn room(self) -> Range<usize> {
        self.margin..self.len - self.margin
    }

    /// Adds up to 64 cells of a row to a plane, from `first` on.
    #[inline(always)]
    pub fn put(self, plane: &mut [u64], first: Cell, cells: u64) {
        let bit = self.bit(first);
        let shifted = u128::from(cells) << (bit % 64);
        plane[bit / 64] |= shifted as u64;
        plane[bit / 64 + 1] |= (shifted >> 64) as u64;
    }

    /// For each vector of `words`, the bits of `plane` that lie `by` away.
    #[inline(always)]
    pub fn shifted<L: Lanes>(
        self,
        lanes: L,
        plane: &[u64],
        by: Offset,
        words: Range<usize>,
    ) -> impl Iterator<Item = L::Vector> {
        let bits = by.dy * self.stride as i64 + by.dx;
        let first = words.start.wrapping_add_signed(bits.div_euclid(64) as isize);
        let within = bits.rem_euclid(64) as u64;
        let (left, right) = (Quad([64 - within; 4]), Quad([within; 4]));
        let lows = vectors(&plane[first..][..words.len()]);
        let highs = vectors(&plane[first + 1..][..words.len()]);
        highs.iter().zip(lows).map(
            #[inline(always)]
            move |(&high, &low)| lanes.funnel(lanes.load(&Quad(high)), lanes.load(&Quad(low)), &left, &right),
        )
    }
}

#[inline(always)]
pub(super) fn vectors(words: &[u64]) -> &[[u64; 4]] {
    words.as_chunks().0
}

#[inline(always)]
pub(super) fn vectors_mut(words: &mut [u64]) -> &mut [[u64; 4]] {
    words.as_chunks_mut().0
}

/// The planes of one room that never change.
#[derive(Default)]
pub(super) struct Planes {
    pub layout: Layout,
    sources: Vec<u64>,
    guards: Vec<u64>,
    spare: Bits,
}

impl Planes {
    pub fn standable(&self) -> &[u64] {
        &self.sources[..self.layout.len]
    }

    #[inline(always)]
    pub fn guard(&self, guard: GuardId) -> &[u64] {
        &self.guards[guard.index() * self.layout.len..][..self.layout.len]
    }

    /// Begins a room whose guards will be added one by one, and say all: any cell may be stood on.
    pub fn begin(&mut self, layout: Layout) {
        self.layout = layout;
        self.guards.clear();
        self.sources.clear();
        self.sources.resize(layout.len, 0);
        self.sources[layout.room()].fill(u64::MAX);
    }

    fn add_empty_guard(&mut self) -> GuardId {
        self.guards.resize(self.guards.len() + self.layout.len, 0);
        GuardId::new(self.guards.len() / self.layout.len - 1)
    }

    /// From a bit for each index of the board.
    pub fn add_guard(&mut self, cells: &[u64]) -> GuardId {
        let guard = self.add_empty_guard();
        self.layout.copy(cells, &mut self.guards[guard.index() * self.layout.len..]);
        guard
    }

    /// The cells from which `by` leads into an earlier guard.
    pub fn add_shifted_guard(&mut self, earlier: GuardId, by: Offset) -> GuardId {
        self.add_derived_guard(earlier, by, self.layout.room(), |_, shifted| shifted)
    }

    /// The cells of an earlier guard from which `by` leads into it again.
    pub fn add_doubled_guard(&mut self, earlier: GuardId, by: Offset) -> GuardId {
        self.add_derived_guard(earlier, by, self.span(earlier), |own, shifted| own & shifted)
    }

    /// The cells of an earlier guard that are standable, and from which `by` leads to one that is.
    pub fn add_exact_guard(&mut self, earlier: GuardId, by: Offset) -> GuardId {
        let standable = self.add_empty_guard();
        self.guards[standable.index() * self.layout.len..].copy_from_slice(&self.sources[..self.layout.len]);
        let guard = self.add_derived_guard(standable, by, self.layout.room(), |own, shifted| own & shifted);
        let (before, plane) = self.guards.split_at_mut(guard.index() * self.layout.len);
        plane
            .iter_mut()
            .zip(&before[earlier.index() * self.layout.len..])
            .for_each(|(cells, allowed)| *cells &= allowed);
        guard
    }

    /// Within `words`, it joins an earlier guard to the same guard shifted.
    fn add_derived_guard(
        &mut self,
        earlier: GuardId,
        by: Offset,
        words: Range<usize>,
        join: impl Fn(u64, u64) -> u64,
    ) -> GuardId {
        let (guard, layout) = (self.add_empty_guard(), self.layout);
        let (before, plane) = self.guards.split_at_mut(guard.index() * layout.len);
        let earlier = &before[earlier.index() * layout.len..][..layout.len];
        let shifted = layout.shifted(Portable, earlier, by, words.clone());
        for ((cells, own), shifted) in
            vectors_mut(&mut plane[words.clone()]).iter_mut().zip(vectors(&earlier[words])).zip(shifted)
        {
            *cells = std::array::from_fn(|lane| join(own[lane], shifted[lane]));
        }
        guard
    }

    /// The words outside which a guard is empty, in whole vectors.
    pub fn span(&self, guard: GuardId) -> Range<usize> {
        let (plane, is_any) = (vectors(self.guard(guard)), |cells: &[u64; 4]| *cells != [0; 4]);
        plane
            .iter()
            .position(is_any)
            .zip(plane.iter().rposition(is_any))
            .map_or(0..0, |(first, last)| 4 * first..4 * (last + 1))
    }

    #[inline(always)]
    pub fn fill<L: Lanes>(&mut self, lanes: L, needed: &Guards, board: &Board) {
        let layout = Layout::new(board.size, needed.radius);
        self.layout = layout;
        self.fill_sources(needed, board);
        self.guards.clear();
        self.guards.resize(needed.factors.len() * layout.len, u64::MAX);
        for (factors, plane) in needed.factors.iter().zip(self.guards.chunks_exact_mut(layout.len)) {
            for factor in factors {
                let tested =
                    layout.shifted(lanes, &self.sources[factor.source * layout.len..], factor.at, layout.room());
                for (cells, tested) in vectors_mut(&mut plane[layout.room()]).iter_mut().zip(tested) {
                    let tested = lanes.store(tested).0;
                    cells.iter_mut().zip(tested).for_each(|(cells, tested)| *cells &= tested ^ factor.invert);
                }
            }
        }
    }

    #[inline(always)]
    fn fill_sources(&mut self, needed: &Guards, board: &Board) {
        let (layout, size) = (self.layout, board.size);
        self.sources.clear();
        self.sources.resize(needed.sources.len() * layout.len, 0);
        for (source, plane) in needed.sources.iter().zip(self.sources.chunks_exact_mut(layout.len)) {
            match source {
                Source::Placed(class) => {
                    board.placed(*class).unwrap_or_default().iter().for_each(|&cell| layout.put(plane, cell, 1));
                }
                Source::Kinds(set) => {
                    board.select(set, &mut self.spare);
                    for row in 0..size.rows {
                        for col in (0..size.cols).step_by(64) {
                            let cells = self.spare.run(row * board.stride + col, (size.cols - col).min(64));
                            layout.put(plane, Cell { row: row as i64, col: col as i64 }, cells);
                        }
                    }
                }
            }
        }
    }
}

//! The mapping from a room's cells to the bits of a plane, and the planes that say where each move is allowed.

use std::ops::Range;

use crate::base::grid::{Bits, Cell, Offset, Size};
use crate::base::simd::{Lanes, Portable, Quad};
use crate::engine::kernel::guards::{GuardId, Guards, SourcePlane};
use crate::language::board::Board;

/// The layout of a plane: a margin, the room's rows, and another margin. The margins are wide enough that a shift by
/// one move never reads outside the plane.
#[derive(Clone, Copy, Default)]
pub(super) struct RowLayout {
    /// The number of bits from a cell to the one below it.
    stride: usize,
    /// The lengths of one margin and of the whole plane, in words. Both are multiples of four, to make whole vectors.
    pub margin: usize,
    pub len: usize,
}

impl RowLayout {
    pub fn new(size: Size, radius: usize) -> Self {
        let stride = size.cols + radius;
        let margin = (radius * (stride + 1) / 64 + 1).next_multiple_of(4);
        Self { stride, margin, len: 2 * margin + (size.rows * stride).div_ceil(64).next_multiple_of(4) }
    }

    /// Builds a layout with the board's own stride, and margins wide enough for `shifts`. There may be no gap between
    /// rows, so each guard must itself exclude the cells that would be shifted into another row.
    pub fn like(board: &Board, shifts: impl Iterator<Item = Offset>) -> Self {
        let farthest = shifts.map(|by| (by.dy * board.stride as i64 + by.dx).unsigned_abs()).max().unwrap_or(0);
        let margin = (farthest as usize / 64 + 1).next_multiple_of(4);
        Self { stride: board.stride, margin, len: 2 * margin + board.index_count().div_ceil(64).next_multiple_of(4) }
    }

    /// Returns the index of the cell's bit in a plane.
    #[inline(always)]
    pub fn bit(self, cell: Cell) -> usize {
        64 * self.margin + cell.row as usize * self.stride + cell.col as usize
    }

    /// Copies a bit set that is indexed like the board into a plane. The layout must come from `RowLayout::like`.
    pub fn copy(self, cells: &[u64], plane: &mut [u64]) {
        plane[self.margin..][..cells.len()].copy_from_slice(cells);
    }

    /// Returns the range of words between the margins.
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

    /// Yields the range `words` of `plane` a vector at a time, shifted so that each cell gets the bit of the cell at
    /// offset `by` from it.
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

/// The planes of one room that stay constant during a search.
#[derive(Default)]
pub(super) struct RowPlanes {
    pub layout: RowLayout,
    /// The planes that guards are computed from, end to end. The first holds the cells that the agent may stand on.
    sources: Vec<u64>,
    /// One plane for each guard, end to end.
    guards: Vec<u64>,
    spare: Bits,
}

impl RowPlanes {
    pub fn standable(&self) -> &[u64] {
        &self.sources[..self.layout.len]
    }

    #[inline(always)]
    pub fn guard(&self, guard: GuardId) -> &[u64] {
        &self.guards[guard.index() * self.layout.len..][..self.layout.len]
    }

    /// Starts a room whose guards will be added one by one. Every cell counts as standable, so the guards alone decide
    /// where the agent may go.
    pub fn begin(&mut self, layout: RowLayout) {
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

    /// Adds a guard from a bit set that is indexed like the board.
    pub fn add_guard(&mut self, cells: &[u64]) -> GuardId {
        let guard = self.add_empty_guard();
        self.layout.copy(cells, &mut self.guards[guard.index() * self.layout.len..]);
        guard
    }

    /// Adds a guard that holds in the cells from which `by` leads into the guard `earlier`.
    pub fn add_shifted_guard(&mut self, earlier: GuardId, by: Offset) -> GuardId {
        self.add_derived_guard(earlier, by, self.layout.room(), |_, shifted| shifted)
    }

    /// Adds a guard that holds where `earlier` holds both in the cell itself and at offset `by`.
    pub fn add_doubled_guard(&mut self, earlier: GuardId, by: Offset) -> GuardId {
        self.add_derived_guard(earlier, by, self.span(earlier), |own, shifted| own & shifted)
    }

    /// Adds a guard that holds where `earlier` does and both the cell and the one at offset `by` are standable.
    pub fn add_exact_guard(&mut self, earlier: GuardId, by: Offset) -> GuardId {
        let standable = self.add_empty_guard();
        self.guards[standable.index() * self.layout.len..].copy_from_slice(&self.sources[..self.layout.len]);
        let guard = self.add_derived_guard(standable, by, self.layout.room(), |own, shifted| own & shifted);
        let (before, plane) = self.guards.split_at_mut(guard.index() * self.layout.len);
        for (cells, allowed) in plane.iter_mut().zip(&before[earlier.index() * self.layout.len..]) {
            *cells &= allowed;
        }
        guard
    }

    /// Adds a guard that combines `earlier` with a shifted copy of itself by `join`. It is empty outside `words`.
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

    /// Returns the smallest range of words, in whole vectors, outside which a guard is empty.
    pub fn span(&self, guard: GuardId) -> Range<usize> {
        let (plane, is_any) = (vectors(self.guard(guard)), |cells: &[u64; 4]| *cells != [0; 4]);
        match (plane.iter().position(is_any), plane.iter().rposition(is_any)) {
            (Some(first), Some(last)) => 4 * first..4 * (last + 1),
            _ => 0..0,
        }
    }

    /// Computes the planes of all the guards in `needed`. Each is the AND of some shifted, and perhaps inverted, source
    /// planes.
    #[inline(always)]
    pub fn fill<L: Lanes>(&mut self, lanes: L, needed: &Guards, board: &Board) {
        let layout = RowLayout::new(board.size, needed.radius);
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
                SourcePlane::Placed(class) => {
                    for &cell in board.placed(*class).unwrap_or_default() {
                        layout.put(plane, cell, 1);
                    }
                }
                SourcePlane::Kinds(set) => {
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

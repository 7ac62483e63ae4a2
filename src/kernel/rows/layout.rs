//! Where a room's cells lie in a plane, and the planes of its guards.

use std::ops::Range;

use crate::board::Board;
use crate::grid::{Bits, Cell, Offset, Size};
use crate::kernel::guards::{GuardId, Guards, Source};
use crate::simd::{Lanes, Quad};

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

    /// The words between the margins.
    pub fn room(self) -> Range<usize> {
        self.margin..self.len - self.margin
    }

    /// Adds up to 64 cells of a row to a plane, from `first` on.
    #[inline(always)]
    pub fn put(self, plane: &mut [u64], first: Cell, cells: u64) {
        let bit = 64 * self.margin + first.row as usize * self.stride + first.col as usize;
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

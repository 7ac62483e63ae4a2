//! Bit planes in 8×8 tiles. One `u64` is a tile, with cell (r, c) at bit 8r + c, so rows and columns are equally cheap.

use super::board::Board;
use crate::compile::palette::KindSet;
use crate::grid::{Bits, Cell, Offset, Size};

pub(super) const FIRST_COLUMN: u64 = 0x0101_0101_0101_0101;

/// Where a room's tiles lie in a plane. A border of empty tiles spares every bounds test.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Tiling {
    /// From a tile to the one below. One border serves the end of a row and the start of the next.
    pub stride: usize,
    /// The room's first tile, and one past its last.
    pub first: usize,
    pub end: usize,
    pub len: usize,
}

/// The part of a shift that takes cells of one tile into one other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Piece {
    /// To the other tile, in tiles.
    pub tiles: Offset,
    pub cells: u64,
    pub rotation: u32,
}

/// Splits a shift by `by` into one, two or four pieces.
pub(super) fn pieces(by: Offset) -> impl Iterator<Item = Piece> {
    let halves = |by: i64| {
        let (tiles, rest) = (by.div_euclid(8), by.rem_euclid(8));
        [(tiles, 0xffu64 >> rest, rest), (tiles + 1, 0xff & !(0xff >> rest), rest - 8)]
            .into_iter()
            .filter(|&(_, lines, _)| lines != 0)
    };
    halves(by.dy).flat_map(move |(dy, rows, down)| {
        let rows = crate::grid::ones(rows).fold(0, |cells, row| cells | 0xff << (8 * row));
        halves(by.dx).map(move |(dx, cols, right)| Piece {
            tiles: Offset { dy, dx },
            cells: rows & (cols * FIRST_COLUMN),
            rotation: (8 * down + right).rem_euclid(64) as u32,
        })
    })
}

impl Tiling {
    /// With a border for shifts of up to `reach` cells.
    pub fn new(size: Size, reach: usize) -> Self {
        let (border, across) = (reach.div_ceil(8), size.cols.div_ceil(8));
        let stride = across + border;
        let first = border * stride + border;
        let end = first + (size.rows.div_ceil(8) - 1) * stride + across;
        Self { stride, first, end, len: end + first }
    }

    /// The cell's tile, and its bit there. The cell may be in the border.
    #[inline]
    pub fn place(&self, cell: Cell) -> (usize, u64) {
        let tile = self.first.wrapping_add_signed(self.distance(Offset { dy: cell.row >> 3, dx: cell.col >> 3 }));
        (tile, 1 << (8 * (cell.row & 7) + (cell.col & 7)))
    }

    #[inline]
    pub fn distance(&self, tiles: Offset) -> isize {
        tiles.dy as isize * self.stride as isize + tiles.dx as isize
    }

    /// Writes the cells whose kind is in `set` to a plane that starts empty.
    #[inline(always)]
    pub fn select(&self, board: &Board, set: &KindSet, scratch: &mut Bits, plane: &mut [u64]) {
        board.select(set, scratch);
        let Size { rows, cols } = board.size;
        for top in (0..rows).step_by(8) {
            for left in (0..cols).step_by(64) {
                let width = (cols - left).min(64);
                let mut block = [0; 8];
                for (row, bits) in (top..rows).zip(&mut block) {
                    *bits = scratch.run(row * board.stride + left, width);
                }
                transpose_bytes(&mut block);
                let tiles = &mut plane[self.first + top / 8 * self.stride + left / 8..];
                match tiles.first_chunk_mut() {
                    // Tiles past the row's end come out empty, and later rows overwrite theirs.
                    Some(eight) => *eight = block,
                    None => tiles.iter_mut().zip(block).for_each(|(tile, bits)| *tile = bits),
                }
            }
        }
    }
}

/// Eight rows of 64 cells become eight tiles.
#[inline(always)]
fn transpose_bytes(block: &mut [u64; 8]) {
    for (gap, keep) in [(4, 0x0000_0000_ffff_ffff), (2, 0x0000_ffff_0000_ffff), (1, 0x00ff_00ff_00ff_00ff)] {
        for upper in 0..8 {
            if upper & gap == 0 {
                let swapped = (block[upper] >> (8 * gap) ^ block[upper + gap]) & keep;
                block[upper] ^= swapped << (8 * gap);
                block[upper + gap] ^= swapped;
            }
        }
    }
}

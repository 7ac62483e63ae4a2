//! The bitboard layout of a room, which several kernels share.
//!
//! A *bitboard* is 8×8 cells in one `u64`, with cell (r, c) at bit 8r + c, so rows and columns are equally cheap. A
//! *plane* is a set of a room's cells: here, its bitboards in reading order, with a border of empty ones that spares
//! every bounds test.
//!
//! ```text
//!   . . . .        a plane for 10×20 cells, with a border of one:
//!   . A B C        the border on the left of a row also serves the right of the row above
//!   . D E F
//!   . . . . .
//! ```

use crate::base::grid::{Bits, Cell, Offset, Size, ones};
use crate::language::board::{Board, KindSet};

pub(super) const FIRST_ROW: u64 = 0xff;
pub(super) const FIRST_COLUMN: u64 = 0x0101_0101_0101_0101;

/// The positions of a room's bitboards within a plane.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Bitboards {
    /// The index distance from a bitboard to the one below it.
    pub stride: usize,
    /// The index of the room's first bitboard.
    pub first: usize,
    /// The index one past the room's last bitboard.
    pub end: usize,
    /// The number of bitboards in the plane, including the border.
    pub len: usize,
}

/// The part of a shift that moves cells from one bitboard into a single destination bitboard. It is computed as
/// `(bits & cells).rotate_left(rotation)`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct ShiftPart {
    /// The offset to the destination, counted in bitboards.
    pub across: Offset,
    pub cells: u64,
    pub rotation: u32,
}

/// Splits a shift by `by` into one, two or four parts. A step east has two: the first seven columns stay in their
/// bitboard, and the last goes to the next.
pub(super) fn parts(by: Offset) -> impl Iterator<Item = ShiftPart> {
    axis_parts(by.dy).flat_map(move |vertical| {
        let rows = ones(vertical.lines).fold(0, |cells, row| cells | FIRST_ROW << (8 * row));
        axis_parts(by.dx).map(move |horizontal| ShiftPart {
            across: Offset { dy: vertical.across, dx: horizontal.across },
            cells: rows & (horizontal.lines * FIRST_COLUMN),
            rotation: (8 * vertical.within + horizontal.within).rem_euclid(64) as u32,
        })
    })
}

/// One part of a shift along a single axis.
struct AxisPart {
    /// A mask of the rows, or columns, that this part moves.
    lines: u64,
    /// The displacement in whole bitboards.
    across: i64,
    /// The remaining displacement, in cells.
    within: i64,
}

/// Splits a shift along one axis into the lines that land in the nearer bitboard and those that land in the next.
fn axis_parts(by: i64) -> impl Iterator<Item = AxisPart> {
    let (across, within) = (by.div_euclid(8), by.rem_euclid(8));
    let near = AxisPart { lines: 0xff >> within, across, within };
    let far = AxisPart { lines: 0xff & !near.lines, across: across + 1, within: within - 8 };
    [near, far].into_iter().filter(|half| half.lines != 0)
}

impl Bitboards {
    /// Lays out a room with a border wide enough for shifts of up to `radius` cells.
    pub fn new(size: Size, radius: usize) -> Self {
        let border = radius.div_ceil(8);
        let across = size.cols.div_ceil(8);
        let stride = across + border;
        let first = border * stride + border;
        let end = first + (size.rows.div_ceil(8) - 1) * stride + across;
        Self { stride, first, end, len: end + first }
    }

    /// Returns the index of the cell's bitboard and the cell's bit in it. The cell may be in the border.
    #[inline]
    pub fn locate(&self, cell: Cell) -> (usize, u64) {
        let at = self.first.wrapping_add_signed(self.distance(Offset { dy: cell.row >> 3, dx: cell.col >> 3 }));
        (at, 1 << (8 * (cell.row & 7) + (cell.col & 7)))
    }

    /// Returns the top-left cell of a bitboard. The plane must have no border.
    #[inline]
    pub fn corner(&self, at: u32) -> Cell {
        debug_assert_eq!(self.first, 0);
        Cell { row: (8 * (at / self.stride as u32)).into(), col: (8 * (at % self.stride as u32)).into() }
    }

    /// Converts an offset, counted in bitboards, to a difference of indexes.
    #[inline]
    pub fn distance(&self, across: Offset) -> isize {
        across.dy as isize * self.stride as isize + across.dx as isize
    }

    /// Converts a plane to a bit set that is indexed by cell in reading order.
    pub fn in_reading_order(&self, size: Size, plane: &[u64]) -> Bits {
        let mut cells = Bits::empty(size.area());
        for (row, left) in (0..size.rows).flat_map(|row| (0..size.cols).step_by(8).map(move |left| (row, left))) {
            let eight = plane[self.first + row / 8 * self.stride + left / 8] >> (row % 8 * 8) & FIRST_ROW;
            for col in ones(eight) {
                cells.set(row * size.cols + left + col, true);
            }
        }
        cells
    }

    /// Writes the cells whose kind is in `set` to a plane that starts empty.
    #[inline(always)]
    pub fn select(&self, board: &Board, set: &KindSet, spare: &mut Bits, plane: &mut [u64]) {
        board.select(set, spare);
        self.convert(board, spare, plane);
    }

    /// Writes `cells`, which is indexed like the board, to a plane that starts empty. `cells` must end with a spare
    /// word.
    #[inline(always)]
    pub fn convert(&self, board: &Board, cells: &Bits, plane: &mut [u64]) {
        let Size { rows, cols } = board.size;
        for top in (0..rows).step_by(8) {
            for left in (0..cols).step_by(64) {
                let width = (cols - left).min(64);
                let mut eight = [0; 8];
                for (row, bits) in (top..rows).zip(&mut eight) {
                    *bits = cells.run(row * board.stride + left, width);
                }
                transpose_bytes(&mut eight);
                let rest = &mut plane[self.first + top / 8 * self.stride + left / 8..];
                match rest.first_chunk_mut() {
                    // Bitboards past the row's end come out empty, and later rows overwrite theirs.
                    Some(next_eight) => *next_eight = eight,
                    None => rest.iter_mut().zip(eight).for_each(|(bitboard, bits)| *bitboard = bits),
                }
            }
        }
    }
}

/// Turns eight rows of 64 cells into eight bitboards. This transposes an 8×8 matrix of bytes, by swapping the
/// off-diagonal quarters of ever smaller squares.
#[inline(always)]
fn transpose_bytes(words: &mut [u64; 8]) {
    for (gap, keep) in [(4, 0x0000_0000_ffff_ffff), (2, 0x0000_ffff_0000_ffff), (1, 0x00ff_00ff_00ff_00ff)] {
        for upper in 0..8 {
            if upper & gap == 0 {
                let swapped = (words[upper] >> (8 * gap) ^ words[upper + gap]) & keep;
                words[upper] ^= swapped << (8 * gap);
                words[upper + gap] ^= swapped;
            }
        }
    }
}

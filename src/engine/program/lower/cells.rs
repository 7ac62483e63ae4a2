//! Lowers arithmetic on cell indexes, and on the offsets and directions between cells.

use super::lowerer::{Displacement, Lowerer};
use crate::base::grid::{Direction, Offset};
use crate::engine::ir::{ANY, Label, Word};
use crate::engine::program::memory::{COLS, ROWS};

/// An offset this short can be multiplied by a stride, or by a row or a column, without overflow.
pub(super) const NEAR: i64 = 1 << 16;

/// Packs a look-up table into one word, with four bits for each entry.
fn table(entries: impl Iterator<Item = i64>) -> i64 {
    entries.enumerate().map(|(place, entry)| entry << (4 * place)).sum()
}

impl Lowerer<'_> {
    pub fn rows(&self) -> Word {
        self.side(ROWS, self.shape.size.map(|size| size.rows), self.shape.frame.rows)
    }

    pub fn cols(&self) -> Word {
        self.side(COLS, self.shape.size.map(|size| size.cols), self.shape.frame.cols)
    }

    fn side(&self, address: usize, known: Option<usize>, most: usize) -> Word {
        known.map_or_else(|| self.ir.clamp(self.ir.load_fixed(address, 0), (1, most as i64)), Word::from)
    }

    pub fn area(&self) -> Word {
        self.ir.mul(self.rows(), self.cols())
    }

    /// Returns a mask that covers every cell index.
    pub fn cell_mask(&self) -> i64 {
        self.layout.capacity.next_power_of_two() as i64 - 1
    }

    /// Masks a word that is known to be a cell, so that the builder knows its range.
    pub fn as_cell(&self, word: Word) -> Word {
        self.ir.and(word, self.cell_mask())
    }

    pub fn row(&self, cell: Word) -> Word {
        self.ir.shr(cell, self.layout.stride_bits as usize)
    }

    pub fn col(&self, cell: Word) -> Word {
        self.ir.and(cell, self.layout.stride() - 1)
    }

    pub fn offset_between(&self, from: Word, to: Word) -> Displacement {
        let (dy, dx) = (self.ir.sub(self.row(to), self.row(from)), self.ir.sub(self.col(to), self.col(from)));
        Displacement { anchor: Some((from, to, [0, 0])), ..Displacement::new(dy, dx) }
    }

    /// Returns the cell at an offset from `from`, or jumps to `outside` if there is none.
    pub fn cell_at(&mut self, from: Word, by: Displacement, outside: Label) -> Word {
        if let Some((origin, cell, [dy, dx])) = by.anchor
            && origin == from
        {
            return self.cell_at(cell, Displacement::new(dy, dx), outside);
        }
        let (ir, stride_bits) = (self.ir, self.layout.stride_bits as usize);
        if by.constant() == Some([0, 0]) {
            return from;
        }
        if by.dx.constant() == Some(0) && by.dy.is_within(-NEAR, NEAR) && !self.rule.wrap {
            let cell = ir.add(from, ir.mul(by.dy, self.layout.stride()));
            return ir.below(cell, ir.shl(self.rows(), stride_bits), outside);
        }
        let row_start = match by.dy.constant() {
            Some(0) => ir.and(from, self.cell_mask() >> stride_bits << stride_bits),
            _ => ir.shl(self.along(self.row(from), by.dy, self.rows(), outside), stride_bits),
        };
        ir.or(row_start, self.along(self.col(from), by.dx, self.cols(), outside))
    }

    /// Moves a coordinate along one axis of the room, and wraps it or jumps to `outside` at the edge. A sum that
    /// overflows also lands outside the room.
    fn along(&self, from: Word, by: Word, length: Word, outside: Label) -> Word {
        let ir = self.ir;
        if by.constant() == Some(0) {
            return from;
        }
        if !self.rule.wrap {
            return ir.below(ir.add(from, by), length, outside);
        }
        let by = if by.is_within(-1, 1) { by } else { self.divide(by, length).1 };
        let (sum, to) = (ir.add(from, by), ir.variable(ir.add(from, by), ANY));
        ir.when_rarely(ir.not(ir.lt_unsigned(sum, length)), || {
            ir.set(to, ir.select(ir.lt(sum, 0), ir.add(sum, length), ir.sub(sum, length)));
        });
        ir.and(ir.release(to), (length.range().1 as u64).next_power_of_two() as i64 - 1)
    }

    /// Returns the offset of a direction, which is given in eighths of a turn from north and taken modulo 8.
    pub fn facing(&self, eighths: Word) -> Displacement {
        let (ir, direction) = (self.ir, self.ir.and(eighths, 7));
        let part = |of: fn(Offset) -> i64| {
            let [plus, minus] = [1, -1].map(|sign| {
                let signed = Direction::all(8).filter(|direction| of(direction.offset()) == sign);
                ir.and(ir.shr(signed.map(|direction| 1 << direction.eighths()).sum::<i64>(), direction), 1)
            });
            ir.sub(plus, minus)
        };
        Displacement { direction: Some(direction), ..Displacement::new(part(|by| by.dy), part(|by| by.dx)) }
    }

    /// Returns the direction of an offset in eighths of a turn from north. It bails out if the offset is not a
    /// direction.
    pub fn direction_of(&self, offset: Displacement) -> Word {
        let ir = self.ir;
        offset.direction.unwrap_or_else(|| {
            let [row, col] = [offset.dy, offset.dx].map(|part| ir.below(ir.add(part, 1), 3, self.bailout));
            let offsets = (0..9).map(|place| Offset { dy: place / 3 - 1, dx: place % 3 - 1 });
            let table = table(offsets.map(|by| Direction::of(by).map_or(8, |direction| direction.eighths() as i64)));
            ir.below(ir.and(ir.shr(table, ir.shl(ir.add(ir.mul(row, 3), col), 2)), 15), 8, self.bailout)
        })
    }
}

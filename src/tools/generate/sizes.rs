//! The sizes that made rooms may have, and the wall round them.

use super::dice::Dice;
use crate::base::grid::{Cell, Size};
use crate::language::room::{Drawing, SymbolId};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sizes {
    pub least: Size,
    pub most: Size,
    pub is_square: bool,
}

impl Sizes {
    pub fn between(least: Size, most: Size) -> Self {
        Self { least, most, is_square: false }
    }

    pub fn contains(self, Size { rows, cols }: Size) -> bool {
        let fits =
            (self.least.rows..=self.most.rows).contains(&rows) && (self.least.cols..=self.most.cols).contains(&cols);
        fits && (rows == cols || !self.is_square)
    }

    /// One with at least `cells` cells, which the largest must have.
    pub fn draw(self, cells: usize, dice: &mut Dice) -> Size {
        let mut between = |least: usize, most: usize| least + dice.below(most - least + 1);
        if self.is_square {
            let side = between(self.least.rows.max(cells.saturating_sub(1).isqrt() + 1), self.most.rows);
            return Size { rows: side, cols: side };
        }
        let rows = between(self.least.rows.max(cells.div_ceil(self.most.cols)), self.most.rows);
        Size { rows, cols: between(self.least.cols.max(cells.div_ceil(rows)), self.most.cols) }
    }

    /// Those with at least `cells` cells, the smallest first. Only sides of up to 64 more than the least are given.
    pub fn by_area(self, cells: usize) -> Vec<Size> {
        let sides = |least: usize, most: usize| least..=most.min(least + 64);
        let rows = sides(self.least.rows, self.most.rows);
        let all = rows.flat_map(|rows| sides(self.least.cols, self.most.cols).map(move |cols| Size { rows, cols }));
        let mut sizes: Vec<_> = all.filter(|&size| size.area() >= cells && self.contains(size)).collect();
        sizes.sort_by_key(|size| size.area());
        sizes
    }
}

/// Whether the outermost cells of a room are wall. The room is then made two cells shorter and narrower, and put inside them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Border(pub bool);

impl Border {
    fn width(self) -> usize {
        self.0.into()
    }

    /// The sizes that are left inside it. The error says that there are none.
    pub fn inside(self, sizes: Sizes) -> Result<Sizes, String> {
        if sizes.most.rows.min(sizes.most.cols) <= 2 * self.width() {
            return Err(format!("--border: a room of {} has no cell inside its border", sizes.most));
        }
        let side = |length: usize| length.saturating_sub(2 * self.width()).max(1);
        let inside = |size: Size| Size { rows: side(size.rows), cols: side(size.cols) };
        Ok(Sizes { least: inside(sizes.least), most: inside(sizes.most), ..sizes })
    }

    /// The size of the whole room.
    pub fn around(self, inside: Size) -> Size {
        Size { rows: inside.rows + 2 * self.width(), cols: inside.cols + 2 * self.width() }
    }

    /// Where a cell of the inside lies in the whole room.
    pub fn cell(self, cell: Cell) -> Cell {
        Cell { row: cell.row + self.width() as i64, col: cell.col + self.width() as i64 }
    }

    /// The same for a cell's place in reading order.
    #[inline]
    pub fn index(self, inside: Size, index: usize) -> usize {
        if self.0 { self.around(inside).index(self.cell(inside.cell(index))) } else { index }
    }

    /// Whether a cell of the whole room is part of it.
    pub fn contains(self, whole: Size, cell: Cell) -> bool {
        self.0 && ([0, whole.rows as i64 - 1].contains(&cell.row) || [0, whole.cols as i64 - 1].contains(&cell.col))
    }

    pub fn draw(self, drawing: &mut Drawing, wall: SymbolId) {
        let size = drawing.size();
        if self.0 {
            for cell in size.cells().filter(|&cell| self.contains(size, cell)) {
                drawing.set(size.index(cell), wall);
            }
        }
    }
}

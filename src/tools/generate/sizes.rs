//! The sizes that generated rooms may have, and the optional wall around them.

use super::rng::SeededRng;
use crate::base::grid::{Cell, Size};
use crate::language::room::{Drawing, SymbolId};

/// An inclusive range of room sizes, which may be limited to squares.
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

    /// Draws a random size with at least `cells` cells. The largest size must have that many.
    pub fn draw(self, cells: usize, rng: &mut SeededRng) -> Size {
        let mut between = |least: usize, most: usize| least + rng.below(most - least + 1);
        if self.is_square {
            let side = between(self.least.rows.max(cells.saturating_sub(1).isqrt() + 1), self.most.rows);
            return Size { rows: side, cols: side };
        }
        let rows = between(self.least.rows.max(cells.div_ceil(self.most.cols)), self.most.rows);
        Size { rows, cols: between(self.least.cols.max(cells.div_ceil(rows)), self.most.cols) }
    }

    /// Lists the sizes with at least `cells` cells, smallest first. Sides that exceed the minimum by more than 64 are
    /// left out.
    pub fn by_area(self, cells: usize) -> Vec<Size> {
        let sides = |least: usize, most: usize| least..=most.min(least + 64);
        let rows = sides(self.least.rows, self.most.rows);
        let all = rows.flat_map(|rows| sides(self.least.cols, self.most.cols).map(move |cols| Size { rows, cols }));
        let mut sizes: Vec<_> = all.filter(|&size| size.area() >= cells && self.contains(size)).collect();
        sizes.sort_by_key(|size| size.area());
        sizes
    }
}

/// Whether the outermost cells of a room are walls. If so, the interior is generated two cells shorter and narrower.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Border(pub bool);

impl Border {
    fn width(self) -> usize {
        self.0.into()
    }

    /// Returns the sizes of the interior, or an error if even the largest room has no interior.
    pub fn inside(self, sizes: Sizes) -> Result<Sizes, String> {
        if sizes.most.rows.min(sizes.most.cols) <= 2 * self.width() {
            return Err(format!("--border: a room of {} has no cell inside its border", sizes.most));
        }
        let side = |length: usize| length.saturating_sub(2 * self.width()).max(1);
        let inside = |size: Size| Size { rows: side(size.rows), cols: side(size.cols) };
        Ok(Sizes { least: inside(sizes.least), most: inside(sizes.most), ..sizes })
    }

    /// Returns the size of the whole room, given that of its interior.
    pub fn around(self, inside: Size) -> Size {
        Size { rows: inside.rows + 2 * self.width(), cols: inside.cols + 2 * self.width() }
    }

    /// Converts a cell of the interior to a cell of the whole room.
    pub fn cell(self, cell: Cell) -> Cell {
        Cell { row: cell.row + self.width() as i64, col: cell.col + self.width() as i64 }
    }

    /// Converts an index into the interior to an index into the whole room. Both are in reading order.
    #[inline]
    pub fn index(self, inside: Size, index: usize) -> usize {
        if self.0 { self.around(inside).index(self.cell(inside.cell(index))) } else { index }
    }

    /// Returns whether a cell of the whole room lies on the border.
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

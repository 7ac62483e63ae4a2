//! The sizes that made rooms may have.

use super::dice::Dice;
use crate::base::grid::Size;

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

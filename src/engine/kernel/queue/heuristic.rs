//! A lower bound on the distance to the goals, derived from the moves.
//!
//! Give a price to crossing one row and to crossing one column, such that no move weighs less than the price of its
//! displacement. Then no path weighs less than the price of the displacement between its ends. Two such pairs of prices
//! are used, one that maximizes the price of a row and one that of a column, and the greater bound counts. This gives
//! the Manhattan distance for orthogonal steps, and the octile distance when diagonals are allowed.

use crate::base::grid::{Cell, Offset, Size};

#[derive(Clone, Copy, Default)]
pub(super) struct Prices {
    row: u64,
    col: u64,
}

/// The least weight of a move, for each absolute displacement in rows and columns.
#[derive(Default)]
pub(super) struct MinWeights(Vec<([u64; 2], u64)>);

impl MinWeights {
    pub fn note(&mut self, by: Offset, weight: u64) {
        let covers = [by.dy.unsigned_abs(), by.dx.unsigned_abs()];
        match self.0.iter_mut().find(|(known, _)| *known == covers) {
            Some((_, least)) => *least = weight.min(*least),
            None => self.0.push((covers, weight)),
        }
    }

    pub fn prices(&self) -> [Prices; 2] {
        let [row, col] = self.favouring(0, 1);
        let rows_first = Prices { row, col };
        let [col, row] = self.favouring(1, 0);
        [rows_first, Prices { row, col }]
    }

    /// Returns the highest valid price for the axis `first`, and then the highest that this leaves for `second`.
    fn favouring(&self, first: usize, second: usize) -> [u64; 2] {
        let moves = || self.0.iter();
        let for_first = moves().filter_map(|(covers, weight)| weight.checked_div(covers[first])).min().unwrap_or(0);
        let left_over =
            moves().filter_map(|(covers, weight)| (weight - for_first * covers[first]).checked_div(covers[second]));
        [for_first, left_over.min().unwrap_or(0)]
    }
}

/// A lower bound on the distance to the goals' bounding rectangle. The default is zero everywhere.
#[derive(Clone, Copy, Default)]
pub(super) struct Heuristic {
    top_left: Cell,
    bottom_right: Cell,
    prices: [Prices; 2],
}

impl Heuristic {
    /// Builds the heuristic, or returns `None` if it would be zero everywhere or could reach `too_heavy`. The goals
    /// must be in reading order.
    pub fn new(goals: &[Cell], size: Size, prices: [Prices; 2], too_heavy: u64) -> Option<Self> {
        let cols = || goals.iter().map(|goal| goal.col);
        let top_left = Cell { row: goals.first()?.row, col: cols().min()? };
        let bottom_right = Cell { row: goals.last()?.row, col: cols().max()? };
        let max_price = prices.iter().map(|prices| prices.row.max(prices.col)).max()?;
        let greatest = max_price.checked_mul((size.rows + size.cols) as u64)?;
        (1..too_heavy).contains(&greatest).then_some(Self { top_left, bottom_right, prices })
    }

    #[inline(always)]
    pub fn at(&self, Cell { row, col }: Cell) -> u64 {
        let rows = (self.top_left.row - row).max(row - self.bottom_right.row).max(0) as u64;
        let cols = (self.top_left.col - col).max(col - self.bottom_right.col).max(0) as u64;
        let [a, b] = self.prices;
        (a.row * rows + a.col * cols).max(b.row * rows + b.col * cols)
    }
}

//! A lower bound on the distance to the goals, derived from the moves.
//!
//! Put a price on a row and on a column, so that no move weighs less than the rows and columns that it covers. Then no
//! path weighs less than those between its ends. There are two such price lists, one that charges rows all it can and
//! one that charges columns, and the greater bound counts. For steps to the sides this is the Manhattan distance; with
//! diagonals, the octile one.

use crate::base::grid::{Cell, Offset, Size};

#[derive(Clone, Copy, Default)]
pub(super) struct Prices {
    row: u64,
    col: u64,
}

/// The least weight of a move, for each number of rows and columns that moves cover.
#[derive(Default)]
pub(super) struct Lightest(Vec<([u64; 2], u64)>);

impl Lightest {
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

    /// The most that one axis can be charged, and then the other.
    fn favouring(&self, first: usize, second: usize) -> [u64; 2] {
        let moves = || self.0.iter();
        let for_first = moves().filter_map(|(covers, weight)| weight.checked_div(covers[first])).min().unwrap_or(0);
        let left_over =
            moves().filter_map(|(covers, weight)| (weight - for_first * covers[first]).checked_div(covers[second]));
        [for_first, left_over.min().unwrap_or(0)]
    }
}

/// The bound for the rectangle around the goals. The default is zero everywhere.
#[derive(Clone, Copy, Default)]
pub(super) struct Heuristic {
    top_left: Cell,
    bottom_right: Cell,
    prices: [Prices; 2],
}

impl Heuristic {
    /// `None` if it would be zero everywhere, or could come to `too_heavy`. The goals are in reading order.
    pub fn new(goals: &[Cell], size: Size, prices: [Prices; 2], too_heavy: u64) -> Option<Self> {
        let cols = || goals.iter().map(|goal| goal.col);
        let top_left = Cell { row: goals.first()?.row, col: cols().min()? };
        let bottom_right = Cell { row: goals.last()?.row, col: cols().max()? };
        let dearest = prices.iter().map(|prices| prices.row.max(prices.col)).max()?;
        let greatest = dearest.checked_mul((size.rows + size.cols) as u64)?;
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

//! The walls of each shape of room, in reading order.

use super::dice::Dice;
use crate::base::decimal::Decimal;
use crate::base::grid::{Cell, Direction, Size};

const SMOOTHING_ROUNDS: usize = 4;

pub(super) fn scatter(size: Size, walls: Decimal, dice: &mut Dice) -> Vec<bool> {
    (0..size.area()).map(|_| dice.chance(walls)).collect()
}

fn neighbours(size: Size, cell: Cell, headings: u8, distance: i64) -> impl Iterator<Item = Cell> {
    Direction::all(headings).filter_map(move |side| size.cell_at(cell, side.offset().checked_mul(distance)?, false))
}

/// A depth-first maze on the cells with even row and column. An even size leaves its last row or column as wall.
pub(super) fn maze(size: Size, loops: Decimal, dice: &mut Dice) -> Vec<bool> {
    let mut walls = vec![true; size.area()];
    let mut trail = vec![Cell::default()];
    walls[0] = false;
    while let Some(&cell) = trail.last() {
        let closed = || neighbours(size, cell, 4, 2).filter(|&next| walls[size.index(next)]);
        let Some(next) = closed().nth(dice.below(closed().count())) else {
            trail.pop();
            continue;
        };
        walls[size.index(next)] = false;
        walls[(size.index(cell) + size.index(next)) / 2] = false;
        trail.push(next);
    }
    let has_two_sides = |at: i64, length: usize| at % 2 == 0 || at + 1 < length as i64;
    for cell in size.cells().filter(|cell| {
        (cell.row + cell.col) % 2 == 1 && has_two_sides(cell.row, size.rows) && has_two_sides(cell.col, size.cols)
    }) {
        walls[size.index(cell)] &= !dice.chance(loops);
    }
    walls
}

/// Scattered walls, smoothed by majority, with all but the largest cavern filled in.
pub(super) fn cave(size: Size, share: Decimal, dice: &mut Dice) -> Vec<bool> {
    let mut walls = scatter(size, share, dice);
    for _ in 0..SMOOTHING_ROUNDS {
        let is_wall = |cell| {
            let block = || neighbours(size, cell, 8, 1).chain([cell]);
            2 * block().filter(|&near| walls[size.index(near)]).count() >= block().count()
        };
        walls = size.cells().map(is_wall).collect();
    }
    let mut largest = Vec::new();
    for first in size.cells() {
        let mut claim = |cell: &Cell| !std::mem::replace(&mut walls[size.index(*cell)], true);
        let (mut cavern, mut done) = (Vec::from_iter(Some(first).filter(&mut claim)), 0);
        while let Some(&cell) = cavern.get(done) {
            cavern.extend(neighbours(size, cell, 4, 1).filter(&mut claim));
            done += 1;
        }
        largest = std::cmp::max_by_key(cavern, largest, Vec::len);
    }
    largest.iter().for_each(|&cell| walls[size.index(cell)] = false);
    walls
}

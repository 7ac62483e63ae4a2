//! Generates the walls of each shape of room. The result says of each cell, in reading order, whether it is a wall.

use super::rng::SeededRng;
use crate::base::budget::Budget;
use crate::base::decimal::Decimal;
use crate::base::grid::{Cell, Direction, Size};
use crate::base::outcome::Limit;

const SMOOTHING_ROUNDS: usize = 4;

pub(super) fn scatter(size: Size, walls: Decimal, rng: &mut SeededRng, budget: &Budget) -> Result<Vec<bool>, Limit> {
    each_cell(size, budget, |_| rng.chance(walls))
}

fn each_cell(size: Size, budget: &Budget, mut is_wall: impl FnMut(Cell) -> bool) -> Result<Vec<bool>, Limit> {
    let mut walls = Vec::with_capacity(size.area());
    for row in 0..size.rows as i64 {
        walls.extend((0..size.cols as i64).map(|col| is_wall(Cell { row, col })));
        budget.tick(size.cols as u64)?;
    }
    Ok(walls)
}

fn neighbours(size: Size, cell: Cell, headings: u8, distance: i64) -> impl Iterator<Item = Cell> {
    Direction::all(headings).filter_map(move |side| size.cell_at(cell, side.offset().checked_mul(distance)?, false))
}

/// Carves a maze by depth-first search on the cells with even row and column, and then removes each remaining wall
/// between two of those cells with probability `loops`. An even size leaves its last row or column as wall.
pub(super) fn maze(size: Size, loops: Decimal, rng: &mut SeededRng, budget: &Budget) -> Result<Vec<bool>, Limit> {
    let mut walls = vec![true; size.area()];
    let mut trail = vec![0u32];
    walls[0] = false;
    while let Some(cell) = trail.last().map(|&index| size.cell(index as usize)) {
        budget.tick(1)?;
        let closed = || neighbours(size, cell, 4, 2).filter(|&next| walls[size.index(next)]);
        let Some(next) = closed().nth(rng.below(closed().count())) else {
            trail.pop();
            continue;
        };
        walls[size.index(next)] = false;
        walls[(size.index(cell) + size.index(next)) / 2] = false;
        trail.push(size.index(next) as u32);
    }
    let has_two_sides = |at: i64, length: usize| at % 2 == 0 || at + 1 < length as i64;
    for cell in size.cells() {
        if (cell.row + cell.col) % 2 == 1 && has_two_sides(cell.row, size.rows) && has_two_sides(cell.col, size.cols) {
            walls[size.index(cell)] &= !rng.chance(loops);
        }
    }
    Ok(walls)
}

/// Makes a cave with a cellular automaton. It scatters walls, repeatedly gives each cell the majority value of its 3×3
/// block, and then fills in all but the largest cavern.
pub(super) fn cave(size: Size, share: Decimal, rng: &mut SeededRng, budget: &Budget) -> Result<Vec<bool>, Limit> {
    let mut walls = scatter(size, share, rng, budget)?;
    for _ in 0..SMOOTHING_ROUNDS {
        let is_wall = |cell| {
            let block = || neighbours(size, cell, 8, 1).chain([cell]);
            2 * block().filter(|&near| walls[size.index(near)]).count() >= block().count()
        };
        walls = each_cell(size, budget, is_wall)?;
    }
    // Every cavern is filled in as it is measured, and the largest is then opened again.
    let mut largest = Vec::new();
    for first in 0..size.area() {
        let mut claim = |index: &u32| !std::mem::replace(&mut walls[*index as usize], true);
        let (mut cavern, mut done) = (Vec::from_iter(Some(first as u32).filter(&mut claim)), 0);
        while let Some(&index) = cavern.get(done) {
            let around = neighbours(size, size.cell(index as usize), 4, 1).map(|cell| size.index(cell) as u32);
            cavern.extend(around.filter(&mut claim));
            done += 1;
            budget.tick(1)?;
        }
        largest = std::cmp::max_by_key(cavern, largest, Vec::len);
    }
    for index in largest {
        walls[index as usize] = false;
    }
    Ok(walls)
}

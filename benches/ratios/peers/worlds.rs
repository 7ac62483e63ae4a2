//! The usual solvers for rooms in which more than the agent moves.

use std::collections::VecDeque;

use super::ordinary::bfs;
use super::room::{Cell, Room, SIDES, plus};

pub const BODY: i32 = 11;
const ANT_TICKS: u32 = 200_000;
const LIFE_TICKS: u32 = 100;

fn cells(room: &Room) -> impl Iterator<Item = Cell> + use<> {
    let cols = room.cols;
    (0..room.rows).flat_map(move |row| (0..cols).map(move |col| (row, col)))
}

fn index(room: &Room, (row, col): Cell) -> usize {
    (row * room.cols + col) as usize
}

fn cell(room: &Room, index: usize) -> Cell {
    (index as i32 / room.cols, index as i32 % room.cols)
}

/// With prefix sums of the walls.
pub fn wide_robot(room: &Room) -> Option<u32> {
    let at = |row: i32, col: i32| (row * (room.cols + 1) + col) as usize;
    let mut sums = vec![0; at(room.rows + 1, 0)];
    for (row, col) in cells(room) {
        sums[at(row + 1, col + 1)] = sums[at(row, col + 1)] + sums[at(row + 1, col)] - sums[at(row, col)]
            + i32::from(room.at((row, col)) == b'#');
    }
    bfs(room, 1, 0, |bfs, cell, _| {
        for next @ (row, col) in SIDES.map(|side| plus(cell, side)) {
            let (below, beside) = (row + BODY, col + BODY);
            let is_inside = row >= 0 && col >= 0 && below <= room.rows && beside <= room.cols;
            if is_inside && sums[at(below, beside)] + sums[at(row, col)] == sums[at(row, beside)] + sums[at(below, col)]
            {
                bfs.visit(next, 0);
            }
        }
        cell == room.goal
    })
}

/// One search for the fire, and one for the agent.
pub fn escape_fire(room: &Room) -> Option<u32> {
    let mut burns = vec![u32::MAX; (room.rows * room.cols) as usize];
    let mut queue: VecDeque<_> = cells(room).filter(|&cell| room.at(cell) == b'*').collect();
    queue.iter().for_each(|&cell| burns[index(room, cell)] = 0);
    while let Some(cell) = queue.pop_front() {
        for next in SIDES.map(|side| plus(cell, side)) {
            if room.is_free(next) && burns[index(room, next)] == u32::MAX {
                burns[index(room, next)] = burns[index(room, cell)] + 1;
                queue.push_back(next);
            }
        }
    }
    bfs(room, 1, 0, |bfs, cell @ (row, col), _| {
        for next in SIDES.map(|side| plus(cell, side)) {
            if room.is_free(next) && bfs.steps < burns[index(room, next)] {
                bfs.visit(next, 0);
            }
        }
        row == 0 || col == 0 || row == room.rows - 1 || col == room.cols - 1
    })
}

/// A state is a cell and the time, in the storms' period. A storm is looked for where it would have begun.
pub fn blizzards(room: &Room) -> Option<u32> {
    let (high, wide) = (room.rows - 2, room.cols - 2);
    let period = (1..).map(|times| times * wide).find(|period| period % high == 0).unwrap();
    bfs(room, period as usize, 0, |bfs, cell, time| {
        let time = (time as i32 + 1) % period;
        for next @ (row, col) in SIDES.into_iter().chain([(0, 0)]).map(|side| plus(cell, side)) {
            let above = |by: i32| room.at((1 + (row - 1 + by).rem_euclid(high), col));
            let beside = |by: i32| room.at((row, 1 + (col - 1 + by).rem_euclid(wide)));
            let is_calm =
                || above(-time) != b'v' && above(time) != b'^' && beside(-time) != b'>' && beside(time) != b'<';
            if room.is_free(next) && (row == 0 || row > high || is_calm()) {
                bfs.visit(next, time as usize);
            }
        }
        cell.0 == room.rows - 1
    })
}

/// On two grids of bytes with a margin. Gives the cells alive.
pub fn life(room: &Room) -> Option<u32> {
    let stride = room.cols as usize + 2;
    let mut now = vec![0u8; stride * (room.rows as usize + 2)];
    cells(room).for_each(|(row, col)| {
        now[(row as usize + 1) * stride + col as usize + 1] = (room.at((row, col)) == b'#').into()
    });
    let mut next = now.clone();
    for _ in 0..LIFE_TICKS {
        for row in 1..=room.rows as usize {
            for at in row * stride + 1..(row + 1) * stride - 1 {
                let three = |middle: usize| now[middle - 1] + now[middle] + now[middle + 1];
                let neighbours = three(at - stride) + now[at - 1] + now[at + 1] + three(at + stride);
                next[at] = (neighbours == 3 || neighbours == 2 && now[at] == 1).into();
            }
        }
        std::mem::swap(&mut now, &mut next);
    }
    Some(now.iter().map(|&alive| u32::from(alive)).sum())
}

/// Gives the black cells.
pub fn langtons_ant(room: &Room) -> Option<u32> {
    let mut black: Vec<_> = cells(room).map(|cell| room.at(cell) == b'#').collect();
    let (mut at, mut heading) = (room.start, room.heading);
    for _ in 0..ANT_TICKS {
        let is_black = &mut black[index(room, at)];
        heading = (heading + if *is_black { 3 } else { 1 }) % 4;
        *is_black = !*is_black;
        let (row, col) = plus(at, SIDES[heading]);
        at = ((row + room.rows) % room.rows, (col + room.cols) % room.cols);
    }
    Some(black.iter().filter(|&&is_black| is_black).count() as u32)
}

/// The layer is the two helpers' cells, the lesser first.
pub fn ricochet(room: &Room) -> Option<u32> {
    let area = (room.rows * room.cols) as usize;
    let layer = |a: Cell, b: Cell| index(room, a.min(b)) * area + index(room, a.max(b));
    let helpers: Vec<_> = cells(room).filter(|&cell| room.at(cell) == b'o').collect();
    bfs(room, area * area, layer(helpers[0], helpers[1]), |bfs, agent, both| {
        let robots = [agent, cell(room, both / area), cell(room, both % area)];
        for (robot, side) in (0..3).flat_map(|robot| SIDES.map(|side| (robot, side))) {
            let mut moved = robots;
            while room.is_free(plus(moved[robot], side)) && !robots.contains(&plus(moved[robot], side)) {
                moved[robot] = plus(moved[robot], side);
            }
            bfs.visit(moved[0], layer(moved[1], moved[2]));
        }
        agent == room.goal
    })
}

/// The layer is the minotaur's cell.
pub fn minotaur(room: &Room) -> Option<u32> {
    let first = cells(room).position(|cell| room.at(cell) == b'M').unwrap();
    bfs(room, (room.rows * room.cols) as usize, first, |bfs, agent, layer| {
        let lunge = |from: Cell, prey: Cell| {
            let (across, along) =
                (plus(from, (0, (prey.1 - from.1).signum())), plus(from, ((prey.0 - from.0).signum(), 0)));
            [across, along].into_iter().find(|&to| to != from && room.is_free(to)).unwrap_or(from)
        };
        for next in SIDES.into_iter().chain([(0, 0)]).map(|side| plus(agent, side)).filter(|&next| room.is_free(next)) {
            let minotaur = lunge(lunge(cell(room, layer), next), next);
            if minotaur != next {
                bfs.visit(next, index(room, minotaur));
            }
        }
        agent == room.goal
    })
}

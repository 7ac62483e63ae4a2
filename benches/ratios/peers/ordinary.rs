//! The usual solvers: a queue or a binary heap of tuples, and an array allocated for each room.
//!
//! The two drivers are generic and inlined, so each rule compiles to the loop that one would write out for it.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::room::{Cell, Room, SIDES, cell, numbers, plus, side};

pub struct Bfs<'a> {
    room: &'a Room<'a>,
    layers: usize,
    seen: Vec<bool>,
    queue: VecDeque<(Cell, u32, u32)>,
    pub steps: u32,
}

impl Bfs<'_> {
    #[inline(always)]
    pub fn visit(&mut self, cell: Cell, layer: usize) {
        let seen = &mut self.seen[(cell.0 * self.room.cols + cell.1) as usize * self.layers + layer];
        if !*seen {
            *seen = true;
            self.queue.push_back((cell, layer as u32, self.steps));
        }
    }
}

/// A state is a cell and one of `layers`. `expand` visits its successors, or says that it is the goal.
#[inline(always)]
pub fn bfs(
    room: &Room,
    layers: usize,
    first: usize,
    mut expand: impl FnMut(&mut Bfs, Cell, usize) -> bool,
) -> Option<u32> {
    let mut bfs = Bfs {
        room,
        layers,
        seen: vec![false; (room.rows * room.cols) as usize * layers],
        queue: VecDeque::new(),
        steps: 0,
    };
    bfs.visit(room.start, first);
    while let Some((cell, layer, steps)) = bfs.queue.pop_front() {
        bfs.steps = steps + 1;
        if expand(&mut bfs, cell, layer as usize) {
            return Some(steps);
        }
    }
    None
}

#[inline(always)]
fn leaping<const N: usize>(room: &Room, leaps: [Cell; N], mut is_goal: impl FnMut(Cell, u32) -> bool) -> Option<u32> {
    bfs(room, 1, 0, |bfs, cell, _| {
        for leap in leaps {
            if room.is_free(plus(cell, leap)) {
                bfs.visit(plus(cell, leap), 0);
            }
        }
        is_goal(cell, bfs.steps - 1)
    })
}

pub fn turn_and_advance(room: &Room) -> Option<u32> {
    bfs(room, 4, room.heading, |bfs, cell, heading| {
        bfs.visit(cell, (heading + 1) % 4);
        bfs.visit(cell, (heading + 3) % 4);
        let mut next = cell;
        for _ in 0..3 {
            next = plus(next, SIDES[heading]);
            if !room.is_free(next) {
                break;
            }
            bfs.visit(next, heading);
        }
        cell == room.goal && heading == room.goal_heading
    })
}

pub fn four_way(room: &Room) -> Option<u32> {
    leaping(room, SIDES, |cell, _| cell == room.goal)
}

pub fn wrapping(room: &Room) -> Option<u32> {
    bfs(room, 1, 0, |bfs, cell, _| {
        for (row, col) in SIDES.map(|side| plus(cell, side)) {
            let next = ((row + room.rows) % room.rows, (col + room.cols) % room.cols);
            if room.at(next) != b'#' {
                bfs.visit(next, 0);
            }
        }
        cell == room.goal
    })
}

pub fn one_way_streets(room: &Room) -> Option<u32> {
    bfs(room, 1, 0, |bfs, cell @ (row, col), _| {
        for next in [(row, col + 1 - 2 * (row % 2)), (row + 1 - 2 * (col % 2), col)] {
            if room.is_free(next) {
                bfs.visit(next, 0);
            }
        }
        cell == room.goal
    })
}

pub fn slide(room: &Room) -> Option<u32> {
    bfs(room, 1, 0, |bfs, cell, _| {
        for side in SIDES {
            let mut end = cell;
            while room.is_free(plus(end, side)) {
                end = plus(end, side);
            }
            bfs.visit(end, 0);
        }
        cell == room.goal
    })
}

pub fn knight(room: &Room) -> Option<u32> {
    leaping(room, [(-2, -1), (-2, 1), (-1, 2), (1, 2), (2, 1), (2, -1), (1, -2), (-1, -2)], |cell, _| cell == room.goal)
}

/// The steps to the goal, from a search that does not end there.
pub fn whole_room(room: &Room) -> Option<u32> {
    let mut to_goal = None;
    leaping(room, SIDES, |cell, steps| {
        to_goal = to_goal.or((cell == room.goal).then_some(steps));
        false
    });
    to_goal
}

pub fn flood(room: &Room) -> String {
    let (mut cells, mut farthest) = (0, 0);
    leaping(room, SIDES, |_, steps| {
        (cells, farthest) = (cells + 1, steps);
        false
    });
    format!("{cells},{farthest}")
}

pub fn monocycle(room: &Room) -> Option<u32> {
    bfs(room, 20, room.heading, |bfs, cell, layer| {
        let (colour, heading) = (layer / 4, layer % 4);
        bfs.visit(cell, 4 * colour + (heading + 1) % 4);
        bfs.visit(cell, 4 * colour + (heading + 3) % 4);
        if room.is_free(plus(cell, SIDES[heading])) {
            bfs.visit(plus(cell, SIDES[heading]), (layer + 4) % 20);
        }
        cell == room.goal && layer == room.goal_heading
    })
}

/// Steps to each side. `enter` gives the state that entering a cell leads to, if it can be entered.
#[inline(always)]
fn stepping(room: &Room, layers: usize, enter: impl Fn(Cell, usize) -> Option<(Cell, usize)>) -> Option<u32> {
    bfs(room, layers, 0, |bfs, cell, layer| {
        for next in SIDES.map(|side| plus(cell, side)) {
            if room.contains(next)
                && let Some((next, layer)) = enter(next, layer)
            {
                bfs.visit(next, layer);
            }
        }
        cell == room.goal
    })
}

pub fn break_walls(room: &Room) -> Option<u32> {
    stepping(room, 2, |cell, broken| {
        Some((cell, broken + usize::from(room.at(cell) == b'#'))).filter(|&(_, broken)| broken < 2)
    })
}

pub fn keys_and_doors(room: &Room) -> Option<u32> {
    stepping(room, 64, |cell, keys| match room.at(cell) {
        b'#' => None,
        door @ b'A'..=b'F' if keys >> (door - b'A') & 1 == 0 => None,
        key @ b'a'..=b'f' => Some((cell, keys | 1 << (key - b'a'))),
        _ => Some((cell, keys)),
    })
}

pub fn portals(room: &Room) -> Option<u32> {
    stepping(room, 1, |cell, _| match room.at(cell) {
        b'#' => None,
        b'.' => Some((cell, 0)),
        letter => {
            let mut ends = memchr::memchr_iter(letter, room.text)
                .map(|at| (at as i32 / (room.cols + 1), at as i32 % (room.cols + 1)));
            ends.find(|&end| end != cell).map(|end| (end, 0))
        }
    })
}

struct Dijkstra<'a> {
    room: &'a Room<'a>,
    layers: usize,
    costs: Vec<u32>,
    heap: BinaryHeap<Reverse<(u32, u32)>>,
    cost: u32,
}

impl Dijkstra<'_> {
    #[inline(always)]
    fn visit(&mut self, cell: Cell, layer: usize, cost: u32) {
        let (state, cost) = ((cell.0 * self.room.cols + cell.1) as usize * self.layers + layer, self.cost + cost);
        if cost < self.costs[state] {
            self.costs[state] = cost;
            self.heap.push(Reverse((cost, state as u32)));
        }
    }
}

#[inline(always)]
fn dijkstra(
    room: &Room,
    layers: usize,
    first: usize,
    mut expand: impl FnMut(&mut Dijkstra, Cell, usize) -> bool,
) -> Option<u32> {
    let costs = vec![u32::MAX; (room.rows * room.cols) as usize * layers];
    let mut search = Dijkstra { room, layers, costs, heap: BinaryHeap::new(), cost: 0 };
    search.visit(room.start, first, 0);
    while let Some(Reverse((cost, state))) = search.heap.pop() {
        let (at, layer) = ((state as usize / layers) as i32, state as usize % layers);
        search.cost = cost;
        if cost == search.costs[state as usize] && expand(&mut search, (at / room.cols, at % room.cols), layer) {
            return Some(cost);
        }
    }
    None
}

pub fn roll(room: &Room) -> Option<u32> {
    dijkstra(room, 1, 0, |search, cell, _| {
        for side in SIDES {
            let (mut end, mut length) = (cell, 0);
            while room.is_free(plus(end, side)) {
                (end, length) = (plus(end, side), length + 1);
            }
            search.visit(end, 0, length);
        }
        cell == room.goal
    })
}

pub fn terrain(room: &Room) -> Option<u32> {
    dijkstra(room, 1, 0, |search, cell, _| {
        for next in SIDES.map(|side| plus(cell, side)).into_iter().filter(|&next| room.contains(next)) {
            search.visit(next, 0, (room.at(next) - b'0').into());
        }
        cell == room.goal
    })
}

pub fn crucible(room: &Room) -> Option<u32> {
    dijkstra(room, 16, room.heading, |search, cell, layer| {
        let (run, heading) = (layer / 4, layer % 4);
        for (is_allowed, heading, run) in
            [(run < 3, heading, run + 1), (run > 0, (heading + 1) % 4, 1), (run > 0, (heading + 3) % 4, 1)]
        {
            let next = plus(cell, SIDES[heading]);
            if is_allowed && room.contains(next) {
                search.visit(next, 4 * run + heading, (room.at(next) - b'0').into());
            }
        }
        cell == room.goal && heading == room.goal_heading && run > 0
    })
}

pub fn costly_turns(room: &Room) -> Option<u32> {
    dijkstra(room, 4, room.heading, |search, cell, heading| {
        search.visit(cell, (heading + 1) % 4, 1000);
        search.visit(cell, (heading + 3) % 4, 1000);
        if room.is_free(plus(cell, SIDES[heading])) {
            search.visit(plus(cell, SIDES[heading]), heading, 1);
        }
        cell == room.goal && heading == room.goal_heading
    })
}

/// From the fields rows, cols, obstacles, start and order, to `ROW,COL,STEPS`.
pub fn cycle_on_block(fields: &[&[u8]]) -> String {
    let [rows, cols] = [0, 1].map(|field| numbers(fields[field]).next().unwrap());
    let (mut blocked, mut obstacles) = (vec![false; (rows * cols) as usize], numbers(fields[2]));
    while let (Some(row), Some(col)) = (obstacles.next(), obstacles.next()) {
        blocked[(row * cols + col) as usize] = true;
    }
    let order: [Cell; 4] = std::array::from_fn(|at| SIDES[side(fields[4][at])]);
    let (mut at, mut turn, mut failures, mut steps) = (cell(fields[3]), 0, 0, 0);
    blocked[(at.0 * cols + at.1) as usize] = true;
    while failures < 4 {
        let (row, col) = plus(at, order[turn % 4]);
        if row >= 0 && row < rows && col >= 0 && col < cols && !blocked[(row * cols + col) as usize] {
            blocked[(row * cols + col) as usize] = true;
            (at, failures, steps) = ((row, col), 0, steps + 1);
        } else {
            (turn, failures) = (turn + 1, failures + 1);
        }
    }
    format!("{},{},{steps}", at.0, at.1)
}

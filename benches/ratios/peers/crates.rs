//! Solvers on the `pathfinding` crate. Their successors come from arrays, so nothing is allocated for a state.

use pathfinding::prelude::{astar, bfs};

use super::room::{Cell, Room, SIDES, plus};

pub fn turn_and_advance(room: &Room) -> Option<u32> {
    let successors = |&(cell, heading): &(Cell, u8)| {
        let (dy, dx) = SIDES[usize::from(heading)];
        let ahead = (1..=3)
            .map(move |count| (plus(cell, (dy * count, dx * count)), heading))
            .take_while(|&(cell, _)| room.is_free(cell));
        [(cell, (heading + 1) % 4), (cell, (heading + 3) % 4)].into_iter().chain(ahead)
    };
    let path =
        bfs(&(room.start, room.heading as u8), successors, |&state| state == (room.goal, room.goal_heading as u8))?;
    Some(path.len() as u32 - 1)
}

pub fn octile(room: &Room) -> Option<String> {
    const STRAIGHT: u64 = 1_000_000_000;
    const DIAGONAL: u64 = 1_414_213_562;
    let successors = |&cell: &Cell| {
        let is_open = move |&(dy, dx): &Cell| {
            room.is_free(plus(cell, (dy, dx)))
                && (dy * dx == 0 || room.is_free(plus(cell, (dy, 0))) && room.is_free(plus(cell, (0, dx))))
        };
        let ways = [(-1, 0), (0, 1), (1, 0), (0, -1), (-1, 1), (1, 1), (1, -1), (-1, -1)];
        ways.into_iter()
            .filter(is_open)
            .map(move |(dy, dx)| (plus(cell, (dy, dx)), if dy * dx == 0 { STRAIGHT } else { DIAGONAL }))
    };
    let estimate = |&(row, col): &Cell| {
        let (rows, cols) = (u64::from(row.abs_diff(room.goal.0)), u64::from(col.abs_diff(room.goal.1)));
        rows.min(cols) * DIAGONAL + rows.abs_diff(cols) * STRAIGHT
    };
    let (_, cost) = astar(&room.start, successors, estimate, |&cell| cell == room.goal)?;
    Some(format!("{}.{:09}", cost / STRAIGHT, cost % STRAIGHT).trim_end_matches('0').trim_end_matches('.').to_owned())
}

/// A 10×10 level. A state is 128 bits: one for a box at each byte of the text, and the agent above them.
pub fn sokoban(text: &[u8], mut on_state: impl FnMut()) -> Option<u32> {
    const AGENT: u32 = 120;
    let cells = |symbols: &[u8]| {
        (0..text.len()).filter(|&at| symbols.contains(&text[at])).fold(0u128, |cells, at| cells | 1 << at)
    };
    let (walls, targets) = (cells(b"#"), cells(b".*+"));
    let successors = |&state: &u128| {
        on_state();
        let (agent, boxes) = ((state >> AGENT) as i32, state & ((1 << AGENT) - 1));
        [-11, 1, 11, -1].into_iter().filter_map(move |way| {
            let next = 1u128 << (agent + way);
            let pushed = if boxes & next == 0 { 0 } else { 1u128 << (agent + 2 * way) };
            (walls & next == 0 && (walls | boxes) & pushed == 0)
                .then(|| boxes & !next | pushed | ((agent + way) as u128) << AGENT)
        })
    };
    let start = cells(b"$*") | u128::from(cells(b"@+").trailing_zeros()) << AGENT;
    bfs(&start, successors, |&state| state & targets == targets).map(|path| path.len() as u32 - 1)
}

/// How many states a search of the level expands.
pub fn sokoban_states(text: &[u8]) -> usize {
    let mut states = 0;
    sokoban(text, || states += 1);
    states
}

//! The usual solvers for puzzles whose states do not fit an array. A state is one word, kept in a hash set.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

/// `expand` offers each successor of a state, or says that the state is the goal.
#[inline(always)]
fn bfs(start: u64, mut expand: impl FnMut(u64, &mut Vec<u64>) -> bool) -> Option<u32> {
    let (mut seen, mut queue, mut next) = (FxHashSet::from_iter([start]), VecDeque::from([(start, 0)]), Vec::new());
    while let Some((state, steps)) = queue.pop_front() {
        if expand(state, &mut next) {
            return Some(steps);
        }
        queue.extend(next.drain(..).filter(|&state| seen.insert(state)).map(|state| (state, steps + 1)));
    }
    None
}

/// An 8-puzzle. A state has four bits for each cell, and then the place of the gap.
pub fn sliding_tiles(text: &[u8]) -> Option<u32> {
    let pack = |text: &[u8]| {
        let tiles = text.iter().filter(|&&symbol| symbol != b'/').zip(0..);
        tiles.map(|(symbol, at)| if *symbol == b'0' { at << 36 } else { u64::from(symbol - b'0') << (4 * at) }).sum()
    };
    let goal = pack(b"123/456/780");
    bfs(pack(text), |state, next| {
        let (gap, tiles) = ((state >> 36) as i32, state & ((1 << 36) - 1));
        for (is_inside, by) in [(gap >= 3, -3), (gap % 3 < 2, 1), (gap < 6, 3), (gap % 3 > 0, -1)] {
            if is_inside {
                let tile = tiles >> (4 * (gap + by)) & 15;
                next.push(tiles ^ tile << (4 * (gap + by)) | tile << (4 * gap) | ((gap + by) as u64) << 36);
            }
        }
        state == goal
    })
}

struct Car {
    /// Its cells when it is at the top or the left of its lane, and how far one cell along shifts them.
    cells: u64,
    stride: u64,
    length: u64,
}

/// A 6×6 level. A state has three bits for each car, which give its place in its lane.
pub fn rush_hour(text: &[u8], mut on_state: impl FnMut()) -> Option<u32> {
    let (mut cars, mut start) = (Vec::new(), 0);
    for letter in (b'A'..=b'Z').take_while(|letter| text.contains(letter)) {
        let cells: u64 = memchr::memchr_iter(letter, text).map(|at| 1 << at).sum();
        let first = u64::from(cells.trailing_zeros());
        let (stride, place) = if cells >> first & 2 != 0 { (1, first % 7) } else { (7, first / 7) };
        start |= place << (3 * cars.len());
        cars.push(Car { cells: cells >> (place * stride), stride, length: cells.count_ones().into() });
    }
    bfs(start, |state, next| {
        on_state();
        let place = |car: usize| state >> (3 * car) & 7;
        let taken = cars.iter().enumerate().fold(0, |taken, (at, car)| taken | car.cells << (place(at) * car.stride));
        for (at, car) in cars.iter().enumerate() {
            let others = taken ^ car.cells << (place(at) * car.stride);
            let is_free = |to: &u64| car.cells << (to * car.stride) & others == 0;
            let moved = |to: u64| state & !(7 << (3 * at)) | to << (3 * at);
            next.extend((0..place(at)).rev().take_while(is_free).map(moved));
            next.extend((place(at) + 1..=6 - car.length).take_while(is_free).map(moved));
        }
        place(0) == 4
    })
}

/// How many states a search of the level expands.
pub fn rush_hour_states(text: &[u8]) -> usize {
    let mut states = 0;
    rush_hour(text, || states += 1);
    states
}

//! `turn-and-advance` by someone who cares for speed: a padded flat grid, reused buffers, a queue without branches.

use super::room::{Cell, Room};

const PAD: usize = 3;

#[derive(Default)]
pub struct TurnAndAdvance {
    free: Vec<u8>,
    seen: Vec<u8>,
    queue: Vec<u32>,
}

impl TurnAndAdvance {
    pub fn solve(&mut self, room: &Room) -> Option<u32> {
        let (rows, cols) = (room.rows as usize, room.cols as usize);
        let stride = cols + PAD;
        let cells = (rows + 2 * PAD) * stride + 2 * PAD;
        let index = |(row, col): Cell| (row as usize + PAD) * stride + col as usize + PAD;
        self.free.clear();
        self.free.resize(cells, 0);
        for (row, text) in room.text.chunks(cols + 1).enumerate() {
            let free = &mut self.free[index((row as i32, 0))..][..cols];
            free.iter_mut().zip(text).for_each(|(free, &symbol)| *free = u8::from(symbol != b'#'));
        }
        self.seen.clear();
        self.seen.resize(4 * cells, 0);
        self.queue.resize(self.queue.len().max(4 * cells + 1), 0);

        let (free, seen, queue) = (&self.free[..], &mut self.seen[..], &mut self.queue[..]);
        let ahead = [-(stride as isize), 1, stride as isize, -1];
        let (start, goal) = (4 * index(room.start) + room.heading, 4 * index(room.goal) + room.goal_heading);
        (queue[0], seen[start]) = (start as u32, 1);
        let (mut head, mut tail, mut steps) = (0, 1, 0);
        while seen[goal] == 0 {
            if head == tail {
                return None;
            }
            let level = std::mem::replace(&mut head, tail)..tail;
            for at in level {
                let state = queue[at] as usize;
                let (mut cell, heading, mut legal) = (state / 4, state % 4, 1);
                let mut push = |next: usize, legal: u8| {
                    queue[tail] = next as u32;
                    tail += usize::from(legal & !seen[next]);
                    seen[next] |= legal;
                };
                push(4 * cell + (heading + 1) % 4, 1);
                push(4 * cell + (heading + 3) % 4, 1);
                for _ in 0..3 {
                    cell = cell.wrapping_add_signed(ahead[heading]);
                    legal &= free[cell];
                    push(4 * cell + heading, legal);
                }
            }
            steps += 1;
        }
        Some(steps)
    }
}

/// The room as bytes with a margin of `edge`, and its stride.
fn padded(room: &Room, edge: u8, cell: impl Fn(u8) -> u8, cells: &mut Vec<u8>) -> usize {
    let (cols, stride) = (room.cols as usize, room.cols as usize + 1);
    cells.clear();
    cells.resize(stride * (room.rows as usize + 2), edge);
    for (row, text) in cells[stride..].chunks_mut(stride).zip(room.text.chunks(stride)) {
        row.iter_mut().zip(&text[..cols]).for_each(|(out, &symbol)| *out = cell(symbol));
    }
    stride
}

/// A search from both ends, which always takes the smaller front a step further.
#[derive(Default)]
pub struct BothEnds {
    /// 0 is free, 1 and 2 are seen from an end, and 4 is a wall.
    cells: Vec<u8>,
    queues: [Vec<u32>; 2],
}

impl BothEnds {
    pub fn solve(&mut self, room: &Room) -> Option<u32> {
        let stride = padded(room, 4, |symbol| 4 * u8::from(symbol == b'#'), &mut self.cells);
        let mut fronts = [0..1, 0..1];
        for (end, (row, col)) in [room.start, room.goal].into_iter().enumerate() {
            self.queues[end].resize(self.cells.len(), 0);
            self.queues[end][0] = (row as u32 + 1) * stride as u32 + col as u32;
            self.cells[self.queues[end][0] as usize] = 1 << end;
        }
        let (mut steps, mut has_met) = (0, room.start == room.goal);
        while !has_met {
            let end = usize::from(fronts[1].len() < fronts[0].len());
            let (queue, mut tail, mut touched) = (&mut self.queues[end], fronts[end].end, 0);
            for head in fronts[end].clone() {
                let at = queue[head] as usize;
                for next in [at - stride, at + 1, at + stride, at - 1] {
                    let was = self.cells[next];
                    touched |= was;
                    self.cells[next] = if was == 0 { 1 << end } else { was };
                    queue[tail] = next as u32;
                    tail += usize::from(was == 0);
                }
            }
            fronts[end] = fronts[end].end..tail;
            steps += 1;
            has_met = touched & 2 >> end != 0;
            if !has_met && fronts[end].is_empty() {
                return None;
            }
        }
        Some(steps)
    }
}

/// A* on a ring of buckets, with the distance in rows and columns as its estimate.
#[derive(Default)]
pub struct BucketAStar {
    /// What entering costs; 0 outside.
    cells: Vec<u8>,
    costs: Vec<u32>,
    buckets: [Vec<(u16, u16)>; 16],
}

impl BucketAStar {
    pub fn solve(&mut self, room: &Room) -> Option<u32> {
        let stride = padded(room, 0, |symbol| symbol - b'0', &mut self.cells);
        self.costs.clear();
        self.costs.extend(self.cells.iter().map(|&cost| if cost == 0 { 0 } else { u32::MAX }));
        self.buckets.iter_mut().for_each(Vec::clear);
        let index = |(row, col): (i32, i32)| ((row + 1) * stride as i32 + col) as usize;
        let estimate = |(row, col): (i32, i32)| row.abs_diff(room.goal.0) + col.abs_diff(room.goal.1);
        self.costs[index(room.start)] = 0;
        self.buckets[estimate(room.start) as usize % 16].push((room.start.0 as u16, room.start.1 as u16));
        (estimate(room.start)..).find(|&priority| {
            while let Some((row, col)) = self.buckets[priority as usize % 16].pop() {
                let cell @ (row, col) = (i32::from(row), i32::from(col));
                let cost = self.costs[index(cell)];
                if cell == room.goal {
                    return true;
                }
                for next in [(row - 1, col), (row, col + 1), (row + 1, col), (row, col - 1)] {
                    let cost = cost + u32::from(self.cells[index(next)]);
                    if cost < self.costs[index(next)] {
                        self.costs[index(next)] = cost;
                        self.buckets[(cost + estimate(next)) as usize % 16].push((next.0 as u16, next.1 as u16));
                    }
                }
            }
            false
        })
    }
}

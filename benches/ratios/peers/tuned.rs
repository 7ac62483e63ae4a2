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

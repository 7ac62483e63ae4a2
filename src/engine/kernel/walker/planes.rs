//! The planes that a walk tests.

use crate::base::grid::{Bits, Cell};
use crate::engine::compile::table::{MoveTable, SetId};
use crate::engine::kernel::bitboards::Bitboards;
use crate::language::board::Board;
use crate::language::room::{PLAIN_FLOOR, PLAIN_WALL, SymbolId};

/// A plane that logs which bitboards were written, so that clearing it touches only those. Once the writes exceed a
/// quarter of its length, it stops logging and is cleared whole.
#[derive(Default)]
pub(super) struct SparsePlane {
    pub bitboards: Vec<u64>,
    written: Vec<Written>,
    written_count: usize,
}

/// A log entry for `count` evenly spaced bitboards, whose indexes start at `first` and are `to_next` apart.
struct Written {
    first: u32,
    to_next: i32,
    count: u32,
}

impl SparsePlane {
    /// Clears the plane and then adds `cells`.
    pub fn reset(&mut self, layout: &Bitboards, cells: &[Cell]) {
        self.clear(layout.len);
        self.written_count = cells.len();
        for (at, bit) in cells.iter().map(|&cell| layout.locate(cell)) {
            self.bitboards[at] |= bit;
        }
        if !self.is_crowded() {
            let alone = |&cell: &Cell| Written { first: layout.locate(cell).0 as u32, to_next: 0, count: 1 };
            self.written.extend(cells.iter().map(alone));
        }
    }

    fn clear(&mut self, len: usize) {
        if self.bitboards.len() < len {
            self.bitboards = vec![0; len];
        } else if self.is_crowded() {
            self.bitboards.fill(0);
        } else {
            for &Written { first, to_next, count } in &self.written {
                for passed in 0..count as isize {
                    self.bitboards[(first as usize).wrapping_add_signed(passed * to_next as isize)] = 0;
                }
            }
        }
        self.written.clear();
    }

    fn is_crowded(&self) -> bool {
        self.written_count > self.bitboards.len() / 4
    }

    /// Logs that `count` evenly spaced bitboards have been written directly.
    #[inline]
    pub fn note(&mut self, first: usize, to_next: isize, count: usize) {
        self.written_count = self.written_count.saturating_add(count);
        if !self.is_crowded() {
            self.written.push(Written { first: first as u32, to_next: to_next as i32, count: count as u32 });
        }
    }

    /// Adds cells to the bitboard `at`, and returns those that are new.
    #[inline]
    pub fn add(&mut self, at: usize, cells: u64) -> u64 {
        let before = self.bitboards[at];
        self.note(at, 0, 1);
        self.bitboards[at] = before | cells;
        cells & !before
    }
}

/// The planes that do not change during a walk.
#[derive(Default)]
pub(super) struct FixedPlanes {
    pub layout: Bitboards,
    /// One plane for each of the table's sets of kinds, unless the room is a list of obstacles.
    sets: Vec<u64>,
    obstacles: SparsePlane,
    pub starts: SparsePlane,
    pub goals: SparsePlane,
    spare: Bits,
}

impl FixedPlanes {
    pub fn fill(&mut self, board: &Board, table: &MoveTable) {
        self.layout = Bitboards::new(board.size, 0);
        self.starts.reset(&self.layout, &board.start_cells);
        self.goals.reset(&self.layout, &board.goals);
        if let Some(obstacles) = board.obstacles() {
            return self.obstacles.reset(&self.layout, obstacles);
        }
        self.sets.clear();
        self.sets.resize(self.layout.len * table.sets.len(), 0);
        for (plane, set) in self.sets.chunks_mut(self.layout.len).zip(&table.sets) {
            self.layout.select(board, set, &mut self.spare, plane);
        }
    }

    /// Returns the plane of the cells whose kind is in the set.
    pub fn view(&self, board: &Board, table: &MoveTable, set: SetId) -> PlaneView<'_> {
        if board.obstacles().is_none() {
            return PlaneView { bitboards: &self.sets[set.index() * self.layout.len..], keep: u64::MAX, flip: 0 };
        }
        let all_if_in_set = |symbol: SymbolId| if table.set(set).bytes.contains(symbol as u8) { u64::MAX } else { 0 };
        let (floor, wall) = (all_if_in_set(PLAIN_FLOOR), all_if_in_set(PLAIN_WALL));
        PlaneView { bitboards: &self.obstacles.bitboards, keep: floor ^ wall, flip: floor }
    }
}

/// A plane that is read as `bitboards & keep ^ flip`. Each mask is all ones or all zeros, so the plane of obstacles can
/// stand for itself, its complement, every cell or no cell.
#[derive(Clone, Copy)]
pub(super) struct PlaneView<'a> {
    pub bitboards: &'a [u64],
    pub keep: u64,
    pub flip: u64,
}

impl PlaneView<'_> {
    #[inline]
    pub fn get(&self, at: usize) -> u64 {
        self.bitboards[at] & self.keep ^ self.flip
    }
}

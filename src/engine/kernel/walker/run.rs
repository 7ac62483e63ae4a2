//! Straight runs: finding the moves that can be taken many times at once, and taking them.

use super::planes::{FixedPlanes, PlaneView, SparsePlane};
use crate::base::decimal::Decimal;
use crate::base::grid::{Cell, Offset, Size};
use crate::engine::compile::table::{ControlId, Fact, MoveTable, Requirement, SetId, Test};
use crate::engine::kernel::bitboards::{FIRST_COLUMN, FIRST_ROW};
use crate::language::rule::tiles::VISITED;

/// A move to the next cell of a row or column that a walk keeps repeating. It repeats while that cell is in the set
/// `open`, is not a goal and, if `avoids_visited` is set, has not been visited.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub by: Offset,
    pub cost: Decimal,
    pub open: SetId,
    avoids_visited: bool,
}

impl Run {
    /// Returns the run of a control state, if it has one. The move must keep the control state, advance one cell and
    /// test only that cell. No earlier move may apply while that cell is open, and `until` may hold only on goals.
    pub fn find(table: &MoveTable, id: ControlId) -> Option<Self> {
        let control = table.control(id);
        let (rank, step) = control.moves.iter().enumerate().find(|(_, step)| step.next == id && step.stop.is_none())?;
        let (open, avoids_visited) = match step.guard[..] {
            [Test { wants: Requirement::Kinds(set), .. }] => (set, false),
            [Test { wants: Requirement::Kinds(set), .. }, Test { wants: Requirement::Class(VISITED, false), .. }] => {
                (set, true)
            }
            _ => return None,
        };
        let needs_it_closed = |test: &Test| match test.wants {
            Requirement::Kinds(other) => {
                test.at == step.by && !table.set(other).kinds.intersects(&table.set(open).kinds)
            }
            Requirement::Class(..) => false,
        };
        let is_one_cell = step.by.dy.abs() + step.by.dx.abs() == 1
            && step.writes == [Fact { class: VISITED, at: step.by, member: true }];
        let looks_only_ahead = step.guard.iter().all(|test| test.at == step.by);
        let comes_first = control.moves[..rank].iter().all(|earlier| earlier.guard.iter().any(needs_it_closed));
        let ends_only_on_goals = control.until.iter().all(|guard| guard.contains(&Test::ON_GOAL));
        let run = Self { by: step.by, cost: step.cost, open, avoids_visited };
        (is_one_cell && looks_only_ahead && comes_first && ends_only_on_goals).then_some(run)
    }
}

/// The row or column that a run is on, and which way it goes.
#[derive(Clone, Copy)]
struct Track {
    /// The mask of its eight cells in any bitboard that it crosses.
    line: u64,
    /// The distance between consecutive bits of `line`.
    gap: u32,
    /// Whether it goes towards higher bits, that is east or south.
    forwards: bool,
    /// The agent's coordinate along the track.
    along: i64,
    /// The number of cells between the agent and the edge of the room.
    room_left: u64,
}

impl Track {
    #[inline]
    fn new(Cell { row, col }: Cell, by: Offset, size: Size) -> Self {
        let forwards = by.dy + by.dx > 0;
        let (line, gap, along, length) = match by.dy {
            0 => (FIRST_ROW << (8 * (row & 7)), 1, col, size.cols),
            _ => (FIRST_COLUMN << (col & 7), 8, row, size.rows),
        };
        let room_left = if forwards { length as i64 - 1 - along } else { along } as u64;
        Self { line, gap, forwards, along, room_left }
    }

    /// Returns the track's cells from `bit` to the end of its bitboard, and how many they are. `bit` is the cell just
    /// ahead of the agent.
    #[inline]
    fn first_stretch(self, bit: u64) -> (u64, u64) {
        if self.forwards {
            (self.line & !(bit - 1), 8 - ((self.along + 1) & 7) as u64)
        } else {
            (self.line & (bit | (bit - 1)), ((self.along - 1) & 7) as u64 + 1)
        }
    }

    /// Returns the bit of the cell of `ahead` that comes after `count` others.
    #[inline]
    fn nth(self, ahead: u64, count: u64) -> u64 {
        let skip = count as u32 * self.gap;
        1 << if self.forwards { ahead.trailing_zeros() + skip } else { 63 - ahead.leading_zeros() - skip }
    }

    /// Returns the cells of `ahead` that come before the first of `stops`, which must not be empty.
    #[inline]
    fn before(self, ahead: u64, stops: u64) -> u64 {
        ahead & if self.forwards { (stops & stops.wrapping_neg()) - 1 } else { !(u64::MAX >> stops.leading_zeros()) }
    }
}

/// The planes that a run reads and writes.
pub(super) struct Runner<'a> {
    pub size: Size,
    pub fixed: &'a FixedPlanes,
    pub has_goals: bool,
    pub open: PlaneView<'a>,
    pub visited: &'a mut SparsePlane,
}

/// How far a run went.
#[derive(Default)]
pub(super) struct Taken {
    pub steps: u64,
    /// The number of cells that were visited for the first time.
    pub new_cells: u64,
}

impl Runner<'_> {
    /// Takes the run for as long as a walk would, up to `most` steps.
    pub fn take(&mut self, run: &Run, from: Cell, most: u64) -> Taken {
        let (layout, goals) = (&self.fixed.layout, &self.fixed.goals.bitboards);
        let track = Track::new(from, run.by, self.size);
        let most = most.min(track.room_left);
        let mut taken = Taken::default();
        let (here, here_bit) = layout.locate(from);
        if most == 0 || goals[here] & here_bit != 0 {
            return taken;
        }
        let to_next = layout.distance(run.by);
        let avoided = if run.avoids_visited { u64::MAX } else { 0 };
        let (mut at, bit) = layout.locate(from.plus(run.by));
        let (mut ahead, mut length) = track.first_stretch(bit);
        loop {
            let mut stops = ahead & (!self.open.get(at) | self.visited.bitboards[at] & avoided | goals[at]);
            if taken.steps + length > most {
                stops |= track.nth(ahead, most - taken.steps);
            }
            if stops != 0 {
                ahead = track.before(ahead, stops);
                length = ahead.count_ones().into();
            }
            let new = self.visited.add(at, ahead);
            taken.new_cells += if new == ahead { length } else { new.count_ones().into() };
            taken.steps += length;
            if stops != 0 || taken.steps == most {
                return taken;
            }
            at = at.wrapping_add_signed(to_next);
            ahead = track.line;
            length = 8;
            if !self.has_goals {
                // Leave at least one step for the outer loop, which is the only place where a run ends.
                let crossed = self.cross_open(at, to_next, track.line, (most - taken.steps - 1) as usize / 8);
                self.visited.note(at, to_next, crossed);
                at = at.wrapping_add_signed(to_next * crossed as isize);
                taken.steps += 8 * crossed as u64;
                taken.new_cells += 8 * crossed as u64;
            }
        }
    }

    /// Marks `line` as visited in up to `most` bitboards, for as long as all of it is open and unvisited, and returns
    /// how many it crossed. This is the common case, so it has a tight loop of its own.
    #[inline(never)]
    fn cross_open(&mut self, mut at: usize, to_next: isize, line: u64, most: usize) -> usize {
        // Giving both slices the same length leaves only one bounds check in the loop.
        let length = self.open.bitboards.len().min(self.visited.bitboards.len());
        let open = PlaneView { bitboards: &self.open.bitboards[..length], ..self.open };
        let visited = &mut self.visited.bitboards[..length];
        for crossed in 0..most {
            if (!open.get(at) | visited[at]) & line != 0 {
                return crossed;
            }
            visited[at] |= line;
            at = at.wrapping_add_signed(to_next);
        }
        most
    }
}

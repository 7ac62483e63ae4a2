//! The table walker.
//!
//! A move that repeats itself along a row or column is taken as one *run*, eight cells to a tile. Planes are cleared
//! by what was written to them, so a room given as a list of obstacles does not cost its area.

use super::Room;
use super::answer::Answer;
use super::budget::Abort;
use super::reference::State;
use super::tiling::{FIRST_COLUMN, Tiling};
use super::walk::{self, Walker};
use crate::compile::interpret::Agent;
use crate::compile::palette::{PLAIN_FLOOR, PLAIN_WALL};
use crate::compile::table::{Guard, Move, Table, Test, Wants};
use crate::decimal::Decimal;
use crate::grid::{Bits, Cell, Offset};
use crate::outcome::Outcome;
use crate::rule::CheckedRule;
use crate::rule::tiles::{GOAL, START, VISITED};

/// For each control state, the move that can be taken as a run.
pub(super) struct Plan(Vec<Option<Run>>);

/// The move is the one taken for as long as the next cell is in `set`, is no goal, and if it matters, is unvisited.
#[derive(Clone, Copy)]
struct Run {
    rank: usize,
    set: usize,
    avoids_visited: bool,
}

impl Plan {
    pub fn new(rule: &CheckedRule, table: &Table) -> Result<Self, &'static str> {
        match () {
            _ if rule.layers.iter().any(|&class| class != VISITED) => Err("it marks or clears"),
            _ if table.has_loops() => Err("it has a `while`"),
            _ if !rule.layers.is_empty() && !rule.reports.is_empty() => Err("it has reports and reads `visited`"),
            _ => Ok(Self((0..table.controls.len()).map(|control| find_run(table, control)).collect())),
        }
    }
}

fn find_run(table: &Table, control: usize) -> Option<Run> {
    let (moves, until) = (&table.controls[control].moves, &table.controls[control].until);
    let (rank, step) = moves.iter().enumerate().find(|(_, step)| step.next == control && step.stop.is_none())?;
    let (set, avoids_visited) = match step.guard[..] {
        [Test { wants: Wants::Kinds(set), .. }] => (set, false),
        [Test { wants: Wants::Kinds(set), .. }, Test { wants: Wants::Class(VISITED, false), .. }] => (set, true),
        _ => return None,
    };
    let rules_out = |test: &Test| {
        test.at == step.by
            && matches!(test.wants, Wants::Kinds(other) if !table.sets[other].kinds.intersects(&table.sets[set].kinds))
    };
    let is_straight = step.by.dy.abs() + step.by.dx.abs() == 1 && step.writes == [(VISITED, step.by, true)];
    let looks_only_ahead = step.guard.iter().all(|test| test.at == step.by);
    let comes_first = moves[..rank].iter().all(|earlier| earlier.guard.iter().any(rules_out));
    let ends_only_on_goals = until.iter().all(|guard| guard.contains(&Test::ON_GOAL));
    (is_straight && looks_only_ahead && comes_first && ends_only_on_goals).then_some(Run { rank, set, avoids_visited })
}

/// A plane that is cleared by what was written to it, unless that is most of it.
#[derive(Default)]
struct SparsePlane {
    tiles: Vec<u64>,
    /// Lines of tiles: the first, the distance to each next, and how many.
    written: Vec<(u32, i32, u32)>,
    written_count: usize,
}

impl SparsePlane {
    fn reset(&mut self, tiling: &Tiling, cells: &[Cell]) {
        if self.tiles.len() < tiling.len {
            self.tiles = vec![0; tiling.len];
        } else if self.is_crowded() {
            self.tiles.fill(0);
        } else {
            for &(first, step, count) in &self.written {
                (0..count as isize)
                    .for_each(|at| self.tiles[(first as usize).wrapping_add_signed(at * step as isize)] = 0);
            }
        }
        self.written.clear();
        self.written_count = cells.len();
        for (tile, bit) in cells.iter().map(|&cell| tiling.place(cell)) {
            self.tiles[tile] |= bit;
        }
        if !self.is_crowded() {
            self.written.extend(cells.iter().map(|&cell| (tiling.place(cell).0 as u32, 0, 1)));
        }
    }

    fn is_crowded(&self) -> bool {
        self.written_count > self.tiles.len() / 4
    }

    #[inline]
    fn note(&mut self, first: usize, step: isize, count: usize) {
        self.written_count = self.written_count.saturating_add(count);
        if !self.is_crowded() {
            self.written.push((first as u32, step as i32, count as u32));
        }
    }

    /// Returns the cells that were not there before.
    #[inline]
    fn add(&mut self, tile: usize, cells: u64) -> u64 {
        let before = self.tiles[tile];
        self.note(tile, 0, 1);
        self.tiles[tile] = before | cells;
        cells & !before
    }
}

#[derive(Default)]
pub(super) struct Scratch {
    floor: Floor,
    visited: [SparsePlane; 2],
    bits: Bits,
}

/// The planes that do not change during a walk.
#[derive(Default)]
struct Floor {
    tiling: Tiling,
    /// One plane for each of the table's sets, unless the room is a list of obstacles.
    sets: Vec<u64>,
    obstacles: SparsePlane,
    starts: SparsePlane,
    goals: SparsePlane,
}

/// A set's plane is `tiles ^ flip` where `keep` is all ones, and just `flip` where it is zero.
#[derive(Clone, Copy)]
struct View<'a> {
    tiles: &'a [u64],
    keep: u64,
    flip: u64,
}

impl View<'_> {
    #[inline]
    fn tile(&self, tile: usize) -> u64 {
        self.tiles[tile] & self.keep ^ self.flip
    }
}

pub(super) fn run(room: &Room, table: &Table, plan: &Plan, scratch: &mut Scratch) -> Result<Answer, Abort> {
    let (board, Scratch { floor, visited: [lead, trail], bits }) = (room.board, scratch);
    let tiling = Tiling::new(board.size, 0);
    room.budget.hold_dense(8 * tiling.len * (table.sets.len() + 5))?;
    floor.tiling = tiling;
    floor.starts.reset(&tiling, &board.start_cells);
    floor.goals.reset(&tiling, &board.goals);
    if let Some(obstacles) = board.obstacles() {
        floor.obstacles.reset(&tiling, obstacles);
    } else {
        floor.sets.clear();
        floor.sets.resize(tiling.len * table.sets.len(), 0);
        floor
            .sets
            .chunks_mut(tiling.len)
            .zip(&table.sets)
            .for_each(|(plane, set)| tiling.select(board, set, bits, plane));
    }
    let view = |set: usize| {
        let all_if = |byte| if table.sets[set].bytes.contains(byte) { u64::MAX } else { 0 };
        match board.obstacles() {
            Some(_) => View {
                tiles: &floor.obstacles.tiles,
                keep: all_if(PLAIN_FLOOR) ^ all_if(PLAIN_WALL),
                flip: all_if(PLAIN_FLOOR),
            },
            None => View { tiles: &floor.sets[set * tiling.len..], keep: u64::MAX, flip: 0 },
        }
    };
    let views: Vec<_> = (0..table.sets.len()).map(view).collect();
    let stroll = |visited| Stroll {
        room,
        table,
        plan,
        floor,
        views: &views,
        visited,
        at: Place::default(),
        steps: 0,
        cost: Decimal::ZERO,
        label: 0,
    };
    let (mut lead, mut trail) = (stroll(lead), stroll(trail));
    let (outcome, period) = walk::walk(&mut lead, &mut trail, room.budget.limits.steps)?;

    let control = &table.controls[lead.at.control].state;
    let last = State {
        agent: Agent { cell: lead.at.cell, heading: control.heading, vars: control.vars.clone() },
        layers: Vec::new(),
    };
    let (end, visited, reports) = (Some(last.pose(room)), Some(lead.at.visited), last.reports(room)?);
    let answer = Answer { end, visited, period, reports, ..Answer::after(outcome, lead.steps, lead.cost) };
    let path = || walk::path(&mut lead, &answer, room.budget, |stroll| table.labels[stroll.label].clone());
    Ok(Answer { path: room.wanted.path.then(path).transpose()?, ..answer })
}

#[derive(Clone, Copy, Default)]
struct Place {
    cell: Cell,
    control: usize,
    /// `visited` only grows, so its size tells two states of one walk apart.
    visited: u64,
}

struct Stroll<'a> {
    room: &'a Room<'a>,
    table: &'a Table,
    plan: &'a Plan,
    floor: &'a Floor,
    views: &'a [View<'a>],
    visited: &'a mut SparsePlane,
    at: Place,
    steps: u64,
    cost: Decimal,
    label: usize,
}

impl Stroll<'_> {
    #[inline]
    fn holds(&self, guard: &Guard) -> bool {
        guard.iter().all(|test| {
            let cell = Cell { row: self.at.cell.row + test.at.dy, col: self.at.cell.col + test.at.dx };
            if !self.room.board.size.contains(cell) {
                return matches!(test.wants, Wants::Kinds(set) if self.table.accepts_outside(set));
            }
            let (tile, bit) = self.floor.tiling.place(cell);
            match test.wants {
                Wants::Kinds(set) => self.views[set].tile(tile) & bit != 0,
                Wants::Class(START, member) => (self.floor.starts.tiles[tile] & bit != 0) == member,
                Wants::Class(GOAL, member) => (self.floor.goals.tiles[tile] & bit != 0) == member,
                Wants::Class(_, member) => (self.visited.tiles[tile] & bit != 0) == member,
            }
        })
    }

    /// Takes the move again for as long as it would be chosen, up to `most` times. Returns how often.
    fn repeat(&mut self, step: &Move, run: Run, most: u64) -> u64 {
        let (Cell { row, col }, size) = (self.at.cell, self.room.board.size);
        if self.floor.goals.tiles[self.floor.tiling.place(self.at.cell).0] & self.floor.tiling.place(self.at.cell).1
            != 0
        {
            return 0;
        }
        let (along, length, line, gap) = match step.by.dy {
            0 => (col, size.cols, 0xff << (8 * (row & 7)), 1),
            _ => (row, size.rows, FIRST_COLUMN << (col & 7), 8),
        };
        let forwards = step.by.dy + step.by.dx > 0;
        let most = most.min(if forwards { length as i64 - 1 - along } else { along } as u64);
        if most == 0 {
            return 0;
        }
        let (mut tile, bit) = self.floor.tiling.place(self.at.cell.plus(step.by));
        let (view, to_next) = (self.views[run.set], self.floor.tiling.distance(step.by));
        let avoided = if run.avoids_visited { u64::MAX } else { 0 };
        let mut ahead = line & if forwards { !(bit - 1) } else { bit | (bit - 1) };
        let (mut taken, mut in_tile) = (0, if forwards { 8 - ((along + 1) & 7) } else { ((along - 1) & 7) + 1 } as u64);
        loop {
            let mut stops =
                (!view.tile(tile) | self.visited.tiles[tile] & avoided | self.floor.goals.tiles[tile]) & ahead;
            if taken + in_tile > most {
                let (first, skip) = (
                    if forwards { ahead.trailing_zeros() } else { 63 - ahead.leading_zeros() },
                    (most - taken) as u32 * gap,
                );
                stops |= 1 << if forwards { first + skip } else { first - skip };
            }
            if stops != 0 {
                ahead &=
                    if forwards { (stops & stops.wrapping_neg()) - 1 } else { !(u64::MAX >> stops.leading_zeros()) };
                in_tile = ahead.count_ones().into();
            }
            let new = self.visited.add(tile, ahead);
            self.at.visited += if new == ahead { in_tile } else { new.count_ones().into() };
            taken += in_tile;
            if stops != 0 || taken == most {
                break;
            }
            (tile, ahead, in_tile) = (tile.wrapping_add_signed(to_next), line, 8);
            if self.room.board.goals.is_empty() {
                let crossed = cross_open_tiles(
                    view,
                    &mut self.visited.tiles,
                    tile,
                    to_next,
                    line,
                    (most - taken - 1) as usize / 8,
                );
                self.visited.note(tile, to_next, crossed);
                tile = tile.wrapping_add_signed(to_next * crossed as isize);
                (taken, self.at.visited) = (taken + 8 * crossed as u64, self.at.visited + 8 * crossed as u64);
            }
        }
        self.at.cell = self.at.cell.plus(Offset { dy: step.by.dy * taken as i64, dx: step.by.dx * taken as i64 });
        taken
    }
}

/// Visits `line` in up to `most` tiles, for as long as all of it is open and unvisited. Returns how many.
#[inline(never)]
fn cross_open_tiles(view: View, visited: &mut [u64], mut tile: usize, step: isize, line: u64, most: usize) -> usize {
    let length = view.tiles.len().min(visited.len());
    let (tiles, visited, keep, closed) = (&view.tiles[..length], &mut visited[..length], view.keep, !view.flip);
    for crossed in 0..most {
        if (tiles[tile] & keep ^ closed | visited[tile]) & line != 0 {
            return crossed;
        }
        visited[tile] |= line;
        tile = tile.wrapping_add_signed(step);
    }
    most
}

impl Walker for Stroll<'_> {
    fn restart(&mut self) {
        let start = self.room.board.starts[0];
        self.visited.reset(&self.floor.tiling, &[start.cell]);
        self.at = Place { cell: start.cell, control: self.table.start_control(start), visited: 1 };
        (self.steps, self.cost) = (0, Decimal::ZERO);
    }

    fn advance(&mut self, most: u64) -> Result<Option<Outcome>, Abort> {
        self.room.budget.tick(1)?;
        let control = &self.table.controls[self.at.control];
        if control.until.iter().any(|guard| self.holds(guard)) {
            return Ok(Some(Outcome::Goal));
        }
        let Some(step) = control.moves.iter().find(|step| self.holds(&step.guard)) else {
            return Ok(Some(Outcome::Stuck));
        };
        for &(_, entered, _) in &step.writes {
            let (tile, bit) = self.floor.tiling.place(self.at.cell.plus(entered));
            self.at.visited += u64::from(self.visited.add(tile, bit) != 0);
        }
        (self.at.cell, self.at.control, self.label) = (self.at.cell.plus(step.by), step.next, step.label);
        (self.steps, self.cost) = (self.steps + 1, self.cost.plus(step.cost));
        if let Some(run) = self.plan.0[step.next].filter(|_| most > 1 && step.stop.is_none()) {
            let repeated = &self.table.controls[step.next].moves[run.rank];
            let times = self.repeat(repeated, run, most - 1);
            (self.steps, self.cost) = (self.steps + times, self.cost.plus(repeated.cost.times(times)));
        }
        Ok(step.stop.clone())
    }

    fn steps(&self) -> u64 {
        self.steps
    }

    fn remember(&mut self, other: &Self) {
        self.at = other.at;
    }

    fn same_state(&self, other: &Self) -> bool {
        let (here, there) = (self.at, other.at);
        (here.cell, here.control) == (there.cell, there.control)
            && (self.room.rule.layers.is_empty() || here.visited == there.visited)
    }
}

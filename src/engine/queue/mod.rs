//! The table queue: search and reach with any costs, slides and counts of paths, on flat arrays.
//!
//! It is A* on a ring of buckets, with a lower bound derived from the moves. Order within a bucket is loose, so a
//! state is simply queued again if it improves.

mod buckets;
mod field;
mod plan;

use super::Room;
use super::answer::{Answer, Reached, push_label};
use super::best_paths::{self, Labelled, StateId, TightEdge};
use super::budget::Abort;
use crate::compile::table::Table;
use crate::decimal::Decimal;
use crate::grid::{Cell, Size};
use crate::outcome::Outcome;
use crate::rule::Mode;
use buckets::{Buckets, Entry};
use field::{Effect, Field, Frame, HEAVY, NEVER};
pub(super) use plan::Plan;
use plan::STOP;

const TOO_FAR: Abort = Abort::Declined("a path's cost or length outgrows its 64-bit distances");

#[derive(Default)]
pub(super) struct Scratch {
    field: Field,
    buckets: Buckets,
    /// [`NEVER`] for every state that is not listed in `touched`.
    distances: Vec<u64>,
    touched: Vec<StateId>,
}

/// A lower bound on the distance to the box around the goals.
#[derive(Clone, Copy, Default)]
struct Bound {
    first: Cell,
    last: Cell,
    slopes: [(u64, u64); 2],
}

impl Bound {
    fn new(goals: &[Cell], size: Size, slopes: [(u64, u64); 2]) -> Option<Self> {
        let cols = || goals.iter().map(|goal| goal.col);
        let (first, last) =
            (Cell { row: goals.first()?.row, col: cols().min()? }, Cell { row: goals.last()?.row, col: cols().max()? });
        let steepest = slopes.iter().map(|&(per_row, per_col)| per_row.max(per_col)).max()?;
        (1..HEAVY).contains(&steepest.checked_mul((size.rows + size.cols) as u64)?).then_some(Self {
            first,
            last,
            slopes,
        })
    }

    #[inline(always)]
    fn from(&self, Cell { row, col }: Cell) -> u64 {
        let rows = (self.first.row - row).max(row - self.last.row).max(0) as u64;
        let cols = (self.first.col - col).max(col - self.last.col).max(0) as u64;
        let [(a, b), (c, d)] = self.slopes;
        (a * rows + b * cols).max(c * rows + d * cols)
    }
}

struct Search<'a> {
    room: &'a Room<'a>,
    table: &'a Table,
    plan: &'a Plan,
    field: &'a Field,
    distances: &'a mut [u64],
    touched: &'a mut Vec<StateId>,
    best: u64,
}

pub(super) fn run(
    room: &Room,
    table: &Table,
    table_id: u64,
    plan: &Plan,
    scratch: &mut Scratch,
) -> Result<Answer, Abort> {
    let (board, Scratch { field, buckets, distances, touched }) = (room.board, scratch);
    let frame = Frame::new(board, table, plan);
    let states = frame.len * table.controls.len();
    let per_state = if room.wanted.path || room.wanted.best_paths { 20 } else { 12 };
    let bytes = per_state * states + frame.len * (4 + plan.guards.len().div_ceil(8));
    room.budget.hold_dense(if states >= STOP as usize { usize::MAX } else { bytes })?;
    field.lay_out(board, table, table_id, plan, frame);
    touched.drain(..).for_each(|state| distances[state as usize] = NEVER);
    distances.resize(distances.len().max(states), NEVER);

    let mut search = Search { room, table, plan, field, distances: &mut distances[..states], touched, best: NEVER };
    let starts: Vec<_> = board
        .starts
        .iter()
        .map(|start| search.state(table.start_control(*start) as u32, frame.index(start.cell)))
        .collect();
    search.spread(&starts, buckets)?;
    if room.rule.mode == Mode::Reach {
        return Ok(Answer::done(search.reached()));
    }
    if search.best == NEVER {
        return Ok(Answer::unreachable());
    }
    let mut answer = Answer::after(Outcome::Goal, search.best & ((1 << frame.step_bits) - 1), search.cost(search.best));
    if room.wanted.path || room.wanted.best_paths {
        let found = best_paths::find(&mut search, states, &starts, room.wanted.best_paths)?;
        let mut path = String::new();
        found.actions.iter().for_each(|&label| push_label(&mut path, &table.labels[label]));
        (answer.from, answer.path, answer.best_paths) =
            (Some(board.starts[found.start]), Some(path), Some(found.count));
    }
    Ok(answer)
}

impl Search<'_> {
    #[inline(always)]
    fn state(&self, control: u32, at: usize) -> StateId {
        control * self.field.frame.len as u32 + at as u32
    }

    fn split(&self, state: StateId) -> (u32, usize) {
        (state / self.field.frame.len as u32, state as usize % self.field.frame.len)
    }

    fn cost(&self, distance: u64) -> Decimal {
        self.plan.unit.times(distance >> self.field.frame.step_bits)
    }

    #[inline(always)]
    fn until(&self, control: u32, at: usize) -> bool {
        (!self.plan.ends_on_goal || self.field.is_goal(at))
            && self.table.controls[control as usize].until.iter().any(|guard| self.field.holds(self.table, guard, at))
    }

    /// Labels every state that can lie on a best path with its distance; in reach, every state.
    #[inline(never)]
    fn spread(&mut self, starts: &[StateId], buckets: &mut Buckets) -> Result<(), Abort> {
        let (room, field, frame) = (self.room, self.field, self.field.frame);
        let is_search = room.rule.mode == Mode::Search;
        let bound = Bound::new(&room.board.goals, room.board.size, field.slopes)
            .filter(|_| is_search && self.plan.ends_on_goal);
        // Taking the newest of equals dives to the goal, but with free moves it would find the fewest steps last.
        buckets.reset(2 * field.heaviest, frame.step_bits, bound.is_some() && !field.has_free_moves);
        let bound = bound.unwrap_or_default();
        buckets.begin_at(room.board.start_cells.iter().map(|&cell| bound.from(cell)).min().unwrap_or(0));
        for &start in starts {
            let (control, at) = self.split(start);
            self.distances[start as usize] = 0;
            self.touched.push(start);
            buckets.push(bound.from(frame.cell(at)), Entry { distance: 0, at: at as u32, control });
        }
        // States that tie with the answer matter only to its paths.
        let skip_ties = u64::from(!(room.wanted.path || room.wanted.best_paths));
        let (most_steps, mut expansions_left) = ((1 << frame.step_bits) - 1, 4 * self.distances.len());
        while let Some(entry @ Entry { distance, control, .. }) = buckets.pop(self.best) {
            let at = entry.at as usize;
            if distance != self.distances[self.state(control, at) as usize] {
                continue;
            }
            let cell = frame.cell(at);
            let priority = distance + bound.from(cell);
            if priority + skip_ties > self.best {
                continue;
            }
            if buckets.is_early(priority) {
                buckets.push(priority, entry);
                continue;
            }
            if (is_search || room.rule.own_until) && self.until(control, at) {
                self.best = if is_search { distance } else { NEVER };
                continue;
            }
            room.budget.tick(1)?;
            expansions_left -= 1;
            if expansions_left == 0 || distance >= NEVER - 2 * HEAVY || distance & most_steps == most_steps {
                return Err(TOO_FAR);
            }
            self.relax(entry, cell, &bound, buckets)?;
        }
        Ok(())
    }

    /// Takes every arm from one state, and queues the states that are then nearer than was known.
    #[inline(always)]
    fn relax(&mut self, from: Entry, cell: Cell, bound: &Bound, buckets: &mut Buckets) -> Result<(), Abort> {
        let (lookup, frame, at) = (self.field.lookup(), self.field.frame, from.at as usize);
        for arm in &self.field.arms[from.control as usize] {
            let (mut effect, mut to) = (lookup.effect(arm, at), at.wrapping_add_signed(arm.by));
            if arm.is_special {
                let Some(end) = self.finish(effect, to)? else { continue };
                (effect, to) = end;
                if effect.next == STOP {
                    self.best = self.best.min(from.distance + effect.weight);
                    continue;
                }
            }
            let (distance, state) = (from.distance + effect.weight, effect.next as usize * frame.len + to);
            let known = &mut self.distances[state];
            if distance < *known {
                *known = distance;
                self.touched.push(state as StateId);
                let cell = if arm.is_special {
                    frame.cell(to)
                } else {
                    Cell { row: cell.row + arm.offset.dy, col: cell.col + arm.offset.dx }
                };
                buckets.push(distance + bound.from(cell), Entry { distance, at: to as u32, control: effect.next });
            }
        }
        Ok(())
    }

    /// Takes an action on from its first effect, through any loop. `None` if the action does not apply.
    #[inline(always)]
    fn finish(&self, Effect { mut weight, mut next }: Effect, mut at: usize) -> Result<Option<(Effect, usize)>, Abort> {
        if weight >= NEVER {
            return Ok(None);
        }
        let (lookup, mut turns, mut saved) = (self.field.lookup(), 0u64, (STOP, 0));
        'rounds: while self.field.is_loop.get(next as usize) == Some(&true) {
            // Brent's method, for loops that go round in circles.
            turns += 1;
            if saved == (next, at) {
                return Ok(None);
            }
            if turns.is_power_of_two() {
                saved = (next, at);
                self.room.budget.tick(turns)?;
            }
            let mut has_moved = false;
            for arm in &self.field.arms[next as usize] {
                // A slide: it cannot repeat a state, and it ends at the room's edge at the latest.
                if let Some(round) = arm.fixed.filter(|round| round.next == next && arm.by != 0) {
                    let mut length = 0;
                    while lookup.allows(arm, at) {
                        (length, at) = (length + 1, at.wrapping_add_signed(arm.by));
                    }
                    (weight, has_moved) =
                        (weight.saturating_add(round.weight.saturating_mul(length)), has_moved | (length > 0));
                    continue;
                }
                let round = lookup.effect(arm, at);
                if round.weight < NEVER {
                    (weight, next, at) =
                        (weight.saturating_add(round.weight), round.next, at.wrapping_add_signed(arm.by));
                    continue 'rounds;
                }
            }
            if !has_moved {
                return Ok(None);
            }
        }
        if weight >= HEAVY { Err(TOO_FAR) } else { Ok(Some((Effect { weight, next }, at))) }
    }

    fn reached(&self) -> Reached {
        let (mut nearest, mut is_goal) = (vec![NEVER; self.field.frame.len], vec![false; self.field.frame.len]);
        for &state in self.touched.iter() {
            let (control, at) = self.split(state);
            nearest[at] = nearest[at].min(self.distances[state as usize]);
            is_goal[at] |= self.until(control, at);
        }
        nearest.retain(|&distance| distance != NEVER);
        let (cells, goals) = (nearest.len() as u64, is_goal.iter().filter(|&&is_goal| is_goal).count() as u64);
        Reached { cells, goals, farthest: self.cost(nearest.into_iter().max().unwrap_or(0)) }
    }
}

impl Labelled for Search<'_> {
    fn is_answer(&mut self, state: StateId) -> Result<bool, Abort> {
        let (control, at) = self.split(state);
        Ok(self.distances[state as usize] == self.best && self.until(control, at))
    }

    fn tight_edges(&mut self, state: StateId, edges: &mut Vec<TightEdge>) -> Result<(), Abort> {
        let ((control, at), distance) = (self.split(state), self.distances[state as usize]);
        let arms = self.field.arms[control as usize].iter().zip(&self.plan.arms[control as usize]);
        for (arm, planned) in arms.filter(|_| distance < self.best) {
            if let Some((effect, to)) =
                self.finish(self.field.lookup().effect(arm, at), at.wrapping_add_signed(arm.by))?
            {
                let to = (effect.next != STOP).then(|| self.state(effect.next, to));
                if distance + effect.weight == to.map_or(self.best, |to| self.distances[to as usize]) {
                    edges.push((planned.label, to));
                }
            }
        }
        Ok(())
    }
}

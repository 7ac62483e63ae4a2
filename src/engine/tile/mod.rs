//! The tile BFS: search and reach with equal costs, 256 states to a vector.
//!
//! A tile is one `u64` for each control state, and only tiles on the front are touched. A search grows from both ends
//! until they meet. For a path it grows from the goal alone, keeps the levels, and then goes forwards through them
//! taking the earliest action.

mod plan;
mod planes;
mod rows;
mod wave;

use super::Room;
use super::answer::{Answer, Reached, push_label};
use super::budget::Abort;
use super::simd::{self, Lanes, Quad, Task};
use super::tiling::Tiling;
use crate::compile::table::Table;
use crate::grid::Cell;
use crate::outcome::Outcome;
use crate::rule::Mode;
pub(super) use plan::Plan;
use planes::Planes;
use wave::Wave;

#[derive(Default)]
pub(super) struct Scratch {
    planes: Planes,
    forward: Wave,
    backward: Wave,
    /// A vector for each item: one level while a path is traced, or where `until` holds in reach.
    spare: Vec<Quad>,
    stood: Vec<u64>,
    rows: rows::Scratch,
}

pub(super) fn run(room: &Room, table: &Table, plan: &Plan, scratch: &mut Scratch) -> Result<Answer, Abort> {
    let tiling = Tiling::new(room.board.size, plan.reach);
    let items = tiling.len << Wave::group_bits(plan);
    let bytes = Planes::bytes(plan, &tiling) + 5 * size_of::<Quad>() * items;
    room.budget.hold_dense(if items > wave::Item::MAX as usize { usize::MAX } else { bytes })?;
    if scratch.rows.suits(room, table, plan)
        && let Some(answer) =
            simd::run(room.board.portable, rows::Bfs { room, table, plan, scratch: &mut scratch.rows })
    {
        return Ok(answer);
    }
    simd::run(room.board.portable, Bfs { room, table, plan, scratch, tiling })
}

struct Bfs<'a> {
    room: &'a Room<'a>,
    table: &'a Table,
    plan: &'a Plan,
    scratch: &'a mut Scratch,
    tiling: Tiling,
}

impl Task for Bfs<'_> {
    type Output = Result<Answer, Abort>;

    #[inline(always)]
    fn run<L: Lanes>(mut self, lanes: L) -> Self::Output {
        let Scratch { planes, forward, .. } = &mut *self.scratch;
        planes.fill(self.plan, self.room.board, self.tiling);
        forward.reset(self.plan, &self.plan.forward, planes);
        for &start in &self.room.board.starts {
            let (tile, bit) = self.tiling.place(start.cell);
            forward.seed(tile, self.table.start_control(start), bit);
        }
        if self.room.rule.mode == Mode::Reach { self.reach(lanes) } else { self.search(lanes) }
    }
}

/// Calls `visit` with each tile and control state where `until` holds, and the cells.
#[inline(always)]
fn for_each_end(until: &[Vec<usize>], planes: &Planes, mut visit: impl FnMut(usize, usize, u64)) {
    for (control, guards) in until.iter().enumerate() {
        for &guard in guards {
            for tile in (planes.tiling.first..planes.tiling.end).filter(|&tile| planes.guard(guard, tile) != 0) {
                visit(tile, control, planes.guard(guard, tile));
            }
        }
    }
}

impl Bfs<'_> {
    #[inline(always)]
    fn search<L: Lanes>(&mut self, lanes: L) -> Result<Answer, Abort> {
        let (room, table, plan) = (self.room, self.table, self.plan);
        let Scratch { planes, forward, backward, .. } = &mut *self.scratch;
        backward.reset(plan, &plan.backward, planes);
        match &plan.until {
            Some(until) => for_each_end(until, planes, |tile, control, cells| backward.seed(tile, control, cells)),
            None => {
                for (tile, bit) in room.board.goals.iter().map(|&goal| planes.tiling.place(goal)) {
                    let ends = table.controls.iter().enumerate().filter(|(_, control)| !control.until.is_empty());
                    ends.for_each(|(control, _)| backward.seed(tile, control, bit));
                }
            }
        }
        let keep_levels = room.wanted.path;
        forward.settle(lanes, false, &backward.unvisited);
        let (mut met, mut steps) = (backward.settle(lanes, keep_levels, &forward.unvisited), 0);
        while !met {
            let (wave, other, bundles) = match keep_levels || backward.front().len() < forward.front().len() {
                true => (&mut *backward, &*forward, &plan.backward),
                false => (&mut *forward, &*backward, &plan.forward),
            };
            if wave.front().is_empty() {
                return Ok(Answer::unreachable());
            }
            room.budget.tick(wave.front().len() as u64)?;
            room.budget.hold_dense(2 * size_of_val(&wave.states[..wave.end]))?;
            wave.expand(lanes, plan, bundles, planes);
            (met, steps) = (wave.settle(lanes, keep_levels, &other.unvisited), steps + 1);
        }
        let answer = Answer::after(Outcome::Goal, steps, plan.cost.times(steps));
        Ok(if keep_levels { self.with_path(answer) } else { answer })
    }

    fn with_path(&mut self, answer: Answer) -> Answer {
        let (table, plan, tiling) = (self.table, self.plan, self.tiling);
        let Scratch { planes, backward, spare: level, .. } = &mut *self.scratch;
        level.clear();
        level.resize(backward.unvisited.len(), Quad::default());
        let (mut from, mut at, mut path, mut end) = (None, (Cell::default(), 0), String::new(), backward.end);
        for &begin in backward.levels.iter().rev() {
            (begin..end).for_each(|entry| level[backward.items[entry] as usize] = backward.states[entry]);
            let is_on_level = |cell: Cell, control: usize| {
                let (tile, bit) = tiling.place(cell);
                level[backward.item(tile, control)].0[control % 4] & bit != 0
            };
            if from.is_none() {
                let start = *self
                    .room
                    .board
                    .starts
                    .iter()
                    .find(|&&start| is_on_level(start.cell, table.start_control(start)))
                    .expect("the search met a start");
                (from, at) = (Some(start), (start.cell, table.start_control(start)));
            } else {
                let ((cell, control), (tile, bit)) = (at, tiling.place(at.0));
                let mut moves = table.controls[control].moves.iter().zip(&plan.move_guards[control]);
                let leads_on = moves.find(|&(step, &guard)| {
                    planes.guard(guard, tile) & bit != 0 && is_on_level(cell.plus(step.by), step.next)
                });
                let (step, _) = leads_on.expect("each level was reached from the one before");
                push_label(&mut path, &table.labels[step.label]);
                at = (cell.plus(step.by), step.next);
            }
            (begin..end).for_each(|entry| level[backward.items[entry] as usize] = Quad::default());
            end = begin;
        }
        Answer { from, path: Some(path), ..answer }
    }

    #[inline(always)]
    fn reach<L: Lanes>(&mut self, lanes: L) -> Result<Answer, Abort> {
        let (room, plan) = (self.room, self.plan);
        let Scratch { planes, forward: wave, spare: until, stood, .. } = &mut *self.scratch;
        until.clear();
        until.resize(wave.unvisited.len(), Quad::default());
        for_each_end(plan.until.as_deref().unwrap_or_default(), planes, |tile, control, cells| {
            until[wave.item(tile, control)].0[control % 4] |= cells
        });
        stood.clear();
        stood.resize(planes.tiling.len, 0);
        let any_lane = |Quad([a, b, c, d]): Quad| a | b | c | d;
        let mut farthest = 0;
        for level in 0.. {
            wave.settle(lanes, false, until);
            if wave.front().is_empty() {
                break;
            }
            room.budget.tick(wave.end as u64)?;
            // With one control state, every new state is a new cell.
            let mut new_cells = u64::from(self.table.controls.len() == 1);
            if new_cells == 0 {
                for (&states, &item) in wave.states[..wave.end].iter().zip(&wave.items) {
                    let stood = &mut stood[item as usize >> wave.group_bits];
                    new_cells |= any_lane(states) & !*stood;
                    *stood |= any_lane(states);
                }
            }
            farthest = if new_cells == 0 { farthest } else { level };
            if room.rule.own_until {
                for (states, &item) in wave.states[..wave.end].iter_mut().zip(&wave.items) {
                    *states = lanes.store(lanes.and_not(lanes.load(states), lanes.load(&until[item as usize])));
                }
            }
            wave.expand(lanes, plan, &plan.forward, planes);
        }
        let groups = 1 << wave.group_bits;
        let (mut cells, mut goals) = (0, 0);
        for ((until, unvisited), &standable) in
            until.chunks(groups).zip(wave.unvisited.chunks(groups)).zip(planes.standable())
        {
            let (mut stood, mut ended) = (0, 0);
            for (until, unvisited) in until.iter().zip(unvisited) {
                let visited = lanes.and_not(lanes.load(&Quad([standable; 4])), lanes.load(unvisited));
                stood |= any_lane(lanes.store(visited));
                ended |= any_lane(lanes.store(lanes.and(visited, lanes.load(until))));
            }
            (cells, goals) = (cells + u64::from(stood.count_ones()), goals + u64::from(ended.count_ones()));
        }
        Ok(Answer::done(Reached { cells, goals, farthest: plan.cost.times(farthest) }))
    }
}

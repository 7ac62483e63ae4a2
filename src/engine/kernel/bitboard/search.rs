//! The level-by-level loops for search and reach, and the tracing of a path.

use std::ops::Range;

use super::frontier::{Item, SearchSide};
use super::ops::{BitboardBfs, lane_of};
use super::planes::RoomPlanes;
use crate::base::answer::{Answer, Reached, push_label};
use crate::base::budget::Abort;
use crate::base::grid::{Cell, Pose};
use crate::base::outcome::Outcome;
use crate::base::simd::{self, Lanes, Quad, SimdTask};
use crate::engine::compile::table::{ControlId, MoveTable};
use crate::engine::kernel::bitboards::Bitboards;
use crate::engine::kernel::guards::Ends;
use crate::engine::kernel::modes::{self, KernelResult};
use crate::language::rule::Mode;
use crate::language::semantics::Problem;

#[derive(Default)]
pub(in crate::engine::kernel) struct Scratch {
    planes: RoomPlanes,
    forward: SearchSide,
    backward: SearchSide,
    /// A set of states, indexed by item. It holds one level while a path is traced, and in a reach it holds the states
    /// where `until` holds.
    marked: Vec<Quad>,
    /// The cells that a reach has visited, indexed by bitboard.
    stood: Vec<u64>,
}

impl BitboardBfs {
    /// Returns the bytes needed for the planes and for five vectors per item: two on each side, and `marked`.
    pub fn footprint(&self, problem: &Problem) -> usize {
        let layout = Bitboards::new(problem.board.size, self.guards.radius);
        match layout.len << self.group_bits() {
            items if items > Item::MAX as usize => usize::MAX,
            items => RoomPlanes::bytes(self, &layout) + 5 * size_of::<Quad>() * items,
        }
    }

    pub fn run(&self, problem: &Problem, table: &MoveTable, scratch: &mut Scratch) -> Result<KernelResult, Abort> {
        simd::run(problem.board.portable, BitboardSearch { kernel: self, problem, table, scratch })
    }

    /// Adds a side's frontier to `unchecked`, the entries expanded since the limits were last checked, and checks them
    /// if that is due. Most levels are too small to be worth a check of their own. The side must not have expanded yet.
    #[inline(always)]
    fn check_limits(&self, problem: &Problem, side: &SearchSide, unchecked: &mut usize) -> Result<(), Abort> {
        *unchecked += side.frontier().len();
        if *unchecked >= 1024 {
            problem.budget.tick(std::mem::take(unchecked) as u64)?;
            problem.budget.hold_or_decline(self.footprint(problem) + side.list_bytes())?;
        }
        Ok(())
    }
}

struct BitboardSearch<'a> {
    kernel: &'a BitboardBfs,
    problem: &'a Problem<'a>,
    table: &'a MoveTable,
    scratch: &'a mut Scratch,
}

impl SimdTask for BitboardSearch<'_> {
    type Output = Result<KernelResult, Abort>;

    #[inline(always)]
    fn run<L: Lanes>(mut self, lanes: L) -> Self::Output {
        let Scratch { planes, forward, .. } = &mut *self.scratch;
        planes.fill(self.kernel, self.problem.board);
        forward.reset(self.kernel, &self.kernel.forward, planes);
        for &start in &self.problem.board.starts {
            let (bitboard, bit) = planes.layout.locate(start.cell);
            forward.seed(bitboard, self.table.start_control(start), bit);
        }
        if self.problem.rule.mode == Mode::Reach { self.reach(lanes) } else { self.search(lanes) }
    }
}

/// Calls `visit` with a bitboard, a control state and a mask of cells, for all the states where `until` holds.
#[inline(always)]
fn for_each_end(ends: &Ends, goals: &[Cell], planes: &RoomPlanes, mut visit: impl FnMut(usize, ControlId, u64)) {
    match ends {
        Ends::OnGoals(controls) => {
            for (bitboard, bit) in goals.iter().map(|&goal| planes.layout.locate(goal)) {
                for &control in controls {
                    visit(bitboard, control, bit);
                }
            }
        }
        Ends::Guarded(ends) => {
            for &(control, guard) in ends {
                for bitboard in (planes.layout.first..planes.layout.end).filter(|&at| planes.guard(guard, at) != 0) {
                    visit(bitboard, control, planes.guard(guard, bitboard));
                }
            }
        }
    }
}

#[inline(always)]
fn any_lane(Quad([a, b, c, d]): Quad) -> u64 {
    a | b | c | d
}

impl BitboardSearch<'_> {
    #[inline(always)]
    fn search<L: Lanes>(&mut self, lanes: L) -> Result<KernelResult, Abort> {
        let Self { kernel, problem, .. } = *self;
        let Scratch { planes, forward, backward, .. } = &mut *self.scratch;
        backward.reset(kernel, &kernel.backward, planes);
        for_each_end(&kernel.guards.ends, &problem.board.goals, planes, |at, control, cells| {
            backward.seed(at, control, cells)
        });
        let keep_levels = modes::needs_paths(problem);
        forward.settle(lanes, false, &backward.unvisited);
        let mut have_met = backward.settle(lanes, keep_levels, &forward.unvisited);
        let (mut steps, mut unchecked) = (0, 0);
        while !have_met {
            let (side, other, batches) = if keep_levels || backward.frontier().len() < forward.frontier().len() {
                (&mut *backward, &*forward, &kernel.backward)
            } else {
                (&mut *forward, &*backward, &kernel.forward)
            };
            if side.frontier().is_empty() {
                return Ok(Answer::unreachable().into());
            }
            kernel.check_limits(problem, side, &mut unchecked)?;
            side.expand(lanes, batches, planes);
            have_met = side.settle(lanes, keep_levels, &other.unvisited);
            steps += 1;
        }
        let answer = Answer::after(Outcome::Goal, steps, kernel.guards.cost.times(steps));
        Ok(if keep_levels { self.with_path(answer) } else { answer.into() })
    }

    /// Traces the first best path and adds it to the answer. The backward side's last level holds a start, and each
    /// earlier level is one step nearer to the end.
    fn with_path(&mut self, answer: Answer) -> KernelResult {
        let Self { kernel, problem, table, .. } = *self;
        let Scratch { planes, backward, marked, .. } = &mut *self.scratch;
        marked.clear();
        marked.resize(backward.unvisited.len(), Quad::default());
        let mut level = LevelSet { side: backward, layout: planes.layout, marked, entries: backward.end..backward.end };
        let mut begins = backward.levels.iter().rev();

        level.go_back_to(begins.next().copied().unwrap_or(0));
        let is_on_level = |start: &&Pose| level.has(start.cell, table.start_control(**start));
        let start = *problem.board.starts.iter().find(is_on_level).expect("the search met a start");
        let mut cell = start.cell;
        let mut control = table.start_control(start);
        let mut path = String::new();
        for &begin in begins {
            level.go_back_to(begin);
            let (bitboard, bit) = planes.layout.locate(cell);
            let mut moves = table.control(control).moves.iter().zip(&kernel.move_guards[control.index()]);
            let (step, _) = moves
                .find(|&(step, &guard)| {
                    planes.guard(guard, bitboard) & bit != 0 && level.has(cell.plus(step.by), step.next)
                })
                .expect("each level was reached from the one before");
            push_label(&mut path, table.label(step.label));
            cell = cell.plus(step.by);
            control = step.next;
        }
        let answer = Answer { from: Some(start), path: problem.wanted.path.then_some(path), ..answer };
        KernelResult::ending_in(problem, answer, || table.state(control, cell))
    }

    #[inline(always)]
    fn reach<L: Lanes>(&mut self, lanes: L) -> Result<KernelResult, Abort> {
        let Self { kernel, problem, .. } = *self;
        let Scratch { planes, forward: side, marked: ends, stood, .. } = &mut *self.scratch;
        ends.clear();
        ends.resize(side.unvisited.len(), Quad::default());
        for_each_end(&kernel.guards.ends, &problem.board.goals, planes, |bitboard, control, cells| {
            ends[side.item(bitboard, control)].0[lane_of(control)] |= cells
        });
        stood.clear();
        stood.resize(planes.layout.len, 0);
        let (mut farthest, mut unchecked) = (0, 0);
        for level in 0.. {
            // There is no other side to meet, so any array of this length will do.
            side.settle(lanes, false, ends);
            if side.frontier().is_empty() {
                break;
            }
            kernel.check_limits(problem, side, &mut unchecked)?;
            // With one control state, every new state is a new cell.
            if self.table.controls.len() == 1 || record_cells(side, stood) {
                farthest = level;
            }
            if problem.rule.own_until {
                for (states, &item) in side.states[..side.end].iter_mut().zip(&side.items) {
                    *states = lanes.store(lanes.and_not(lanes.load(states), lanes.load(&ends[item as usize])));
                }
            }
            side.expand(lanes, &kernel.forward, planes);
        }
        let (cells, goals) = count_cells(lanes, side, ends, planes.standable(), stood);
        let reached = Reached { cells, goals, farthest: kernel.guards.cost.times(farthest) };
        Ok(KernelResult::reached(problem, reached, || planes.layout.in_reading_order(problem.board.size, stood)))
    }
}

/// Adds the frontier's cells to `stood`, and returns whether any is new.
#[inline(always)]
fn record_cells(side: &SearchSide, stood: &mut [u64]) -> bool {
    let mut new_cells = 0;
    for (&states, &item) in side.states[..side.end].iter().zip(&side.items) {
        let stood = &mut stood[item as usize >> side.group_bits];
        new_cells |= any_lane(states) & !*stood;
        *stood |= any_lane(states);
    }
    new_cells != 0
}

/// Counts the cells that have a visited state, and the cells that have a visited state in `ends`. It also writes the
/// visited cells to `plane`.
#[inline(always)]
fn count_cells<L: Lanes>(
    lanes: L,
    side: &SearchSide,
    ends: &[Quad],
    standable: &[u64],
    plane: &mut [u64],
) -> (u64, u64) {
    let groups = 1 << side.group_bits;
    let mut cells = 0;
    let mut goals = 0;
    for ((ends, unvisited), (&standable, written)) in
        ends.chunks(groups).zip(side.unvisited.chunks(groups)).zip(standable.iter().zip(plane))
    {
        let mut stood = 0;
        let mut ended = 0;
        for (ends, unvisited) in ends.iter().zip(unvisited) {
            let visited = lanes.and_not(lanes.load(&Quad([standable; 4])), lanes.load(unvisited));
            stood |= any_lane(lanes.store(visited));
            ended |= any_lane(lanes.store(lanes.and(visited, lanes.load(ends))));
        }
        *written = stood;
        cells += u64::from(stood.count_ones());
        goals += u64::from(ended.count_ones());
    }
    (cells, goals)
}

/// One kept level of a side, spread out by item so that a state can be looked up in it.
struct LevelSet<'a> {
    side: &'a SearchSide,
    layout: Bitboards,
    marked: &'a mut [Quad],
    entries: Range<usize>,
}

impl LevelSet<'_> {
    /// Switches to the previous level, whose entries start at `begin`.
    fn go_back_to(&mut self, begin: usize) {
        for entry in self.entries.clone() {
            self.marked[self.side.items[entry] as usize] = Quad::default();
        }
        self.entries = begin..self.entries.start;
        for entry in self.entries.clone() {
            self.marked[self.side.items[entry] as usize] = self.side.states[entry];
        }
    }

    fn has(&self, cell: Cell, control: ControlId) -> bool {
        let (bitboard, bit) = self.layout.locate(cell);
        self.marked[self.side.item(bitboard, control)].0[lane_of(control)] & bit != 0
    }
}

//! Which rules and rooms the kernel takes, and its search and reach.

use std::ops::Range;

use super::layout::{Layout, Planes};
use super::side::{Shift, Side};
use crate::budget::Abort;
use crate::compile::table::Table;
use crate::grid::Offset;
use crate::kernel::answer::{Answer, Reached};
use crate::kernel::guards::{Ends, Guards, Way, directed};
use crate::outcome::Outcome;
use crate::rule::{CheckedRule, Mode};
use crate::semantics::Problem;
use crate::simd::{self, Lanes, Task};

/// Outside these, the bitboard BFS is faster.
const MOST_MOVES: usize = 16;
const MOST_RADIUS: usize = 16;
const AREAS: Range<usize> = 400..40_000;
/// Rooms of one dataset are alike, so after giving up on one, it had better sit this many out.
const ROOMS_TO_REST: u32 = 30;

/// The kernel, prepared.
pub(in crate::kernel) struct Rows {
    guards: Guards,
    forward: Vec<Shift>,
    backward: Vec<Shift>,
}

#[derive(Default)]
pub(in crate::kernel) struct Scratch {
    planes: Planes,
    forward: Side,
    backward: Side,
    resting: u32,
}

impl Scratch {
    /// Whether this room is one to sit out. Ask once for each.
    pub fn is_resting(&mut self) -> bool {
        let is_resting = self.resting > 0;
        self.resting = self.resting.saturating_sub(1);
        is_resting
    }
}

impl Rows {
    pub fn prepare(rule: &CheckedRule, table: &Table) -> Result<Self, &'static str> {
        let mut guards = Guards::new(rule, table)?;
        if table.moves().count() > MOST_MOVES || guards.radius > MOST_RADIUS {
            return Err("its moves are many or long");
        }
        if rule.mode == Mode::Reach && (table.controls.len() > 1 || rule.own_until) {
            return Err("in reach it takes no heading, var or `until`");
        }
        let [forward, backward] = [Way::Forward, Way::Backward].map(|way| {
            let shifts = directed(table, way).map(|taken| Shift {
                from: taken.from,
                to: taken.to,
                back: Offset::HERE - taken.by,
                guard: guards.of_move(table, taken.step, taken.arrives),
            });
            shifts.collect()
        });
        Ok(Self { guards, forward, backward })
    }

    /// What it can tell before it prepares anything.
    pub fn suits(problem: &Problem) -> Result<(), &'static str> {
        match () {
            _ if problem.wanted.needs_paths() => Err("it does not find paths"),
            _ if !AREAS.contains(&problem.board.size.area()) => Err("the room is very small or very large"),
            _ => Ok(()),
        }
    }

    /// Sources, guards, and three planes a control state on each side.
    pub fn footprint(&self, problem: &Problem, table: &Table) -> usize {
        let planes = self.guards.sources.len() + self.guards.factors.len() + 6 * table.controls.len();
        size_of::<u64>() * planes * Layout::new(problem.board.size, self.guards.radius).len
    }

    pub fn run(&self, problem: &Problem, table: &Table, scratch: &mut Scratch) -> Result<Answer, Abort> {
        simd::run(problem.board.portable, Bfs { kernel: self, problem, table, scratch }).ok_or_else(|| {
            scratch.resting = ROOMS_TO_REST;
            Abort::Declined("the room has too many levels")
        })
    }
}

struct Bfs<'a> {
    kernel: &'a Rows,
    problem: &'a Problem<'a>,
    table: &'a Table,
    scratch: &'a mut Scratch,
}

impl Task for Bfs<'_> {
    /// `None` if it gave up.
    type Output = Option<Answer>;

    #[inline(always)]
    fn run<L: Lanes>(mut self, lanes: L) -> Option<Answer> {
        let board = self.problem.board;
        self.scratch.planes.fill(lanes, &self.kernel.guards, board);
        self.seed();
        let Scratch { forward, backward, .. } = self.scratch;
        forward.settle(lanes, backward);
        let is_at_end = backward.settle(lanes, forward);
        // Half as many again as it takes to cross an empty room.
        let most_levels = 3 * (board.size.rows + board.size.cols) as u64 / 2;
        match self.problem.rule.mode {
            Mode::Reach => self.reach(lanes, most_levels),
            _ if is_at_end => Some(self.goal(0)),
            _ => self.search(lanes, most_levels),
        }
    }
}

impl Bfs<'_> {
    /// Puts the starts on one side, and the states where `until` holds on the other.
    #[inline(always)]
    fn seed(&mut self) {
        let Scratch { planes, forward, backward, .. } = self.scratch;
        let (board, layout) = (self.problem.board, planes.layout);
        forward.reset(planes, self.table.controls.len());
        backward.reset(planes, self.table.controls.len());
        for &start in &board.starts {
            layout.put(forward.seeds(self.table.start_control(start)), start.cell, 1);
        }
        match &self.kernel.guards.ends {
            Ends::OnGoals(controls) => {
                for &control in controls {
                    board.goals.iter().for_each(|&goal| layout.put(backward.seeds(control), goal, 1));
                }
            }
            Ends::Guarded(ends) => {
                for &(control, guard) in ends {
                    let seeds = backward.seeds(control)[layout.room()].iter_mut();
                    seeds.zip(&planes.guard(guard)[layout.room()]).for_each(|(seeds, more)| *seeds |= more);
                }
            }
        }
    }

    fn goal(&self, steps: u64) -> Answer {
        Answer::after(Outcome::Goal, steps, self.kernel.guards.cost.times(steps))
    }

    /// The side with the shorter span takes each step.
    #[inline(always)]
    fn search<L: Lanes>(&mut self, lanes: L, most_levels: u64) -> Option<Answer> {
        let Scratch { planes, forward, backward, .. } = self.scratch;
        for steps in 1..most_levels {
            let (side, other, shifts) = match backward.span.len() < forward.span.len() {
                true => (&mut *backward, &*forward, &self.kernel.backward),
                false => (&mut *forward, &*backward, &self.kernel.forward),
            };
            if side.span.is_empty() {
                return Some(Answer::unreachable());
            }
            side.expand(lanes, shifts, planes);
            if side.settle(lanes, other) {
                return Some(self.goal(steps));
            }
        }
        None
    }

    /// There is one control state, so a state is a cell. The backward side never moves, and only holds the goals.
    #[inline(always)]
    fn reach<L: Lanes>(&mut self, lanes: L, most_levels: u64) -> Option<Answer> {
        let Scratch { planes, forward, backward, .. } = self.scratch;
        for level in 0..most_levels {
            forward.expand(lanes, &self.kernel.forward, planes);
            forward.settle(lanes, backward);
            if forward.span.is_empty() {
                let visited_among = |cells: &[u64]| {
                    cells
                        .iter()
                        .zip(&forward.unvisited)
                        .map(|(cells, open)| u64::from((cells & !open).count_ones()))
                        .sum()
                };
                return Some(Answer::done(Reached {
                    cells: visited_among(planes.standable()),
                    goals: visited_among(&backward.frontier),
                    farthest: self.kernel.guards.cost.times(level),
                }));
            }
        }
        None
    }
}

//! The main loops of search and reach, which run once both sides have been seeded.

use super::layout::RowPlanes;
use super::side::{RowSide, SideMoves};
use crate::base::answer::{Answer, Reached};
use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::outcome::Outcome;
use crate::base::simd::{self, Lanes, SimdTask};
use crate::language::rule::{CheckedRule, Mode};
use crate::language::semantics::Problem;

/// How many rooms the kernel skips after giving up on one. The rooms of a dataset tend to be alike, so it would
/// probably give up on those too.
const ROOMS_TO_SKIP: u32 = 30;

/// Checks that the kernel supports the rule's mode with this number of control states.
pub(super) fn suits_mode(rule: &CheckedRule, controls: usize) -> Result<(), &'static str> {
    let is_plain = rule.mode != Mode::Reach || controls == 1 && !rule.own_until;
    if is_plain { Ok(()) } else { Err("in reach it takes no heading, var or `until`") }
}

#[derive(Default)]
pub(in crate::engine::kernel) struct Scratch {
    pub(super) planes: RowPlanes,
    pub(super) forward: RowSide,
    pub(super) backward: RowSide,
    /// How many more rooms to skip after giving up.
    rooms_to_skip: u32,
}

impl Scratch {
    /// Returns whether to skip this room because the kernel recently gave up. Each call counts as one room.
    pub fn should_skip_room(&mut self) -> bool {
        let should_skip_room = self.rooms_to_skip > 0;
        self.rooms_to_skip = self.rooms_to_skip.saturating_sub(1);
        should_skip_room
    }

    pub(super) fn give_up(&mut self) -> Abort {
        self.rooms_to_skip = ROOMS_TO_SKIP;
        Abort::Declined("the room has too many levels or moves")
    }

    /// Empties both sides. The planes must have been filled first.
    #[inline(always)]
    pub(super) fn reset(&mut self, controls: usize) {
        self.forward.reset(&self.planes, controls);
        self.backward.reset(&self.planes, controls);
    }

    pub(super) fn search(&mut self, problem: &Problem, cost: Decimal, sides: [SideMoves; 2]) -> Result<Answer, Abort> {
        simd::run(problem.board.portable, RowBfs { cost, sides, problem, scratch: self }).ok_or_else(|| self.give_up())
    }
}

struct RowBfs<'a> {
    /// The cost of one action, which is the same for all.
    cost: Decimal,
    /// The moves of the forward side, then those of the backward side.
    sides: [SideMoves<'a>; 2],
    problem: &'a Problem<'a>,
    scratch: &'a mut Scratch,
}

impl SimdTask for RowBfs<'_> {
    /// The answer, or `None` if the room has too many levels.
    type Output = Option<Answer>;

    #[inline(always)]
    fn run<L: Lanes>(mut self, lanes: L) -> Option<Answer> {
        let board = self.problem.board;
        let Scratch { forward, backward, .. } = self.scratch;
        forward.settle(lanes, backward);
        let is_at_end = backward.settle(lanes, forward);
        // Give up after one and a half times the number of steps that it takes to cross an empty room.
        let max_levels = 3 * (board.size.rows + board.size.cols) as u64 / 2;
        match self.problem.rule.mode {
            Mode::Reach => self.reach(lanes, max_levels),
            _ if is_at_end => Some(self.goal(0)),
            _ => self.search(lanes, max_levels),
        }
    }
}

impl RowBfs<'_> {
    fn goal(&self, steps: u64) -> Answer {
        Answer::after(Outcome::Goal, steps, self.cost.times(steps))
    }

    /// Runs the bidirectional search. Each step advances the side whose frontier spans fewer words.
    #[inline(always)]
    fn search<L: Lanes>(&mut self, lanes: L, max_levels: u64) -> Option<Answer> {
        let Scratch { planes, forward, backward, .. } = self.scratch;
        for steps in 1..max_levels {
            let (side, other, way) = if backward.span.len() < forward.span.len() {
                (&mut *backward, &*forward, 1)
            } else {
                (&mut *forward, &*backward, 0)
            };
            if side.span.is_empty() {
                return Some(Answer::unreachable());
            }
            side.expand(lanes, self.sides[way], planes);
            if side.settle(lanes, other) {
                return Some(self.goal(steps));
            }
        }
        None
    }

    /// Visits every reachable cell. There is only one control state, so a state is just a cell. The backward side never
    /// advances, and only holds the goals.
    #[inline(always)]
    fn reach<L: Lanes>(&mut self, lanes: L, max_levels: u64) -> Option<Answer> {
        let Scratch { planes, forward, backward, .. } = self.scratch;
        for level in 0..max_levels {
            forward.expand(lanes, self.sides[0], planes);
            forward.settle(lanes, backward);
            if forward.span.is_empty() {
                let visited_among = |cells: &[u64]| {
                    let words = cells.iter().zip(&forward.unvisited);
                    words.map(|(cells, open)| u64::from((cells & !open).count_ones())).sum()
                };
                return Some(Answer::done(Reached {
                    cells: visited_among(planes.standable()),
                    goals: visited_among(&backward.frontier),
                    farthest: self.cost.times(level),
                }));
            }
        }
        None
    }
}

//! The search and the reach, once the two sides are seeded.

use super::layout::Planes;
use super::side::{Course, Side};
use crate::base::answer::{Answer, Reached};
use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::outcome::Outcome;
use crate::base::simd::{self, Lanes, Task};
use crate::language::rule::{CheckedRule, Mode};
use crate::language::semantics::Problem;

/// Rooms of one dataset are alike, so after giving up on one, it had better sit this many out.
const ROOMS_TO_REST: u32 = 30;

pub(super) struct Moves<'a> {
    /// Of every action.
    pub cost: Decimal,
    /// Forwards, then backwards.
    pub courses: [Course<'a>; 2],
}

impl Moves<'_> {
    /// Whether the rule's mode can be run with so many control states.
    pub fn suit(rule: &CheckedRule, controls: usize) -> Result<(), &'static str> {
        let is_plain = rule.mode != Mode::Reach || controls == 1 && !rule.own_until;
        if is_plain { Ok(()) } else { Err("in reach it takes no heading, var or `until`") }
    }
}

#[derive(Default)]
pub(in crate::engine::kernel) struct Scratch {
    pub(super) planes: Planes,
    pub(super) forward: Side,
    pub(super) backward: Side,
    resting: u32,
}

impl Scratch {
    /// Whether this room is one to sit out. Ask once for each.
    pub fn is_resting(&mut self) -> bool {
        let is_resting = self.resting > 0;
        self.resting = self.resting.saturating_sub(1);
        is_resting
    }

    pub(super) fn give_up(&mut self) -> Abort {
        self.resting = ROOMS_TO_REST;
        Abort::Declined("the room has too many levels or moves")
    }

    /// Empties both sides, once the planes are filled.
    #[inline(always)]
    pub(super) fn reset(&mut self, controls: usize) {
        self.forward.reset(&self.planes, controls);
        self.backward.reset(&self.planes, controls);
    }

    pub(super) fn search(&mut self, problem: &Problem, moves: Moves) -> Result<Answer, Abort> {
        simd::run(problem.board.portable, Bfs { moves, problem, scratch: self }).ok_or_else(|| self.give_up())
    }
}

struct Bfs<'a> {
    moves: Moves<'a>,
    problem: &'a Problem<'a>,
    scratch: &'a mut Scratch,
}

impl Task for Bfs<'_> {
    /// `None` if it gave up.
    type Output = Option<Answer>;

    #[inline(always)]
    fn run<L: Lanes>(mut self, lanes: L) -> Option<Answer> {
        let board = self.problem.board;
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
    fn goal(&self, steps: u64) -> Answer {
        Answer::after(Outcome::Goal, steps, self.moves.cost.times(steps))
    }

    /// The side with the shorter span takes each step.
    #[inline(always)]
    fn search<L: Lanes>(&mut self, lanes: L, most_levels: u64) -> Option<Answer> {
        let Scratch { planes, forward, backward, .. } = self.scratch;
        for steps in 1..most_levels {
            let (side, other, way) = match backward.span.len() < forward.span.len() {
                true => (&mut *backward, &*forward, 1),
                false => (&mut *forward, &*backward, 0),
            };
            if side.span.is_empty() {
                return Some(Answer::unreachable());
            }
            side.expand(lanes, self.moves.courses[way], planes);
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
            forward.expand(lanes, self.moves.courses[0], planes);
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
                    farthest: self.moves.cost.times(level),
                }));
            }
        }
        None
    }
}

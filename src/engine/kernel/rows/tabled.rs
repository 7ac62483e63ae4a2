//! The row BFS for a rule with a move table.

use super::layout::RowLayout;
use super::search::{Scratch, suits_mode};
use super::side::{RowShift, SideMoves};
use super::slides;
use crate::base::answer::Answer;
use crate::base::budget::Abort;
use crate::base::grid::Offset;
use crate::base::simd::{self, Lanes, SimdTask};
use crate::engine::compile::table::{ControlId, MoveTable};
use crate::engine::kernel::guards::{Ends, Guards, SearchDirection, directed};
use crate::language::rule::CheckedRule;
use crate::language::semantics::Problem;

/// With more or longer moves than these, the bitboard BFS is faster.
const MAX_MOVES: usize = 16;
const MAX_RADIUS: usize = 16;

/// The row BFS, prepared for one move table.
pub(in crate::engine::kernel) struct RowKernel {
    guards: Guards,
    /// The shifts of the forward side, then those of the backward side.
    shifts: [Vec<RowShift>; 2],
    /// The control states at the heads of slides.
    heads: Vec<ControlId>,
}

impl RowKernel {
    pub fn prepare(rule: &CheckedRule, table: &MoveTable) -> Result<Self, &'static str> {
        let heads = slides::heads(table)?;
        let mut guards = Guards::new(rule, table, table.first_moves_cost()?)?;
        if table.moves().count() > MAX_MOVES || guards.radius > MAX_RADIUS {
            return Err("its moves are many or long");
        }
        suits_mode(rule, table.controls.len() - heads.len())?;
        let shifts = [SearchDirection::Forward, SearchDirection::Backward].map(|way| {
            let shifts = directed(table, way).map(|taken| RowShift {
                from: taken.from,
                to: taken.to,
                back: Offset::HERE - taken.by,
                guard: guards.of_move(table, taken.step, taken.arrives),
                words: 0..usize::MAX,
            });
            shifts.collect()
        });
        Ok(Self { guards, shifts, heads })
    }

    /// Returns the bytes needed for a room: the sources, the guards, and three planes per control state on each side.
    pub fn footprint(&self, problem: &Problem, table: &MoveTable) -> usize {
        let of_slides = 2 * self.heads.len() * slides::max_guards(problem.board.size);
        let planes = self.guards.sources.len() + self.guards.factors.len() + of_slides + 6 * table.controls.len();
        size_of::<u64>() * planes * RowLayout::new(problem.board.size, self.guards.radius).len
    }

    pub fn run(&self, problem: &Problem, table: &MoveTable, scratch: &mut Scratch) -> Result<Answer, Abort> {
        simd::run(problem.board.portable, Seeding { guards: &self.guards, problem, table, scratch });
        let heads = &self.heads;
        let doubled = (!heads.is_empty())
            .then(|| self.shifts.each_ref().map(|shifts| slides::doubled(shifts, heads, &mut scratch.planes)));
        let sides =
            doubled.as_ref().unwrap_or(&self.shifts).each_ref().map(|shifts| SideMoves { shifts, links: &[], heads });
        scratch.search(problem, self.guards.cost, sides)
    }
}

/// A task that fills the planes, and seeds the forward side with the starts and the backward side with the states where
/// `until` holds.
struct Seeding<'a> {
    guards: &'a Guards,
    problem: &'a Problem<'a>,
    table: &'a MoveTable,
    scratch: &'a mut Scratch,
}

impl SimdTask for Seeding<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let board = self.problem.board;
        self.scratch.planes.fill(lanes, self.guards, board);
        self.scratch.reset(self.table.controls.len());
        let Scratch { planes, forward, backward, .. } = self.scratch;
        let layout = planes.layout;
        for &start in &board.starts {
            layout.put(forward.seeds(self.table.start_control(start)), start.cell, 1);
        }
        match &self.guards.ends {
            Ends::OnGoals(controls) => {
                for &control in controls {
                    for &goal in &board.goals {
                        layout.put(backward.seeds(control), goal, 1);
                    }
                }
            }
            Ends::Guarded(ends) => {
                for &(control, guard) in ends {
                    let seeds = backward.seeds(control)[layout.room()].iter_mut();
                    for (seeds, more) in seeds.zip(&planes.guard(guard)[layout.room()]) {
                        *seeds |= more;
                    }
                }
            }
        }
    }
}

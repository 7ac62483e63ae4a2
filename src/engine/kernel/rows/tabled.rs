//! The row BFS for a rule with a move table.

use super::layout::Layout;
use super::search::{Moves, Scratch};
use super::side::{Course, Shift};
use super::slides;
use crate::base::answer::Answer;
use crate::base::budget::Abort;
use crate::base::grid::Offset;
use crate::base::simd::{self, Lanes, Task};
use crate::engine::compile::table::{ControlId, Table};
use crate::engine::kernel::guards::{Ends, Guards, Way, directed};
use crate::language::rule::CheckedRule;
use crate::language::semantics::Problem;

/// Past these, the bitboard BFS is faster.
const MAX_MOVES: usize = 16;
const MAX_RADIUS: usize = 16;

/// The kernel, prepared.
pub(in crate::engine::kernel) struct Rows {
    guards: Guards,
    /// Forwards and backwards.
    shifts: [Vec<Shift>; 2],
    /// Of its slides.
    heads: Vec<ControlId>,
}

impl Rows {
    pub fn prepare(rule: &CheckedRule, table: &Table) -> Result<Self, &'static str> {
        let heads = slides::heads(table)?;
        let mut guards = Guards::new(rule, table, table.first_moves_cost()?)?;
        if table.moves().count() > MAX_MOVES || guards.radius > MAX_RADIUS {
            return Err("its moves are many or long");
        }
        Moves::suit(rule, table.controls.len() - heads.len())?;
        let shifts = [Way::Forward, Way::Backward].map(|way| {
            let shifts = directed(table, way).map(|taken| Shift {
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

    /// Sources, guards, and three planes a control state on each side.
    pub fn footprint(&self, problem: &Problem, table: &Table) -> usize {
        let of_slides = 2 * self.heads.len() * slides::most_guards(problem.board.size);
        let planes = self.guards.sources.len() + self.guards.factors.len() + of_slides + 6 * table.controls.len();
        size_of::<u64>() * planes * Layout::new(problem.board.size, self.guards.radius).len
    }

    pub fn run(&self, problem: &Problem, table: &Table, scratch: &mut Scratch) -> Result<Answer, Abort> {
        simd::run(problem.board.portable, Seeding { guards: &self.guards, problem, table, scratch });
        let heads = &self.heads;
        let doubled = (!heads.is_empty())
            .then(|| self.shifts.each_ref().map(|shifts| slides::doubled(shifts, heads, &mut scratch.planes)));
        let courses =
            doubled.as_ref().unwrap_or(&self.shifts).each_ref().map(|shifts| Course { shifts, links: &[], heads });
        scratch.search(problem, Moves { cost: self.guards.cost, courses })
    }
}

/// Fills the planes, and puts the starts on one side and the states where `until` holds on the other.
struct Seeding<'a> {
    guards: &'a Guards,
    problem: &'a Problem<'a>,
    table: &'a Table,
    scratch: &'a mut Scratch,
}

impl Task for Seeding<'_> {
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
}

//! The general kernel, which runs rules that have no move table (or none yet) and rooms that the other kernels decline.
//!
//! It searches one state after another, as a hand-written solver would, and the rule's compiled program (`program/`)
//! supplies the successors. Where every action costs the same and at most one path is wanted, the search is
//! breadth-first and keeps no distances (`breadth_first.rs`). Otherwise it is Dijkstra's method (`cheapest_first.rs`).
//! Both keep their states in a `Registry`. Walks, graphs, replays and rules with chance step a cursor (`cursor.rs`).
//!
//! It declines a room in which the program meets a fault or a number past 64 bits.

mod breadth_first;
mod cheapest_first;
mod cursor;
mod registry;

pub(super) use cursor::General;
pub(super) use registry::Scratch;

use super::modes::{self, KernelResult};
use super::spaces::run_chance;
use crate::base::budget::Abort;
use crate::engine::program::Machine;
use crate::language::rule::Mode;
use crate::language::semantics::Problem;

pub(super) fn run(problem: &Problem, machine: &mut Machine, scratch: &mut Scratch) -> Result<KernelResult, Abort> {
    if problem.rule.has_chance {
        return run_chance(problem, General::new(problem, machine)).map(KernelResult::from);
    }
    if problem.rule.mode == Mode::Walk {
        return cursor::walk(problem, machine);
    }
    let needs_distances =
        modes::needs_paths(problem) && (modes::needs_all_paths(problem) || machine.program.has_stop_or_deadline);
    match machine.program.uniform_cost {
        Some(cost) if !needs_distances => breadth_first::search(problem, machine, cost, scratch),
        _ => cheapest_first::search(problem, machine, scratch),
    }
}

//! Breadth-first search. The registry doubles as the queue, so each level is a contiguous range of it.
//!
//! States are discovered in the order of their first best paths. The first best path therefore ends in the first goal
//! state, and each state on it comes from the first state of the previous level that leads there. The path is recovered
//! by expanding each level again, so no parent pointers are stored.

use std::ops::Range;

use super::cursor::General;
use super::registry::{Registry, Scratch};
use crate::base::answer::Answer;
use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::outcome::Outcome;
use crate::engine::kernel::modes::{self, KernelResult, ReachCounts, SearchResult};
use crate::engine::program::{Machine, Successor};
use crate::engine::search::best_paths::{BestPaths, PathStep};
use crate::language::semantics::Problem;

/// Runs search or reach in a room where every action costs `cost` billionths. It can find a path only if the rule has
/// no `stop` and no deadline.
pub(super) fn search(
    problem: &Problem,
    machine: &mut Machine,
    cost: i64,
    scratch: &mut Scratch,
) -> Result<KernelResult, Abort> {
    let (Problem { rule, board, budget, .. }, program) = (problem, machine.program.clone());
    let (layout, mut held, cost) = (&program.layout, machine.bytes(), Decimal(cost.into()));
    let mut visited = Registry::new(layout, false, budget, scratch);
    for &pose in &board.starts {
        budget.tick(layout.width as u64)?;
        machine.start(problem, pose);
        visited.add_all([machine.state()].into_iter(), 1, budget, held)?;
    }
    let batch_words = machine.batch_size() * layout.width;
    let (mut level, mut ends, mut has_stopped) = (0..visited.words().len(), Vec::new(), false);
    let (mut earlier, mut tally) = (Vec::new(), ReachCounts::if_reach(problem));
    for steps in 0.. {
        ends.clear();
        for batch in visited.words()[level.clone()].chunks(batch_words) {
            machine.select(batch);
            let holds = machine.until(problem)?;
            if let Some(tally) = &mut tally {
                for (place, state) in batch.chunks(layout.width).enumerate() {
                    tally.add(layout.cell(state), cost.times(steps), holds >> place & 1 == 1);
                }
            }
            ends.push(holds);
        }
        let first_end = ends.iter().position(|&holds| holds != 0);
        if tally.is_none() && (has_stopped || first_end.is_some()) {
            let answer = Answer::after(Outcome::Goal, steps, cost.times(steps));
            let Some(batch) = first_end.filter(|_| modes::needs_paths(problem)) else { return Ok(answer.into()) };
            let end = level.start + batch * batch_words + ends[batch].trailing_zeros() as usize * layout.width;
            let paths = Some(first_path(problem, machine, visited.words(), &earlier, end)?);
            return SearchResult { answer, paths, on_best: None }.answer(problem, General::new(problem, machine));
        }
        if level.is_empty() {
            break;
        }
        let cost_after = cost.times(steps + 1);
        for (first, &holds) in level.clone().step_by(batch_words).zip(&ends) {
            machine.select(&visited.words()[first..level.end.min(first + batch_words)]);
            if holds != 0 && rule.own_until {
                machine.keep_selected(!holds);
            }
            machine.expand(problem, true, &mut |successors| {
                let all = successors.iter();
                if !program.has_stop_or_deadline {
                    return Ok(visited.add_all(all.clone().map(Successor::state), all.len(), budget, held)?);
                }
                let in_time = all.clone().filter(|successor| cost_after <= successor.deadline());
                has_stopped |= in_time.clone().any(|successor| successor.stop(rule) == Some(&Outcome::Goal));
                let going_on = in_time.filter(|successor| successor.stop(rule).is_none());
                Ok(visited.add_all(going_on.map(Successor::state), all.len(), budget, held)?)
            })?;
        }
        if modes::needs_paths(problem) {
            earlier.push(level.clone());
            // Each level also adds one step to the path.
            held += 2 * (size_of_val(&level) + size_of::<PathStep>());
        }
        level = level.end..visited.words().len();
    }
    Ok(tally.map_or_else(|| Answer::unreachable().into(), |tally| tally.answer(problem)))
}

/// Recovers the first best path to the state at `end`, working backwards through the levels. `levels` and `end` are
/// offsets into `words`.
fn first_path(
    problem: &Problem,
    machine: &mut Machine,
    words: &[u64],
    levels: &[Range<usize>],
    end: usize,
) -> Result<BestPaths, Abort> {
    let (width, mut steps) = (machine.layout().width, Vec::new());
    let mut target = &words[end..][..width];
    for level in levels.iter().rev() {
        let mut arrival = None;
        for batch in words[level.clone()].chunks(machine.batch_size() * width) {
            machine.select(batch);
            machine.expand(problem, true, &mut |successors| {
                let found = successors.iter().find(|successor| successor.state().iter().eq(target));
                arrival = arrival.or(found.map(|found| (found.action(), &batch[found.from() * width..][..width])));
                Ok(())
            })?;
            if arrival.is_some() {
                break;
            }
        }
        let (action, from) = arrival.expect("each level was reached from the one before");
        steps.push((action, machine.layout().cell(target)));
        target = from;
    }
    steps.reverse();
    let is_first = |&pose| {
        machine.start(problem, pose);
        machine.state() == target
    };
    let start = problem.board.starts.iter().position(is_first).expect("the first level has only starts");
    Ok(BestPaths { count: 1, start, steps, openings: Vec::new() })
}

//! Breadth-first search. The registry is the queue too, so a level is a stretch of it.

use super::registry::{Registry, Scratch};
use crate::base::answer::Answer;
use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::outcome::Outcome;
use crate::engine::kernel::modes::{Finding, Tally};
use crate::engine::program::{Machine, Successor};
use crate::language::semantics::Problem;

/// Every action costs `cost` billionths. With a tally it visits every state, and its answer means nothing.
pub(super) fn search(
    problem: &Problem,
    machine: &mut Machine,
    cost: i64,
    scratch: &mut Scratch,
    mut tally: Option<&mut Tally>,
) -> Result<Finding, Abort> {
    let (Problem { rule, board, budget, .. }, program) = (problem, machine.program.clone());
    let (layout, held, cost) = (&program.layout, machine.bytes(), Decimal(cost.into()));
    let mut met = Registry::new(layout, false, budget, scratch);
    for &pose in &board.starts {
        budget.tick(layout.width as u64)?;
        machine.start(problem, pose);
        met.add_all([machine.state()].into_iter(), 1, budget, held)?;
    }
    let batch_words = machine.batch_size() * layout.width;
    let (mut level, mut ends, mut has_stopped) = (0..met.words().len(), Vec::new(), false);
    for steps in 0.. {
        ends.clear();
        for batch in met.words()[level.clone()].chunks(batch_words) {
            machine.select(batch);
            let holds = machine.until(problem)?;
            if let Some(tally) = &mut tally {
                for (place, state) in batch.chunks(layout.width).enumerate() {
                    tally.add(layout.cell(state), cost.times(steps), holds >> place & 1 == 1);
                }
            }
            ends.push(holds);
        }
        if tally.is_none() && (has_stopped || ends.iter().any(|&holds| holds != 0)) {
            return Ok(Answer::after(Outcome::Goal, steps, cost.times(steps)).into());
        }
        if level.is_empty() {
            break;
        }
        let cost_after = cost.times(steps + 1);
        for (first, &holds) in level.clone().step_by(batch_words).zip(&ends) {
            machine.select(&met.words()[first..level.end.min(first + batch_words)]);
            if holds != 0 && rule.own_until {
                machine.keep_selected(!holds);
            }
            machine.expand(problem, true, &mut |successors| {
                let all = successors.iter();
                if !program.has_stop_or_deadline {
                    return Ok(met.add_all(all.clone().map(Successor::state), all.len(), budget, held)?);
                }
                let in_time = all.clone().filter(|successor| cost_after <= successor.deadline());
                has_stopped |= in_time.clone().any(|successor| successor.stop(rule) == Some(&Outcome::Goal));
                let going_on = in_time.filter(|successor| successor.stop(rule).is_none());
                Ok(met.add_all(going_on.map(Successor::state), all.len(), budget, held)?)
            })?;
        }
        level = level.end..met.words().len();
    }
    Ok(Answer::unreachable().into())
}

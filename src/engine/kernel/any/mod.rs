//! The search for any path to the goal, in rooms that have too many states for a best path.
//!
//! It is a best-first search over *configurations*, which here are states without the agent's *pose* (its cell and
//! heading). Expanding one finds every pose that the agent can reach without changing anything else, and every action
//! from those poses that does change something (`region.rs`). In Sokoban, one step of this search is therefore one
//! push.
//!
//! The order of the search (`search.rs`) comes from three things, none of which knows a rule by name:
//!
//! - the rule's *guide*, which is its `estimate`, or else how far `until` is from holding;
//! - a *relaxation* (`relaxation.rs`), which tries the rule on one piece at a time, to learn how far each cell is from
//!   where `until` wants that piece, and which pieces can never move again;
//! - *novelty* (`novelty.rs`), which prefers a state that has a piece where no earlier state with the same estimates
//!   had one.
//!
//! These only order the states and never prune one, so the search is complete however wrong they are.

mod novelty;
mod region;
mod relaxation;
mod search;
mod stepper;

use super::compiled::CompiledRule;
use super::modes::KernelResult;
use super::strategy::KernelChoice;
use crate::base::answer::{Answer, push_label};
use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::outcome::Outcome;
use crate::language::rule::{CheckedRule, Mode};
use crate::language::semantics::{Problem, Reference, State};
use crate::language::transitions::{AfterVisit, Transitions};
use stepper::PackedStepper;

/// Returns whether this search applies to a rule. The usual kernels are quicker where the pose is the whole state, and
/// under a `deadline` only the cheapest path to a state is sure to be in time.
pub(crate) fn suits(rule: &CheckedRule) -> bool {
    let has_configurations = !rule.layers.is_empty() || !rule.vars.is_empty() || rule.estimate.is_some();
    rule.mode == Mode::Search && !rule.has_chance && rule.deadline.is_none() && has_configurations
}

/// Searches for any path, and replays it on the reference interpreter to find its cost and labels.
pub(crate) fn run(compiled: &CompiledRule, problem: &Problem, choice: KernelChoice) -> Result<Answer, Abort> {
    let layout = compiled.layout(problem);
    let mut stepper = PackedStepper::new(compiled, problem, &layout, choice);
    let Some(route) = search::search(&mut stepper)? else { return Ok(Answer::new(Outcome::Unreachable)) };
    let mut cursor = Reference::new(problem);
    cursor.start(route.start);
    let mut answer = Answer::after(Outcome::Goal, 0, Decimal::ZERO);
    answer.from = problem.rule.has_agent.then(|| problem.board.starts[route.start]);
    answer.path = problem.wanted.path.then(String::new);
    route.follow(&mut stepper, |next| take_step(&mut cursor, next, &mut answer))?;
    KernelResult::ending_in(problem, answer, || cursor.state).with_reports(problem, None)
}

/// Takes the first action that leads to `next`, and adds it to the answer. If `next` is `None`, it takes the first
/// action that ends with `stop goal`.
fn take_step(cursor: &mut Reference, next: Option<State>, answer: &mut Answer) -> Result<(), Abort> {
    cursor.try_actions(|after, transition| {
        let leads_there = match &next {
            Some(next) => transition.stop.is_none() && after.state == *next,
            None => transition.stop == Some(Outcome::Goal),
        };
        if !leads_there {
            return Ok(AfterVisit::TryNext);
        }
        answer.steps = answer.steps.map(|steps| steps + 1);
        answer.cost = answer.cost.map(|cost| cost.plus(transition.cost));
        if let Some(path) = &mut answer.path {
            push_label(path, &after.last_label());
            after.problem.budget.hold(path.len())?;
        }
        Ok(AfterVisit::Stay)
    })
}

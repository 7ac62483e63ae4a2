//! The walk mode, for any kernel that can take a step.
//!
//! Loops are found by Brent's method, so memory does not grow with the walk. That notices a loop late; the walk is
//! then taken again by two walkers a period apart, which first agree exactly where a state first repeats.

use super::answer::{Answer, push_label};
use super::budget::{Abort, Budget};
use crate::outcome::{Limit, Outcome};

pub(super) trait Walker {
    fn restart(&mut self);
    /// Tests `until`, then takes between one and `most` steps. The outcome, if the walk has ended.
    fn advance(&mut self, most: u64) -> Result<Option<Outcome>, Abort>;
    fn steps(&self) -> u64;
    /// Copies as much of `other` as [`Walker::same_state`] looks at.
    fn remember(&mut self, other: &Self);
    fn same_state(&self, other: &Self) -> bool;
}

/// How the walk ends, and the period of a loop. `lead` is left in the last state.
pub(super) fn walk<W: Walker>(lead: &mut W, trail: &mut W, max_steps: u64) -> Result<(Outcome, Option<u64>), Abort> {
    lead.restart();
    trail.remember(lead);
    for advances in 1u64.. {
        if let Some(outcome) = lead.advance((max_steps - lead.steps()).max(1))? {
            return if lead.steps() <= max_steps { Ok((outcome, None)) } else { Err(Limit::Steps.into()) };
        }
        if lead.steps() > max_steps || lead.same_state(trail) {
            break;
        }
        if advances.is_power_of_two() {
            trail.remember(lead);
        }
    }
    let period = period(lead, trail, max_steps)?;
    lead.restart();
    trail.restart();
    while lead.steps() < period || !lead.same_state(trail) {
        if lead.steps() >= max_steps {
            return Err(Limit::Steps.into());
        }
        if lead.steps() >= period {
            trail.advance(1)?;
        }
        lead.advance(1)?;
    }
    Ok((Outcome::Loop, Some(period)))
}

/// The steps until `lead` is back in its present state. If it has looped within the limit, it is on the loop now.
fn period<W: Walker>(lead: &mut W, trail: &mut W, max_steps: u64) -> Result<u64, Abort> {
    trail.remember(lead);
    for period in 1..=max_steps {
        match lead.advance(1) {
            Ok(None) if lead.same_state(trail) => return Ok(period),
            Ok(None) => {}
            Ok(Some(_)) | Err(Abort::Fault(_)) => break,
            Err(abort) => return Err(abort),
        }
    }
    Err(Limit::Steps.into())
}

/// Takes a finished walk again, to list its labels.
pub(super) fn path<W: Walker>(
    walker: &mut W,
    walk: &Answer,
    budget: &Budget,
    label: impl Fn(&W) -> String,
) -> Result<String, Abort> {
    let (steps, mut path) = (walk.steps.unwrap_or(0), String::new());
    budget.hold(usize::try_from(steps).unwrap_or(usize::MAX).saturating_mul(2))?;
    walker.restart();
    for _ in 0..steps {
        walker.advance(1)?;
        push_label(&mut path, &label(walker));
        budget.hold(path.len())?;
    }
    Ok(path)
}

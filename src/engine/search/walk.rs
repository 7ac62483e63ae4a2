//! Drivers that take one action at a time: the walk mode, and following a plan.
//!
//! A walk uses constant memory, so it detects a loop only some time after entering it. It then measures the period, and
//! walks again from the start with two cursors one period apart. They first agree at the first repeated state.

use crate::base::budget::Abort;
use crate::base::cycle::CycleFinder;
use crate::base::decimal::Decimal;
use crate::base::grid::Cell;
use crate::base::outcome::Limit;
use crate::base::outcome::Outcome;
use crate::language::transitions::{Transition, Transitions, ending};

/// A cursor, with the steps that it has taken from a start and their cost.
pub(crate) struct Walk<T> {
    pub space: T,
    pub steps: u64,
    pub cost: Decimal,
}

impl<T: Transitions> Walk<T> {
    pub fn new(mut space: T, start: usize) -> Self {
        space.start(start);
        Self { space, steps: 0, cost: Decimal::ZERO }
    }

    /// Goes back to the first start, which in walk mode is the only one.
    pub fn restart(&mut self) {
        self.space.start(0);
        self.steps = 0;
        self.cost = Decimal::ZERO;
    }

    /// Tests `until`, and unless it holds, lets `choose` take an action or name the outcome of taking none.
    /// Returns the outcome, if the run has ended.
    #[inline]
    pub fn step(
        &mut self,
        choose: impl FnOnce(&mut T) -> Result<Result<Transition, Outcome>, Abort>,
    ) -> Result<Option<Outcome>, Abort> {
        if let Some(outcome) = ending(None, || self.space.until())? {
            return Ok(Some(outcome));
        }
        Ok(match choose(&mut self.space)? {
            Ok(Transition { cost, stop, .. }) => {
                self.steps += 1;
                self.cost = self.cost.plus(cost);
                stop
            }
            Err(outcome) => Some(outcome),
        })
    }

    /// Takes one step of walk mode, with the first action that applies.
    #[inline]
    pub fn step_by_rule(&mut self) -> Result<Option<Outcome>, Abort> {
        self.step(|space| Ok(space.take_first()?.ok_or(Outcome::Stuck)))
    }

    /// Walks to the end, and stays in the last state. Returns the outcome, and the period of a loop.
    /// `second` makes another cursor on the same room, if there is a loop to measure.
    pub fn finish(
        &mut self,
        max_steps: u64,
        second: impl FnOnce() -> Result<T, Abort>,
    ) -> Result<(Outcome, Option<u64>), Abort> {
        let (mut cycle, mut watched) = (CycleFinder::default(), self.space.cell());
        while self.steps <= max_steps && !self.has_looped(&mut cycle, &mut watched) {
            if let Some(outcome) = self.step_by_rule()? {
                return if self.steps <= max_steps { Ok((outcome, None)) } else { Err(Limit::Steps.into()) };
            }
            let (steps, cost) = self.space.skip_ahead(max_steps.saturating_sub(self.steps), watched)?;
            self.steps += steps;
            self.cost = self.cost.plus(cost);
        }
        let period = self.period(max_steps)?;
        self.stop_at_first_repeat(period, Self::new(second()?, 0), max_steps)?;
        Ok((Outcome::Loop, Some(period)))
    }

    /// Returns whether the current state is the one that `cycle` has saved. Whenever `cycle` saves a new state,
    /// `watched` is set to its cell, so that `skip_ahead` does not hide the loop.
    #[inline]
    fn has_looped(&self, cycle: &mut CycleFinder<Vec<u64>>, watched: &mut Cell) -> bool {
        let keep = |kept: &mut _| {
            *watched = self.space.cell();
            self.save(kept);
        };
        cycle.repeats(|kept| self.space.is_in(kept), keep)
    }

    fn save(&self, state: &mut Vec<u64>) {
        state.resize(self.space.width(), 0);
        self.space.save(state);
    }

    /// Returns the number of steps that it takes to come back to the current state. A walk that loops within the limit
    /// is on its loop by this point, so failing to come back means that the step limit was exceeded.
    fn period(&mut self, max_steps: u64) -> Result<u64, Abort> {
        let mut here = Vec::new();
        self.save(&mut here);
        for period in 1..=max_steps {
            match self.step_by_rule() {
                Ok(None) if self.space.is_in(&here) => return Ok(period),
                Ok(None) => {}
                Ok(Some(_)) | Err(Abort::Fault(_)) => break,
                Err(abort) => return Err(abort),
            }
        }
        Err(Limit::Steps.into())
    }

    /// Walks again from the start, `period` steps ahead of `behind`, and stops at the first repeated state.
    fn stop_at_first_repeat(&mut self, period: u64, mut behind: Self, max_steps: u64) -> Result<(), Abort> {
        self.restart();
        for _ in 0..period {
            self.step_by_rule()?;
        }
        while !self.space.is_with(&behind.space) {
            if self.steps >= max_steps {
                return Err(Limit::Steps.into());
            }
            self.step_by_rule()?;
            behind.step_by_rule()?;
        }
        Ok(())
    }
}

//! Proves that an estimate is within the tolerance of the true solution.
//!
//! A small change in one sweep proves nothing, since a run may take very many steps. The proof is a *margin* for each
//! unknown. If no choice can improve on the values plus the margins, then no policy can, so those are upper bounds. If
//! the policy's choices achieve at least the values minus the margins, those are lower bounds. Any other choice that
//! achieves as much counts as optimal, since a policy that takes it still gets the values to within the margins.
//!
//! Both tests require the margin's expected fall in one step to be at least the error of that step. With a discount, or
//! where every step has a cost, the tolerance itself falls in that way and serves as the margin. Otherwise a margin is
//! a bound on the error of one step, times the greatest expected number of steps under nearly optimal choices. Finding
//! that number is another problem of the same kind, but a rough answer to it is enough.

use super::equations::Estimate;
use super::real::Real;
use crate::base::outcome::Limit;

/// When margins are solved for, each step is charged this many times the greatest error. The slack lets a choice that
/// ties with the policy's be shown to be optimal.
const CHARGE: f64 = 16.0;
/// A choice that loses more than this fraction of a value is not called optimal, however small the value is.
pub(super) const TIE: f64 = 1e-6;

/// How far a value may be from the truth.
#[derive(Clone, Copy)]
pub(super) struct Tolerance {
    pub absolute: f64,
    pub relative: f64,
}

impl Tolerance {
    pub fn at(self, value: f64) -> f64 {
        self.absolute + self.relative * value.abs()
    }
}

/// Lower and upper bounds on a number that was computed with rounding errors.
struct Interval<T> {
    low: T,
    high: T,
}

/// Bounds the reward plus the expected change in `values` when a choice is taken.
fn change<T: Real>(estimate: &Estimate<T>, values: &[T], unknown: usize, choice: usize, reward: T) -> Interval<T> {
    let (moves, own) = (&estimate.equations.moves[choice], &values[unknown]);
    let lost = estimate.number(estimate.equations.choices.items[choice].exit) * own.clone();
    let (mut sum, mut size) = (reward.clone() - lost.clone(), reward.magnitude() + lost.magnitude());
    for step in moves {
        let term = estimate.number(step.probability) * (values[step.to].clone() - own.clone());
        (sum, size) = (sum + term.clone(), size + term.magnitude());
    }
    let error = size * T::epsilon(estimate.bits) * estimate.number(moves.len() as f64 / 2.0 + 2.0);
    Interval { low: sum.clone() - error.clone(), high: sum + error }
}

pub(super) struct Certifier<'a, T> {
    estimate: &'a Estimate<'a, T>,
    tolerance: Tolerance,
    /// The advantage of each choice.
    advantages: Vec<Interval<T>>,
    /// The greatest margin that each unknown may have.
    allowed: Vec<T>,
}

impl<'a, T: Real> Certifier<'a, T> {
    pub fn new(estimate: &'a Estimate<'a, T>, tolerance: Tolerance) -> Self {
        let mut advantages = Vec::with_capacity(estimate.rewards.len());
        for unknown in 0..estimate.values.len() {
            let advantage =
                |choice| change(estimate, &estimate.values, unknown, choice, estimate.rewards[choice].clone());
            advantages.extend(estimate.equations.choices.range(unknown).map(advantage));
        }
        let allowed = |value: &T| {
            estimate.number(tolerance.absolute) + estimate.number(tolerance.relative) * value.clone().magnitude()
        };
        Self { estimate, tolerance, advantages, allowed: estimate.values.iter().map(allowed).collect() }
    }

    /// Returns which choices are optimal, or `None` if there is no proof.
    ///
    /// `solve` is given an estimate of the margins, a threshold and the greatest margins allowed. It must improve the
    /// estimate until a sweep changes it by no more than the threshold, and return whether it succeeded. It may give up
    /// once a margin exceeds the one allowed.
    pub fn certify(
        &self,
        solve: impl FnOnce(&mut Estimate<T>, f64, &[T]) -> Result<bool, Limit>,
    ) -> Result<Option<Vec<bool>>, Limit> {
        let estimate = self.estimate;
        if !estimate.values.iter().all(T::is_finite) {
            return Ok(None);
        }
        let constant = || vec![estimate.number(self.tolerance.absolute); self.allowed.len()];
        if let Some(is_optimal) = self.check(&self.allowed).or_else(|| self.check(&constant())) {
            return Ok(Some(is_optimal));
        }
        let gains = self.advantages.iter().map(|advantage| advantage.high.clone());
        let losses = estimate.policy.iter().map(|&choice| -self.advantages[choice].low.clone());
        let least = T::epsilon(estimate.bits) * estimate.number(self.tolerance.absolute);
        let charge = gains.chain(losses).fold(least, T::greater) * estimate.number(CHARGE);
        // The loss of a clearly worse choice is deducted from its charge, so that it does not inflate the margins.
        let charged = |advantage: &Interval<T>| {
            let loss = (-advantage.high.clone() - charge.clone()).greater(estimate.number(0.0));
            charge.clone() - loss
        };
        let mut margins = Estimate {
            rewards: self.advantages.iter().map(charged).collect(),
            values: vec![estimate.number(0.0); self.allowed.len()],
            policy: estimate.policy.clone(),
            ..*estimate
        };
        let is_solved = solve(&mut margins, charge.to_f64() / 4.0, &self.allowed)?;
        Ok(if is_solved { self.check(&margins.values) } else { None })
    }

    /// Returns which choices are optimal, if these margins are a proof.
    fn check(&self, margins: &[T]) -> Option<Vec<bool>> {
        let (estimate, zero) = (self.estimate, self.estimate.number(0.0));
        let mut is_optimal = Vec::with_capacity(self.advantages.len());
        for (unknown, &current) in estimate.policy.iter().enumerate() {
            let mut is_proved = margins[unknown] <= self.allowed[unknown];
            for choice in estimate.equations.choices.range(unknown) {
                let Interval { low, high } = &self.advantages[choice];
                let fall = -change(estimate, margins, unknown, choice, zero.clone()).high;
                let size = estimate.values[unknown].clone().magnitude() + estimate.rewards[choice].clone().magnitude();
                let is_near = choice == current || -high.clone() <= size * estimate.number(TIE);
                is_proved &= *high <= fall;
                is_optimal.push(is_near && -low.clone() <= fall);
            }
            if !(is_proved && is_optimal[current]) {
                return None;
            }
        }
        Some(is_optimal)
    }
}

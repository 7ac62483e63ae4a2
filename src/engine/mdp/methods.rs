//! Solves the equations of one component, by whichever method is quicker.
//!
//! Iteration needs no extra memory, and converges quickly where runs are short or the states have many dimensions.
//! Elimination takes the same time however long runs are, and suits the nearly planar graphs of rooms. The winner
//! cannot be predicted, so iteration runs for about as long as elimination would take before giving way to it. The
//! total is then at most about twice the better of the two.

use super::certificate::{Certifier, TIE, Tolerance};
use super::double::DoubleDouble;
use super::elimination::{Elimination, Ordering};
use super::equations::{Equations, Estimate};
use super::plateaus;
use super::real::{BigFloat, Real};
use crate::base::budget::{Abort, Budget};
use crate::base::outcome::Limit;
use crate::base::room_error::RoomErrorKind;

/// A component with no more unknowns than this goes straight to elimination.
const SMALL: usize = 100;
/// Ordering the unknowns takes about as long as this many sweeps.
const SWEEPS_TO_ORDER: u64 = 50;
/// The most sweeps that iteration gets, even where elimination would take longer or would not fit in memory.
const MAX_SWEEPS: u64 = 20_000;
/// Policy iteration usually needs about this many eliminations.
const ELIMINATIONS: u64 = 3;
/// The number of policy evaluation sweeps after each sweep that improves the policy (modified policy iteration).
const POLICY_SWEEPS: u64 = 16;
/// The number of rounds of modified policy iteration that find a good first policy for elimination.
const FIRST_ROUNDS: usize = 3;
/// The precisions, in bits, that are tried after `f64` and double-double.
const LONGER_FLOATS: [usize; 4] = [192, 512, 2048, 16_384];
const FLOAT_BITS: usize = f64::MANTISSA_DIGITS as usize;

pub(super) struct Solved {
    /// The value of each unknown.
    pub values: Vec<f64>,
    /// Whether each choice is optimal.
    pub is_optimal: Vec<bool>,
}

/// Solves the equations to within `tolerance`. It tries iteration, then elimination in `f64`, then merging plateaus,
/// and then elimination in ever higher precision. `held` is the memory already in use.
pub(super) fn solve(
    equations: &Equations,
    tolerance: Tolerance,
    budget: &Budget,
    held: usize,
) -> Result<Solved, Abort> {
    if equations.len() == 1 {
        let rewards = equations.choices.items.iter().map(|choice| choice.reward);
        let value = rewards.clone().fold(f64::MIN, f64::max);
        let tie = tolerance.at(value).min(TIE * value.abs());
        return Ok(Solved { values: vec![value], is_optimal: rewards.map(|reward| reward >= value - tie).collect() });
    }
    let mut iteration =
        Iteration { estimate: first_guess(equations), target: first_target(equations, tolerance), tolerance, budget };
    if equations.len() > SMALL
        && let Some(solved) = iteration.run(SWEEPS_TO_ORDER * equations.size())?
    {
        return Ok(solved);
    }
    let ordering = Ordering::new(equations);
    let fits = budget.hold(held.saturating_add(ordering.bytes(size_of::<f64>())));
    let eliminations = if equations.has_alternatives() { ELIMINATIONS } else { 1 };
    let patience = if fits.is_ok() { ordering.work.saturating_mul(eliminations) } else { u64::MAX };
    if let Some(solved) = iteration.run(patience.min(MAX_SWEEPS * equations.size()))? {
        return Ok(solved);
    }
    fits?;

    let solver = PolicyIteration { elimination: Elimination::new(equations, &ordering, budget)?, tolerance, budget };
    let mut estimate = iteration.estimate;
    for _ in 0..FIRST_ROUNDS {
        estimate.improve();
        follow_policy(&mut estimate, budget)?;
    }
    if let Some(solved) = solver.solve(&mut estimate)? {
        return Ok(solved);
    }
    if let Some(solved) = solver.bound_by_merging(&estimate, held)? {
        return Ok(solved);
    }
    let hold = |bytes_per_number: usize| {
        let of_vectors = 6 * (equations.len() + equations.choices.items.len()) * bytes_per_number;
        budget.hold(held.saturating_add(ordering.bytes(bytes_per_number)).saturating_add(of_vectors))
    };
    hold(size_of::<DoubleDouble>())?;
    if let Some(solved) = solver.solve_in::<DoubleDouble>(2 * FLOAT_BITS, &mut estimate)? {
        return Ok(solved);
    }
    for bits in LONGER_FLOATS {
        hold(size_of::<BigFloat>() + bits / 4)?;
        if let Some(solved) = solver.solve_in::<BigFloat>(bits, &mut estimate)? {
            return Ok(solved);
        }
    }
    Err(RoomErrorKind::Overflow
        .error("a run can take more than 10^4900 steps, which is too many to work out its figures")
        .into())
}

/// Returns how small the change in a sweep must be before a proof is first worth trying. Where every step has a cost,
/// the tolerance grows with the length of a run. Otherwise a run is assumed to take about a hundred steps.
fn first_target(equations: &Equations, tolerance: Tolerance) -> f64 {
    let least_cost = equations.choices.items.iter().map(|choice| -choice.reward).fold(f64::MAX, f64::min);
    (tolerance.relative * least_cost / 2.0).max(tolerance.absolute / 128.0)
}

/// Builds the initial estimate. Where there are costs, 0 is far too optimistic, and iteration would correct it by only
/// one step's cost per sweep. Each unknown then starts as if its choices led only to exits and to earlier unknowns.
fn first_guess(equations: &Equations) -> Estimate<'_, f64> {
    let mut values = vec![0.0; equations.len()];
    let mut policy: Vec<_> = (0..equations.len()).map(|unknown| equations.choices.range(unknown).start).collect();
    if equations.choices.items.iter().any(|choice| choice.reward < 0.0) {
        for unknown in 0..equations.len() {
            let mut best = None;
            for number in equations.choices.range(unknown) {
                let choice = &equations.choices.items[number];
                let (mut sum, mut share) = (choice.reward, choice.exit);
                for step in equations.moves[number].iter().filter(|step| step.to < unknown) {
                    sum += step.probability * values[step.to];
                    share += step.probability;
                }
                if share > 0.0 && best.is_none_or(|best| sum / share > best) {
                    (best, policy[unknown]) = (Some(sum / share), number);
                }
            }
            values[unknown] = best.unwrap_or(0.0);
        }
    }
    Estimate::new(equations, &values, policy, FLOAT_BITS)
}

/// Runs a few policy evaluation sweeps, and returns their work plus that of the sweep that chose the policy.
fn follow_policy<T: Real>(estimate: &mut Estimate<T>, budget: &Budget) -> Result<u64, Limit> {
    let equations = estimate.equations;
    // A multiplication takes about half as long in these sweeps as in one that improves the policy.
    let of_one_sweep = equations.size() * equations.len() as u64 / estimate.rewards.len() as u64 / 2;
    estimate.follow_policy(POLICY_SWEEPS, budget)?;
    Ok(equations.size() + POLICY_SWEEPS * of_one_sweep)
}

/// Modified policy iteration that can be resumed where it stopped.
struct Iteration<'a> {
    estimate: Estimate<'a, f64>,
    /// A proof is tried once a sweep changes no value by more than this.
    target: f64,
    tolerance: Tolerance,
    budget: &'a Budget<'a>,
}

impl Iteration<'_> {
    /// Iterates until it has a proof, or returns `None` after about `work_left` multiplications.
    fn run(&mut self, mut work_left: u64) -> Result<Option<Solved>, Limit> {
        let budget = self.budget;
        let mut settle = |estimate: &mut Estimate<f64>, target: f64, ceilings: &[f64]| {
            while work_left > 0 && estimate.values.iter().zip(ceilings).all(|(value, ceiling)| value <= ceiling) {
                if estimate.improve().change <= target {
                    return Ok(true);
                }
                work_left = work_left.saturating_sub(follow_policy(estimate, budget)?);
            }
            Ok(false)
        };
        while self.target > self.tolerance.absolute * f64::EPSILON && settle(&mut self.estimate, self.target, &[])? {
            if let Some(is_optimal) = Certifier::new(&self.estimate, self.tolerance).certify(&mut settle)? {
                return Ok(Some(Solved { values: std::mem::take(&mut self.estimate.values), is_optimal }));
            }
            self.target /= 32.0;
        }
        Ok(None)
    }
}

/// Policy iteration that finds the values of each policy by elimination.
struct PolicyIteration<'a> {
    elimination: Elimination<'a>,
    tolerance: Tolerance,
    budget: &'a Budget<'a>,
}

impl PolicyIteration<'_> {
    /// Solves the equations, starting from the estimate. Returns `None` if `T` is not precise enough for a proof.
    fn solve<T: Real>(&self, estimate: &mut Estimate<T>) -> Result<Option<Solved>, Limit> {
        estimate.make_policy_proper();
        if !self.iterate(estimate, &[])? {
            return Ok(None);
        }
        let certifier = Certifier::new(estimate, self.tolerance);
        let is_optimal = certifier.certify(|margins, _, allowed| self.iterate(margins, allowed))?;
        Ok(is_optimal.map(|is_optimal| Solved { values: estimate.values.iter().map(T::to_f64).collect(), is_optimal }))
    }

    /// Accepts a policy if its values, which are a lower bound, are close to the upper bound that merging plateaus
    /// gives. Only the policy's own choices are then known to be optimal.
    fn bound_by_merging(&self, estimate: &Estimate<f64>, held: usize) -> Result<Option<Solved>, Limit> {
        let (equations, &Self { ref elimination, tolerance, budget }) = (estimate.equations, self);
        if equations.choices.items.iter().any(|choice| choice.reward < 0.0 || choice.reward > 0.0 && choice.exit == 0.0)
        {
            return Ok(None);
        }
        let Some(values) = elimination.values(estimate, budget)? else { return Ok(None) };
        let (merged, group_of) = plateaus::merged(equations, &values);
        let ordering = Ordering::new(&merged);
        let of_merged = merged.choices.bytes() + merged.moves.bytes();
        budget.hold(held + of_merged + elimination.ordering.bytes(0) + ordering.bytes(size_of::<f64>()))?;
        let half = Tolerance { absolute: tolerance.absolute / 2.0, relative: tolerance.relative / 2.0 };
        let mut relaxed = first_guess(&merged);
        for (&group, &value) in group_of.iter().zip(&values) {
            relaxed.values[group] = value;
        }
        relaxed.improve();
        let solver =
            PolicyIteration { elimination: Elimination::new(&merged, &ordering, budget)?, tolerance: half, budget };
        let Some(upper) = solver.solve(&mut relaxed)? else { return Ok(None) };
        let is_close = |(&group, &value): (&usize, &f64)| {
            upper.values[group] - value + value * elimination.ordering.error() <= half.at(value)
        };
        let mut is_optimal = vec![false; estimate.rewards.len()];
        for &choice in &estimate.policy {
            is_optimal[choice] = true;
        }
        Ok(group_of.iter().zip(&values).all(is_close).then_some(Solved { values, is_optimal }))
    }

    /// Runs `solve` with `bits` of precision. It starts from the policy of the previous attempt, and leaves its own in
    /// `earlier` for the next.
    fn solve_in<T: Real>(&self, bits: usize, earlier: &mut Estimate<f64>) -> Result<Option<Solved>, Limit> {
        let mut longer =
            Estimate::<T>::new(earlier.equations, &earlier.values, std::mem::take(&mut earlier.policy), bits);
        let solved = self.solve(&mut longer);
        earlier.policy = longer.policy;
        solved
    }

    /// Runs policy iteration from a policy that is certain to exit. Returns false if the values of some policy are not
    /// finite or exceed their `ceilings`.
    fn iterate<T: Real>(&self, estimate: &mut Estimate<T>, ceilings: &[T]) -> Result<bool, Limit> {
        // These are the greatest values so far. If a round beats none of them, only rounding is changing the policy.
        let mut records: Vec<T> = Vec::new();
        loop {
            let Some(values) = self.elimination.values(estimate, self.budget)? else { return Ok(false) };
            if values.iter().zip(ceilings).any(|(value, ceiling)| value > ceiling) {
                return Ok(false);
            }
            let is_record = |(value, record): (&T, &T)| *value > record.clone() + estimate.noise(record);
            let has_improved = records.is_empty() || values.iter().zip(&records).any(is_record);
            if records.is_empty() {
                records.clone_from(&values);
            }
            records = records.into_iter().zip(&values).map(|(record, value)| record.greater(value.clone())).collect();
            estimate.values = values;
            if !has_improved || !estimate.improve().has_switched {
                return Ok(true);
            }
            // Sweeps improve the policy too, and until they have taken as long as an elimination they are the
            // cheaper way.
            let mut work = follow_policy(estimate, self.budget)?;
            while estimate.improve().has_switched && work < self.elimination.ordering.work {
                work += follow_policy(estimate, self.budget)?;
            }
            estimate.make_policy_proper();
        }
    }
}

//! The Bellman equations of one strongly connected component, and an estimate of their solution.
//!
//! Each unknown is the value of a state. It must equal the best, over the state's choices, of the choice's reward plus
//! the expected value of the next state. A choice may also *exit* from the component, and the value of the state that
//! it exits to is then included in its reward.

use std::collections::VecDeque;

use super::lists::Lists;
use super::real::{HUGE, Real};
use crate::base::budget::Budget;
use crate::base::outcome::Limit;

/// A choice replaces the policy's only if it is better by this many rounding errors. Otherwise noise would keep the
/// policy changing.
const NOISE: f64 = 8.0;

pub(super) struct LocalChoice {
    /// The number of the choice in the whole process.
    pub id: usize,
    pub reward: f64,
    /// The probability of leaving the component. A discount counts as a chance that the run ends.
    pub exit: f64,
}

/// A transition to another unknown of the same component.
pub(super) struct InnerEdge {
    pub to: usize,
    pub probability: f64,
}

#[derive(Default)]
pub(super) struct Equations {
    /// The choices of each unknown.
    pub choices: Lists<LocalChoice>,
    /// The moves of each choice.
    pub moves: Lists<InnerEdge>,
}

impl Equations {
    pub fn clear(&mut self) {
        self.choices.clear();
        self.moves.clear();
    }

    /// Adds a choice whose moves have just been pushed. The moves must leave out the chance of staying in the same
    /// state.
    ///
    /// The choice is rescaled as if it were repeated until it leaves the state. One that never leaves is dropped.
    pub fn end_choice(&mut self, LocalChoice { id, reward, exit }: LocalChoice) {
        let moves = self.moves.pending();
        let leaving = exit + moves.iter().map(|step| step.probability).sum::<f64>();
        if leaving > 0.0 {
            for step in moves {
                step.probability /= leaving;
            }
            self.moves.end_list();
            self.choices.items.push(LocalChoice {
                id,
                reward: (reward / leaving).clamp(-HUGE, HUGE),
                exit: exit / leaving,
            });
        }
    }

    /// Returns the number of unknowns.
    pub fn len(&self) -> usize {
        self.choices.len()
    }

    /// Returns the work of one pass over the equations, in multiplications.
    pub fn size(&self) -> u64 {
        (self.choices.items.len() + self.moves.items.len()) as u64
    }

    /// Returns whether some unknown has more than one choice.
    pub fn has_alternatives(&self) -> bool {
        self.choices.items.len() > self.len()
    }

    /// Yields every move with its unknown and its choice.
    pub fn all_moves(&self) -> impl Iterator<Item = (usize, usize, &InnerEdge)> + Clone {
        let of_choice = move |unknown, choice| self.moves[choice].iter().map(move |step| (unknown, choice, step));
        (0..self.len())
            .flat_map(move |unknown| self.choices.range(unknown).flat_map(move |choice| of_choice(unknown, choice)))
    }
}

/// The result of one pass over the unknowns.
pub(super) struct SweepResult<T> {
    /// The greatest change in a value, beyond rounding error.
    pub change: T,
    /// Whether the policy changed.
    pub has_switched: bool,
}

/// A value and a choice for each unknown. It has its own copy of the rewards, so that the same equations can be solved
/// for the margins of a proof.
pub(super) struct Estimate<'a, T> {
    pub equations: &'a Equations,
    /// The significant bits of its numbers.
    pub bits: usize,
    pub rewards: Vec<T>,
    pub values: Vec<T>,
    pub policy: Vec<usize>,
}

impl<'a, T: Real> Estimate<'a, T> {
    pub fn new(equations: &'a Equations, values: &[f64], policy: Vec<usize>, bits: usize) -> Self {
        let rewards = equations.choices.items.iter().map(|choice| T::new(choice.reward, bits)).collect();
        let values = values.iter().map(|&value| T::new(if value.is_finite() { value } else { 0.0 }, bits)).collect();
        Self { equations, bits, rewards, values, policy }
    }

    #[inline]
    pub fn number(&self, number: f64) -> T {
        T::new(number, self.bits)
    }

    /// Returns how much better taking a choice once is than the unknown's current value.
    ///
    /// It sums differences of values, so it is exact among equal values, and the probabilities need not sum to exactly
    /// 1.
    #[inline(always)]
    fn advantage(&self, unknown: usize, choice: usize) -> T {
        let own = &self.values[unknown];
        let mut sum =
            self.rewards[choice].clone() - self.number(self.equations.choices.items[choice].exit) * own.clone();
        for step in &self.equations.moves[choice] {
            sum = sum + self.number(step.probability) * (self.values[step.to].clone() - own.clone());
        }
        sum
    }

    /// Returns the least difference from `value` that is more than rounding error.
    #[inline]
    pub fn noise(&self, value: &T) -> T {
        value.clone().magnitude() * (T::epsilon(self.bits) * self.number(NOISE))
    }

    /// Runs one Gauss-Seidel sweep of value iteration, in which each unknown in turn takes its best choice and the
    /// resulting value.
    pub fn improve(&mut self) -> SweepResult<T> {
        let mut sweep = SweepResult { change: self.number(0.0), has_switched: false };
        for unknown in 0..self.equations.len() {
            let (noise, current) = (self.noise(&self.values[unknown]), self.policy[unknown]);
            let mut best = self.advantage(unknown, current);
            for choice in self.equations.choices.range(unknown).filter(|&choice| choice != current) {
                let advantage = self.advantage(unknown, choice);
                if advantage > best.clone() + noise.clone() {
                    (best, self.policy[unknown], sweep.has_switched) = (advantage, choice, true);
                }
            }
            self.values[unknown] = self.values[unknown].clone() + best.clone();
            sweep.change = sweep.change.greater(best.magnitude() - noise);
        }
        sweep
    }

    /// Runs sweeps that evaluate the policy without changing it. They are much quicker than `improve`, since the
    /// policy's moves are first copied into one contiguous array.
    pub fn follow_policy(&mut self, sweeps: u64, budget: &Budget) -> Result<(), Limit> {
        let (mut rows, mut moves) = (Vec::with_capacity(self.policy.len()), Vec::with_capacity(4 * self.policy.len()));
        for &choice in &self.policy {
            let own = &self.equations.moves[choice];
            moves.extend(own.iter().map(|step| (step.to, self.number(step.probability))));
            rows.push((
                self.rewards[choice].clone(),
                self.number(self.equations.choices.items[choice].exit),
                own.len(),
            ));
        }
        for _ in 0..sweeps {
            let (values, mut rest) = (&mut self.values[..rows.len()], &moves[..]);
            for (unknown, (reward, exit, length)) in rows.iter().enumerate() {
                let (own, value);
                ((own, rest), value) = (rest.split_at(*length), values[unknown].clone());
                let mut change = reward.clone() - exit.clone() * value.clone();
                for (to, probability) in own {
                    change = change + probability.clone() * (values[*to].clone() - value.clone());
                }
                values[unknown] = value + change;
            }
            budget.tick(moves.len() as u64)?;
        }
        Ok(())
    }

    /// Changes the policy where it might never exit, so that its values are finite.
    ///
    /// It searches backwards from the exits, and switches to another choice only when the policy's own have run out.
    pub fn make_policy_proper(&mut self) {
        let equations = self.equations;
        if self.policy.iter().all(|&choice| equations.choices.items[choice].exit > 0.0) {
            return;
        }
        let incoming =
            Lists::grouped(equations.len(), equations.all_moves().map(|(_, choice, step)| (step.to, choice)));
        let mut owners = Vec::with_capacity(self.rewards.len());
        for unknown in 0..equations.len() {
            owners.resize(equations.choices.range(unknown).end, unknown);
        }
        let (mut queue, mut is_settled) = (VecDeque::new(), vec![false; equations.len()]);
        let mut found: Vec<_> =
            (0..owners.len()).filter(|&choice| equations.choices.items[choice].exit > 0.0).collect();
        loop {
            for choice in found.drain(..).filter(|&choice| !is_settled[owners[choice]]) {
                if self.policy[owners[choice]] == choice { queue.push_front(choice) } else { queue.push_back(choice) }
            }
            let Some(choice) = queue.pop_front() else { return };
            let unknown = owners[choice];
            if !std::mem::replace(&mut is_settled[unknown], true) {
                self.policy[unknown] = choice;
                found.extend(incoming.indexes(unknown));
            }
        }
    }
}

//! The Bellman equations of one strongly connected component, and an estimate of their solution.
//!
//! Each unknown is the value of a state. It must equal the best, over the state's choices, of the choice's reward plus the
//! expected value of the next state. A choice may also *exit* from the component. What it then gains is part of its reward.

use std::collections::VecDeque;

use super::lists::Lists;
use super::real::{HUGE, Real};
use crate::base::budget::Budget;
use crate::base::outcome::Limit;

/// A choice replaces the policy's only if it is better by this many rounding errors, or noise would keep the policy changing.
const NOISE: f64 = 8.0;

pub(super) struct Choice {
    /// Its number in the whole process.
    pub id: usize,
    pub reward: f64,
    /// The probability of leaving the component, in which a discount counts as a chance that the run ends.
    pub exit: f64,
}

/// A way from one unknown to another.
pub(super) struct Move {
    pub to: usize,
    pub probability: f64,
}

#[derive(Default)]
pub(super) struct Equations {
    /// The choices of each unknown, and the moves of each choice.
    pub choices: Lists<Choice>,
    pub moves: Lists<Move>,
}

impl Equations {
    pub fn clear(&mut self) {
        self.choices.clear();
        self.moves.clear();
    }

    /// Adds a choice whose moves have just been pushed. Those leave out the chance of staying in the same state.
    ///
    /// The choice is scaled to stand for being repeated until it leaves. One that never leaves is of no use, and is dropped.
    pub fn end_choice(&mut self, Choice { id, reward, exit }: Choice) {
        let moves = self.moves.unlisted();
        let leaving = exit + moves.iter().map(|step| step.probability).sum::<f64>();
        if leaving > 0.0 {
            for step in moves {
                step.probability /= leaving;
            }
            self.moves.end_list();
            self.choices.items.push(Choice { id, reward: (reward / leaving).clamp(-HUGE, HUGE), exit: exit / leaving });
        }
    }

    /// The number of unknowns.
    pub fn len(&self) -> usize {
        self.choices.len()
    }

    /// The work of one pass over the equations, in multiplications.
    pub fn size(&self) -> u64 {
        (self.choices.items.len() + self.moves.items.len()) as u64
    }

    pub fn has_alternatives(&self) -> bool {
        self.choices.items.len() > self.len()
    }

    /// Every move, with its unknown and its choice.
    pub fn all_moves(&self) -> impl Iterator<Item = (usize, usize, &Move)> + Clone {
        let of_choice = move |unknown, choice| self.moves[choice].iter().map(move |step| (unknown, choice, step));
        (0..self.len())
            .flat_map(move |unknown| self.choices.range(unknown).flat_map(move |choice| of_choice(unknown, choice)))
    }
}

/// What one pass over the unknowns did.
pub(super) struct Sweep<T> {
    /// The most by which a value changed, beyond rounding.
    pub change: T,
    pub has_switched: bool,
}

/// A value and a choice for each unknown. It has rewards of its own, so that the same equations can serve another purpose.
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

    /// By how much taking a choice once is better than the unknown's present value.
    ///
    /// It adds up differences of values, so it is exact among equal values, and the probabilities need not sum to exactly 1.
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

    /// The least difference from a value that is more than rounding.
    #[inline]
    pub fn noise(&self, value: &T) -> T {
        value.clone().magnitude() * (T::epsilon(self.bits) * self.number(NOISE))
    }

    /// A Gauss-Seidel sweep of value iteration: each unknown in turn takes its best choice, and the value that follows.
    pub fn improve(&mut self) -> Sweep<T> {
        let mut sweep = Sweep { change: self.number(0.0), has_switched: false };
        for unknown in 0..self.equations.len() {
            let (noise, usual) = (self.noise(&self.values[unknown]), self.policy[unknown]);
            let mut best = self.advantage(unknown, usual);
            for choice in self.equations.choices.range(unknown).filter(|&choice| choice != usual) {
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

    /// Sweeps that keep to the policy. They are much quicker, since its moves are first copied side by side.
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
    /// This is a search backwards from the exits, which takes another choice only when the policy's own have run out.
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

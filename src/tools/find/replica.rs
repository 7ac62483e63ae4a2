//! One Metropolis chain of an annealing run. It mutates its design, and always keeps a mutation that is no worse. It
//! keeps a worse one with some probability.
//!
//! Until its design meets the condition, it minimizes the shortfall. After that it accepts only designs that meet it.
//!
//! The probability of accepting a loss depends on the *temperature*, which falls during the run and is measured in
//! units of the *typical loss*. That is a low quantile of the recent losses, so no tuning is needed whether the
//! objective is in steps, in billionths or in millions.

use super::design::Design;
use super::scope::SearchScope;
use super::strikes::{Pattern, Strikes};
use crate::tools::generate::SeededRng;

/// The number of mutations drawn for one try. If none is worth trying, the last is used anyway.
const MAX_DRAWS: usize = 32;

/// The quality of a design. A greater score is better, and the variants are declared from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum Score {
    /// The evaluation ended in an error or at a limit.
    PassedOver,
    /// The design does not meet the condition. The number is its shortfall, negated.
    Unmet(f64),
    /// The design meets the condition. The number is its objective value, or 0 if there is no objective.
    Met(f64),
}

impl Score {
    pub fn is_met(self) -> bool {
        matches!(self, Self::Met(_))
    }

    /// Returns how much worse `other` is. The loss is infinite if `other` is of a worse variant.
    pub(super) fn loss_to(self, other: Self) -> f64 {
        match (self, other) {
            (Self::Unmet(own), Self::Unmet(other)) | (Self::Met(own), Self::Met(other)) => own - other,
            _ if other >= self => 0.0,
            _ => f64::INFINITY,
        }
    }
}

pub(super) struct Replica {
    pub design: Design,
    pub score: Score,
    pub best: (Score, Design),
    /// The running estimate of the typical loss, which is 0 until there has been a loss.
    pub typical_loss: f64,
    strikes: Strikes,
}

impl Replica {
    /// Creates a replica and scores its design, which uses one try.
    pub fn new(design: Design, score_of: impl FnOnce(&Design) -> Score) -> Self {
        let score = score_of(&design);
        Self { best: (score, design.clone()), design, score, typical_loss: 0.0, strikes: Strikes::new() }
    }

    /// Takes up to `tries` steps, and stops early once `is_done` holds. Returns the number taken.
    pub fn run(
        &mut self,
        scope: &SearchScope,
        mut score_of: impl FnMut(&Design) -> Score,
        rng: &mut SeededRng,
        (tries, temperature): (u64, f64),
        is_done: impl Fn(Score) -> bool,
    ) -> u64 {
        let mut changed = self.design.clone();
        for tried in 0..tries {
            if is_done(self.score) {
                return tried;
            }
            // Small mutations are slow to fix a room that is far from the condition, so it sometimes tries a fresh one.
            let should_restart = !self.score.is_met() && rng.below(16) == 0;
            let pattern = if should_restart && scope.makes_rooms {
                changed = Design::of_random_size(scope, rng);
                None
            } else {
                self.draw_mutation(&mut changed, scope, rng)
            };
            let score = score_of(&changed);
            if let Some(pattern) = pattern {
                self.strikes.learn(pattern, self.score.loss_to(score) > 2.0 * self.typical_loss);
            }
            if self.accepts(score, temperature, rng) {
                std::mem::swap(&mut self.design, &mut changed);
                self.move_to(score);
            }
        }
        tries
    }

    /// Sets `changed` to a mutation of the design that is worth trying, and returns the mutation's pattern if it has
    /// one.
    fn draw_mutation(&self, changed: &mut Design, scope: &SearchScope, rng: &mut SeededRng) -> Option<Pattern> {
        for _ in 0..MAX_DRAWS {
            changed.clone_from(&self.design);
            changed.mutate(scope, rng);
            if *changed != self.design {
                let pattern = Pattern::of(&self.design, changed);
                if pattern.is_none_or(|pattern| self.strikes.should_try(pattern, rng)) {
                    return pattern;
                }
            }
        }
        None
    }

    fn accepts(&mut self, score: Score, temperature: f64, rng: &mut SeededRng) -> bool {
        let loss = self.score.loss_to(score);
        if loss <= 0.0 || loss.is_infinite() {
            return loss <= 0.0;
        }
        self.note_loss(loss);
        rng.fraction() < (-loss / (temperature * self.typical_loss)).exp()
    }

    /// Updates the running estimate of the typical loss. The steps down and up are sized to balance when a fraction
    /// `QUANTILE` of the losses are below the estimate.
    fn note_loss(&mut self, loss: f64) {
        const QUANTILE: f64 = 0.2;
        const PACE: f64 = 0.05;
        self.typical_loss = match self.typical_loss {
            0.0 => loss,
            // The first loss may have been far above the typical one, so the estimate falls quickly in this case.
            usual if loss < usual / 8.0 => usual / 2.0,
            usual if loss < usual => usual * (1.0 - PACE * (1.0 - QUANTILE)),
            usual => usual * (1.0 + PACE * QUANTILE),
        };
    }

    fn move_to(&mut self, score: Score) {
        if score.is_met() && !self.score.is_met() {
            self.typical_loss = 0.0;
        }
        self.score = score;
        if score > self.best.0 {
            self.best.0 = score;
            self.best.1.clone_from(&self.design);
        }
    }
}

//! One walker of a line of search: it changes its design, and keeps a change that is better, or by chance one that is not.
//!
//! While its design does not meet the condition it follows the shortfall, and once it does, it never leaves those that do.
//!
//! How much worse a change may be depends on the *temperature*, which the line lowers, in units of a *usual loss*. That is a
//! low quantile of the losses met lately, so an objective in steps, in billionths or in millions needs no setting.

use super::design::Design;
use super::scope::Scope;
use super::strikes::{Pattern, Strikes};
use crate::tools::generate::Dice;

/// So many changes are drawn for one try before the last is taken, whatever it is.
const MAX_DRAWS: usize = 32;

/// Better ones are greater.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum Score {
    /// It ended in an error or a limit.
    PassedOver,
    /// It does not meet the condition. With its shortfall, negated.
    Short(f64),
    /// With its objective, or 0.
    Met(f64),
}

impl Score {
    pub fn is_met(self) -> bool {
        matches!(self, Self::Met(_))
    }

    /// How much worse `other` is. Infinite if it is of a lesser kind.
    pub(super) fn loss_to(self, other: Self) -> f64 {
        match (self, other) {
            (Self::Short(own), Self::Short(other)) | (Self::Met(own), Self::Met(other)) => own - other,
            _ if other >= self => 0.0,
            _ => f64::INFINITY,
        }
    }
}

/// One thread's means to score designs.
pub(super) trait Scorer {
    fn score(&mut self, design: &Design) -> Score;
}

pub(super) struct Replica {
    pub design: Design,
    pub score: Score,
    pub best: (Score, Design),
    /// 0 until there has been a loss.
    pub usual_loss: f64,
    strikes: Strikes,
}

impl Replica {
    /// It takes a try.
    pub fn new(design: Design, scorer: &mut impl Scorer) -> Self {
        let score = scorer.score(&design);
        Self { best: (score, design.clone()), design, score, usual_loss: 0.0, strikes: Strikes::new() }
    }

    /// Takes up to `tries`, and fewer if `is_done`. Gives how many.
    pub fn run(
        &mut self,
        scope: &Scope,
        scorer: &mut impl Scorer,
        dice: &mut Dice,
        (tries, temperature): (u64, f64),
        is_done: impl Fn(Score) -> bool,
    ) -> u64 {
        let mut changed = self.design.clone();
        for tried in 0..tries {
            if is_done(self.score) {
                return tried;
            }
            // Small changes are slow to leave a room that is far from what is wanted.
            let is_lost = !self.score.is_met() && dice.below(16) == 0;
            let mut pattern = None;
            match scope.sizes.filter(|_| is_lost && scope.makes_rooms) {
                Some(sizes) => changed = Design::random(scope, sizes.draw(scope.own_cells(), dice), dice),
                None => pattern = self.draw_change(&mut changed, scope, dice),
            }
            let score = scorer.score(&changed);
            if let Some(pattern) = pattern {
                self.strikes.learn(pattern, self.score.loss_to(score) > 2.0 * self.usual_loss);
            }
            if self.accepts(score, temperature, dice) {
                std::mem::swap(&mut self.design, &mut changed);
                self.move_to(score);
            }
        }
        tries
    }

    /// Makes `changed` a neighbour of the design that is worth a try.
    fn draw_change(&self, changed: &mut Design, scope: &Scope, dice: &mut Dice) -> Option<Pattern> {
        for _ in 0..MAX_DRAWS {
            changed.clone_from(&self.design);
            changed.change(scope, dice);
            if *changed != self.design {
                let pattern = Pattern::of(&self.design, changed);
                if pattern.is_none_or(|pattern| self.strikes.lets_try(pattern, dice)) {
                    return pattern;
                }
            }
        }
        None
    }

    fn accepts(&mut self, score: Score, temperature: f64, dice: &mut Dice) -> bool {
        let loss = self.score.loss_to(score);
        if loss <= 0.0 || loss.is_infinite() {
            return loss <= 0.0;
        }
        self.note_loss(loss);
        dice.fraction() < (-loss / (temperature * self.usual_loss)).exp()
    }

    /// Nudges the usual loss down or up, by amounts that balance where `QUANTILE` of the losses are less.
    fn note_loss(&mut self, loss: f64) {
        const QUANTILE: f64 = 0.2;
        const PACE: f64 = 0.05;
        self.usual_loss = match self.usual_loss {
            0.0 => loss,
            // The first loss may have been a ruin, far above the usual.
            usual if loss < usual / 8.0 => usual / 2.0,
            usual if loss < usual => usual * (1.0 - PACE * (1.0 - QUANTILE)),
            usual => usual * (1.0 + PACE * QUANTILE),
        };
    }

    fn move_to(&mut self, score: Score) {
        if score.is_met() && !self.score.is_met() {
            self.usual_loss = 0.0;
        }
        self.score = score;
        if score > self.best.0 {
            self.best.0 = score;
            self.best.1.clone_from(&self.design);
        }
    }
}

//! Computes a process's probability of success, expected cost, value and best actions.

use super::maximize::{Solution, maximize};
use super::model::Mdp;
use super::structure::{Structure, UNREACHABLE};
use crate::base::answer::{Answer, StateCounts};
use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::outcome::Outcome;
use crate::base::room_error::RoomErrorKind;
use crate::language::rule::{ActionTotal, Mode};
use crate::language::semantics::Problem;

pub(crate) struct Solver<'a> {
    problem: &'a Problem<'a>,
    structure: Structure<'a>,
    /// The states whose figures are wanted. Only those that they lead to are solved.
    wanted: Vec<usize>,
    /// Every state, those nearest to success first. A sweep propagates values furthest in this order.
    order: Vec<u32>,
    can_succeed: Vec<bool>,
    /// Whether success is still certain after each choice.
    is_safe: Vec<bool>,
}

/// Rounds an expectation to the decimal that results show.
pub(crate) fn rounded(figure: Option<f64>) -> Result<Option<Decimal>, Abort> {
    let too_large = || RoomErrorKind::Overflow.error("an expected cost or value is past the limit of 2^63").into();
    figure.map(|figure| Decimal::approximately(figure).ok_or_else(too_large)).transpose()
}

impl<'a> Solver<'a> {
    /// Builds a solver whose solutions have figures for the starts.
    pub fn for_starts(mdp: &'a Mdp, problem: &'a Problem<'a>) -> Result<Self, Abort> {
        Self::new(mdp, problem, mdp.starts.clone())
    }

    /// Builds a solver whose solutions have figures for every state.
    pub fn for_all_states(mdp: &'a Mdp, problem: &'a Problem<'a>) -> Result<Self, Abort> {
        Self::new(mdp, problem, (0..mdp.len()).collect())
    }

    fn new(mdp: &'a Mdp, problem: &'a Problem<'a>, wanted: Vec<usize>) -> Result<Self, Abort> {
        let structure = Structure::new(mdp, &problem.budget);
        let distances = structure.distances(&mdp.is_goal, |_| true)?;
        let can_succeed: Vec<_> = distances.of_state.iter().map(|&distance| distance != UNREACHABLE).collect();
        let mut order = distances.order;
        order.extend((0..mdp.len() as u32).rev().filter(|&state| !can_succeed[state as usize]));
        let is_safe = structure.safe_choices(&mdp.is_goal)?;
        Ok(Self { problem, structure, wanted, order, can_succeed, is_safe })
    }

    fn mdp(&self) -> &'a Mdp {
        self.structure.mdp
    }

    fn is_certain(&self, state: usize) -> bool {
        self.mdp().is_goal[state] || self.mdp().choices(state).any(|choice| self.is_safe[choice])
    }

    /// Returns a flag for each state that says whether a run ends there.
    fn ends(&self) -> Vec<bool> {
        (0..self.mdp().len()).map(|state| self.mdp().choices(state).is_empty()).collect()
    }

    /// Maximises the expected total reward until a state in `ends`, using only the choices in `is_allowed`.
    fn total(&self, ends: &[bool], is_allowed: &[bool], rewards: &[f64], discount: Decimal) -> Result<Solution, Abort> {
        let known = ends.iter().map(|&is_end| is_end.then_some(0.0)).collect();
        maximize(&self.structure, is_allowed, rewards, known, discount, &self.wanted, &self.order)
    }

    /// Returns the greatest probability of success.
    pub fn success(&self) -> Result<Solution, Abort> {
        let known = |state: usize| match (self.is_certain(state), self.can_succeed[state]) {
            (true, _) => Some(1.0),
            (_, false) => Some(0.0),
            _ => None,
        };
        let known: Vec<_> = (0..self.mdp().len()).map(known).collect();
        let choices = self.structure.choice_count();
        let is_allowed: Vec<_> = (0..choices).map(|choice| known[self.structure.owner(choice)].is_none()).collect();
        maximize(&self.structure, &is_allowed, &vec![0.0; choices], known, 1.into(), &self.wanted, &self.order)
    }

    /// Returns the least expected cost among the policies that are certain to succeed. In a walk, it returns the
    /// expected cost of a run that is certain to end.
    pub fn cost(&self) -> Result<Solution, Abort> {
        let rewards = self.mdp().expectations(|effect| -effect.cost.to_f64());
        let mut solution = if self.problem.rule.mode == Mode::Walk {
            let ends = self.ends();
            self.total(&ends, &self.structure.safe_choices(&ends)?, &rewards, 1.into())?
        } else {
            self.total(&self.mdp().is_goal, &self.is_safe, &rewards, 1.into())?
        };
        for figure in solution.figures.iter_mut().flatten() {
            *figure = figure.abs();
        }
        Ok(solution)
    }

    /// Returns the greatest expected total reward. Any policy that takes only this solution's optimal choices achieves
    /// its figures. To ensure that without a discount, choices that only postpone the end are not marked as optimal.
    pub fn value(&self) -> Result<Solution, Abort> {
        let (rewards, discount) = (self.mdp().expectations(|effect| effect.reward.to_f64()), self.problem.discount);
        let (ends, all) = (self.ends(), vec![true; self.structure.choice_count()]);
        if discount < 1.into() {
            return self.total(&ends, &all, &rewards, discount);
        }
        if rewards.iter().any(|&reward| reward > 0.0) {
            let repeatable = self.structure.end_components(&all)?.is_inside;
            if repeatable.iter().zip(&rewards).any(|(&is_repeatable, &reward)| is_repeatable && reward > 0.0) {
                return Err(self.unbounded());
            }
        }
        let solution = self.total(&ends, &self.structure.safe_choices(&ends)?, &rewards, discount)?;
        Ok(Solution { is_optimal: self.structure.advancing(&ends, &solution.is_optimal)?, ..solution })
    }

    fn unbounded(&self) -> Abort {
        let earn = self.problem.rule.code.iter().find(|step| step.op.adds_to() == Some(ActionTotal::Earned));
        let message = "`value` may have no bound, since an action with a reward above 0 can be repeated for ever";
        let error = RoomErrorKind::Rule(earn.map_or(0, |step| step.span.start)).error(message);
        error.remedy("give the rule a discount below 1, such as `discount: 0.99`").into()
    }

    /// Returns a flag for each choice that says whether it is optimal and makes progress. It must be optimal for the
    /// cost where success is certain, and for the probability of success elsewhere.
    pub fn best(&self, success: &Solution, cost: &Solution) -> Result<Vec<bool>, Abort> {
        let (mdp, structure) = (self.mdp(), &self.structure);
        let is_optimal: Vec<_> =
            success.is_optimal.iter().zip(&cost.is_optimal).map(|(one, other)| one | other).collect();
        let best = structure.advancing(&mdp.is_goal, &is_optimal)?;
        // Where success is too unlikely to be told from 0, no optimal choice may have been found to make progress.
        // Every choice is then optimal to within the precision, so any that makes progress will do.
        let is_settled = |state: usize| mdp.is_goal[state] || mdp.choices(state).any(|choice| best[choice]);
        let is_settled: Vec<_> = (0..mdp.len()).map(is_settled).collect();
        let of_the_rest = structure.advancing(&is_settled, &vec![true; structure.choice_count()])?;
        Ok(best.iter().zip(of_the_rest).map(|(one, other)| one | other).collect())
    }

    /// Returns the best figure among the starts, as `better` picks it.
    fn at_starts(&self, solution: &Solution, better: fn(f64, f64) -> f64) -> Result<Option<Decimal>, Abort> {
        rounded(self.mdp().starts.iter().filter_map(|&start| solution.figures[start]).reduce(better))
    }

    pub fn value_at_starts(&self) -> Result<Option<Decimal>, Abort> {
        self.at_starts(&self.value()?, f64::max)
    }

    /// Returns the answer for a room under a rule with chance.
    pub fn answer(&self) -> Result<Answer, Abort> {
        let value = if self.problem.wanted.value { self.value_at_starts()? } else { None };
        let starts = &self.mdp().starts;
        let (outcome, success) = if starts.iter().any(|&start| self.is_certain(start)) {
            (Outcome::Goal, Some(1.into()))
        } else if starts.iter().any(|&start| self.can_succeed[start]) {
            (Outcome::maybe(), self.at_starts(&self.success()?, f64::max)?)
        } else {
            (Outcome::Unreachable, Some(Decimal::ZERO))
        };
        let mut answer = Answer::new(outcome);
        if answer.outcome == Outcome::Goal || self.problem.rule.mode == Mode::Walk {
            answer.cost = self.at_starts(&self.cost()?, f64::min)?;
        }
        let extras = answer.extras.get_or_insert_default();
        (extras.success, extras.value) = (success, value);
        if self.problem.wanted.state_counts {
            let of_room = &self.can_succeed[..self.mdp().ids.len()];
            let dead = of_room.iter().filter(|&&can_succeed| !can_succeed).count() as u64;
            extras.state_counts = Some(StateCounts { all: of_room.len() as u64, dead });
        }
        Ok(answer)
    }
}

//! A rule that has passed every check.

use super::code::{Action, ForValues, Op, Step};
use super::diagnostic::{RuleDiagnostic, RuleText, Span};
use super::expr::{Expr, Uses};
use super::judge_layout::JudgeLayout;
use super::tiles::{ClassId, Tiles};
use crate::base::decimal::Decimal;
use crate::base::grid::Direction;
use crate::base::outcome::Outcome;
use crate::base::value::{Type, Value};
use crate::language::room::Poses;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Walk,
    Search,
    Reach,
}

impl Mode {
    pub fn name(self) -> &'static str {
        match self {
            Self::Walk => "walk",
            Self::Search => "search",
            Self::Reach => "reach",
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct CheckedRule {
    pub source: RuleText,
    pub name: String,
    pub about: String,
    pub mode: Mode,
    pub wrap: bool,
    pub has_agent: bool,
    /// Whether some step is a `chance`, and whether some step is an `earn`.
    pub has_chance: bool,
    pub has_earn: bool,
    /// The number of directions that the agent can face, which is 4 or 8.
    pub headings: u8,
    pub tiles: Tiles,
    pub params: Vec<Param>,
    pub vars: Vec<Var>,
    pub blocked: Expr,
    pub until: Expr,
    /// Whether `until` was written, and is not the default `arrived`.
    pub own_until: bool,
    pub deadline: Option<Expr>,
    /// The rule's own heuristic for how far a state is from the goal.
    pub estimate: Option<Expr>,
    pub discount: Option<Expr>,
    pub actions: Vec<Action>,
    /// The flat code. The steps of `after` start at index 0. Those of each action follow, and end with a jump to 0.
    pub code: Vec<Step>,
    pub reports: Vec<(String, Expr)>,
    pub defaults: Poses,
    /// The rule's own words for directions, in lower case.
    pub directions: Vec<(String, Direction)>,
    pub judge: Option<JudgeLayout>,
    pub uses: Uses,
    /// The classes that are part of the state: those that steps change, and `visited` if it is read.
    pub layers: Vec<ClassId>,
    /// The layers that keep values, in the same order.
    pub values: Vec<KeptValues>,
    /// The number of terms in the rule's expressions, with every define expanded.
    pub terms: usize,
    /// The reason why the rule can have no move table in any setting, if that is clear from its text alone.
    pub never_tabulated: Option<&'static str>,
    pub warnings: Vec<RuleDiagnostic>,
}

#[derive(Clone, Debug)]
pub(crate) struct Param {
    pub name: String,
    pub default: Value,
    pub of_type: Type,
}

#[derive(Clone, Debug)]
pub(crate) struct Var {
    pub name: String,
    pub low: Expr,
    pub high: Expr,
    pub start: Option<Expr>,
    pub span: Span,
}

/// The values of a class that the rule changes.
#[derive(Clone, Debug)]
pub(crate) struct KeptValues {
    pub class: ClassId,
    pub range: ValueRange,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum ValueRange {
    Directions,
    /// The range runs from the least value of the class's symbols to the greatest.
    OfSymbols,
    Declared(Expr, Expr),
}

impl ValueRange {
    pub fn expressions(&self) -> Vec<&Expr> {
        match self {
            Self::Declared(low, high) => vec![low, high],
            Self::Directions | Self::OfSymbols => Vec::new(),
        }
    }
}

/// Checks that a discount is above 0 and at most 1.
pub(crate) fn check_discount(discount: Decimal) -> Result<(), String> {
    if discount <= Decimal::ZERO || discount > 1.into() {
        return Err(format!("the `discount` must be above 0 and at most 1, but it is {discount}"));
    }
    Ok(())
}

impl Var {
    /// Returns what the var's range and start value read.
    pub fn uses(&self) -> Uses {
        self.low.uses | self.high.uses | self.start.as_ref().map_or(Uses::NOTHING, |start| start.uses)
    }
}

impl CheckedRule {
    pub fn has_heading(&self) -> bool {
        self.uses.intersects(Uses::HEADING)
    }

    /// Returns whether each state has a value that is independent of the path to it. This holds for a search or a walk
    /// with no `deadline`.
    pub fn has_value(&self) -> bool {
        self.mode != Mode::Reach && self.deadline.is_none()
    }

    /// Returns whether an environment's rewards are exactly the rule's own, with no added penalty for failing.
    pub fn defines_rewards(&self) -> bool {
        self.has_chance || self.has_earn
    }

    pub fn needs_goal(&self) -> bool {
        self.uses.intersects(Uses::GOAL) || self.mode == Mode::Search && !self.own_until && self.has_agent
    }

    /// Returns whether a room's goals can change an answer. The default `until` is `arrived`, even in a walk.
    pub fn heeds_goals(&self) -> bool {
        self.uses.intersects(Uses::GOAL | Uses::ARRIVED) || self.has_agent && !self.own_until
    }

    /// Returns every top-level expression of the rule. The estimate and then the reports come last.
    pub fn expressions(&self) -> Vec<&Expr> {
        let of_vars = self.vars.iter().flat_map(|var| [&var.low, &var.high].into_iter().chain(&var.start));
        let of_values = self.values.iter().flat_map(|kept| kept.range.expressions());
        let of_choices = self.actions.iter().flat_map(|action| &action.choices).flat_map(ForValues::expressions);
        let of_steps = self.code.iter().flat_map(|step| step.op.expressions());
        let of_keys = [&self.blocked, &self.until].into_iter().chain(&self.deadline).chain(&self.discount);
        of_keys
            .chain(of_vars)
            .chain(of_values)
            .chain(of_choices)
            .chain(of_steps)
            .chain(&self.estimate)
            .chain(self.reports.iter().map(|(_, expr)| expr))
            .collect()
    }

    /// Returns the index of the class in `values`, if it keeps values.
    #[inline]
    pub fn kept_values(&self, class: ClassId) -> Option<usize> {
        self.values.iter().position(|kept| kept.class == class)
    }

    /// Returns the layer of the class at index `kept` in `values`.
    pub fn layer_of_values(&self, kept: usize) -> usize {
        self.layer(self.values[kept].class).expect("a class that keeps values is a layer")
    }

    /// Returns the range of the code that holds an action's steps.
    pub fn steps_of(&self, family: usize) -> std::ops::Range<usize> {
        self.actions[family].entry..self.actions.get(family + 1).map_or(self.code.len(), |next| next.entry)
    }

    /// Returns the index of the class in `layers`, if it is part of the state.
    pub fn layer(&self, class: ClassId) -> Option<usize> {
        self.layers.iter().position(|&layer| layer == class)
    }

    /// Returns the first `chance` step that is inside a `while`.
    pub fn chance_in_loop(&self) -> Option<&Step> {
        self.code.windows(2).enumerate().find_map(|(at, head)| match (&head[0].op, &head[1].op) {
            (Op::Loop { .. }, Op::Unless { skip_to, .. }) => {
                self.code[at..*skip_to].iter().find(|step| matches!(step.op, Op::Chance { .. }))
            }
            _ => None,
        })
    }

    /// Yields the outcome of each `stop` step.
    pub(super) fn stops(&self) -> impl Iterator<Item = &Outcome> {
        self.code.iter().filter_map(|step| if let Op::Stop(outcome) = &step.op { Some(outcome) } else { None })
    }

    /// Returns whether some room might end in this outcome.
    pub fn can_end_in(&self, outcome: &Outcome, is_replay: bool) -> bool {
        let stops = self.stops().any(|own| own == outcome);
        let mode = Some(self.mode).filter(|_| !is_replay);
        match outcome {
            Outcome::Limit | Outcome::Error => true,
            _ if self.has_chance => [Outcome::Goal, Outcome::maybe(), Outcome::Unreachable].contains(outcome),
            _ if mode == Some(Mode::Reach) => *outcome == Outcome::Done,
            Outcome::Goal => stops || self.until.as_constant().is_none_or(Value::holds),
            Outcome::Fail | Outcome::Named(_) => stops && mode != Some(Mode::Search),
            Outcome::Stuck | Outcome::Loop => mode == Some(Mode::Walk),
            Outcome::Unreachable => mode == Some(Mode::Search),
            Outcome::Illegal | Outcome::Unreadable | Outcome::Unfinished => is_replay,
            Outcome::Done => false,
        }
    }

    /// Returns the built-in outcomes, together with those that only this rule has.
    pub fn outcomes(&self) -> Vec<Outcome> {
        let mut outcomes = Outcome::BUILT_IN.to_vec();
        if self.has_chance {
            outcomes.insert(1, Outcome::maybe());
            return outcomes;
        }
        for outcome in self.stops() {
            if !outcomes.contains(outcome) {
                outcomes.push(outcome.clone());
            }
        }
        outcomes
    }
}

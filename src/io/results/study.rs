//! Defines a study, which says how a summary table groups rooms and what it measures in each.

use super::columns::{Expression, NamedColumns};
use super::layout::ResultLayout;
use super::row::ResultRow;
use super::variants::Variants;
use crate::base::decimal::Decimal;
use crate::base::error::Error;
use crate::base::outcome::Outcome;
use crate::base::text::quoted;
use crate::language::room::field_key;
use crate::language::rule::CheckedRule;

#[derive(Clone, Debug, Default)]
pub(crate) struct StudyOptions {
    pub by: Vec<String>,
    pub objective: Option<Objective>,
    /// Whether it is an error to have no measure, so that the table would hold only counts.
    pub needs_measure: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Objective {
    pub text: String,
    pub is_maximized: bool,
}

enum StudyMeasure {
    CostAtGoal,
    Given(Expression, Objective),
    /// No measure was given, and cost is no default because some rule cannot end in `goal`.
    Missing,
}

pub(crate) struct SummaryPlan {
    /// The fields by which rooms are grouped, each with its number in a `FieldFinder`.
    pub(super) by: Vec<(String, usize)>,
    /// The columns that identify a variant, which are `rule` and the swept params.
    pub(super) variant_columns: NamedColumns,
    pub(super) variants: usize,
    /// Every outcome, with whether some rule can end in it. The first is `goal`.
    pub(super) outcomes: Vec<(Outcome, bool)>,
    measure: StudyMeasure,
}

impl SummaryPlan {
    /// Builds the study, and adds the fields and columns that it needs to `layout`. It must therefore be called before
    /// any worker is created.
    pub fn new(
        layout: &mut ResultLayout,
        rules: &[&CheckedRule],
        variants: &Variants,
        options: &StudyOptions,
    ) -> Result<Self, Error> {
        let (is_replay, caller) = (layout.plan_field.is_some(), layout.options.caller);
        let mut by = Vec::<(String, usize)>::new();
        for name in &options.by {
            if by.iter().all(|(known, _)| field_key(known) != field_key(name)) {
                let field = layout.field(caller.words("--by", "by"), name).map_err(Error::Option)?;
                by.push((name.clone(), field));
            }
        }
        let [minimize, maximize] = caller.words(["--minimize", "--maximize"], ["minimize", "maximize"]);
        let goalless = rules.iter().find(|rule| !rule.can_end_in(&Outcome::Goal, is_replay));
        let measure = match (&options.objective, goalless) {
            (Some(objective), _) => {
                let option = if objective.is_maximized { maximize } else { minimize };
                let expression = layout.measure(option, &objective.text, rules).map_err(Error::Rule)?;
                StudyMeasure::Given(expression, objective.clone())
            }
            (None, None) => StudyMeasure::CostAtGoal,
            (None, Some(rule)) if options.needs_measure => {
                return Err(Error::Option(format!(
                    "{} cannot end in `goal`, so a summary needs a measure; name a column such as `cells` or `visited` \
                     with `{maximize}` or `{minimize}`",
                    quoted(&rule.name)
                )));
            }
            (None, Some(_)) => StudyMeasure::Missing,
        };
        let mut outcomes = Vec::new();
        for outcome in rules.iter().flat_map(|rule| rule.outcomes()) {
            if outcomes.iter().all(|(known, _)| *known != outcome) {
                let is_possible = rules.iter().any(|rule| rule.can_end_in(&outcome, is_replay));
                outcomes.push((outcome, is_possible));
            }
        }
        outcomes.sort_by_key(|(outcome, _)| !outcome.is_answer());
        Ok(Self { by, variant_columns: variants.columns(), variants: variants.all.len(), outcomes, measure })
    }

    /// Returns one variant's measure in a room that has an answer for each variant.
    #[inline]
    pub(super) fn value(&self, layout: &ResultLayout, room: &ResultRow, variant: usize) -> Option<Decimal> {
        let answer = &room.answers[variant];
        match &self.measure {
            StudyMeasure::CostAtGoal => answer.cost.filter(|_| answer.outcome == Outcome::Goal),
            StudyMeasure::Given(expression, _) if answer.outcome.is_answer() => {
                Some(layout.value(expression, &layout.narrowed(room, variant))?.decimal())
            }
            _ => None,
        }
    }

    /// Returns whether a greater measure is better.
    pub fn is_maximized(&self) -> bool {
        matches!(self.measure, StudyMeasure::Given(_, Objective { is_maximized: true, .. }))
    }

    /// Returns the measure's name or expression, or `None` if there is no measure.
    pub fn measure_name(&self) -> Option<&str> {
        match &self.measure {
            StudyMeasure::CostAtGoal => Some("cost"),
            StudyMeasure::Given(_, objective) => Some(&objective.text),
            StudyMeasure::Missing => None,
        }
    }

    /// Describes the measure, in a sentence without a capital or a full stop.
    pub fn describe_measure(&self) -> String {
        match &self.measure {
            StudyMeasure::CostAtGoal => {
                "the measure is the cost of the rooms that end in goal, and less is better".to_owned()
            }
            StudyMeasure::Given(_, Objective { text, is_maximized }) => {
                format!(
                    "the measure is {}, and {} is better",
                    quoted(text),
                    if *is_maximized { "more" } else { "less" }
                )
            }
            StudyMeasure::Missing => {
                "some rule cannot end in goal, so give a measure with --minimize or --maximize".to_owned()
            }
        }
    }

    /// Returns whether some rule can end in `goal`.
    pub fn has_goals(&self) -> bool {
        self.outcomes[0].1
    }

    pub fn by(&self) -> impl Iterator<Item = &str> {
        self.by.iter().map(|(name, _)| name.as_str())
    }
}

//! Scores a design by running the rules on it directly, without formatting it as text and parsing that.

use super::design::Design;
use super::passed_over::PassedOver;
use super::replica::Score;
use super::scope::SearchScope;
use crate::analysis;
use crate::base::answer::Answer;
use crate::base::decimal::Decimal;
use crate::base::grid::{Direction, Notation};
use crate::base::outcome::Outcome;
use crate::base::value::{Type, Value};
use crate::engine::Engine;
use crate::io::batch::{Job, catch_panic};
use crate::io::dataset::{FieldFinder, Record};
use crate::io::results::{Expression, ResultLayout, ResultRow};
use crate::language::room::{
    CellSpec, Content, Details, Drawing, GivenRoom, Heading, PLAIN_FLOOR, SymbolId, field_key,
};
use crate::language::rule::formula::MISSING;
use crate::language::rule::tiles::{GOAL, START};

/// The requirements on a room: the `--where` condition, which `layout` holds, and an optional objective.
pub(crate) struct Requirements {
    pub layout: ResultLayout,
    /// The objective and its sign, which is 1 to maximize it or -1 to minimize it.
    pub objective: Option<(Expression, f64)>,
    /// The expression of `--one-per`. Each of its values is a niche.
    pub niche: Option<Expression>,
}

impl Requirements {
    /// Scores a row of results. Returns `None` if the room meets the condition but lacks a value that the objective
    /// needs.
    #[inline]
    pub(super) fn score(&self, row: &ResultRow) -> Option<Score> {
        if !self.layout.admits(row) {
            return Some(Score::Unmet(-self.layout.shortfall(row)));
        }
        let Some((objective, sign)) = &self.objective else { return Some(Score::Met(0.0)) };
        Some(Score::Met(sign * self.layout.value(objective, row)?.decimal().to_f64()))
    }
}

/// The score of a room that has no value for the objective.
pub(super) const VALUELESS: Score = Score::Unmet(-MISSING);

/// The requirements of a search, with counts of the rooms that could not be scored against them.
pub(crate) struct Criteria<'a> {
    pub job: &'a Job,
    pub requirements: &'a Requirements,
    limits: PassedOver,
    errors: PassedOver,
    valueless: PassedOver,
}

impl<'a> Criteria<'a> {
    pub fn new(job: &'a Job, requirements: &'a Requirements) -> Self {
        let (limits, errors, valueless) = Default::default();
        Self { job, requirements, limits, errors, valueless }
    }

    /// Returns notes on the rooms that were passed over. It is common for a room to have no value for the objective, so
    /// that is mentioned only if `may_explain` is set.
    pub fn notes(&self, may_explain: bool) -> Vec<String> {
        let valueless = self.valueless.note("had no value for the objective").filter(|_| may_explain);
        let notes =
            [self.limits.note("passed over for a limit"), self.errors.note("passed over for an error"), valueless];
        notes.into_iter().flatten().collect()
    }

    pub(super) fn scorer(&'a self, scope: &'a SearchScope) -> RuleScorer<'a> {
        let rules = || self.job.rules().into_iter().zip(self.job.variants.all.iter().map(|variant| &variant.overrides));
        let details = rules().map(|(rule, overrides)| {
            let params = rule.params.iter().zip(&overrides.params);
            let params = params.map(|(param, given)| given.clone().unwrap_or_else(|| param.default.clone())).collect();
            let origin = self.job.settings.reading.origin.unwrap_or(0);
            Details { poses: overrides.poses.clone(), params, origin, ..Details::default() }
        });
        let bindings = rules().map(|(rule, overrides)| {
            let params = &rule.params;
            let target = |name: &str| match params.iter().position(|param| field_key(&param.name) == field_key(name)) {
                Some(param) if overrides.params[param].is_none() => Binding::Param(param),
                None if name == "heading" => Binding::Heading,
                None if name == "goal_heading" => Binding::GoalHeading,
                _ => Binding::Nothing,
            };
            scope.variables.iter().map(|variable| target(&variable.name)).collect()
        });
        RuleScorer {
            criteria: self,
            scope,
            engines: self.job.engines(&self.requirements.layout),
            details: details.collect(),
            bindings: bindings.collect(),
            drawing: Drawing::filled(Default::default(), PLAIN_FLOOR),
            ids: Vec::new(),
            answers: Vec::new(),
            record: Record::default(),
            niche: None,
            finder: FieldFinder::new(&self.job.dialect, self.requirements.layout.fields.iter().map(String::as_str)),
        }
    }

    fn pass_over(&self, answer: &Answer) -> Score {
        if !self.job.settings.limits.is_cancelled() {
            let kind = if answer.outcome == Outcome::Error { &self.errors } else { &self.limits };
            kind.add(answer.error.as_deref());
        }
        Score::PassedOver
    }
}

/// The input of one rule that a variable sets.
#[derive(Clone, Copy)]
enum Binding {
    Heading,
    GoalHeading,
    Param(usize),
    Nothing,
}

/// One thread's scorer, which keeps its engines and buffers from one design to the next.
pub(super) struct RuleScorer<'a> {
    criteria: &'a Criteria<'a>,
    scope: &'a SearchScope,
    /// This and the next two fields have an entry for each rule.
    engines: Vec<Engine>,
    details: Vec<Details>,
    bindings: Vec<Vec<Binding>>,
    drawing: Drawing,
    /// The drawing's id for each of the scope's symbols.
    ids: Vec<SymbolId>,
    answers: Vec<Answer>,
    /// The room's fields. The record stays empty unless an expression reads them.
    record: Record<'static>,
    finder: FieldFinder<'a>,
    /// The niche of the design that was scored last, if it has one.
    pub niche: Option<Decimal>,
}

impl RuleScorer<'_> {
    fn draw(&mut self, design: &Design) {
        if self.drawing.size() != self.scope.border().around(design.size) {
            (self.drawing, self.ids) = self.scope.blank(design.size);
        }
        design.draw(self.scope, &mut self.drawing, &self.ids);
    }

    /// Copies the design's starts, goals and variables into the details of one rule.
    fn describe(&mut self, design: &Design, rule: usize) {
        let (details, job_rule) = (&mut self.details[rule], &self.criteria.job.rules[rule]);
        let (poses, given) = (&mut details.poses, &self.criteria.job.variants.all[rule].overrides.poses);
        for (class, places, given) in
            [(START, &mut poses.starts, &given.starts), (GOAL, &mut poses.goals, &given.goals)]
        {
            places.clone_from(given);
            places.extend(design.placed(self.scope, class).map(CellSpec::Cell));
        }
        for (&target, value) in self.bindings[rule].iter().zip(&design.values) {
            let heading = || value.as_ref().and_then(|value| Direction::of(value.offset())).map(Heading::Facing);
            match target {
                Binding::Heading => poses.heading = heading(),
                Binding::GoalHeading => poses.goal_heading = heading(),
                Binding::Param(at) => {
                    let param = &job_rule.compiled.rule.params[at];
                    details.params[at] = match value.as_ref().unwrap_or(&param.default) {
                        number if param.of_type == Type::Decimal => Value::Decimal(number.decimal()),
                        // The value is a decimal because another rule's param of this name is one. This rule needs a
                        // whole number, and otherwise uses its default.
                        Value::Decimal(number) => number.to_whole().map_or_else(|| param.default.clone(), Value::Whole),
                        value => value.clone(),
                    };
                }
                Binding::Nothing => {}
            }
        }
    }

    pub fn score(&mut self, design: &Design) -> Score {
        let Criteria { job, requirements, valueless, .. } = self.criteria;
        let layout = &requirements.layout;
        self.draw(design);
        self.answers.clear();
        self.niche = None;
        for rule in 0..self.engines.len() {
            self.describe(design, rule);
            let room = GivenRoom { content: Content::Drawing(&self.drawing), details: &self.details[rule] };
            self.engines[rule].loaded.begin_room();
            let fresh = || job.engines(layout).swap_remove(rule);
            let answer = catch_panic(&mut self.engines[rule], |engine| analysis::evaluate(engine, &room), fresh);
            if !answer.outcome.is_answer() {
                return self.criteria.pass_over(&answer);
            }
            self.answers.push(answer);
        }
        let origin = self.details[0].origin;
        if layout.reads_fields {
            self.record = design.record(self.scope, origin);
            self.finder.look_at(&self.record);
        }
        let Self { record, finder, answers, engines, niche, .. } = self;
        let notation = Notation { origin, xy: false };
        let row = ResultRow { position: 0, record, finder, answers, engines, variant: 0, notation, state: None };
        *niche = requirements.niche.as_ref().and_then(|niche| Some(layout.value(niche, &row)?.decimal()));
        requirements.score(&row).unwrap_or_else(|| {
            valueless.add(None);
            VALUELESS
        })
    }
}

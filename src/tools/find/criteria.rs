//! Scores a design by running rules on it, with nothing written as text or parsed.

use super::design::Design;
use super::passed_over::PassedOver;
use super::replica::{Score, Scorer};
use super::scope::Scope;
use crate::analysis;
use crate::base::answer::Answer;
use crate::base::decimal::Decimal;
use crate::base::grid::{Direction, Notation};
use crate::base::outcome::Outcome;
use crate::base::value::{Type, Value};
use crate::engine::Engine;
use crate::io::batch::{Job, contained};
use crate::io::dataset::{Finder, Record};
use crate::io::results::{Expression, Layout, Row};
use crate::language::room::{Content, Details, Drawing, GivenRoom, Heading, PLAIN_FLOOR, Place, SymbolId, field_key};
use crate::language::rule::formula::MISSING;
use crate::language::rule::tiles::{GOAL, START};

/// What is asked of a room: the condition of its layout, and perhaps an objective.
pub(crate) struct Aim {
    pub layout: Layout,
    /// With 1 to make it greatest, or -1 least.
    pub objective: Option<(Expression, f64)>,
    /// The number of `--one-per`, each value of which is a niche.
    pub niche: Option<Expression>,
}

impl Aim {
    /// `None` if the room meets the condition, but lacks a value that the objective needs.
    #[inline]
    pub(super) fn score(&self, row: &Row) -> Option<Score> {
        if !self.layout.admits(row) {
            return Some(Score::Short(-self.layout.shortfall(row)));
        }
        let Some((objective, sign)) = &self.objective else { return Some(Score::Met(0.0)) };
        Some(Score::Met(sign * self.layout.value(objective, row)?.decimal().to_f64()))
    }
}

/// The score of a room that has no value for the objective.
pub(super) const VALUELESS: Score = Score::Short(-MISSING);

/// An aim, with a count of the rooms that could not be held to it.
pub(crate) struct Criteria<'a> {
    pub job: &'a Job,
    pub aim: &'a Aim,
    limits: PassedOver,
    errors: PassedOver,
    valueless: PassedOver,
}

impl<'a> Criteria<'a> {
    pub fn new(job: &'a Job, aim: &'a Aim) -> Self {
        let (limits, errors, valueless) = Default::default();
        Self { job, aim, limits, errors, valueless }
    }

    /// On the rooms that were passed over. Lacking a value is usual, so it is told only if that `may_explain` something.
    pub fn notes(&self, may_explain: bool) -> Vec<String> {
        let valueless = self.valueless.note("had no value for the objective").filter(|_| may_explain);
        let notes =
            [self.limits.note("passed over for a limit"), self.errors.note("passed over for an error"), valueless];
        notes.into_iter().flatten().collect()
    }

    pub(super) fn scorer(&'a self, scope: &'a Scope) -> RuleScorer<'a> {
        let rules = || self.job.rules().into_iter().zip(self.job.variants.all.iter().map(|variant| &variant.overrides));
        let details = rules().map(|(rule, overrides)| {
            let params = rule.params.iter().zip(&overrides.params);
            let params = params.map(|(param, given)| given.clone().unwrap_or_else(|| param.default.clone())).collect();
            let origin = self.job.settings.reading.origin.unwrap_or(0);
            Details { poses: overrides.poses.clone(), params, origin, ..Details::default() }
        });
        let targets = rules().map(|(rule, overrides)| {
            let params = &rule.params;
            let target = |name: &str| match params.iter().position(|param| field_key(&param.name) == field_key(name)) {
                Some(param) if overrides.params[param].is_none() => Target::Param(param),
                None if name == "heading" => Target::Heading,
                None if name == "goal_heading" => Target::GoalHeading,
                _ => Target::Nothing,
            };
            scope.variables.iter().map(|variable| target(&variable.name)).collect()
        });
        RuleScorer {
            criteria: self,
            scope,
            engines: self.job.engines(&self.aim.layout),
            details: details.collect(),
            targets: targets.collect(),
            drawing: Drawing::filled(Default::default(), PLAIN_FLOOR),
            ids: Vec::new(),
            answers: Vec::new(),
            record: Record::default(),
            niche: None,
            finder: Finder::new(&self.job.dialect, self.aim.layout.fields.iter().map(String::as_str)),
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

/// What a variable is to one rule.
#[derive(Clone, Copy)]
enum Target {
    Heading,
    GoalHeading,
    Param(usize),
    Nothing,
}

pub(super) struct RuleScorer<'a> {
    criteria: &'a Criteria<'a>,
    scope: &'a Scope,
    /// These three have one for each rule.
    engines: Vec<Engine>,
    details: Vec<Details>,
    targets: Vec<Vec<Target>>,
    drawing: Drawing,
    /// The drawing's, for each of the scope's symbols.
    ids: Vec<SymbolId>,
    answers: Vec<Answer>,
    /// Empty, unless an expression reads the room's fields.
    record: Record<'static>,
    finder: Finder<'a>,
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

    fn describe(&mut self, design: &Design, rule: usize) {
        let (details, job_rule) = (&mut self.details[rule], &self.criteria.job.rules[rule]);
        let (poses, given) = (&mut details.poses, &self.criteria.job.variants.all[rule].overrides.poses);
        for (class, places, given) in
            [(START, &mut poses.starts, &given.starts), (GOAL, &mut poses.goals, &given.goals)]
        {
            places.clone_from(given);
            places.extend(design.placed(self.scope, class).map(Place::Cell));
        }
        for (&target, value) in self.targets[rule].iter().zip(&design.values) {
            let heading = || value.as_ref().and_then(|value| Direction::of(value.offset())).map(Heading::Facing);
            match target {
                Target::Heading => poses.heading = heading(),
                Target::GoalHeading => poses.goal_heading = heading(),
                Target::Param(at) => {
                    let param = &job_rule.compiled.rule.params[at];
                    details.params[at] = match value.as_ref().unwrap_or(&param.default) {
                        number if param.of_type == Type::Decimal => Value::Decimal(number.decimal()),
                        // Another rule's param of this name is a decimal. A room that both can read has a whole one.
                        Value::Decimal(number) => number.to_whole().map_or_else(|| param.default.clone(), Value::Whole),
                        value => value.clone(),
                    };
                }
                Target::Nothing => {}
            }
        }
    }
}

impl Scorer for RuleScorer<'_> {
    fn score(&mut self, design: &Design) -> Score {
        let Criteria { job, aim, valueless, .. } = self.criteria;
        let layout = &aim.layout;
        self.draw(design);
        self.answers.clear();
        self.niche = None;
        for rule in 0..self.engines.len() {
            self.describe(design, rule);
            let room = GivenRoom { content: Content::Drawing(&self.drawing), details: &self.details[rule] };
            self.engines[rule].loaded.begin_room();
            let fresh = || job.engines(layout).swap_remove(rule);
            let answer = contained(&mut self.engines[rule], |engine| analysis::evaluate(engine, &room), fresh);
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
        let row = Row { position: 0, record, finder, answers, engines, variant: 0, notation, state: None };
        *niche = aim.niche.as_ref().and_then(|niche| Some(layout.value(niche, &row)?.decimal()));
        aim.score(&row).unwrap_or_else(|| {
            valueless.add(None);
            VALUELESS
        })
    }
}

//! Scores a design by running rules on it, with nothing written as text or parsed.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::design::Design;
use super::replica::{Judge, Score};
use super::scope::{Mark, Scope};
use crate::batch::Job;
use crate::dataset::{Finder, Record};
use crate::engine::Engine;
use crate::grid::Direction;
use crate::inspect;
use crate::kernel::Answer;
use crate::outcome::Outcome;
use crate::results::{Expression, Layout, Row};
use crate::room::{Content, Details, Drawing, GivenRoom, Heading, PLAIN_FLOOR, Place, SymbolId, field_key};
use crate::rule::formula::MISSING;
use crate::rule::tiles::{GOAL, START};
use crate::value::{Type, Value};

/// What is asked of a room.
pub(crate) struct Rules<'a> {
    pub job: &'a Job,
    pub layout: &'a Layout,
    /// With 1 to make it greatest, or -1 least.
    pub objective: Option<(Expression, f64)>,
    /// How many candidates ended in `limit` and in `error`.
    pub passed_over: [AtomicU64; 2],
    /// The message of one of each: the first in the alphabet, so that threads do not decide it.
    pub causes: Mutex<[Option<String>; 2]>,
}

impl<'a> Rules<'a> {
    pub fn new(job: &'a Job, layout: &'a Layout, objective: Option<(Expression, f64)>) -> Self {
        Self { job, layout, objective, passed_over: Default::default(), causes: Mutex::default() }
    }

    pub(super) fn judge(&'a self, scope: &'a Scope) -> RulesJudge<'a> {
        let details = self.job.rules.iter().map(|job_rule| {
            let params = job_rule.compiled.rule.params.iter().zip(&job_rule.overrides.params);
            let params = params.map(|(param, given)| given.clone().unwrap_or_else(|| param.default.clone())).collect();
            Details { poses: job_rule.overrides.poses.clone(), params, ..Details::default() }
        });
        let targets = self.job.rules.iter().map(|job_rule| {
            let params = &job_rule.compiled.rule.params;
            let target = |name: &str| match params.iter().position(|param| field_key(&param.name) == field_key(name)) {
                Some(param) if job_rule.overrides.params[param].is_none() => Target::Param(param),
                None if name == "heading" => Target::Heading,
                None if name == "goal_heading" => Target::GoalHeading,
                _ => Target::Nothing,
            };
            scope.variables.iter().map(|variable| target(&variable.name)).collect()
        });
        RulesJudge {
            rules: self,
            scope,
            engines: self.job.engines(self.layout),
            details: details.collect(),
            targets: targets.collect(),
            drawing: Drawing::filled(Default::default(), PLAIN_FLOOR),
            ids: Vec::new(),
            answers: Vec::new(),
            record: Record::default(),
            finder: Finder::new(&self.job.dialect, self.layout.fields.iter().map(String::as_str)),
        }
    }

    fn pass_over(&self, answer: &Answer) -> Score {
        let kind = usize::from(answer.outcome == Outcome::Error);
        if !self.job.settings.limits.is_cancelled() {
            self.passed_over[kind].fetch_add(1, Relaxed);
            if let Ok(mut causes) = self.causes.lock()
                && (causes[kind].is_none() || answer.error < causes[kind])
            {
                causes[kind].clone_from(&answer.error);
            }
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

pub(super) struct RulesJudge<'a> {
    rules: &'a Rules<'a>,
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
}

impl RulesJudge<'_> {
    fn draw(&mut self, design: &Design) {
        if self.drawing.size() != design.size {
            self.drawing = Drawing::filled(design.size, PLAIN_FLOOR);
            self.ids = self.scope.symbols.iter().map(|symbol| self.drawing.symbol(symbol)).collect();
        }
        design.cells.iter().enumerate().for_each(|(at, &symbol)| self.drawing.set(at, self.ids[symbol as usize]));
        for &(mark, at) in &design.marks {
            if let Mark::Symbol(symbol) = mark {
                self.drawing.set(at, self.ids[symbol as usize]);
            }
        }
    }

    fn describe(&mut self, design: &Design, rule: usize) {
        let (details, job_rule) = (&mut self.details[rule], &self.rules.job.rules[rule]);
        let (poses, given) = (&mut details.poses, &job_rule.overrides.poses);
        for (class, places, given) in
            [(START, &mut poses.starts, &given.starts), (GOAL, &mut poses.goals, &given.goals)]
        {
            places.clone_from(given);
            places.extend(design.placed(class).map(Place::Cell));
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
                        value => value.clone(),
                    };
                }
                Target::Nothing => {}
            }
        }
    }
}

impl Judge for RulesJudge<'_> {
    fn score(&mut self, design: &Design) -> Score {
        let Rules { layout, objective, .. } = self.rules;
        self.draw(design);
        self.answers.clear();
        for rule in 0..self.engines.len() {
            self.describe(design, rule);
            let room = GivenRoom { content: Content::Drawing(&self.drawing), details: &self.details[rule] };
            self.engines[rule].loaded.begin_room();
            let answer = inspect::evaluate(&mut self.engines[rule], &room);
            if !answer.outcome.is_answer() {
                return self.rules.pass_over(&answer);
            }
            self.answers.push(answer);
        }
        let origin = self.rules.job.settings.reading.origin.unwrap_or(0);
        if layout.reads_fields {
            self.record = design.record(self.scope, origin);
            self.finder.look_at(&self.record);
        }
        let Self { record, finder, answers, engines, .. } = &*self;
        let row = &Row { position: 0, record, finder, answers, engines, origin, state: None };
        if !layout.admits(row) {
            return Score::Short(-layout.shortfall(row));
        }
        let Some((objective, sign)) = objective else { return Score::Met(0.0) };
        layout.value(objective, row).map_or(Score::Short(-MISSING), |value| Score::Met(sign * value.decimal().to_f64()))
    }
}

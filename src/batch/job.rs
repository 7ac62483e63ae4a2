//! Rules with the options that apply to them, and one thread's means to evaluate a record under all of them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::budget::Limits;
use crate::caller::Caller;
use crate::dataset::{Binder, Dialect, Finder, Maps, Overrides, Record, Sample};
use crate::engine::{Engine, Request};
use crate::error::Error;
use crate::inspect::{self, Stepper, Trace};
use crate::kernel::{Answer, Choice, CompiledRule};
use crate::results::{Layout, Row, RowOptions};
use crate::room::{Cells, field_key, spell};
use crate::rule::CheckedRule;
use crate::text::{quoted, suggestion};

/// The options that decide answers, as text.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub params: Vec<(String, String)>,
    pub start: Option<String>,
    pub goal: Option<String>,
    pub heading: Option<String>,
    pub columns: Vec<(String, String)>,
    pub tiles: Vec<(String, String)>,
    pub origin: Option<i64>,
    pub cells: Option<Cells>,
    pub pad: Option<String>,
    pub maps: Option<PathBuf>,
    pub encoding: Option<&'static encoding_rs::Encoding>,
    pub raw_text: bool,
    pub kernel: Choice,
    pub limits: Limits,
    pub caller: Caller,
}

/// One of a job's rules.
pub(crate) struct JobRule {
    pub compiled: Arc<CompiledRule>,
    /// Its name, and any params given to it alone.
    pub label: String,
    overrides: Overrides,
}

pub(crate) struct Job {
    pub rules: Vec<JobRule>,
    pub dialect: Dialect,
    pub maps: Maps,
    pub settings: Settings,
}

impl Job {
    /// Each rule comes with the params given to it alone.
    pub fn new(rules: Vec<(CheckedRule, Vec<(String, String)>)>, settings: Settings) -> Result<Self, Error> {
        let alone = rules.len() == 1;
        for (name, _) in &settings.params {
            find_param(rules.iter().map(|(rule, _)| rule), name)
                .map_err(|cause| Error::Option(format!("--set: {cause}")))?;
        }
        let has_class = |rule: &CheckedRule, class: &str| rule.tiles.classes.iter().any(|known| known.name == class);
        let is_known: Vec<_> =
            settings.tiles.iter().map(|(class, _)| rules.iter().any(|(rule, _)| has_class(rule, class))).collect();
        let mut job_rules = Vec::new();
        for (mut rule, own) in rules {
            for ((class, symbols), &is_known) in settings.tiles.iter().zip(&is_known) {
                if alone || !is_known || has_class(&rule, class) {
                    rule.tiles.assign(class, symbols).map_err(|cause| Error::Option(format!("--tile: {cause}")))?;
                }
            }
            let given: Vec<_> = own.iter().map(|(name, value)| format!("{name}={value}")).collect();
            let label = if own.is_empty() { rule.name.clone() } else { format!("{}:{}", rule.name, given.join(",")) };
            job_rules.push(JobRule {
                overrides: overrides(&rule, &own, &settings).map_err(Error::Option)?,
                compiled: Arc::new(CompiledRule::new(rule)),
                label,
            });
        }
        let rules: Vec<_> = job_rules.iter().map(|job_rule| &job_rule.compiled.rule).collect();
        let dialect = Dialect::new(&rules, &settings.columns, settings.origin, settings.raw_text, settings.caller);
        let maps = Maps::new(settings.maps.clone(), settings.encoding, settings.caller);
        Ok(Self { dialect: dialect.map_err(Error::Option)?, rules: job_rules, maps, settings })
    }

    /// One for each rule, for a thread that fills this layout.
    pub fn engines(&self, layout: &Layout) -> Vec<Engine> {
        self.rules.iter().map(|job_rule| self.engine(job_rule, layout)).collect()
    }

    fn engine(&self, job_rule: &JobRule, layout: &Layout) -> Engine {
        let Settings { kernel, caller, ref limits, .. } = self.settings;
        Engine::new(
            job_rule.compiled.clone(),
            Request { wanted: layout.wanted, kernel, limits: limits.clone(), caller },
        )
    }

    pub fn rules(&self) -> Vec<&CheckedRule> {
        self.rules.iter().map(|job_rule| &job_rule.compiled.rule).collect()
    }

    pub fn labels(&self) -> Vec<&str> {
        self.rules.iter().map(|job_rule| job_rule.label.as_str()).collect()
    }

    /// The columns of a run on a dataset that starts like `sample`.
    pub fn layout(&self, options: &RowOptions, sample: &Sample) -> Result<Layout, Error> {
        let doubts: Result<Vec<_>, _> = self.dialect.renamed().map(|name| sample.lacks("--column", name)).collect();
        let mut sample = Sample { all: sample.all.clone(), first_room: sample.first_room.clone(), ..*sample };
        sample.all.extend(self.settings.columns.iter().map(|(field, _)| field.clone()));
        let mut layout = Layout::new(&self.rules(), options, &sample).map_err(Error::Option)?;
        if let Some(condition) = &options.condition {
            layout.add_filter(condition, &self.rules()).map_err(Error::Rule)?;
        }
        layout.warnings.extend(doubts.map_err(Error::Option)?.into_iter().flatten());
        Ok(layout)
    }
}

fn find_param<'r>(rules: impl Iterator<Item = &'r CheckedRule> + Clone, name: &str) -> Result<(), String> {
    let names = rules.flat_map(|rule| &rule.params).map(|param| param.name.as_str());
    match names.clone().any(|known| field_key(known) == field_key(name)) {
        true => Ok(()),
        false => Err(format!("the rule has no param {}; {}", quoted(name), suggestion(name, names))),
    }
}

fn overrides(rule: &CheckedRule, own: &[(String, String)], settings: &Settings) -> Result<Overrides, String> {
    let option = settings.caller.words("", "params: ");
    own.iter()
        .try_for_each(|(name, _)| find_param([rule].into_iter(), name))
        .map_err(|cause| format!("{option}{cause}"))?;
    let mut overrides = Overrides {
        cells: settings.cells,
        pad: settings.pad.clone(),
        origin: settings.origin.unwrap_or(0),
        ..Overrides::default()
    };
    for param in &rule.params {
        let given = settings.params.iter().chain(own).rfind(|(name, _)| field_key(name) == field_key(&param.name));
        let value = given.map(|(_, text)| spell::param(text, param.of_type, &rule.directions)).transpose();
        overrides.params.push(value.map_err(|cause| format!("the param `{}`: {cause}", param.name))?);
    }
    for (option, text, places) in [
        ("--start", &settings.start, &mut overrides.poses.starts),
        ("--goal", &settings.goal, &mut overrides.poses.goals),
    ] {
        text.iter()
            .try_for_each(|text| spell::places(text, overrides.origin, settings.caller, places))
            .map_err(|cause| format!("{option}: {cause}"))?;
    }
    let heading = settings.heading.as_deref().map(|text| spell::heading(text, &rule.directions)).transpose();
    overrides.poses.heading = heading.map_err(|cause| format!("--heading: {cause}"))?;
    Ok(overrides)
}

pub(crate) struct Worker<'j> {
    job: &'j Job,
    layout: &'j Layout,
    finder: Finder<'j>,
    /// One for each rule.
    binders: Vec<Binder<'j>>,
    pub engines: Vec<Engine>,
    answers: Vec<Answer>,
    /// Whether the last record's fields were named unlike those of the one before.
    pub has_new_names: bool,
}

impl<'j> Worker<'j> {
    pub fn new(job: &'j Job, layout: &'j Layout) -> Self {
        Self::with_engines(job, layout, job.engines(layout))
    }

    /// With engines that an earlier worker of the same job and layout has left, scratch memory and all.
    pub fn with_engines(job: &'j Job, layout: &'j Layout, engines: Vec<Engine>) -> Self {
        let finder = Finder::new(&job.dialect, layout.fields.iter().map(String::as_str));
        let binder = |JobRule { compiled, overrides, .. }: &'j JobRule| {
            Binder::new(&compiled.rule, overrides, &job.dialect, &job.maps)
        };
        let binders = job.rules.iter().map(binder).collect();
        Self { job, layout, finder, binders, engines, answers: Vec::new(), has_new_names: false }
    }

    fn plan<'r>(&mut self, record: &'r Record) -> Option<&'r str> {
        self.has_new_names = self.finder.look_at(record);
        self.layout.plan_field.map(|field| self.finder.text(record, field).unwrap_or_default())
    }

    /// A row without answers, which is enough to learn its id.
    pub fn peek<'r>(&'r mut self, record: &'r Record, position: u64) -> Row<'r> {
        self.plan(record);
        Row { position, record, finder: &self.finder, answers: &[], origin: 0 }
    }

    /// `place` says where the record is, for the message of a bad room.
    pub fn evaluate<'r>(
        &'r mut self,
        record: &'r Record,
        folder: &Path,
        position: u64,
        place: impl Fn() -> Option<String>,
    ) -> Row<'r> {
        let plan = self.plan(record);
        self.answers.clear();
        for ((binder, engine), job_rule) in self.binders.iter_mut().zip(&mut self.engines).zip(&self.job.rules) {
            let evaluate = |engine: &mut Engine| match (binder.bind(record, folder), plan) {
                (Ok(room), Some(plan)) => inspect::replay(engine, &room, plan),
                (Ok(room), None) => engine.evaluate(&room),
                (Err(cause), _) => Answer::error(cause),
            };
            let mut answer = contained(engine, evaluate, || self.job.engine(job_rule, self.layout));
            if !answer.outcome.is_answer()
                && let Some(place) = place()
            {
                answer.error = answer.error.map(|cause| format!("{place}: {cause}"));
            }
            self.answers.push(answer);
        }
        let origin = record.origin.or(self.job.settings.origin).unwrap_or(0);
        Row { position, record, finder: &self.finder, answers: &self.answers, origin }
    }

    /// The run of one rule, step by step. The error says why the room cannot be drawn.
    pub fn trace(&mut self, rule: usize, record: &Record, folder: &Path, max_steps: usize) -> Result<Trace, String> {
        let plan = self.plan(record);
        inspect::trace(&mut self.engines[rule], &self.binders[rule].bind(record, folder)?, plan, max_steps)
    }

    pub fn into_stepper(mut self, record: &Record, folder: &Path) -> Result<Stepper, String> {
        Stepper::new(self.engines.remove(0), &self.binders[0].bind(record, folder)?)
    }
}

/// Turns a panic into the room's error. The state that it interrupted cannot be trusted, so it is made afresh.
fn contained<S>(state: &mut S, evaluate: impl FnOnce(&mut S) -> Answer, fresh: impl FnOnce() -> S) -> Answer {
    catch_unwind(AssertUnwindSafe(|| evaluate(state))).unwrap_or_else(|panic| {
        *state = fresh();
        let said = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Answer::error(format!("roomwalk itself failed on this room, which is a bug: {}", said.unwrap_or("no message")))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_the_rooms_error_and_the_state_is_made_afresh() {
        let mut state = "half changed";
        let answer = contained(&mut state, |_| panic!("out of range"), || "fresh");
        assert_eq!((answer.outcome.name(), state), ("error", "fresh"));
        assert!(answer.error.unwrap().ends_with("out of range"));
    }
}

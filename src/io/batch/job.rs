//! Rules with the options that apply to them, and one thread's means to evaluate a record under all of them.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use crate::analysis::{self, Listed, Stepper, Trace};
use crate::base::budget::{Abort, Limits};
use crate::base::caller::Caller;
use crate::base::error::Error;
use crate::base::outcome::Outcome;
use crate::base::text::{quoted, suggestion};
use crate::engine::kernel::{Answer, Choice, CompiledRule};
use crate::engine::{Engine, PlanOptions, Request};
use crate::io::dataset::{Binder, Dialect, Finder, Maps, Overrides, ReadOptions, Record, Sample};
use crate::io::results::{Layout, Row, RowOptions};
use crate::language::board::Census;
use crate::language::room::{GivenRoom, field_key, places, spell};
use crate::language::rule::CheckedRule;
use crate::language::rule::judge_layout::PLAN;
use crate::language::rule::tiles::{FLOOR, GOAL, START, WALL};

/// The options that decide answers, as text.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub params: Vec<(String, String)>,
    pub start: Option<String>,
    pub goal: Option<String>,
    pub heading: Option<String>,
    pub tiles: Vec<(String, String)>,
    pub reading: ReadOptions,
    pub kernel: Choice,
    pub limits: Limits,
    /// Whether an action of a plan that does not apply is a step that changes nothing.
    pub stays: bool,
}

/// One of a job's rules.
pub(crate) struct JobRule {
    pub compiled: Arc<CompiledRule>,
    /// Its name, and any params given to it alone.
    pub label: String,
    pub overrides: Overrides,
}

pub(crate) struct Job {
    pub rules: Vec<JobRule>,
    pub dialect: Arc<Dialect>,
    pub maps: Maps,
    pub settings: Settings,
    /// Warnings about its options.
    doubts: Vec<String>,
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
        let (mut job_rules, mut doubts) = (Vec::new(), Vec::new());
        for (mut rule, own) in rules {
            doubts.extend(lost_tile_doubt(&rule, &settings.tiles).filter(|_| !alone));
            for ((class, symbols), &is_known) in settings.tiles.iter().zip(&is_known) {
                if alone || !is_known || has_class(&rule, class) {
                    let option = settings.reading.caller.words("--tile", "tiles");
                    rule.tiles.assign(class, symbols).map_err(|cause| Error::Option(format!("{option}: {cause}")))?;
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
        let dialect = Arc::new(Dialect::new(&rules, settings.reading.clone()).map_err(Error::Option)?);
        let maps = Maps::new(&settings.reading).map_err(Error::Option)?;
        Ok(Self { dialect, rules: job_rules, maps, settings, doubts })
    }

    /// For rooms that roomwalk has written itself, which keep none of a dataset's spellings.
    pub fn for_own_rooms(mut self) -> Result<Self, Error> {
        let ReadOptions { origin, caller, .. } = self.settings.reading;
        self.settings.reading = ReadOptions { origin, caller, ..ReadOptions::default() };
        let dialect = Dialect::new(&self.rules(), self.settings.reading.clone()).map_err(Error::Option)?;
        Ok(Self { dialect: Arc::new(dialect), ..self })
    }

    /// One for each rule, for a thread that fills this layout.
    pub fn engines(&self, layout: &Layout) -> Vec<Engine> {
        self.rules.iter().map(|job_rule| self.engine(job_rule, layout)).collect()
    }

    fn engine(&self, job_rule: &JobRule, layout: &Layout) -> Engine {
        let Settings { kernel, reading: ReadOptions { caller, xy, .. }, ref limits, stays, .. } = self.settings;
        Engine::new(
            job_rule.compiled.clone(),
            Request { wanted: layout.wanted, kernel, limits: limits.clone(), caller, plans: PlanOptions { stays, xy } },
        )
    }

    pub fn rules(&self) -> Vec<&CheckedRule> {
        self.rules.iter().map(|job_rule| &job_rule.compiled.rule).collect()
    }

    pub fn labels(&self) -> Vec<&str> {
        self.rules.iter().map(|job_rule| job_rule.label.as_str()).collect()
    }

    /// Also the fields that `--column` finds under other names.
    pub fn with_renamed(&self, sample: &Sample) -> Sample {
        let mut sample = sample.clone();
        sample.add(&self.settings.reading.columns.iter().map(|(field, _)| field.clone()).collect::<Vec<_>>());
        sample
    }

    /// The columns of a run on a dataset that starts like `sample`.
    pub fn layout(&self, options: &RowOptions, sample: &Sample) -> Result<Layout, Error> {
        let doubts: Result<Vec<_>, _> = self.dialect.renamed().map(|name| sample.lacks("--column", name)).collect();
        let sample = self.with_renamed(sample);
        let replay =
            options.replay.clone().or_else(|| sample.has_plans.then(|| PLAN.to_owned())).filter(|_| !options.states);
        if self.settings.stays && replay.is_none() && options.caller == Caller::CommandLine {
            return Err(Error::Option("--illegal is for the plans of --replay".to_owned()));
        }
        let options = &RowOptions { replay, ..options.clone() };
        let mut layout = Layout::new(&self.rules(), options, &sample).map_err(Error::Option)?;
        if let Some(condition) = &options.condition {
            layout.add_filter(condition, &self.rules()).map_err(Error::Rule)?;
        }
        layout.warnings.extend(doubts.map_err(Error::Option)?.into_iter().flatten());
        layout.warnings.extend(kept_cells_doubt(&layout.names, &sample, &self.settings.reading));
        if self.settings.reading.xy && layout.names.iter().any(|name| name.ends_with("trail")) {
            layout.warnings.push("a trail is written as rows and columns; to replay it, leave `--xy` out".to_owned());
        }
        layout.warnings.extend_from_slice(&self.doubts);
        Ok(layout)
    }
}

/// Giving one rule a symbol that it lacks moves that symbol in all, which may take away what was to be compared.
fn lost_tile_doubt(rule: &CheckedRule, tiles: &[(String, String)]) -> Option<String> {
    let is_given = |class: &str| tiles.iter().any(|(given, _)| given == class);
    tiles.iter().flat_map(|(_, symbols)| symbols.chars().map(String::from)).find_map(|symbol| {
        let classes = rule.tiles.memberships(&symbol);
        let own = classes.iter().filter(|(class, _)| ![FLOOR, WALL, START, GOAL].contains(class));
        let lost = own.map(|(class, _)| &rule.tiles.classes[*class].name).find(|class| !is_given(class))?;
        let remedy = quoted(&format!("--tile {lost}={symbol}"));
        Some(format!(
            "--tile takes {} out of `{lost}` in {}; to keep it there, add {remedy}",
            quoted(&symbol),
            quoted(&rule.name)
        ))
    })
}

/// Kept cells are written as they were given, so whoever reads the results as a dataset needs the same options.
fn kept_cells_doubt(columns: &[String], sample: &Sample, reading: &ReadOptions) -> Option<String> {
    let is_cell =
        |name: &&String| ["start", "goal", "obstacles"].iter().any(|field| field_key(name).starts_with(field));
    let kept = columns.iter().filter(|name| sample.has(name) && !field_key(name).ends_with("heading")).find(is_cell)?;
    let (how, option) = match reading.origin.map_or(sample.counts_from_one, |origin| origin == 1) {
        true => ("counted from 1", "--origin 1"),
        false if reading.xy => ("as x and y", "--xy"),
        false => return None,
    };
    Some(format!(
        "--keep writes {} {how}, as it was given; to read these results as rooms, say `{option}`",
        quoted(kept)
    ))
}

fn find_param<'r>(rules: impl Iterator<Item = &'r CheckedRule> + Clone, name: &str) -> Result<(), String> {
    let names = rules.flat_map(|rule| &rule.params).map(|param| param.name.as_str());
    match names.clone().any(|known| field_key(known) == field_key(name)) {
        true => Ok(()),
        false => Err(format!("the rule has no param {}; {}", quoted(name), suggestion(name, names))),
    }
}

fn overrides(rule: &CheckedRule, own: &[(String, String)], settings: &Settings) -> Result<Overrides, String> {
    let option = settings.reading.caller.words("", "params: ");
    own.iter()
        .try_for_each(|(name, _)| find_param([rule].into_iter(), name))
        .map_err(|cause| format!("{option}{cause}"))?;
    let mut overrides = Overrides::default();
    for param in &rule.params {
        let given = settings.params.iter().chain(own).rfind(|(name, _)| field_key(name) == field_key(&param.name));
        let value = given.map(|(_, text)| spell::param(text, param.of_type, &rule.directions)).transpose();
        overrides.params.push(value.map_err(|cause| format!("the param `{}`: {cause}", param.name))?);
    }
    for (option, text, found) in [
        ("--start", &settings.start, &mut overrides.poses.starts),
        ("--goal", &settings.goal, &mut overrides.poses.goals),
    ] {
        text.iter()
            .try_for_each(|text| places::read(text, settings.reading.numbering(), found))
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
    census: Census,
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
        Self {
            job,
            layout,
            finder,
            binders,
            engines,
            answers: Vec::new(),
            census: Census::default(),
            has_new_names: false,
        }
    }

    pub fn caller(&self) -> Caller {
        self.job.settings.reading.caller
    }

    /// That of the record, if the run replays plans.
    pub fn plan<'r>(&mut self, record: &'r Record) -> Option<&'r str> {
        self.has_new_names = self.finder.look_at(record);
        self.layout.plan_field.map(|field| self.finder.text(record, field).unwrap_or_default())
    }

    /// A row without answers, which is enough to learn its id.
    pub fn peek<'r>(&'r mut self, record: &'r Record, position: u64) -> Row<'r> {
        self.plan(record);
        Row { position, record, finder: &self.finder, answers: &[], engines: &[], origin: 0, state: None }
    }

    /// `place` says where the record is, for the message of a bad room.
    pub fn evaluate<'r>(
        &'r mut self,
        record: &'r Record,
        folder: &Path,
        position: u64,
        place: impl Fn() -> Option<String>,
    ) -> Row<'r> {
        self.rows(record, folder, position, place, |_| ())
    }

    /// The same. In a table of states, `visit` first sees the row of each, and the room's own is for its outcome.
    #[inline]
    pub fn rows<'r>(
        &'r mut self,
        record: &'r Record,
        folder: &Path,
        position: u64,
        place: impl Fn() -> Option<String>,
        mut visit: impl FnMut(&Row),
    ) -> Row<'r> {
        let plan = self.plan(record);
        let origin = record.origin.or(self.job.settings.reading.origin).unwrap_or(0);
        let row = Row { position, record, finder: &self.finder, answers: &[], engines: &[], origin, state: None };
        self.answers.clear();
        for ((binder, engine), job_rule) in self.binders.iter_mut().zip(&mut self.engines).zip(&self.job.rules) {
            let evaluate = |engine: &mut Engine| match (bind(binder, engine, record, folder), plan) {
                (Ok(room), _) if self.layout.lists_states => {
                    let done = [Answer::new(Outcome::Done)];
                    let visit = |state: &Listed| visit(&Row { answers: &done, state: Some(state), ..row });
                    analysis::list_states(engine, &room, visit)
                        .map_or_else(|abort| engine.aborted(abort), |()| done[0].clone())
                }
                (Ok(room), Some(plan)) => analysis::replay(engine, &room, plan),
                (Ok(room), None) => analysis::evaluate(engine, &room),
                (Err(abort), _) => engine.aborted(abort),
            };
            let mut answer = contained(engine, evaluate, || self.job.engine(job_rule, self.layout));
            if let Some(cause) = record.likely_cause.filter(|_| answer.outcome == Outcome::Error) {
                answer.error = Some(cause.to_owned());
            }
            if !answer.outcome.is_answer()
                && let Some(place) = place()
            {
                answer.error = answer.error.map(|cause| format!("{place}: {cause}"));
            }
            self.answers.push(answer);
        }
        Row { answers: &self.answers, engines: &self.engines, ..row }
    }

    /// Loads the room under one rule, for a caller that looks into it. The error is a message.
    pub fn load(&mut self, rule: usize, record: &Record, folder: &Path) -> Result<&mut Engine, String> {
        let engine = &mut self.engines[rule];
        let loaded = bind(&mut self.binders[rule], engine, record, folder).and_then(|room| engine.load(&room, false));
        loaded.map_err(|abort| record.likely_cause.map_or_else(|| engine.message(abort), str::to_owned))?;
        Ok(engine)
    }

    /// The run of one rule, step by step. The error says why the room cannot be drawn.
    pub fn trace(&mut self, rule: usize, record: &Record, folder: &Path, max_steps: usize) -> Result<Trace, String> {
        let plan = self.plan(record);
        let engine = &mut self.engines[rule];
        let room = bind(&mut self.binders[rule], engine, record, folder).map_err(|abort| engine.message(abort));
        let trace = room.and_then(|room| analysis::trace(engine, &room, plan, max_steps));
        trace.map_err(|cause| record.likely_cause.map_or(cause, str::to_owned))
    }

    pub fn into_stepper(mut self, record: &Record, folder: &Path) -> Result<Stepper, String> {
        let mut engine = self.engines.remove(0);
        let room = bind(&mut self.binders[0], &mut engine, record, folder).map_err(|abort| engine.message(abort))?;
        Stepper::new(engine, &room)
    }

    /// Notes the symbols of the last room, as the first rule saw them, and any guess that reading it took.
    pub fn take_census(&mut self, record: &Record, seen: &mut BTreeSet<String>) -> Vec<String> {
        let mut warnings = Vec::from_iter(record.doubt.map(str::to_owned));
        if self.layout.plan_field.is_some_and(|field| self.finder.position(field).is_none()) {
            warnings.push("some rooms lack the plan's field, and count as plans of no steps".to_owned());
        }
        let loaded = &self.engines[0].loaded;
        if loaded.has_room {
            self.census.take(&loaded.board, seen, &mut warnings);
        }
        warnings
    }
}

/// Reading a room's fields counts towards its limits.
fn bind<'r>(
    binder: &'r mut Binder,
    engine: &mut Engine,
    record: &'r Record,
    folder: &Path,
) -> Result<GivenRoom<'r>, Abort> {
    binder.bind(record, folder, &engine.loaded.begin_room())
}

/// Turns a panic into the room's error. The state that it interrupted cannot be trusted, so it is made afresh.
pub(crate) fn contained<S>(
    state: &mut S,
    evaluate: impl FnOnce(&mut S) -> Answer,
    fresh: impl FnOnce() -> S,
) -> Answer {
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

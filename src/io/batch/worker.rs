//! Defines `Worker`, with which one thread evaluates a room under all the variants of a job.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::job::{Job, JobRule};
use super::notes::RunNotes;
use crate::analysis::{self, ListedState, ManualRun, Trace, editing};
use crate::base::answer::Answer;
use crate::base::budget::Abort;
use crate::base::error::Error;
use crate::base::outcome::Outcome;
use crate::base::room_error::{RoomError, RoomErrorKind};
use crate::base::text::quoted;
use crate::engine::Engine;
use crate::io::dataset::{Binder, DatasetEntry, FieldFinder, Overrides, Record};
use crate::io::results::{ResultLayout, ResultRow, Variant};
use crate::language::room::{Drawing, GivenRoom, field_key};
use crate::language::rule::CheckedRule;
use crate::language::rule::expr::Uses;
use crate::language::rule::tiles::WALL;

/// The most goals of a room that are checked for being on a wall.
const MAX_GOALS_CHECKED: usize = 16;

pub(crate) struct Worker<'j> {
    pub job: &'j Job,
    layout: &'j ResultLayout,
    finder: FieldFinder<'j>,
    /// A binder for each rule. Binders and engines are per rule, so that a rule's variants share their memory.
    binders: Vec<Binder<'j>>,
    pub engines: Vec<Engine>,
    /// The last room's answer under each variant.
    answers: Vec<Answer>,
    /// The positions of the `expect_` fields that came too late in the dataset to be checked.
    late_expectations: Vec<usize>,
    pub notes: RunNotes,
    /// An error that must end the whole run, not only one room.
    pub(super) stop: Option<Error>,
}

impl<'j> Worker<'j> {
    pub fn new(job: &'j Job, layout: &'j ResultLayout) -> Self {
        Self::with_engines(job, layout, job.engines(layout))
    }

    /// Creates a worker that reuses the engines, and their scratch memory, of an earlier worker with the same job and
    /// layout.
    pub fn with_engines(job: &'j Job, layout: &'j ResultLayout, engines: Vec<Engine>) -> Self {
        let binder = |job_rule: &'j JobRule| Binder::new(&job_rule.compiled.rule, &job.dialect, &job.maps);
        Self {
            job,
            layout,
            finder: FieldFinder::new(&job.dialect, layout.fields.iter().map(String::as_str)),
            binders: job.rules.iter().map(binder).collect(),
            engines,
            answers: Vec::new(),
            late_expectations: Vec::new(),
            notes: RunNotes::default(),
            stop: None,
        }
    }

    /// Returns the room's row without evaluating it, which is enough to learn its id.
    pub fn peek<'r>(&'r mut self, entry: &'r DatasetEntry) -> ResultRow<'r> {
        self.look_at(&entry.record);
        bare_row(self.job, &self.finder, entry)
    }

    /// Returns the record's plan, or `None` if the run does not replay plans.
    pub fn plan<'r>(&mut self, record: &'r Record) -> Result<Option<&'r str>, Abort> {
        self.look_at(record);
        let Some(field) = self.layout.plan_field else { return Ok(None) };
        if self.finder.position(field).is_none() && record.fault.is_none() {
            let name = self.layout.field_name(field);
            let error =
                RoomErrorKind::Field(name.into()).error(format!("the room has no field {} to replay", quoted(name)));
            return Err(error.remedy("a plan of no steps is an empty field").into());
        }
        let plan = self.finder.text(record, field).unwrap_or_default();
        if self.job.settings.extract.is_none()
            && let Some(key) = key_of_steps(plan)
        {
            let name = self.layout.field_name(field);
            let flag =
                format!("name the key that holds each step, as in {}", quoted(&format!("--replay {name}.{key}")));
            let remedy = self.finder.dialect.options.caller.words(&*flag, "give a list of the steps alone");
            let error =
                RoomErrorKind::Field(name.into()).error(format!("the plan in {} is a list of objects", quoted(name)));
            return Err(error.remedy(remedy).into());
        }
        Ok(Some(plan))
    }

    pub fn evaluate<'r>(&'r mut self, entry: &'r DatasetEntry) -> ResultRow<'r> {
        self.rows(entry, |_| ())
    }

    /// Evaluates the room under every variant, and returns its row. In a table of states, `visit` is called with the
    /// row of each state, and the returned row gives only the outcome.
    #[inline]
    pub fn rows<'r>(&'r mut self, entry: &'r DatasetEntry, mut visit: impl FnMut(&ResultRow)) -> ResultRow<'r> {
        let plan = self.plan(&entry.record).and_then(|plan| self.refuse_late_expectation(&entry.record).map(|()| plan));
        let (job, layout) = (self.job, self.layout);
        self.answers.clear();
        for &Variant { rule, ref overrides, .. } in &job.variants.all {
            let (binder, row) = (&mut self.binders[rule], bare_row(job, &self.finder, entry));
            let evaluate = |engine: &mut Engine| match (bind(binder, engine, entry, overrides), &plan) {
                (Err(abort), _) => engine.aborted(abort),
                (_, Err(abort)) => engine.aborted(abort.clone()),
                (Ok(room), _) if layout.options.states => {
                    let done = [Answer::new(Outcome::Done)];
                    let visit = |state: &ListedState| visit(&ResultRow { answers: &done, state: Some(state), ..row });
                    analysis::list_states(engine, &room, layout.kept_bytes(&row), visit)
                        .map_or_else(|abort| engine.aborted(abort), |()| done[0].clone())
                }
                (Ok(room), Ok(Some(plan))) => analysis::replay(engine, &room, plan),
                (Ok(room), Ok(None)) => analysis::evaluate(engine, &room),
            };
            let mut answer = catch_panic(&mut self.engines[rule], evaluate, || job.engine(&job.rules[rule], layout));
            if let Some(error) = answer.failure() {
                answer.error = Some(Box::new(explained(entry, error.clone())));
            }
            self.take_notes(rule, &entry.record);
            if answer.steps == Some(0)
                && answer.outcome == Outcome::Goal
                && ends_on_whole_room(self.engines[rule].rule())
            {
                self.notes
                    .warn("a room is solved before any step; see that the rule has a class for each of its symbols");
            }
            if job.rules.len() > 1 {
                self.engines[rule].share_memory(job.rules.len());
            }
            self.answers.push(answer);
        }
        ResultRow { answers: &self.answers, engines: &self.engines, ..bare_row(job, &self.finder, entry) }
    }

    /// Loads the room under one variant, without evaluating it, and returns the engine that holds it.
    pub fn load(&mut self, variant: usize, entry: &DatasetEntry) -> Result<&mut Engine, RoomError> {
        let Variant { rule, ref overrides, .. } = self.job.variants.all[variant];
        let engine = &mut self.engines[rule];
        let loaded = bind(&mut self.binders[rule], engine, entry, overrides).and_then(|room| engine.load(&room, false));
        loaded.map_err(|abort| explained(entry, engine.error(abort)))?;
        self.take_notes(rule, &entry.record);
        Ok(&mut self.engines[rule])
    }

    /// Traces one variant's run for up to `max_steps` steps. If that is `None`, the room is not run at all.
    pub fn trace(
        &mut self,
        variant: usize,
        entry: &DatasetEntry,
        max_steps: Option<usize>,
    ) -> Result<Trace, RoomError> {
        let Variant { rule, ref overrides, .. } = self.job.variants.all[variant];
        let plan = self.plan(&entry.record);
        let engine = &mut self.engines[rule];
        let trace = bind(&mut self.binders[rule], engine, entry, overrides)
            .and_then(|room| analysis::trace(engine, &room, plan?, max_steps));
        let trace = trace.map_err(|abort| explained(entry, engine.error(abort)))?;
        self.take_notes(rule, &entry.record);
        Ok(trace)
    }

    pub fn into_stepper(mut self, entry: &DatasetEntry, picks_start: bool) -> Result<ManualRun, String> {
        let mut engine = self.engines.remove(0);
        let room = bind(&mut self.binders[0], &mut engine, entry, &self.job.variants.all[0].overrides)
            .map_err(|abort| engine.error(abort).to_string())?;
        ManualRun::new(engine, &room, picks_start)
    }

    /// Takes a room apart, under the first variant, into its cells and its other fields.
    pub fn take_apart(&mut self, entry: &DatasetEntry) -> Result<(Drawing, Vec<(String, String)>), RoomError> {
        let engine = &mut self.engines[0];
        let parts = bind(&mut self.binders[0], engine, entry, &self.job.variants.all[0].overrides).and_then(|room| {
            engine.load(&room, false)?;
            let cells = editing::cells(&engine.problem());
            let fields = editing::fields(engine.rule(), cells.size(), room.details);
            Ok((cells, fields))
        });
        parts.map_err(|abort| explained(entry, engine.error(abort)))
    }

    #[inline]
    fn look_at(&mut self, record: &Record) {
        if self.finder.look_at(record) {
            self.look_at_new_names(record);
        }
    }

    /// Handles fields that first appear in this record. The columns were fixed by the start of the dataset, so such a
    /// field can be neither checked nor, in a table, kept.
    fn look_at_new_names(&mut self, record: &Record) {
        let (dialect, layout) = (&self.job.dialect, self.layout);
        let is_expectation = |name: &str| field_key(name).starts_with("expect_") && !dialect.is_named(name);
        let is_unchecked = |name: &str| !layout.options.states && is_expectation(name) && layout.is_late(name);
        self.late_expectations = (0..record.names.len()).filter(|&at| is_unchecked(&record.names[at])).collect();
        if layout.options.has_free_rows {
            return;
        }
        for (_, name) in layout.late_kept(record) {
            let lost = format!("keeping all fields leaves out {}, which the first rooms lack", quoted(name));
            if dialect.is_read(name) {
                let caller = dialect.options.caller;
                let remedy =
                    caller.words("name it with --keep too, or write JSON Lines or YAML", "name it under `keep` too");
                self.stop = Some(Error::Dataset(format!("{lost}, so the results would give other answers; {remedy}")));
            }
            self.notes.warn(&lost);
        }
    }

    #[inline]
    fn refuse_late_expectation(&self, record: &Record) -> Result<(), Abort> {
        let is_filled = |at: &&usize| record.fields.get(**at).is_some_and(|field| !field.text.is_empty());
        let Some(name) = self.late_expectations.iter().find(is_filled).map(|&at| &record.names[at]) else {
            return Ok(());
        };
        let message = format!("the field {} cannot be checked, since the first rooms lack it", quoted(name));
        let flag = format!("name it with `--expect {}={name}`", &field_key(name)["expect_".len()..]);
        let remedy = self.job.dialect.options.caller.words(&*flag, "give it to the first room too");
        Err(RoomErrorKind::UnreadField(name.as_str().into()).error(message).remedy(remedy).into())
    }

    /// Records the new symbols that the last room showed under one rule, and warns of input that was probably misread.
    #[inline]
    fn take_notes(&mut self, rule: usize, record: &Record) {
        let Engine { loaded, compiled, .. } = &mut self.engines[rule];
        for symbol in std::mem::take(&mut loaded.board.census.fresh) {
            self.notes.see(symbol);
        }
        if !loaded.has_room {
            return;
        }
        let board = &loaded.board;
        for warning in self.binders[rule].take_warnings().iter().map(String::as_str).chain(record.warning) {
            self.notes.warn(warning);
        }
        if board.overrules_mark && self.job.settings.start.is_none() {
            self.notes.warn("a room's `start` field differs from the start that its grid marks, and the field is used");
        }
        if compiled.rule.heeds_goals() && board.goals.iter().take(MAX_GOALS_CHECKED).any(|&goal| board.has(WALL, goal))
        {
            self.notes.warn("a room's goal is on a wall; see that its row and column are in the order that is meant");
        }
    }
}

/// Guesses which key holds each step, if the plan is a JSON list of objects. Only the first object is examined.
fn key_of_steps(plan: &str) -> Option<String> {
    let objects = plan.strip_prefix('[').map(str::trim_start).filter(|rest| rest.starts_with('{'))?;
    let first: serde_json::Map<_, _> = serde_json::Deserializer::from_str(objects).into_iter().next()?.ok()?;
    let usual = ["action", "move", "direction", "dir"].into_iter().find(|key| first.contains_key(*key));
    Some(usual.or_else(|| first.iter().find(|(_, value)| value.is_string()).map(|(key, _)| key.as_str()))?.to_owned())
}

/// Returns whether the rule's end condition is about the whole room, as in "every box is on a target". Such a condition
/// holds vacuously in a room whose boxes were not recognised.
fn ends_on_whole_room(rule: &CheckedRule) -> bool {
    rule.until.uses.intersects(Uses::WHOLE_ROOM)
}

#[inline]
fn bare_row<'r>(job: &Job, finder: &'r FieldFinder, entry: &'r DatasetEntry) -> ResultRow<'r> {
    let (record, position) = (&entry.record, entry.position);
    ResultRow {
        position,
        record,
        finder,
        answers: &[],
        engines: &[],
        variant: 0,
        notation: job.notation(record),
        state: None,
    }
}

/// Turns a record into a room. It starts the room's budget first, since reading the fields counts towards the limits.
fn bind<'r>(
    binder: &'r mut Binder,
    engine: &mut Engine,
    entry: &'r DatasetEntry,
    overrides: &Overrides,
) -> Result<GivenRoom<'r>, Abort> {
    binder.bind(entry, overrides, &engine.loaded.begin_room())
}

/// Adds the room's place to an error. If the file seems to be in another format, that is reported instead.
fn explained(entry: &DatasetEntry, error: RoomError) -> RoomError {
    let likely_cause = entry.record.likely_cause.filter(|_| !matches!(error.kind, RoomErrorKind::Limit(_)));
    entry.placed(likely_cause.map_or(error, |cause| RoomErrorKind::Record.error(cause)))
}

/// Calls `evaluate`, and turns a panic into the room's error. The interrupted state cannot be trusted, so `fresh`
/// replaces it.
pub(crate) fn catch_panic<S>(
    state: &mut S,
    evaluate: impl FnOnce(&mut S) -> Answer,
    fresh: impl FnOnce() -> S,
) -> Answer {
    catch_unwind(AssertUnwindSafe(|| evaluate(state))).unwrap_or_else(|panic| {
        *state = fresh();
        let said = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        let message = format!("roomwalk itself failed on this room, which is a bug: {}", said.unwrap_or("no message"));
        Answer::error(RoomErrorKind::Bug.error(message))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_the_rooms_error_and_the_state_is_made_afresh() {
        let mut state = "half changed";
        let answer = catch_panic(&mut state, |_| panic!("out of range"), || "fresh");
        assert_eq!((answer.outcome.name(), state), ("error", "fresh"));
        assert!(answer.error.unwrap().message.ends_with("out of range"));
    }
}

//! Turns a room into a contest test, which is the room's judge text and the answer to it.
//!
//! The text is read back, and the test is refused unless that gives the same room. The answer is computed from the room
//! as it was read back.

use super::job::Job;
use super::settings::{GivenRule, Settings};
use super::worker::Worker;
use crate::base::error::Error;
use crate::base::room_error::{RoomError, RoomErrorKind};
use crate::base::text::quoted;
use crate::io::dataset::{DatasetEntry, Sample, read_judge_text, substance, write_judge_text};
use crate::io::results::{ResultLayout, RowOptions, printed_answer};
use crate::language::rule::judge_layout::{JudgeLayout, JudgePart, PLAN};
use crate::language::semantics::Problem;

/// The state that all threads share while they turn rooms into contest tests.
pub(crate) struct Contest {
    /// A job that reads tests back. It has the same rule, but none of the options that say how a dataset is read or
    /// where the agent is.
    plain: Job,
    pub judge: JudgeLayout,
    /// The result columns for the rooms as they are given.
    pub given: ResultLayout,
    /// The result columns for the rooms as they are read back from judge text.
    read_back: ResultLayout,
}

#[derive(Clone)]
pub(crate) struct ContestTest {
    pub input: String,
    pub output: String,
}

/// The reason why a room gives no test.
pub(crate) enum NoTest {
    /// The room does not meet `--where`. The number measures how far it is from doing so.
    Unwanted(f64),
    Failed(RoomError),
}

impl Contest {
    /// Returns the judge text layout of the job's rule, or an error if the rule has none.
    pub fn layout_of(job: &Job) -> Result<&JudgeLayout, Error> {
        let rule = job.rules()[0];
        rule.judge.as_ref().ok_or_else(|| Error::Option(format!("the rule {} has no `judge` key", quoted(&rule.name))))
    }

    /// Prepares to make tests from rooms whose fields `sample` describes.
    pub fn new(job: &Job, options: &RowOptions, sample: &Sample) -> Result<Self, Error> {
        let (rule, judge) = (job.rules()[0], Self::layout_of(job)?);
        let judge = JudgeLayout { origin: job.settings.reading.origin.unwrap_or(judge.origin), ..judge.clone() };
        let plan = judge.has(&JudgePart::Plan).then(|| PLAN.to_owned());
        if plan.is_none() && options.replay.is_some() {
            return Err(Error::Option("--replay: the rule's judge text has no `plan`".to_owned()));
        }
        let given =
            job.layout(&RowOptions { replay: options.replay.clone().or(plan.clone()), ..options.clone() }, sample)?;
        let options = RowOptions { replay: plan, ..RowOptions::default() };
        let mut read_back =
            ResultLayout::new(&[rule], &job.variants, &options, &Sample::default()).map_err(Error::Option)?;
        for column in judge.columns() {
            read_back.wanted.add(column);
        }
        let Settings { params, kernel, limits, stays, .. } = job.settings.clone();
        let plain = Job::new(
            vec![GivenRule::new(rule, &[])],
            Settings { params, kernel, limits, stays, ..Settings::default() },
        )?;
        Ok(Self { plain, judge, given, read_back })
    }

    /// Creates a worker with which one thread reads tests back.
    pub fn reader(&self) -> Worker<'_> {
        Worker::new(&self.plain, &self.read_back)
    }

    /// Makes the test for one room. `worker` must have been built for the layout `given`, and `reader` by the method of
    /// that name.
    pub fn test(&self, worker: &mut Worker, reader: &mut Worker, entry: &DatasetEntry) -> Result<ContestTest, NoTest> {
        let Self { judge, given, plain, .. } = self;
        let failed = |error: RoomError| NoTest::Failed(entry.placed(error));
        let row = worker.evaluate(entry);
        if let Some(error) = row.answers[0].failure() {
            return Err(NoTest::Failed(error.clone()));
        }
        if !given.admits(&row) {
            return Err(NoTest::Unwanted(given.shortfall(&row)));
        }
        let plan = worker.plan(&entry.record).ok().flatten().unwrap_or_default();
        let engine = &mut worker.engines[0];
        engine.loaded.make_dense().map_err(|abort| failed(engine.error(abort)))?;
        if engine.loaded.board.goal_heading.is_none() && judge.fields().any(|field| field == "goal_heading") {
            let error =
                RoomErrorKind::JudgeText.error("the room has no `goal_heading`, which the rule's judge text needs");
            return Err(failed(error.remedy("`--vary goal_heading` makes rooms with one")));
        }
        let text = write_judge_text(judge, &engine.problem(), plan);

        let cannot_hold = |what: String| {
            failed(RoomErrorKind::JudgeText.error(format!("the rule's judge text cannot hold this room: {what}")))
        };
        let read_back =
            DatasetEntry::unplaced(read_judge_text(judge, &plain.dialect, &text), entry.folder, entry.position);
        let read = reader.load(0, &read_back).map_err(|error| cannot_hold(error.to_string()))?;
        if let Some(what) = difference(&engine.problem(), &read.problem()) {
            return Err(cannot_hold(format!("its {what} would change")));
        }
        match printed_answer(judge, &reader.evaluate(&read_back)) {
            Ok(output) => Ok(ContestTest { input: text.concat(), output: output + "\n" }),
            Err(error) if error.kind == RoomErrorKind::JudgeText => Err(failed(error)),
            Err(error) => Err(cannot_hold(error.to_string())),
        }
    }
}

/// Names the first property in which the two rooms differ, or returns `None` if they are equivalent.
fn difference(given: &Problem, read: &Problem) -> Option<String> {
    let (one, other) = (given.board, read.board);
    let mut alike = rustc_hash::FxHashSet::default();
    let is_alike = |cell| {
        let symbols = (one.symbol(cell), other.symbol(cell));
        !alike.insert(symbols) || substance(given, symbols.0) == substance(read, symbols.1)
    };
    let params = given.rule.params.iter().zip(given.setting.params.iter().zip(&read.setting.params));
    let what = if one.size != other.size {
        "size"
    } else if !one.size.cells().all(is_alike) {
        "cells"
    } else if one.starts != other.starts {
        "start or heading"
    } else if one.goals != other.goals && given.rule.needs_goal() {
        "goal"
    } else if one.goal_heading != other.goal_heading {
        "`goal_heading`"
    } else {
        return params.into_iter().find(|(_, (one, other))| one != other).map(|(param, _)| quoted(&param.name));
    };
    Some(what.to_owned())
}

//! Builds a job from the flags.

use std::path::Path;

use super::args::{BatchArgs, DialectArgs, Evaluation, OnIllegal, Plans, ReadArgs, ResultArgs};
use super::console::say;
use crate::base::error::Error;
use crate::io::batch::{GivenRule, Job, Settings};
use crate::io::dataset::ReadOptions;
use crate::io::results::RowOptions;
use crate::language::rule::load_rule;

/// Splits `RULE:NAME=VALUE,...`. A part without `=` continues the value before it, which may be a list.
pub(super) fn split_params(text: &str) -> (&str, Vec<(String, String)>) {
    let Some((rule, _)) =
        text.split_once('=').and_then(|(head, _)| head.rsplit_once(':')).filter(|_| !Path::new(text).is_file())
    else {
        return (text, Vec::new());
    };
    let mut params: Vec<(String, String)> = Vec::new();
    for part in text[rule.len() + 1..].split(',') {
        match (part.split_once('='), params.last_mut()) {
            (Some((name, value)), _) => params.push((name.to_owned(), value.to_owned())),
            (None, Some((_, value))) => *value += &format!(",{part}"),
            (None, None) => params.push((part.to_owned(), String::new())),
        }
    }
    (rule, params)
}

/// Loads a rule from its name or path alone.
pub(super) fn load(name: &str) -> Result<GivenRule, Error> {
    Ok(GivenRule { rule: load_rule(name)?, typed: name.to_owned(), params: Vec::new() })
}

/// Loads a rule whose name or path may be followed by its own params.
pub(super) fn load_with_params(text: &str) -> Result<GivenRule, Error> {
    let (name, params) = split_params(text);
    Ok(GivenRule { params, ..load(name)? })
}

/// Creates a job, and shows the warnings about its rules.
pub(super) fn job(rules: Vec<GivenRule>, settings: Settings) -> Result<Job, Error> {
    let job = Job::new(rules, settings)?;
    for warnings in job.rule_warnings() {
        say(&format!("{warnings}\n"));
    }
    Ok(job)
}

/// Creates the job of `run`, `compare` or `states`.
pub(super) fn batch_job(rules: &[String], results: &ResultArgs, args: &BatchArgs) -> Result<Job, Error> {
    let rules = rules.iter().map(|rule| load_with_params(rule)).collect::<Result<_, _>>()?;
    let expected = results.expect.iter().map(|(_, field)| field);
    let asked = args.keep.iter().chain(&results.studying.by).chain(expected).cloned().collect();
    let settings = Settings {
        sweeps: results.studying.sweep.clone(),
        any: results.pathfinding.any,
        threads: args.running.threads,
        ..dataset_settings(&args.evaluation, &args.reading, &results.plans, asked)
    };
    job(rules, settings)
}

/// Converts the flags that choose the rows and columns of a batch.
pub(super) fn row_options(results: &ResultArgs, args: &BatchArgs) -> RowOptions {
    RowOptions {
        with: results.with.clone(),
        keep: args.keep.clone(),
        expect: results.expect.clone(),
        tolerance: results.tolerance.unwrap_or_default(),
        condition: args.condition.clone(),
        replay: results.plans.replay.clone(),
        long: results.studying.is_long(),
        ..RowOptions::default()
    }
}

/// Converts the flags of a command that reads any dataset and can replay its plans. `asked` holds the fields that other
/// flags name.
pub(super) fn dataset_settings(
    evaluation: &Evaluation,
    reading: &ReadArgs,
    plans: &Plans,
    mut asked: Vec<String>,
) -> Settings {
    asked.extend(plans.replay.clone());
    let reading = ReadOptions {
        asked,
        size: reading.size,
        map: reading.map.clone(),
        maps: reading.maps.clone(),
        raw_text: reading.raw_text,
        ..read_options(&reading.spelling)
    };
    let stays = plans.illegal == Some(OnIllegal::Stay);
    Settings { stays, extract: plans.extract.clone(), ..settings(evaluation, reading) }
}

pub(super) fn read_options(spelling: &DialectArgs) -> ReadOptions {
    ReadOptions {
        columns: spelling.column.clone(),
        ignored: spelling.ignore.clone(),
        xy: (spelling.xy || spelling.yx).then_some(spelling.xy),
        labels: spelling.labels,
        cells: spelling.cells,
        pad: spelling.pad.clone(),
        encoding: spelling.encoding,
        ..ReadOptions::default()
    }
}

pub(super) fn settings(evaluation: &Evaluation, reading: ReadOptions) -> Settings {
    Settings {
        params: evaluation.set.clone(),
        start: evaluation.start.clone(),
        goal: evaluation.goal.clone(),
        heading: evaluation.heading.clone(),
        tiles: evaluation.tile.clone(),
        unknown: evaluation.unknown.clone(),
        reading: ReadOptions { origin: evaluation.origin, ..reading },
        limits: evaluation.limits.limits(),
        kernel: evaluation.kernel.unwrap_or_default(),
        ..Settings::default()
    }
}

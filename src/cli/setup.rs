//! From flags to a job and an open dataset.

use std::path::{Path, PathBuf};

use super::args::{Evaluation, Illegal, Plans, Reading};
use crate::base::budget::Limits;
use crate::base::caller::Caller;
use crate::base::error::Error;
use crate::io::batch::{Job, Settings};
use crate::io::dataset::{Dataset, ReadOptions};
use crate::language::rule::{load_rule, rule_path};

/// A rule's name or path, and the params given to it alone.
pub(super) type NamedRule = (String, Vec<(String, String)>);

/// Splits `RULE:NAME=VALUE,...`. A part without `=` continues the value before it, which may be a list.
pub(super) fn with_own_params(text: &str) -> NamedRule {
    let Some((rule, _)) =
        text.split_once('=').and_then(|(head, _)| head.rsplit_once(':')).filter(|_| !Path::new(text).is_file())
    else {
        return (text.to_owned(), Vec::new());
    };
    let mut params: Vec<(String, String)> = Vec::new();
    for part in text[rule.len() + 1..].split(',') {
        match (part.split_once('='), params.last_mut()) {
            (None, Some((_, value))) => *value += &format!(",{part}"),
            (pair, _) => params.push(
                pair.map_or((part.to_owned(), String::new()), |(name, value)| (name.to_owned(), value.to_owned())),
            ),
        }
    }
    (rule.to_owned(), params)
}

pub(super) fn rule_files(rules: &[NamedRule]) -> impl Iterator<Item = &Path> {
    rules.iter().filter_map(|(name, _)| rule_path(name))
}

/// `asked` are the fields that other flags name.
pub(super) fn open(
    rules: &[NamedRule],
    datasets: &[PathBuf],
    evaluation: &Evaluation,
    reading: &Reading,
    plans: &Plans,
    asked: &[String],
) -> Result<(Job, Dataset), Error> {
    let job = job(rules, evaluation, reading, plans, asked)?;
    let dataset = Dataset::open(datasets, reading.spelling.format, &job.dialect)?;
    Ok((job, dataset))
}

pub(super) fn job(
    rules: &[NamedRule],
    evaluation: &Evaluation,
    reading: &Reading,
    plans: &Plans,
    asked: &[String],
) -> Result<Job, Error> {
    let usual = Limits::default();
    // A lone rule's own params are as good as `--set`.
    let of_lone_rule = if let [(_, params)] = rules { &params[..] } else { &[] };
    let settings = Settings {
        params: [&evaluation.set, of_lone_rule].concat(),
        start: evaluation.start.clone(),
        goal: evaluation.goal.clone(),
        heading: evaluation.heading.clone(),
        tiles: evaluation.tile.clone(),
        reading: ReadOptions {
            columns: reading.spelling.column.clone(),
            asked: asked.iter().chain(&plans.replay).cloned().collect(),
            origin: evaluation.origin,
            xy: reading.xy,
            size: reading.size,
            map: reading.map.clone(),
            cells: reading.spelling.cells,
            pad: reading.spelling.pad.clone(),
            maps: reading.maps.clone(),
            encoding: evaluation.encoding,
            raw_text: reading.raw_text,
            caller: Caller::CommandLine,
        },
        stays: plans.illegal == Some(Illegal::Stay),
        kernel: evaluation.kernel.unwrap_or_default(),
        limits: Limits {
            steps: evaluation.max_steps.unwrap_or(usual.steps),
            memory: evaluation.max_memory.unwrap_or(usual.memory),
            time: evaluation.timeout,
            cancel: None,
        },
    };
    let rules =
        rules.iter().map(|(name, params)| Ok((load_rule(name)?, params.clone()))).collect::<Result<_, Error>>()?;
    Job::new(rules, settings)
}

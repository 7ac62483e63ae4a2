//! Builds a job from the flags.

use std::path::Path;

use super::args::{Evaluation, OnIllegal, Plans, ReadArgs};
use super::console::say;
use super::interrupt;
use crate::base::budget::Limits;
use crate::base::caller::Caller;
use crate::base::error::Error;
use crate::io::batch::{GivenRule, Job, Settings};
use crate::io::dataset::ReadOptions;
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

/// The flags that make a job. A command leaves out the groups that it does not have.
#[derive(Clone, Copy)]
pub(super) struct Flags<'a> {
    pub evaluation: &'a Evaluation,
    pub reading: Option<&'a ReadArgs>,
    pub plans: Option<&'a Plans>,
    pub sweeps: &'a [(String, Vec<String>)],
    /// The fields that other flags name.
    pub asked: &'a [String],
    pub any: bool,
    pub threads: Option<usize>,
    /// Whether the first Ctrl-C lets the command stop gracefully, with the results that it has so far.
    pub stops_gracefully: bool,
}

impl<'a> Flags<'a> {
    pub fn new(evaluation: &'a Evaluation) -> Self {
        Self {
            evaluation,
            reading: None,
            plans: None,
            sweeps: &[],
            asked: &[],
            any: false,
            threads: None,
            stops_gracefully: false,
        }
    }

    /// Loads the rules, and shows their warnings.
    pub fn job(self, rules: &[NamedRule]) -> Result<Job, Error> {
        let rules = rules.iter().map(|(name, params)| {
            Ok(GivenRule { rule: load_rule(name)?, typed: name.clone(), params: params.clone() })
        });
        let job = Job::new(rules.collect::<Result<_, Error>>()?, self.settings())?;
        for warnings in job.rule_warnings() {
            say(&format!("{warnings}\n"));
        }
        Ok(job)
    }

    fn settings(self) -> Settings {
        let evaluation = self.evaluation;
        let (no_reading, no_plans) = Default::default();
        let (reading, plans) = (self.reading.unwrap_or(&no_reading), self.plans.unwrap_or(&no_plans));
        let spelling = &reading.spelling;
        Settings {
            params: evaluation.set.clone(),
            sweeps: self.sweeps.to_vec(),
            start: evaluation.start.clone(),
            goal: evaluation.goal.clone(),
            heading: evaluation.heading.clone(),
            tiles: evaluation.tile.clone(),
            unknown: evaluation.unknown.clone(),
            reading: ReadOptions {
                storage: Default::default(),
                columns: spelling.column.clone(),
                asked: self.asked.iter().chain(&plans.replay).cloned().collect(),
                ignored: spelling.ignore.clone(),
                origin: evaluation.origin,
                xy: (spelling.xy || spelling.yx).then_some(spelling.xy),
                labels: spelling.labels,
                size: reading.size,
                map: reading.map.clone(),
                cells: spelling.cells,
                pad: spelling.pad.clone(),
                maps: reading.maps.clone(),
                encoding: spelling.encoding,
                raw_text: reading.raw_text,
                caller: Caller::CommandLine,
            },
            limits: Limits { cancel: self.stops_gracefully.then(interrupt::flag), ..evaluation.limits.limits() },
            stays: plans.illegal == Some(OnIllegal::Stay),
            any: self.any,
            extract: plans.extract.clone(),
            kernel: evaluation.kernel.unwrap_or_default(),
            threads: self.threads,
        }
    }
}

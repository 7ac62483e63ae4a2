//! Implements `check`, which reports a rule's errors and warnings, and runs its examples.

use std::path::Path;

use super::console::{Finished, print_verdict, warn};
use super::setup;
use crate::analysis;
use crate::base::error::Error;
use crate::base::text::{counted, printable_lines};
use crate::io::batch::{Job, Settings, Worker};
use crate::io::dataset::{self, DatasetEntry, Record, Sample};
use crate::io::results::RowOptions;
use crate::language::rule::rule_path;

pub(super) fn check(names: &[String], explain: bool, settings: &Settings) -> Finished {
    let (mut errors, mut all_match) = (Vec::new(), true);
    for name in names {
        match check_one(name, explain, settings) {
            Err(Error::Rule(error)) => errors.push(error),
            result => all_match &= result?,
        }
    }
    if errors.is_empty() { Ok(all_match) } else { Err(Error::Rule(errors.join("\n\n"))) }
}

fn check_one(name: &str, explain: bool, settings: &Settings) -> Finished {
    let job = setup::job(vec![setup::load(name)?], settings.clone())?;
    let (rule, warnings) = (job.rules()[0], job.rules[0].warnings().0);
    let folder = rule_path(name).and_then(Path::parent).filter(|folder| *folder != "").unwrap_or(Path::new("."));
    let examples =
        dataset::examples(&rule.source.text, &job.dialect).map_err(|cause| Error::Rule(format!("{name}: {cause}")))?;
    let (mut text, mut failed) = (String::new(), 0);
    for (at, example) in examples.iter().enumerate() {
        let misses = misses(&job, example, folder)?;
        failed += usize::from(!misses.is_empty());
        for miss in misses {
            text += &format!("{name}:{}: example {}: {miss}\n", example.lines_down + 1, at + 1);
        }
    }
    let verdict = match (examples.len() as u64, failed) {
        (0, _) => "ok, with no examples".to_owned(),
        (count, 0) => format!("ok, {} as expected", counted(count, "example")),
        (count, failed) => format!("{failed} of {} not as expected", counted(count, "example")),
    };
    let warned = if warnings == 0 { String::new() } else { format!(", {}", counted(warnings as u64, "warning")) };
    text += &format!("{name}: {verdict}{warned}\n");
    if explain {
        text += &analysis::explain(&job.rules[0].compiled);
    }
    print_verdict(&(printable_lines(&text) + "\n"))?;
    Ok(failed == 0)
}

/// Runs an example, and describes each way in which it misses its expectations.
fn misses(job: &Job, example: &Record, folder: &Path) -> Result<Vec<String>, Error> {
    let layout = job.layout(&RowOptions::default(), &Sample::of(&example.names))?;
    let mut worker = Worker::new(job, &layout);
    let entry = DatasetEntry::unplaced(example.borrowed(), folder, 0);
    let row = worker.evaluate(&entry);
    let (checked, error) = (layout.misses(&row), row.answers[0].error.as_ref().map(|error| error.to_string()));
    warn(&worker.notes.warnings);
    if checked.is_none() {
        warn(&[format!("the example on line {} has no `expect`, so it checks nothing", example.lines_down + 1)]);
    }
    let is_unexpected = checked.as_ref().is_none_or(|misses| !misses.is_empty());
    let mut misses = layout.warnings.clone();
    misses.extend(checked.unwrap_or_default());
    if is_unexpected {
        misses.extend(error);
    }
    Ok(misses)
}

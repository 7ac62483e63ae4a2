//! `check`.

use std::path::Path;

use super::console::{Finished, print, say, warn};
use crate::analysis;
use crate::base::error::Error;
use crate::base::text::{counted, printable_lines};
use crate::engine::kernel::Choice;
use crate::io::batch::{Job, Settings, Worker};
use crate::io::dataset::{self, Record, Sample};
use crate::io::results::RowOptions;
use crate::language::rule::{load_rule, rule_path};

pub(super) fn check(names: &[String], explain: bool, kernel: Choice) -> Finished {
    let (mut errors, mut all_match) = (Vec::new(), true);
    for name in names {
        match check_one(name, explain, kernel) {
            Err(Error::Rule(error)) => errors.push(error),
            result => all_match &= result?,
        }
    }
    if errors.is_empty() { Ok(all_match) } else { Err(Error::Rule(errors.join("\n\n"))) }
}

fn check_one(name: &str, explain: bool, kernel: Choice) -> Finished {
    let job = Job::new(vec![(load_rule(name)?, Vec::new())], Settings { kernel, ..Settings::default() })?;
    let rule = job.rules()[0];
    let warnings = analysis::warnings(&job.rules[0].compiled);
    if !warnings.is_empty() {
        say(&format!("{}\n", rule.source.warnings(&warnings)));
    }
    let folder = rule_path(name).and_then(Path::parent).filter(|folder| *folder != "").unwrap_or(Path::new("."));
    let examples =
        dataset::examples(&rule.source.text, &job.dialect).map_err(|cause| Error::Rule(format!("{name}: {cause}")))?;
    let (mut text, mut failed) = (String::new(), 0);
    for (at, example) in examples.iter().enumerate() {
        let misses = misses(&job, example, folder)?;
        failed += usize::from(!misses.is_empty());
        text.extend(
            misses.iter().map(|miss| format!("{name}:{}: example {}: {miss}\n", example.lines_down + 1, at + 1)),
        );
    }
    let verdict = match (examples.len() as u64, failed) {
        (0, _) => "ok, with no examples".to_owned(),
        (count, 0) => format!("ok, {} as expected", counted(count, "example")),
        (count, failed) => format!("{failed} of {} not as expected", counted(count, "example")),
    };
    let warned =
        if warnings.is_empty() { String::new() } else { format!(", {}", counted(warnings.len() as u64, "warning")) };
    text += &format!(
        "{name}: {verdict}{warned}\n{}",
        if explain { analysis::explain(&job.rules[0].compiled) } else { String::new() }
    );
    print(&(printable_lines(&text) + "\n")).map(|_| failed == 0)
}

/// Each way in which an example is not as it expects.
fn misses(job: &Job, example: &Record, folder: &Path) -> Result<Vec<String>, Error> {
    let layout = job.layout(&RowOptions::default(), &Sample::of(&example.names))?;
    warn(&job.dialect.doubts(&example.names));
    let mut worker = Worker::new(job, &layout);
    let row = worker.evaluate(example, folder, 0, || None);
    let (checked, error) = (layout.misses(&row), row.answers[0].error.clone());
    if checked.is_none() {
        warn(&[format!("the example on line {} has no `expect`, so it checks nothing", example.lines_down + 1)]);
    }
    let is_unexpected = checked.as_ref().is_none_or(|misses| !misses.is_empty());
    Ok(layout
        .warnings
        .iter()
        .cloned()
        .chain(checked.into_iter().flatten())
        .chain(error.filter(|_| is_unexpected))
        .collect())
}

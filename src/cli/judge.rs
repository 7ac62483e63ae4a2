//! Implements `judge`, which answers a contest problem's input.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::args::JudgeArgs;
use super::console::{Finished, print_verdict, report_error, say, warn};
use super::setup;
use crate::base::error::Error;
use crate::base::room_error::RoomError;
use crate::base::text::{counted, first_difference, printable};
use crate::io::batch::{Job, RoomSelection, RoomSource, RunNotes, Settings, Worker};
use crate::io::dataset::{DatasetEntry, Format, ReadOptions, list_files};
use crate::io::results::{RowOptions, printed_answer};

pub(super) fn judge(args: &JudgeArgs) -> Finished {
    let reading = ReadOptions { encoding: args.encoding, ..ReadOptions::default() };
    let settings = Settings {
        any: args.pathfinding.any,
        threads: args.running.threads,
        ..setup::settings(&args.evaluation, reading)
    };
    let job = setup::job(vec![setup::load_with_params(&args.rule)?], settings)?;
    let mut notes = RunNotes::default();
    let mut files = inputs(&args.files)?;
    if !args.check {
        job.also_reads(files.iter().map(PathBuf::as_path));
        let mut output = job.create(None)?;
        let is_clean = answer(&job, &files, &mut notes, |text| output.write(text.as_bytes()));
        warn(&notes.warnings);
        return job.commit(output).and(is_clean);
    }
    // A glob such as `tests/*` also names the answer files, which are not inputs.
    let answers: BTreeSet<_> =
        files.iter().filter_map(|file| expected_for(file).ok().filter(|found| found != file)).collect();
    files.retain(|file| !answers.contains(file));
    let expected: Vec<_> = files.iter().map(|file| expected_for(file)).collect::<Result<_, _>>()?;
    let mut differing = 0;
    for (file, expected) in files.iter().zip(&expected) {
        let mut found = String::new();
        let keep = |text: &str| {
            found.push_str(text);
            Ok(())
        };
        let difference = match answer(&job, std::slice::from_ref(file), &mut notes, keep) {
            Ok(true) => first_difference(&read_text(expected)?, &found),
            Ok(false) => Some("a room has no answer".to_owned()),
            Err(Error::Dataset(cause)) => Some(cause),
            Err(error) => return Err(error),
        };
        if let Some(difference) = difference {
            differing += 1;
            let name = file.display().to_string();
            let line = if difference.starts_with(&name) { difference } else { format!("{name}: {difference}") };
            print_verdict(&format!("{}\n", printable(&line)))?;
        }
    }
    warn(&notes.warnings);
    if !args.running.quiet {
        say(&format!("{} of {} as expected", files.len() - differing, counted(files.len() as u64, "file")));
    }
    Ok(differing == 0)
}

/// Lists the input files. A folder stands for its `.in` files, or for all its files if it has none of those.
fn inputs(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for path in paths {
        let listed = list_files(std::slice::from_ref(path), Some(Format::Judge), &mut Vec::new())?;
        let (marked, others): (Vec<_>, Vec<_>) =
            listed.into_iter().partition(|file| Format::of(file) == Some(Format::Judge));
        files.extend(if marked.is_empty() { others } else { marked });
    }
    Ok(files)
}

fn expected_for(file: &Path) -> Result<PathBuf, Error> {
    let found = ["out", "ans", "OUT", "ANS"]
        .into_iter()
        .map(|extension| file.with_extension(extension))
        .find(|path| path.is_file());
    found.ok_or_else(|| Error::Option(format!("--check: {} has no .out or .ans file beside it", file.display())))
}

fn read_text(path: &Path) -> Result<String, Error> {
    let bytes =
        std::fs::read(path).map_err(|error| Error::Dataset(format!("cannot read {}: {error}", path.display())))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// Passes the answers to the files' rooms to `write`, and returns whether every room has one.
fn answer(
    job: &Job,
    files: &[PathBuf],
    notes: &mut RunNotes,
    mut write: impl FnMut(&str) -> Result<(), Error> + Send,
) -> Finished {
    let mut dataset = job.open(files, Some(Format::Judge))?;
    let judge = job.rules()[0].judge.as_ref().expect("judge text does not open without one");
    let mut layout = job.layout(&RowOptions::default(), &dataset.sample)?;
    for column in judge.columns() {
        layout.wanted.add(column);
    }
    layout.check_wanted(&job.rules()).map_err(Error::Option)?;
    // A chunk holds the text of its rooms' answers, and the errors of the rooms that have none.
    let work = |worker: &mut Worker, entries: &mut dyn Iterator<Item = DatasetEntry>| {
        let (mut text, mut errors) = (String::new(), Vec::new());
        for entry in entries {
            match printed_answer(judge, &worker.evaluate(&entry)) {
                Ok(answer) => {
                    if let Some(between) = &judge.between
                        && entry.record.case > 1
                    {
                        text.extend([between, "\n"]);
                    }
                    text.extend([&answer, "\n"]);
                }
                Err(error) => errors.push(entry.placed(error)),
            }
        }
        (text, errors)
    };
    let bytes = |(text, errors): &(String, Vec<RoomError>)| text.len() + 200 * errors.len();
    let mut is_clean = true;
    let rooms = (RoomSource::Dataset(&mut dataset), RoomSelection::default());
    let (new_notes, _) = job.each_room(&layout, rooms, (work, bytes), |(text, errors), _, _| {
        for error in errors {
            is_clean = false;
            report_error(&Error::Dataset(error.to_string()));
        }
        write(&text)
    })?;
    notes.merge(new_notes);
    Ok(is_clean)
}

//! Implements `run --to judge`, which writes each room as a contest test.

use std::path::PathBuf;

use super::args::{BatchArgs, ResultArgs};
use super::console::{Finished, report_error, say, warn};
use super::progress::progress_bar;
use super::setup;
use crate::base::error::Error;
use crate::base::text::counted;
use crate::io::batch::{Contest, ContestTest, NoTest, RoomSelection, RoomSource, Worker};
use crate::io::dataset::DatasetEntry;

pub(super) fn write_tests(rule: String, datasets: &[PathBuf], results: &ResultArgs, args: &BatchArgs) -> Finished {
    let folder = args.output.as_deref().filter(|folder| *folder != "-");
    let folder = folder.ok_or_else(|| Error::Option("--to judge writes files, so it needs `-o DIR`".to_owned()))?;
    let unfit = [
        ("--with", !results.with.is_empty()),
        ("--expect", !results.expect.is_empty()),
        ("--tolerance", results.tolerance.is_some()),
        ("--report", results.report.is_some()),
        ("a sweep or a summary", results.studying.is_asked()),
        ("--extract", results.plans.extract.is_some()),
        ("--any", results.pathfinding.any),
        ("--resume", args.resume),
        ("--shard", args.shard.is_some()),
        ("--watch", args.watch),
        ("--timings", args.timings),
    ];
    if let Some((option, _)) = unfit.iter().find(|(_, is_given)| *is_given) {
        return Err(Error::Option(format!("{option} does not go with --to judge")));
    }
    let job = setup::batch_job(&[rule], results, args)?;
    let mut dataset = job.open(datasets, args.reading.spelling.format)?;
    let contest = Contest::new(&job, &setup::row_options(results, args), &dataset.sample)?;
    warn(&contest.given.warnings);
    let mut tests = job.create_tests(folder)?;

    let work = |worker: &mut Worker, entries: &mut dyn Iterator<Item = DatasetEntry>| -> Vec<_> {
        let mut reader = contest.reader();
        entries.map(|entry| contest.test(worker, &mut reader, &entry)).collect()
    };
    let bytes = |made: &Vec<Result<ContestTest, _>>| {
        made.iter().map(|test| test.as_ref().map_or(200, |test| test.input.len())).sum()
    };
    let meter = dataset.meter.clone();
    let progress = progress_bar(!args.running.quiet, 0, meter.estimated_rooms());
    let mut is_clean = true;
    let rooms = (RoomSource::Dataset(&mut dataset), RoomSelection::default());
    let (notes, _) = job.each_room(&contest.given, rooms, (work, bytes), |made, done, _| {
        for test in made {
            match test {
                Ok(test) => tests.add(&test)?,
                Err(NoTest::Unwanted(_)) => {}
                Err(NoTest::Failed(error)) => {
                    is_clean = false;
                    report_error(&Error::Dataset(error.to_string()));
                }
            }
        }
        progress.set_length(meter.estimated_rooms().unwrap_or(0));
        progress.set_position(done);
        Ok(())
    })?;
    drop(progress);
    let written = tests.written;
    tests.commit()?;
    warn(&notes.warnings);
    if !args.running.quiet {
        say(&format!("wrote {} to {}", counted(written, "test"), folder.display()));
    }
    Ok(is_clean)
}

//! `run --to judge`.

use std::path::{Path, PathBuf};

use super::args::{Batch, Results};
use super::console::{Finished, complain, say, warn};
use super::progress::Progress;
use super::setup;
use crate::base::error::Error;
use crate::base::text::counted;
use crate::io::batch::pipeline::{self, Work};
use crate::io::batch::{Contest, NoTest, Test};
use crate::io::dataset::Block;
use crate::io::results::RowOptions;

pub(super) fn write_tests(rule: &str, datasets: &[PathBuf], results: &Results, args: &Batch) -> Finished {
    let folder = args.output.as_deref().filter(|folder| *folder != "-");
    let folder = folder.ok_or_else(|| Error::Option("--to judge writes files, so it needs `-o DIR`".to_owned()))?;
    let unfit = [
        ("--with", !results.with.is_empty()),
        ("--expect", !results.expect.is_empty()),
        ("--report", results.report.is_some()),
        ("--resume", args.resume),
        ("--shard", args.shard.is_some()),
        ("--watch", args.watch),
    ];
    if let Some((option, _)) = unfit.iter().find(|(_, is_given)| *is_given) {
        return Err(Error::Option(format!("{option} does not go with --to judge")));
    }
    let (job, mut dataset) = setup::open(
        &[setup::with_own_params(rule)],
        datasets,
        &args.evaluation,
        &args.reading,
        &results.plans,
        &args.keep,
    )?;
    let options = RowOptions {
        keep: args.keep.clone(),
        condition: args.condition.clone(),
        replay: results.plans.replay.clone(),
        ..RowOptions::default()
    };
    let contest = Contest::new(&job, &options, &dataset.sample)?;
    warn(&dataset.warnings);
    refuse_tests_in(folder)?;
    std::fs::create_dir_all(folder).map_err(Error::writing(folder.display()))?;

    let file = |number: u64, extension: &str| folder.join(format!("{number}.{extension}"));
    let progress = Progress::new(!args.evaluation.quiet, 0, dataset.meter.estimated_rooms());
    let (mut written, mut is_clean) = (0, true);
    let deliver = |tests: Vec<Result<Test, String>>, done| {
        for test in tests {
            is_clean &= test.is_ok();
            let Ok(Test { input, output }) = test.map_err(|cause| complain(&Error::Dataset(cause))) else { continue };
            written += 1;
            for (path, text) in [(file(written, "in"), input), (file(written, "out"), output)] {
                std::fs::write(&path, text).map_err(Error::writing(path.display()))?;
            }
        }
        progress.update(done, None);
        Ok(())
    };
    pipeline::run(&TestMaking(&contest), args.evaluation.threads, 0, || dataset.next_block(), deliver)?;
    drop(progress);
    if !args.evaluation.quiet {
        say(&format!("wrote {} to {}", counted(written, "test"), folder.display()));
    }
    Ok(is_clean)
}

/// They may be the only copy, and a shorter run would leave some among its own.
fn refuse_tests_in(folder: &Path) -> Result<(), Error> {
    let is_test = |name: &String| {
        name.split_once('.').is_some_and(|(stem, kind)| stem.parse::<u64>().is_ok() && matches!(kind, "in" | "out"))
    };
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    match entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).filter(is_test).min() {
        Some(name) => {
            Err(Error::Option(format!("{} already holds tests, such as {name}; name another folder", folder.display())))
        }
        None => Ok(()),
    }
}

struct TestMaking<'a>(&'a Contest<'a>);

impl Work for TestMaking<'_> {
    type Batch = Block;
    /// An error is a message.
    type Chunk = Vec<Result<Test, String>>;

    fn len(block: &Block) -> usize {
        block.len()
    }

    fn bytes(tests: &Self::Chunk) -> usize {
        tests.iter().map(|test| test.as_ref().map_or(200, |test| test.input.len())).sum()
    }

    fn worker(&self) -> impl FnMut(&Block, &mut dyn Iterator<Item = (usize, u64)>) -> Self::Chunk {
        let mut setter = self.0.setter();
        move |block, items| {
            let test = |(index, position)| {
                let record = block.record(index);
                match setter.test(&record, block.folder(), position) {
                    Ok(test) => Some(Ok(test)),
                    Err(NoTest::Unwanted(_)) => None,
                    Err(NoTest::Failed(cause)) => Some(Err(format!("{}: {cause}", block.place(index, &record)))),
                }
            };
            items.filter_map(test).collect()
        }
    }
}

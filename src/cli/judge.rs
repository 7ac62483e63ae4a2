//! `judge`.

use std::path::PathBuf;

use super::args::{Evaluation, Reading};
use super::console::{Finished, complain};
use super::setup;
use crate::batch::{Chunk, Printing, Run, Staged, pipeline};
use crate::dataset::Format;
use crate::error::Error;
use crate::results::RowOptions;

pub(super) fn judge(rule: &str, file: PathBuf, evaluation: &Evaluation) -> Finished {
    let reading = Reading { format: Some(Format::Judge), ..Reading::default() };
    let (job, mut dataset) = setup::open(&[(rule.to_owned(), Vec::new())], &[file], evaluation, &reading, &[])?;
    let judge = job.rules()[0].judge.as_ref().expect("judge text does not open without one");
    let sample = std::mem::take(&mut dataset.sample);
    let mut layout = job.layout(&RowOptions::default(), &sample)?;
    judge.columns().for_each(|column| layout.wanted.add(column));
    let work = Run {
        job: &job,
        layout: &layout,
        sample: &sample,
        printing: Printing::Judge(judge),
        shard: (0, 1),
        with_gallery: false,
        with_fingerprints: false,
    };
    let (mut output, mut is_clean) = (Staged::create(None)?, true);
    let deliver = |chunk: Chunk, _| {
        is_clean &= chunk.complaints.is_empty();
        chunk.complaints.into_iter().for_each(|complaint| complain(&Error::Dataset(complaint)));
        output.write(&chunk.text)
    };
    pipeline::run(&work, evaluation.threads, 0, || dataset.next_block(), deliver)?;
    output.commit().map(|()| is_clean)
}

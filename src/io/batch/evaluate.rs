//! The work of `run`, `compare`, `states` and `judge`: a block's records in, formatted rows and their counts out.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::gallery::Gallery;
use super::job::{Job, Worker};
use super::pipeline::Work;
use crate::base::text::quoted;
use crate::engine::kernel::Choice;
use crate::io::dataset::{Block, Sample};
use crate::io::results::{Layout, Row, RowFormat, RowWriter, Summary, judge_answer};
use crate::language::rule::judge_layout::JudgeLayout;

#[derive(Clone, Copy)]
pub(crate) enum Printing<'a> {
    Rows(RowFormat),
    Judge(&'a JudgeLayout),
}

pub(crate) struct Run<'a> {
    pub job: &'a Job,
    pub layout: &'a Layout,
    pub sample: &'a Sample,
    pub printing: Printing<'a>,
    /// Only the positions that leave the first when divided by the second.
    pub shard: (u64, u64),
    pub with_gallery: bool,
    pub with_fingerprints: bool,
}

/// All that a run remembers of the rooms done.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Totals {
    pub summary: Summary,
    pub gallery: Gallery,
}

impl Totals {
    pub fn merge(&mut self, later: Self) {
        self.summary.merge(later.summary);
        self.gallery.merge(later.gallery);
    }
}

#[derive(Default)]
pub(crate) struct Chunk {
    pub text: Vec<u8>,
    pub totals: Totals,
    /// A hash of each room's results, to tell which changed from one run to the next.
    pub fingerprints: Vec<u64>,
    /// What `judge` says on standard error.
    pub complaints: Vec<String>,
}

impl Work for Run<'_> {
    type Batch = Block;
    type Chunk = Chunk;

    fn len(block: &Block) -> usize {
        block.len()
    }

    fn bytes(chunk: &Chunk) -> usize {
        chunk.text.len() + 8 * chunk.fingerprints.len() + 200 * chunk.complaints.len() + chunk.totals.gallery.bytes()
    }

    fn worker(&self) -> impl FnMut(&Block, &mut dyn Iterator<Item = (usize, u64)>) -> Chunk {
        let mut worker = Worker::new(self.job, self.layout);
        move |block, items| {
            let mut chunk = Chunk::default();
            let format = if let Printing::Rows(format) = self.printing { format } else { RowFormat::Jsonl };
            let mut writer = RowWriter::new(format, &self.layout.names, self.job.settings.reading.raw_text);
            for (index, position) in
                items.filter(|&(_, position)| self.shard.1 == 1 || position % self.shard.1 == self.shard.0)
            {
                let record = block.record(index);
                let place = || block.place(index, &record);
                let mut hasher = rustc_hash::FxHasher::default();
                let write_state = |row: &Row| {
                    let is_written = self.layout.admits(row);
                    chunk.totals.summary.add_state(is_written);
                    if self.with_fingerprints {
                        self.layout.data(row).for_each(|datum| datum.hash(&mut hasher));
                    }
                    if is_written {
                        writer.write(self.layout.data(row));
                    }
                };
                let row = worker.rows(&record, block.folder(), position, || Some(place()), write_state);
                let is_written = self.layout.writes(&row);
                match self.printing {
                    Printing::Judge(judge) => print_for_judge(judge, &row, place, &mut chunk),
                    Printing::Rows(_) if is_written => writer.write(self.layout.data(&row)),
                    Printing::Rows(_) => {}
                }
                self.count(&row, is_written, block, &mut chunk);
                if self.with_fingerprints {
                    self.layout.data(&row).for_each(|datum| datum.hash(&mut hasher));
                    chunk.fingerprints.push(hasher.finish());
                }
                let doubts = worker.take_census(&record, &mut chunk.totals.summary.symbols);
                chunk.totals.summary.warn(doubts);
                if worker.has_new_names {
                    let overlooked = record.names.iter().filter(|name| self.layout.overlooks(name, self.sample));
                    let overlooked = overlooked.map(|name| {
                        format!(
                            "the field {} is not checked, since the first rooms lack it; name it with `--expect`",
                            quoted(name)
                        )
                    });
                    chunk.totals.summary.warn(self.job.dialect.doubts(&record.names).into_iter().chain(overlooked));
                }
            }
            if let Printing::Rows(_) = self.printing {
                chunk.text = writer.finish();
            }
            chunk
        }
    }
}

impl Run<'_> {
    fn count(&self, row: &Row, is_written: bool, block: &Block, chunk: &mut Chunk) {
        let summary = &mut chunk.totals.summary;
        summary.add(self.layout, row, is_written);
        if let Choice::Only(asked) = self.job.settings.kernel {
            summary.add_declined(row, asked);
        }
        if self.with_gallery && is_written {
            chunk.totals.gallery.add(row, self.layout.is_same(row), block.folder());
        }
    }
}

fn print_for_judge(judge: &JudgeLayout, row: &Row, place: impl Fn() -> String, chunk: &mut Chunk) {
    let answer = &row.answers[0];
    match judge_answer(judge, row, 0) {
        _ if !answer.outcome.is_answer() => chunk.complaints.extend(answer.error.clone()),
        None => chunk.complaints.push(format!(
            "{}: the rule's `print` has nothing for the outcome `{}`",
            place(),
            answer.outcome.name()
        )),
        Some(text) => {
            let between = judge.between.as_ref().filter(|_| row.record.case > 1);
            for line in between.into_iter().chain([&text]) {
                chunk.text.extend(line.bytes().chain([b'\n']));
            }
        }
    }
}

//! The work of `run`, `compare` and `judge`: a block's records in, formatted rows and their counts out.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::pipeline::Work;
use super::{Gallery, Job, Worker};
use crate::dataset::{Block, Sample};
use crate::results::{Cell, Layout, Row, RowFormat, RowWriter, Summary};
use crate::rule::judge::{Judge, Piece as TemplatePiece};
use crate::text::quoted;

#[derive(Clone, Copy)]
pub(crate) enum Printing<'a> {
    Rows(RowFormat),
    Judge(&'a Judge),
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
pub(crate) struct Piece {
    pub text: Vec<u8>,
    pub totals: Totals,
    /// A hash of each room's results, to tell which changed from one run to the next.
    pub fingerprints: Vec<u64>,
    /// What `judge` says on standard error.
    pub complaints: Vec<String>,
}

impl Work for Run<'_> {
    type Batch = Block;
    type Piece = Piece;

    fn len(block: &Block) -> usize {
        block.len()
    }

    fn bytes(piece: &Piece) -> usize {
        piece.text.len() + 8 * piece.fingerprints.len() + 200 * piece.complaints.len() + piece.totals.gallery.bytes()
    }

    fn worker(&self) -> impl FnMut(&Block, &mut dyn Iterator<Item = (usize, u64)>) -> Piece {
        let mut worker = Worker::new(self.job, self.layout);
        move |block, items| {
            let mut piece = Piece::default();
            let format = if let Printing::Rows(format) = self.printing { format } else { RowFormat::Jsonl };
            let mut writer = RowWriter::new(format, &self.layout.names, self.job.settings.raw_text);
            for (index, position) in
                items.filter(|&(_, position)| self.shard.1 == 1 || position % self.shard.1 == self.shard.0)
            {
                let record = block.record(index);
                let place = || block.place(index, &record);
                let row = worker.evaluate(&record, block.folder(), position, || Some(place()));
                let is_written = self.layout.admits(&row);
                match self.printing {
                    Printing::Judge(judge) => print_for_judge(judge, &row, place, &mut piece),
                    Printing::Rows(_) if is_written => writer.write(self.layout.cells(&row)),
                    Printing::Rows(_) => {}
                }
                self.count(&row, is_written, block, &mut piece);
                if worker.has_new_names {
                    let overlooked = record.names.iter().filter(|name| self.layout.overlooks(name, self.sample));
                    let overlooked = overlooked.map(|name| {
                        format!(
                            "the field {} is not checked, since the first rooms lack it; name it with `--expect`",
                            quoted(name)
                        )
                    });
                    piece.totals.summary.warn(self.job.dialect.doubts(&record.names).into_iter().chain(overlooked));
                }
            }
            if let Printing::Rows(_) = self.printing {
                piece.text = writer.finish();
            }
            piece
        }
    }
}

impl Run<'_> {
    fn count(&self, row: &Row, is_written: bool, block: &Block, piece: &mut Piece) {
        let summary = &mut piece.totals.summary;
        summary.add(row, self.layout.misses(row), is_written);
        if let Some(message) =
            row.answers.iter().find(|answer| !answer.outcome.is_answer()).and_then(|answer| answer.error.as_ref())
        {
            let cause = message.split_once(": ").map_or(&**message, |(_, cause)| cause);
            summary.add_failure(cause, || format!("{message} (room {})", quoted(&row.id().to_string())));
        }
        if self.with_gallery && is_written {
            piece.totals.gallery.add(row, block.folder());
        }
        if self.with_fingerprints {
            let mut hasher = rustc_hash::FxHasher::default();
            self.layout.cells(row).for_each(|cell| cell.hash(&mut hasher));
            piece.fingerprints.push(hasher.finish());
        }
    }
}

fn print_for_judge(judge: &Judge, row: &Row, place: impl Fn() -> String, piece: &mut Piece) {
    let answer = &row.answers[0];
    match judge.template(&answer.outcome) {
        _ if !answer.outcome.is_answer() => piece.complaints.extend(answer.error.clone()),
        None => piece.complaints.push(format!(
            "{}: the rule's `print` has nothing for the outcome `{}`",
            place(),
            answer.outcome.name()
        )),
        Some(template) => {
            for part in template {
                match part {
                    TemplatePiece::Text(text) => piece.text.extend(text.bytes()),
                    TemplatePiece::Column(column) => {
                        piece.text.extend(Cell::of(answer, *column, row.origin).to_string().bytes())
                    }
                }
            }
            piece.text.push(b'\n');
        }
    }
}

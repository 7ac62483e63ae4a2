//! Evaluates a chunk of rooms for `run`, `compare` or `states`, giving formatted text and its counts.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::gallery::Gallery;
use super::worker::Worker;
use crate::engine::kernel::KernelChoice;
use crate::io::dataset::DatasetEntry;
use crate::io::results::{MeasureCounts, ResultLayout, ResultRow, RowFormat, RowWriter, Summary, SummaryPlan, Tallier};

/// Evaluates rooms and formats their result rows.
pub(crate) struct RowProducer<'a> {
    pub layout: &'a ResultLayout,
    pub study: Option<&'a SummaryPlan>,
    pub format: RowFormat,
    pub with_gallery: bool,
    pub with_fingerprints: bool,
}

/// Everything that a run remembers about the rooms it has finished.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Totals {
    pub summary: Summary,
    pub tally: MeasureCounts,
    pub gallery: Gallery,
}

impl Totals {
    pub fn merge(&mut self, later: Self) {
        self.summary.merge(later.summary);
        self.tally.merge(later.tally);
        self.gallery.merge(later.gallery);
    }
}

/// The formatted rows and the totals of some consecutive rooms.
#[derive(Default)]
pub(crate) struct Chunk {
    pub text: Vec<u8>,
    pub totals: Totals,
    /// A hash of each room's results, to tell which changed from one run to the next.
    pub fingerprints: Vec<u64>,
}

impl Chunk {
    /// Estimates the memory that the chunk holds while it waits to be written.
    pub fn bytes(&self) -> usize {
        self.text.len() + 8 * self.fingerprints.len() + self.totals.tally.bytes + self.totals.gallery.bytes()
    }
}

impl RowProducer<'_> {
    pub fn chunk(&self, worker: &mut Worker, entries: &mut dyn Iterator<Item = DatasetEntry>) -> Chunk {
        let (layout, job, settings) = (self.layout, worker.job, &worker.job.settings);
        let mut tallier = self.study.map(|study| Tallier::new(study, layout));
        let (mut chunk, mut writer) =
            (Chunk::default(), RowWriter::new(self.format, &layout.names, settings.reading.raw_text));
        for entry in entries {
            let mut hasher = rustc_hash::FxHasher::default();
            let mut put = |row: &ResultRow, is_written: bool| {
                if self.with_fingerprints {
                    for datum in layout.data(row) {
                        datum.hash(&mut hasher);
                    }
                }
                if is_written {
                    writer.write_with(
                        layout.data(row),
                        layout.late_kept(row.record).map(|(at, name)| (name, row.kept(at))),
                    );
                }
            };
            let Totals { summary, gallery, .. } = &mut chunk.totals;
            let room = worker.rows(&entry, |state| {
                let is_written = layout.admits(state);
                summary.add_state(is_written);
                put(state, is_written);
            });
            let mut has_rows = false;
            for row in layout.rows(&room) {
                let is_written = layout.writes(&row);
                put(&row, is_written);
                summary.add_row(layout, &row, is_written, || job.variant_label(row.variant));
                has_rows |= is_written;
            }
            summary.add_room(layout, &room);
            if let Some(tallier) = &mut tallier {
                tallier.add(&room);
            }
            if let KernelChoice::Only(asked) = settings.kernel {
                summary.add_declined(&room, asked);
            }
            if self.with_gallery && has_rows {
                gallery.add(&room, layout.is_same(&room), &entry);
            }
            if self.with_fingerprints {
                chunk.fingerprints.push(hasher.finish());
            }
        }
        chunk.totals.tally = tallier.map(|tallier| tallier.tally).unwrap_or_default();
        Chunk { text: writer.finish(), ..chunk }
    }
}

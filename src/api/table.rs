use std::collections::BTreeSet;
use std::path::Path;

use rustc_hash::FxHashSet;

use super::room::Room;
use super::row::{Column, Value};
use crate::base::error::Error;
use crate::io::batch::pipeline::{self, Work};
use crate::io::batch::{Job, Worker};
use crate::io::dataset::{Block, Dataset, Record, Sample};
use crate::io::results::{Layout, Row, RowOptions};

/// Where rooms come from.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Source<'a> {
    /// Rooms in memory.
    Rooms(&'a [Room]),
    /// A file or folder, read as the command line reads it.
    Path(&'a Path),
}

/// All the rows of a run, as the command line writes them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Table {
    columns: Vec<Column>,
    pub(super) rows: Vec<Vec<Option<Value>>>,
    warnings: Vec<String>,
}

impl Table {
    /// From `id` to `error`.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// Each has a value for each column, or `None` where that does not apply.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[Option<Value>]> {
        self.rows.iter().map(Vec::as_slice)
    }

    /// About files that are passed over, and fields that seem to be misspelt.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

pub(super) fn fill(job: &Job, options: &RowOptions, source: Source, threads: Option<usize>) -> Result<Table, Error> {
    let (mut dataset, mut rooms) = match source {
        Source::Rooms(rooms) => (None, Some(Batch::Rooms(rooms))),
        Source::Path(path) => (Some(Dataset::open(&[path.to_owned()], None, &job.dialect)?), None),
    };
    let layout = job.layout(options, dataset.as_ref().map_or(&Sample::default(), |dataset| &dataset.sample))?;
    let mut warnings: BTreeSet<_> =
        dataset.iter().flat_map(|dataset| &dataset.warnings).chain(&layout.warnings).cloned().collect();
    let mut rows = Vec::new();
    let read = || match &mut dataset {
        Some(dataset) => Ok(dataset.next_block()?.map(Batch::Read)),
        None => Ok(rooms.take()),
    };
    let deliver = |chunk: Table, _| {
        rows.extend(chunk.rows);
        warnings.extend(chunk.warnings);
        if job.settings.limits.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    };
    pipeline::run(&Filling { job, layout: &layout }, threads, 0, read, deliver)?;
    Ok(Table { columns: Column::all(job, &layout), rows, warnings: warnings.into_iter().collect() })
}

enum Batch<'a> {
    Rooms(&'a [Room]),
    Read(Block),
}

struct Filling<'a> {
    job: &'a Job,
    layout: &'a Layout,
}

impl<'a> Work for Filling<'a> {
    type Batch = Batch<'a>;
    type Chunk = Table;

    fn len(batch: &Batch) -> usize {
        match batch {
            Batch::Rooms(rooms) => rooms.len(),
            Batch::Read(block) => block.len(),
        }
    }

    fn bytes(_: &Table) -> usize {
        0
    }

    fn worker(&self) -> impl FnMut(&Batch<'a>, &mut dyn Iterator<Item = (usize, u64)>) -> Table {
        let (mut worker, mut named) = (Worker::new(self.job, self.layout), FxHashSet::default());
        move |batch, items| {
            let mut chunk = Table::default();
            let mut add = |record: &Record, folder: &Path, position, place: &dyn Fn() -> Option<String>| {
                let mut write = |row: &Row| chunk.rows.push(self.layout.data(row).map(Value::of).collect());
                let row = worker.rows(record, folder, position, place, &mut write);
                if self.layout.writes(&row) {
                    write(&row);
                }
                if worker.has_new_names && named.insert(record.names.to_vec()) {
                    chunk.warnings.extend(self.job.dialect.doubts(&record.names));
                }
            };
            for (index, position) in items {
                match batch {
                    Batch::Rooms(rooms) => {
                        add(&rooms[index].record, rooms[index].folder(), position, &|| rooms[index].place())
                    }
                    Batch::Read(block) => {
                        let record = block.record(index);
                        add(&record, block.folder(), position, &|| Some(block.place(index, &record)));
                    }
                }
            }
            chunk
        }
    }
}

use std::path::Path;

use super::room::Room;
use super::row::{Column, Value};
use crate::base::datum::Datum;
use crate::base::error::Error;
use crate::io::batch::{Job, RoomSelection, RoomSource, Worker};
use crate::io::dataset::{DatasetEntry, Sample};
use crate::io::results::{
    MeasureCounts, ResultRow, RowFormat, RowOptions, RowWriter, StudyOptions, SummaryTable, Tallier,
};

/// A source of rooms.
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
    /// Returns the columns, in order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// Returns the rows. Each has a value for each column, or `None` where the column does not apply.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[Option<Value>]> {
        self.rows.iter().map(Vec::as_slice)
    }

    /// Formats the table as CSV, as the command line writes it.
    pub fn to_csv(&self) -> Vec<u8> {
        let names: Vec<_> = self.columns.iter().map(|column| column.name.clone()).collect();
        let writer = || RowWriter::new(RowFormat::Csv, &names, false);
        let mut rows = writer();
        for row in &self.rows {
            rows.write(row.iter().map(|value| value.as_ref().map_or(Datum::Empty, Value::datum)));
        }
        [writer().header(), rows.finish()].concat()
    }

    /// Returns the warnings that the command line would give: about the rule, about skipped files, and about input that
    /// may have been read otherwise than intended.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

pub(super) fn of_summary(table: &SummaryTable) -> Table {
    let rows = table.lines.iter().map(|line| table.data(line).map(Value::of).collect()).collect();
    Table { columns: table.columns().into_iter().map(Column::new).collect(), rows, warnings: Vec::new() }
}

/// Evaluates the rooms of `source`, and collects their rows. If `summary` is given, the rooms are also added to its
/// tally.
pub(super) fn fill(
    job: &Job,
    options: &RowOptions,
    mut summary: Option<(&StudyOptions, &mut MeasureCounts)>,
    source: Source,
) -> Result<Table, Error> {
    let (mut dataset, entries) = match source {
        Source::Rooms(rooms) => (None, rooms.iter().map(|room| &room.0).collect()),
        Source::Path(path) => (Some(job.open(&[path.to_owned()], None)?), Vec::new()),
    };
    let mut layout = job.layout(options, dataset.as_ref().map_or(&Sample::default(), |dataset| &dataset.sample))?;
    let mut study = None;
    if let Some((options, tally)) = &summary {
        tally.check_fits(study.insert(job.study(&mut layout, options)?))?;
    }
    let work = |worker: &mut Worker, entries: &mut dyn Iterator<Item = DatasetEntry>| {
        let (mut rows, mut tallier) = (Vec::new(), study.as_ref().map(|study| Tallier::new(study, &layout)));
        let mut write = |row: &ResultRow| rows.push(layout.data(row).map(Value::of).collect());
        for entry in entries {
            let room = worker.rows(&entry, &mut write);
            for row in layout.rows(&room).filter(|row| layout.writes(row)) {
                write(&row);
            }
            if let Some(tallier) = &mut tallier {
                tallier.add(&room);
            }
        }
        (rows, tallier.map(|tallier| tallier.tally))
    };
    let mut rows = Vec::new();
    let rooms = dataset.as_mut().map_or(RoomSource::InMemory(&entries), RoomSource::Dataset);
    // The whole table is kept in memory anyway, so rows that wait to be put in order count as 0 bytes.
    let (notes, _) =
        job.each_room(&layout, (rooms, RoomSelection::default()), (work, |_| 0), |(more, counts), _, _| {
            rows.extend(more);
            let Some(((_, tally), counts)) = summary.as_mut().zip(counts) else { return Ok(()) };
            tally.merge(counts);
            tally.check_memory(&job.settings.limits, job.settings.reading.caller)
        })?;
    let warnings =
        job.rule_warnings().into_iter().map(str::to_owned).chain(layout.warnings.clone()).chain(notes.warnings);
    Ok(Table { columns: Column::all(job, &layout), rows, warnings: warnings.collect() })
}

//! One room of a dataset: its record and its location.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::input::RecordBlock;
use super::record::Record;
use crate::base::room_error::{Location, RoomError};

pub(crate) struct DatasetEntry<'a> {
    pub record: Record<'a>,
    /// The folder in which its `map` is looked up.
    pub folder: &'a Path,
    /// Its index among all the rooms of the run, from 0.
    pub position: u64,
    source: EntrySource<'a>,
}

/// The source of an entry's location. A block computes the line number only on demand.
enum EntrySource<'a> {
    Block(&'a RecordBlock, usize),
    Known(Option<&'a Location>),
}

/// An entry that owns its data, and so can outlive its block.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct OwnedEntry {
    pub record: Record<'static>,
    folder: PathBuf,
    place: Option<Location>,
}

impl<'a> DatasetEntry<'a> {
    /// Decodes the block's record with this index.
    pub fn of(block: &'a RecordBlock, index: usize, position: u64) -> Self {
        Self { record: block.record(index), folder: block.folder(), position, source: EntrySource::Block(block, index) }
    }

    /// Creates an entry for a room that comes from no file.
    pub fn unplaced(record: Record<'a>, folder: &'a Path, position: u64) -> Self {
        Self { record, folder, position, source: EntrySource::Known(None) }
    }

    fn place(&self) -> Option<Location> {
        match self.source {
            EntrySource::Block(block, index) => Some(block.place(index, &self.record)),
            EntrySource::Known(place) => place.cloned(),
        }
    }

    /// Attaches this room's location to the error.
    pub fn placed(&self, error: RoomError) -> RoomError {
        RoomError { place: self.place(), ..error }
    }

    /// Copies the entry. A drawing becomes the text of `grid`, so that the copy consists only of fields.
    pub fn to_owned(&self) -> OwnedEntry {
        let mut record = self.record.borrowed();
        if let EntrySource::Block(block, _) = self.source {
            block.dialect().write_cells(&mut record);
        }
        record.drawing = None;
        OwnedEntry { record: record.to_static(), folder: self.folder.to_owned(), place: self.place() }
    }
}

impl OwnedEntry {
    pub fn at(&self, position: u64) -> DatasetEntry<'_> {
        let source = EntrySource::Known(self.place.as_ref());
        DatasetEntry { record: self.record.borrowed(), folder: &self.folder, position, source }
    }
}

impl Default for OwnedEntry {
    fn default() -> Self {
        Self { record: Record::default(), folder: ".".into(), place: None }
    }
}

//! One room of a dataset: its record, and where that stands.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::input::Block;
use super::record::Record;
use crate::base::room_error::{Location, RoomError};

pub(crate) struct Entry<'a> {
    pub record: Record<'a>,
    /// Where its `map` is looked for.
    pub folder: &'a Path,
    /// Among all the rooms of the run, from 0.
    pub position: u64,
    source: Source<'a>,
}

enum Source<'a> {
    Block(&'a Block, usize),
    Known(Option<&'a Location>),
}

/// An entry that has outlived its block.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct OwnedEntry {
    pub record: Record<'static>,
    folder: PathBuf,
    place: Option<Location>,
}

impl<'a> Entry<'a> {
    /// Decodes the block's record with this index.
    pub fn of(block: &'a Block, index: usize, position: u64) -> Self {
        Self { record: block.record(index), folder: block.folder(), position, source: Source::Block(block, index) }
    }

    /// For a room that stands in no file.
    pub fn unplaced(record: Record<'a>, folder: &'a Path, position: u64) -> Self {
        Self { record, folder, position, source: Source::Known(None) }
    }

    fn place(&self) -> Option<Location> {
        match self.source {
            Source::Block(block, index) => Some(block.place(index, &self.record)),
            Source::Known(place) => place.cloned(),
        }
    }

    /// The error, as one of this room.
    pub fn placed(&self, error: RoomError) -> RoomError {
        RoomError { place: self.place(), ..error }
    }

    /// Its cells become the text of its `grid`, so that it is nothing but fields.
    pub fn to_owned(&self) -> OwnedEntry {
        let mut record = self.record.borrowed();
        if let Source::Block(block, _) = self.source {
            block.dialect().write_cells(&mut record);
        }
        record.drawing = None;
        OwnedEntry { record: record.to_static(), folder: self.folder.to_owned(), place: self.place() }
    }
}

impl OwnedEntry {
    pub fn at(&self, position: u64) -> Entry<'_> {
        let source = Source::Known(self.place.as_ref());
        Entry { record: self.record.borrowed(), folder: &self.folder, position, source }
    }
}

impl Default for OwnedEntry {
    fn default() -> Self {
        Self { record: Record::default(), folder: ".".into(), place: None }
    }
}

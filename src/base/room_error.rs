//! The error that leaves one room without an answer. It stays structured until it is written, so that no code has to
//! parse a message.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::base::outcome::Limit;
use crate::base::text::{printable, quoted};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RoomError {
    pub place: Option<Location>,
    pub kind: RoomErrorKind,
    /// The detail that distinguishes this error from others of its kind, such as the symbol or the name of the map.
    pub subject: Option<String>,
    pub message: String,
    pub remedy: Option<String>,
}

/// The position of a room in a dataset.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Location {
    pub file: Box<str>,
    pub line: u64,
}

/// The category of an error. A summary counts the errors of one kind together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum RoomErrorKind {
    /// The reader cannot make a record of the room's text.
    Record,
    /// The field of this name cannot be read.
    Field(Box<str>),
    /// Nothing reads the field of this name, although it seems meant to count.
    UnreadField(Box<str>),
    /// The room's fields give no cells, or give them twice.
    Cells,
    Map,
    /// A grid's text does not divide into rows.
    Grid,
    RaggedGrid,
    /// The grid disagrees with `rows`, `cols` or `obstacles`.
    Disagreement,
    UnknownSymbol,
    /// The symbol is in its class only by default, and the room suggests that it means something else.
    AmbiguousSymbol,
    /// The text has two readings that give different rooms.
    AmbiguousText,
    NoStart,
    NoGoal,
    Heading,
    SeveralStarts,
    StartOnWall,
    OutsideRoom,
    /// The rule has a fault in this room, at this byte of the rule's text.
    Rule(usize),
    Overflow,
    Plan,
    /// The rule's judge text cannot hold the room or its answer.
    JudgeText,
    Limit(Limit),
    Bug,
}

impl RoomErrorKind {
    pub fn error(self, message: impl Into<String>) -> RoomError {
        RoomError { place: None, kind: self, subject: None, message: message.into(), remedy: None }
    }
}

impl RoomError {
    /// Attaches a remedy. An empty one is dropped, as happens when the library has no argument that would help.
    pub fn remedy(self, remedy: impl Into<String>) -> Self {
        Self { remedy: Some(remedy.into()).filter(|remedy| !remedy.is_empty()), ..self }
    }

    pub fn about(self, subject: impl Into<String>) -> Self {
        Self { subject: Some(subject.into()), ..self }
    }

    /// Returns a copy whose paths are reduced to file names, so that a shared page does not reveal the author's
    /// folders.
    pub fn without_folders(&self) -> Self {
        let mut error = self.clone();
        if let Some(place) = &mut error.place {
            place.file = file_name(Path::new(&*place.file)).into();
        }
        if error.kind == RoomErrorKind::Map {
            error.subject = error.subject.map(|map| file_name(Path::new(&map)));
        }
        error
    }
}

pub(crate) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", printable(&self.file), self.line)
    }
}

impl fmt::Display for RoomError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(out, "{place}: ")?;
        }
        if let (RoomErrorKind::Map, Some(map)) = (&self.kind, &self.subject) {
            write!(out, "the map {}: ", quoted(map))?;
        }
        out.write_str(&self.message)?;
        if let Some(remedy) = &self.remedy {
            write!(out, "; {remedy}")?;
        }
        Ok(())
    }
}

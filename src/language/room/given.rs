//! A whole room: borrowed from a dataset's text, or owned.

use std::sync::Arc;

use super::drawing::Drawing;
use super::options::GridOptions;
use super::poses::{CellSpec, Poses};
use crate::base::budget::Abort;
use crate::base::room_error::RoomError;
use crate::base::value::Value;

/// A map that many rooms refer to by name.
#[derive(Debug)]
pub(crate) enum SharedMap {
    Drawing(Drawing),
    Text(String),
}

/// The source of a room's cells.
#[derive(Clone, Debug)]
pub(crate) enum Content<'a> {
    /// The unparsed text of a grid.
    Text(&'a str),
    Drawing(&'a Drawing),
    /// A floor of the declared size, with walls at the `obstacles` of the room's details.
    Obstacles,
    Shared(Arc<SharedMap>),
}

/// Everything about a room except its cells. Its buffers are reused from room to room.
#[derive(Clone, Debug, Default)]
pub(crate) struct Details {
    pub grid: GridOptions,
    pub obstacles: Vec<CellSpec>,
    pub poses: Poses,
    /// A value for each of the rule's params.
    pub params: Vec<Value>,
    /// The number of the first row and column, for messages.
    pub origin: i64,
    /// Whether a bare pair was read as x and y, for use in messages. It is `None` if the coordinates were named.
    pub pairs_are_xy: Option<bool>,
    /// The missing fields for which the room has a similarly named one, each with the error to report if its default is
    /// used.
    pub misnamed: Vec<(&'static str, Arc<RoomError>)>,
}

impl Details {
    /// Fails if the missing field seems only to be misnamed. This must be called before the field takes its default.
    pub fn allow_default(&self, field: &str) -> Result<(), Abort> {
        match self.misnamed.iter().find(|(meant, _)| *meant == field) {
            Some((_, error)) => Err(RoomError::clone(error).into()),
            None => Ok(()),
        }
    }
}

/// A room as the engine takes it.
#[derive(Clone, Debug)]
pub(crate) struct GivenRoom<'a> {
    pub content: Content<'a>,
    pub details: &'a Details,
}

/// A room that can be edited, and evaluated again with nothing to parse or compile.
#[derive(Clone, Debug)]
pub(crate) struct OwnedRoom {
    pub drawing: Drawing,
    pub details: Details,
}

impl OwnedRoom {
    pub fn given(&self) -> GivenRoom<'_> {
        GivenRoom { content: Content::Drawing(&self.drawing), details: &self.details }
    }
}

//! A whole room: borrowed from a dataset's text, or owned.

use std::sync::Arc;

use super::drawing::Drawing;
use super::options::GridOptions;
use super::poses::{Place, Poses};
use crate::base::budget::Abort;
use crate::base::room_error::RoomError;
use crate::base::value::Value;

/// A map that many rooms name.
#[derive(Debug)]
pub(crate) enum SharedMap {
    Drawing(Drawing),
    Text(String),
}

/// What is in a room's cells.
#[derive(Clone, Debug)]
pub(crate) enum Content<'a> {
    /// A grid's text, not yet read.
    Text(&'a str),
    Drawing(&'a Drawing),
    /// Floor, of the declared size, with walls at the details' `obstacles`.
    Obstacles,
    Shared(Arc<SharedMap>),
}

/// All of a room but its cells. Its buffers serve room after room.
#[derive(Clone, Debug, Default)]
pub(crate) struct Details {
    pub grid: GridOptions,
    pub obstacles: Vec<Place>,
    pub poses: Poses,
    /// A value for each of the rule's params.
    pub params: Vec<Value>,
    /// The number of the first row and column, for messages.
    pub origin: i64,
    /// Whether a bare pair was read as x and y, for messages. It is `None` where the numbers of cells have names.
    pub pairs_are_xy: Option<bool>,
    /// Fields that the room lacks, each with the error for taking its default: the room has a field of a like name.
    pub misnamed: Vec<(&'static str, Arc<RoomError>)>,
}

impl Details {
    /// Call before a field that the room does not give takes its default.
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

//! A room as it was given and as it is edited, and the spellings of its parts. Nothing here knows a file format.

mod drawing;
mod fields;
mod given;
pub(crate) mod list;
mod options;
pub(crate) mod places;
mod poses;
pub(crate) mod rows;
pub(crate) mod spell;
pub(crate) mod table;
mod write;

pub(crate) use drawing::{Drawing, PLAIN_FLOOR, PLAIN_WALL, SymbolId, ragged};
pub(crate) use fields::{FIELDS, field_key};
pub(crate) use given::{Content, Details, GivenRoom, OwnedRoom, SharedMap};
pub(crate) use options::{Alphabet, CellSyntax, GridOptions};
pub(crate) use places::Numbering;
pub(crate) use poses::{CellSpec, Heading, Poses};
pub(crate) use write::{write_grid, write_lists};

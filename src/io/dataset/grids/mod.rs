//! Files of drawn grids with text between them: plain text, and Sokoban collections.

mod collection;
mod plain;
mod sokoban;
mod write;

pub(super) use collection::open;
pub(super) use plain::Plain;
pub(super) use sokoban::Sokoban;
pub(crate) use write::GridFormat;

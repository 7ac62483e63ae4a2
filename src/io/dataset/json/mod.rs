//! JSON and JSON Lines datasets, which may have the same shapes as YAML ones.
//!
//! A list inside a room is left as JSON text, because the parsers of a room's fields read text anyway.

mod cutter;
mod decoder;
mod nested;
mod text;
mod tree;

pub(super) use cutter::JsonCutter;
pub(super) use decoder::JsonDecoder;
pub(super) use nested::lift_nested;
pub(crate) use text::runs;

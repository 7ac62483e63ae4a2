//! YAML datasets: a list of rooms, a map that holds rooms, one room, or a stream of these.
//!
//! A file of any size is read the same way. It is cut into rooms by indentation (`cutter.rs`), or in flow style by
//! the parser (`flow.rs`), and workers parse each room alone (`rooms.rs`). Only a part that may define an anchor is parsed as it is cut; its anchors are
//! kept, and go along with each later room that names them (`anchors.rs`). Rooms that are neither a
//! document nor items of the outermost list or of `rooms` are parsed all at once.

mod anchors;
mod comments;
mod cutter;
mod flow;
mod rooms;

pub(super) use cutter::open;
pub(crate) use rooms::examples;

//! YAML datasets: a list of rooms, a map with one under `rooms`, one room, or a stream of these.
//!
//! A file of any size is read the same way. It is cut into rooms by indentation and brackets (`cutter.rs`), and workers
//! parse each room alone (`rooms.rs`). Only a part that may define an anchor is parsed as it is cut; its anchors are
//! kept, and go along with each later room that names them (`anchors.rs`).

mod anchors;
mod comments;
mod cutter;
mod rooms;

pub(super) use cutter::open;
pub(crate) use rooms::examples;

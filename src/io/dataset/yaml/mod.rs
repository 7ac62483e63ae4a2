//! YAML datasets: a list of rooms, a map that holds rooms, one room, or a stream of these.
//!
//! A file of any size is read the same way. It is cut into rooms by indentation (`cutter.rs`), or in flow style by the
//! parser (`flow.rs`), and workers parse each room alone (`rooms.rs`). A part that may define an anchor is also parsed
//! as it is cut. Its anchors are kept, and are passed along with each later room that refers to them (`anchors.rs`).
//!
//! Only documents, and the items of the outermost list or of `rooms`, are streamed. Rooms anywhere else are parsed all
//! at once.

mod anchors;
mod comments;
mod cutter;
mod flow;
mod rooms;

pub(super) use cutter::open;
pub(crate) use rooms::examples;

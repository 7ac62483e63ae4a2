//! YAML as a tree that keeps each scalar's own text and position. Rules are read by `serde_yaml`, and datasets, which
//! need speed and come in parts, by `granit-parser`.

mod node;
pub(crate) mod outline;
pub(crate) mod part;
mod read;

pub(crate) use node::{MAX_DEPTH, Node, Yaml};
pub(crate) use read::{comment_after, documents};

//! YAML as a tree that keeps each scalar's own text and position. Rules and rooms share it.

mod comments;
mod node;
mod read;

pub(crate) use comments::{comment_after, dropped_cells};
pub(crate) use node::{MAX_DEPTH, Node, Yaml};
pub(crate) use read::{Fault, documents};

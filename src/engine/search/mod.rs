//! The drivers: what it is to walk, to search and to follow a plan. They see states and actions, and know no grid.

pub(crate) mod best_paths;
pub(crate) mod dijkstra;
pub(crate) mod graph;
mod levels;
mod radix_heap;
mod state_set;
pub(crate) mod walk;

pub(crate) use levels::Levels;
pub(crate) use radix_heap::RadixHeap;
pub(crate) use state_set::{StateId, StateSet};

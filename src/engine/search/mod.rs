//! The drivers, which are the algorithms that walk, search and follow a plan. They see only states and actions, and
//! know nothing of grids.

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

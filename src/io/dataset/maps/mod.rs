//! Reads maps, which are files of cells that many rooms share: text grids, Moving AI maps, images and ROS maps.

mod cache;
mod map;
mod moving_ai;
mod picture;

pub(crate) use cache::Maps;
pub(super) use cache::is_map;
pub(super) use map::Map;

//! Files of cells that rooms share: text grids, Moving AI maps, images and ROS maps.

mod cache;
mod moving_ai;
mod picture;

pub(crate) use cache::Maps;
pub(super) use cache::{Map, is_map};

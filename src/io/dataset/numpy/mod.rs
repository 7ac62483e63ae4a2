//! NumPy's `.npy` and `.npz` files.
//!
//! The grid is one array: a room if it has two axes, and a room for each index of the first if it has three. The other
//! arrays of an archive are the rooms' other fields. Each room is written out as a line of JSON as it is needed, so that
//! it is then read like any other.

mod archive;
mod array;
mod rooms;

pub(super) use rooms::open;

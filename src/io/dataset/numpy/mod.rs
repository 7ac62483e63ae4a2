//! NumPy's `.npy` and `.npz` files.
//!
//! The grids are one array, which is a single room if it has two axes and a stack of rooms if it has three. The other
//! arrays of an archive are the other fields of the rooms. Each room is written out as a line of JSON on demand, and is
//! then read like any other.

mod archive;
mod array;
mod rooms;

pub(super) use rooms::open;

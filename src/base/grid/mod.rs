//! Cells, offsets, directions and bit sets. Nothing here knows a rule.

mod bits;
mod cell;
mod direction;
mod distances;
mod regions;

pub(crate) use bits::{Bits, ones};
pub(crate) use cell::{Cell, MAX_CELLS, Notation, Pose, Size};
pub(crate) use direction::{Direction, Offset, OffsetRect};
pub(crate) use distances::{Distances, FAR};
pub(crate) use regions::Regions;

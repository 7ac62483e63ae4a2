//! The values that one name of a `for` or an `every` takes.

use std::ops::RangeInclusive;

use crate::base::grid::Cell;
use crate::base::value::Value;

pub(crate) enum Values {
    Range(RangeInclusive<i64>),
    Listed(Vec<(Value, Shown)>),
}

/// How a value appears in a label.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Shown {
    AsItIs,
    /// The relative word that it was written as.
    Word(&'static str),
    /// The cell that it leads to.
    Cell(Cell),
}

impl Values {
    pub(super) fn count(&self) -> u64 {
        match self {
            Self::Range(range) => range.size_hint().0 as u64,
            Self::Listed(listed) => listed.len() as u64,
        }
    }

    /// `place` is less than the count.
    pub(super) fn get(&self, place: u64) -> (Value, Shown) {
        match self {
            Self::Range(range) => (Value::Whole(range.start().wrapping_add_unsigned(place)), Shown::AsItIs),
            Self::Listed(listed) => listed[place as usize].clone(),
        }
    }
}

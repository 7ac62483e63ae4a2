//! The values that one name of a `for`, an `every` or a `chance` takes.

use std::ops::RangeInclusive;

use crate::base::grid::Cell;
use crate::base::value::Value;

pub(crate) enum ChoiceValues {
    Range(RangeInclusive<i64>),
    Listed(Vec<(Value, LabelStyle)>),
}

/// How a value appears in a label.
#[derive(Clone, Copy, Debug)]
pub(crate) enum LabelStyle {
    Plain,
    /// The value appears as the relative word that the rule wrote, such as `left`.
    Word(&'static str),
    /// The value is an offset, and appears as the cell that it leads to.
    Cell(Cell),
}

impl ChoiceValues {
    pub(super) fn count(&self) -> u64 {
        match self {
            Self::Range(range) => range.size_hint().0 as u64,
            Self::Listed(listed) => listed.len() as u64,
        }
    }

    /// Returns the value at index `place`, which must be less than the count.
    pub(super) fn get(&self, place: u64) -> (Value, LabelStyle) {
        match self {
            Self::Range(range) => (Value::Whole(range.start().wrapping_add_unsigned(place)), LabelStyle::Plain),
            Self::Listed(listed) => listed[place as usize].clone(),
        }
    }
}

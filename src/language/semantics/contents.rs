//! The two parts of a state: the agent, and what the cells hold that a rule can change.

use std::sync::Arc;

use crate::base::grid::{Bits, Cell, Direction};
use crate::base::value::{Type, Value};

/// A state, less its layers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Agent {
    pub cell: Cell,
    /// North in a rule without a heading.
    pub heading: Direction,
    pub vars: Vec<i64>,
}

/// Each part is in reading order, and is shared until it is written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Contents {
    /// One for each of the rule's layers.
    pub layers: Vec<Arc<Bits>>,
    /// One for each layer that keeps values. A cell outside the class has 0, so that equal states compare equal.
    pub values: Vec<Arc<Vec<i64>>>,
}

/// A class's value as a state holds it. A direction is its eighths of a turn from north, and any other offset is `None`.
pub(crate) fn held_number(value: &Value) -> Option<i64> {
    match value {
        Value::Offset(offset) => Direction::of(*offset).map(|direction| direction.eighths() as i64),
        _ => Some(value.whole()),
    }
}

pub(crate) fn held_value(number: i64, of_type: Type) -> Value {
    if of_type == Type::Offset {
        Value::Offset(Direction::NORTH.rotated(number).offset())
    } else {
        Value::Whole(number)
    }
}

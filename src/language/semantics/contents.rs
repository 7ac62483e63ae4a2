//! The two parts of a state: the agent, and what the cells hold that a rule can change.

use std::sync::Arc;

use crate::base::grid::{Bits, Cell, Direction};
use crate::base::value::{Type, Value};

/// The part of a state that is not stored per cell.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Agent {
    pub cell: Cell,
    /// The heading, which is always north in a rule that uses none.
    pub heading: Direction,
    pub vars: Vec<i64>,
}

/// The part of a state that is stored per cell. Every array is in row-major order and is copied on write.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Contents {
    /// The cells of each of the rule's layers.
    pub layers: Vec<Arc<Bits>>,
    /// The values of each layer that keeps values. A cell outside the class has 0, so that equal states compare equal.
    pub values: Vec<Arc<Vec<i64>>>,
}

/// Encodes a class's value as the number that a state stores. A direction becomes its eighths of a turn from north.
/// Returns `None` for an offset that is not a direction.
pub(crate) fn held_number(value: &Value) -> Option<i64> {
    match value {
        Value::Offset(offset) => Direction::of(*offset).map(|direction| direction.eighths() as i64),
        _ => Some(value.whole()),
    }
}

/// Decodes a number that `held_number` produced.
pub(crate) fn held_value(number: i64, of_type: Type) -> Value {
    if of_type == Type::Offset {
        Value::Offset(Direction::NORTH.rotated(number).offset())
    } else {
        Value::Whole(number)
    }
}

//! The public library. All of it is promised for good, so it is small.

mod decimal;
mod evaluator;
mod room;
mod row;
mod rule;
mod stepper;

pub use decimal::Decimal;
pub use evaluator::{Evaluator, Options};
pub use room::Room;
pub use row::{Column, Row, Value, ValueType};
pub use rule::Rule;

pub use stepper::Stepper;

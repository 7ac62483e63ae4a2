//! The public library. All of it is promised for good, so it is small.

mod evaluator;
mod room;
mod row;
mod rule;
mod stepper;

pub use evaluator::{Evaluator, Options};
pub use room::Room;
pub use row::{Column, Row, Value, ValueType};
pub use rule::Rule;
pub(crate) use rule::load as load_rule;
pub(crate) use rule::path_of as rule_path;
pub use stepper::Stepper;

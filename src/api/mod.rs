//! The public library. All of it must keep working in later releases, so it is kept small.

mod comparison;
mod decimal;
mod editor;
mod environment;
mod episode;
mod evaluator;
mod picture;
mod room;
mod row;
mod rule;
mod stepper;
mod table;

pub use comparison::{Comparison, Study, Tally};
pub use decimal::Decimal;
pub use editor::{Diagnostic, Editor, Outline, RoomParts};
pub use environment::{Environment, Spaces, Training};
pub use episode::Episode;
pub use evaluator::{Evaluator, Illegal, Options, View};
pub use picture::{Picture, PictureParts};
pub use room::Room;
pub use row::{Column, Row, Value, ValueType};
pub use rule::Rule;
pub use stepper::{Hint, Stepper};
pub use table::{Source, Table};

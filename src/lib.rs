//! Declare a grid movement rule in YAML, then walk or search millions of rooms with it.
//!
//! Load a [`Rule`], give it [`Options`] in an [`Evaluator`], and evaluate [`Room`]s to [`Row`]s. The rule language,
//! the fields of a room and the result columns are those of the `roomwalk` program, whose manual is in `docs/`.
//!
//! ```
//! use roomwalk::{Evaluator, Options, Room, Rule, Value};
//!
//! let rule = Rule::from_yaml(
//!     "
//!     mode: search
//!     actions:
//!       hop:
//!         for: {d: sides}
//!         do: jump d * 2
//!     ",
//! )?;
//! let mut options = Options::default();
//! options.columns.push("path".into());
//! let evaluator = Evaluator::new(&rule, &options)?;
//!
//! let rooms = [Room::new().with("grid", "S#./###/.#G"), Room::new().with("grid", "SG")];
//! let rows = evaluator.evaluate_all(&rooms)?;
//! assert_eq!(rows[0].get("steps"), Some(&Value::Whole(2)));
//! assert_eq!(rows[0].get("path").unwrap().to_string(), "hop(east) hop(south)");
//! assert_eq!(rows[1].outcome(), "unreachable");
//! # Ok::<(), roomwalk::Error>(())
//! ```

mod api;
mod batch;
mod cli;
mod compile;
mod dataset;
mod decimal;
mod engine;
mod error;
mod generate;
mod grid;
mod outcome;
mod results;
mod room;
mod rule;
mod spreadsheet;
mod text;
mod value;
mod view;
mod yaml;

pub use api::{Column, Decimal, Evaluator, Options, Room, Row, Rule, Stepper, Value, ValueType};
/// For this crate's own binary; not part of the library.
#[doc(hidden)]
pub use cli::main;

pub use error::Error;

//! Declare a grid movement rule in YAML, then walk or search millions of rooms with it.
//!
//! Load a [`Rule`], give it [`Options`] in an [`Evaluator`], and evaluate [`Room`]s to [`Row`]s. The rule language,
//! the fields of a room and the result columns are those of the `roomwalk` program, whose manual is in `docs/`.
//!
//! The default feature `cli` builds that program. The library is whole without it: say `default-features = false`.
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

// The library shares its modules with the program, and uses less of them.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod analysis;
mod api;
mod base;
#[cfg(feature = "cli")]
mod cli;
mod engine;
mod io;
mod language;
mod tools;

pub use api::{
    Column, Comparison, Decimal, Diagnostic, Editor, Environment, Episode, Evaluator, Hint, Illegal, Options, Outline,
    Picture, PictureParts, Room, RoomParts, Row, Rule, Source, Spaces, Stepper, Study, Table, Tally, Training, Value,
    ValueType, View,
};
/// For this crate's own binary; not part of the library.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main;

pub use base::error::Error;

/// The example in the manual's page on the library is run as a test.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;

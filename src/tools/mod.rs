//! Tools that are built on the evaluation of rooms: pictures and reports, random rooms, and the search for rooms.

#[cfg(feature = "cli")]
pub(crate) mod find;
#[cfg(feature = "cli")]
pub(crate) mod generate;
pub(crate) mod view;

//! Text utilities that messages and readers share: decoding, quoting, formatting numbers and paths, and splitting lines.

mod encoding;
mod lines;
mod numbers;
mod paths;
mod quote;

pub(crate) use encoding::to_utf8;
pub(crate) use lines::{line_breaks, line_length, lines};
pub(crate) use numbers::{counted, grouped, percent};
pub(crate) use paths::distinct_names;
pub(crate) use quote::{
    abridged, brief, first_difference, listed, nearest, printable, printable_lines, quoted, quoted_id, suggestion,
};

//! Standard output and standard error.

use std::io::{self, Write};

use crate::base::error::Error;
use crate::base::text::printable_lines;

/// Whether every room had an answer, and the one expected.
pub(super) type Finished = Result<bool, Error>;

pub(super) fn is_closed_pipe(error: &Error) -> bool {
    matches!(error, Error::Io { source, .. } if source.kind() == io::ErrorKind::BrokenPipe)
}

pub(super) fn print(text: &str) -> Finished {
    io::stdout().write_all(text.as_bytes()).map(|()| true).map_err(Error::writing("standard output"))
}

/// A line on standard error. Unlike `eprintln!`, it does not panic if that is closed.
pub(super) fn say(line: &str) {
    writeln!(io::stderr(), "{line}").ok();
}

pub(super) fn complain(error: &Error) {
    // Errors in the rule language are drawn under their text, and bring their own heading.
    let text = printable_lines(&error.to_string());
    say(&if let Error::Rule(_) = error { text } else { format!("error: {text}") });
}

pub(super) fn warn<'a>(warnings: impl IntoIterator<Item = &'a String>) {
    warnings.into_iter().for_each(|warning| say(&format!("warning: {}", printable_lines(warning))));
}

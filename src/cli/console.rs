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

/// Prints a verdict. It stands whether or not anyone reads it, so a closed pipe changes nothing.
pub(super) fn print_verdict(text: &str) -> Result<(), Error> {
    match print(text) {
        Err(error) if !is_closed_pipe(&error) => Err(error),
        _ => Ok(()),
    }
}

/// Lines on standard error, with nothing that a terminal would obey. Unlike `eprintln!`, it does not panic if that is
/// closed.
pub(super) fn say(text: &str) {
    let end = if text.ends_with('\n') { "\n" } else { "" };
    writeln!(io::stderr(), "{}{end}", printable_lines(text)).ok();
}

pub(super) fn complain(error: &Error) {
    // Errors in the rule language are drawn under their text, and bring their own heading.
    let text = error.to_string();
    say(&if let Error::Rule(_) = error { text } else { format!("error: {text}") });
}

pub(super) fn warn<'a>(warnings: impl IntoIterator<Item = &'a String>) {
    for warning in warnings {
        say(&format!("warning: {warning}"));
    }
}

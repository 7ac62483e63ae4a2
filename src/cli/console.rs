//! Writes to standard output and standard error.

use std::io::{self, Write};

use crate::base::error::Error;
use crate::base::text::printable_lines;

/// The result of a command. The flag is true if every room had an answer and met its expectations.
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

/// Writes lines to standard error, with control characters escaped. Unlike `eprintln!`, it does not panic if the stream
/// is closed.
pub(super) fn say(text: &str) {
    let end = if text.ends_with('\n') { "\n" } else { "" };
    writeln!(io::stderr(), "{}{end}", printable_lines(text)).ok();
}

pub(super) fn report_error(error: &Error) {
    // An error in a rule or an expression is a full diagnostic, which has its own heading.
    let text = error.to_string();
    say(&if let Error::Rule(_) = error { text } else { format!("error: {text}") });
}

pub(super) fn warn<'a>(warnings: impl IntoIterator<Item = &'a String>) {
    for warning in warnings {
        say(&format!("warning: {warning}"));
    }
}

//! The interface of a format: a `Cutter` quickly finds where records end, and a `Decoder` parses one on a worker.

use std::ops::Range;

use super::record::Record;
use crate::base::caller::Caller;
use crate::base::text::line_length;

/// What a cutter found at the start of its input.
pub(super) enum Cut {
    /// The span of one record, and the number of bytes consumed.
    Record(Range<usize>, usize),
    /// A record that depends on earlier input and so needs its own decoder, with its length in bytes.
    WithDecoder(Box<dyn Decoder>, usize),
    /// Records that had to be decoded in order to be found, and the number of bytes consumed. Their line numbers are
    /// relative to the first of those bytes.
    Decoded(Vec<Record<'static>>, usize),
    /// A number of bytes that hold no record.
    Skip(usize),
    /// The record continues past these bytes, so more input is needed.
    More,
}

/// An error that makes the whole file unreadable: its message and its byte offset.
pub(super) type FileError = (String, usize);

pub(super) trait Cutter: Send {
    /// Cuts the next piece from the start of `bytes`, which is never empty. `at_end` says that no more input follows.
    fn cut(&mut self, bytes: &[u8], at_end: bool) -> Result<Cut, FileError>;

    /// Checks, after the last byte, that the file did not end prematurely.
    fn finish(&self) -> Result<(), String> {
        Ok(())
    }
}

pub(super) trait Decoder: Send + Sync {
    fn decode<'a>(&'a self, text: &'a str) -> Record<'a>;

    /// Returns the field names that all records share, if a header or the format fixes them.
    fn names(&self) -> Option<&[String]> {
        None
    }
}

/// A record that was decoded during cutting serves as its own decoder.
impl Decoder for Record<'static> {
    fn decode<'a>(&'a self, _: &'a str) -> Record<'a> {
        self.borrowed()
    }
}

/// The cutter and decoder for a file, as chosen from its first bytes.
pub(super) struct Opened {
    /// The length of the header, which the cutter does not see.
    pub skip: usize,
    pub cutter: Box<dyn Cutter>,
    pub decoder: Box<dyn Decoder>,
}

impl Opened {
    pub fn new(cutter: impl Cutter + 'static, decoder: impl Decoder + 'static) -> Self {
        Self { skip: 0, cutter: Box::new(cutter), decoder: Box::new(decoder) }
    }
}

/// Returns the first line with its line break, or `None` if the line may continue past `bytes`.
#[inline]
pub(super) fn first_line(bytes: &[u8], at_end: bool) -> Option<&[u8]> {
    match line_length(bytes) {
        // A CR at the very end may be half of a CRLF.
        Some(length) if at_end || length < bytes.len() || bytes[length - 1] == b'\n' => Some(&bytes[..length]),
        _ => at_end.then_some(bytes),
    }
}

/// A cutter that makes each non-blank line a record.
pub(super) struct Lines;

impl Cutter for Lines {
    fn cut(&mut self, bytes: &[u8], at_end: bool) -> Result<Cut, FileError> {
        Ok(match first_line(bytes, at_end) {
            None => Cut::More,
            Some(line) if line.trim_ascii().is_empty() => Cut::Skip(line.len()),
            Some(line) => Cut::Record(0..line.len(), line.len()),
        })
    }
}

/// A cutter that makes the whole file one record.
pub(super) struct Whole;

impl Cutter for Whole {
    fn cut(&mut self, bytes: &[u8], at_end: bool) -> Result<Cut, FileError> {
        Ok(if at_end { Cut::Record(0..bytes.len(), bytes.len()) } else { Cut::More })
    }
}

pub(super) fn not_utf8(caller: Caller) -> String {
    let advice = ": name its encoding with `--encoding`, as in `--encoding windows-1252`";
    format!("the text is not UTF-8{}", caller.flag_advice(advice))
}

//! What a format provides: a quick way to find where records end, and a way to decode one on a worker.

use std::ops::Range;

use super::record::Record;
use crate::base::caller::Caller;
use crate::base::text::line_length;

pub(super) enum Cut {
    /// A record's bytes, and how many bytes are used up.
    Record(Range<usize>, usize),
    /// A record that depends on what came before it, so that it has a decoder of its own, and its bytes.
    Apart(Box<dyn Decoder>, usize),
    /// Records that were decoded in finding them, and the bytes used up. Their lines count from the first of those.
    Made(Vec<Record<'static>>, usize),
    Skip(usize),
    /// The record goes on past these bytes.
    More,
}

/// A fault of the whole file, and the byte where it is.
pub(super) type Broken = (String, usize);

pub(super) trait Cutter: Send {
    /// Looks at the start of `bytes`, which is never empty. `at_end` says that no more will come.
    fn cut(&mut self, bytes: &[u8], at_end: bool) -> Result<Cut, Broken>;

    /// Called after the last byte.
    fn finish(&self) -> Result<(), String> {
        Ok(())
    }
}

pub(super) trait Decoder: Send + Sync {
    fn decode<'a>(&'a self, text: &'a str) -> Record<'a>;

    /// The names of every record's fields, if a header or the format fixes them.
    fn names(&self) -> Option<&[String]> {
        None
    }
}

/// A record that was made as it was cut.
impl Decoder for Record<'static> {
    fn decode<'a>(&'a self, _: &'a str) -> Record<'a> {
        self.borrowed()
    }
}

/// What opening a file found out from its first bytes.
pub(super) struct Opened {
    /// The bytes of a header.
    pub skip: usize,
    /// A field that `--keep all` leaves out.
    pub on_request: Option<&'static str>,
    pub cutter: Box<dyn Cutter>,
    pub decoder: Box<dyn Decoder>,
}

impl Opened {
    pub fn new(cutter: impl Cutter + 'static, decoder: impl Decoder + 'static) -> Self {
        Self { skip: 0, on_request: None, cutter: Box::new(cutter), decoder: Box::new(decoder) }
    }
}

/// The first line with its line break, if all of it is here.
#[inline]
pub(super) fn first_line(bytes: &[u8], at_end: bool) -> Option<&[u8]> {
    match line_length(bytes) {
        // A CR at the very end may be half of a CRLF.
        Some(length) if at_end || length < bytes.len() || bytes[length - 1] == b'\n' => Some(&bytes[..length]),
        _ => at_end.then_some(bytes),
    }
}

/// One record a line.
pub(super) struct Lines;

impl Cutter for Lines {
    fn cut(&mut self, bytes: &[u8], at_end: bool) -> Result<Cut, Broken> {
        Ok(match first_line(bytes, at_end) {
            None => Cut::More,
            Some(line) if line.trim_ascii().is_empty() => Cut::Skip(line.len()),
            Some(line) => Cut::Record(0..line.len(), line.len()),
        })
    }
}

/// The whole file is one record.
pub(super) struct Whole;

impl Cutter for Whole {
    fn cut(&mut self, bytes: &[u8], at_end: bool) -> Result<Cut, Broken> {
        Ok(if at_end { Cut::Record(0..bytes.len(), bytes.len()) } else { Cut::More })
    }
}

pub(super) fn not_utf8(caller: Caller) -> String {
    let advice = ": name its encoding with `--encoding`, as in `--encoding windows-1252`";
    format!("the text is not UTF-8{}", caller.flag_advice(advice))
}

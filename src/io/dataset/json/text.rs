//! Measures, scans and repairs JSON text without building its values.

use serde::de::IgnoredAny;

use crate::base::text::printable;
use crate::io::dataset::cut::FileError;

/// Python's words that are not JSON, each with a number of the same length that stands in for it.
const NOT_JSON: [(&[u8], &[u8]); 2] = [(b"NaN", b"0.0"), (b"Infinity", b"1.000000")];
/// A value or an error this close to the end of the text may be due to a number or a word that was cut short.
const CUT_SHORT: usize = "-Infinity".len();

/// Returns the length of the value at the start of `bytes`, or `None` if more input is needed to know it.
pub(super) fn value_length(bytes: &[u8], at_end: bool) -> Result<Option<usize>, FileError> {
    let (mut end, mut error) = skip_value(bytes);
    // A syntax error may be due to one of Python's words. The value's length is not known yet, so ever longer parts of
    // the text are tried with those words replaced, until the answer lies well inside the part.
    if error.as_ref().is_some_and(serde_json::Error::is_syntax) {
        let mut part = 0;
        while end + CUT_SHORT >= part && part < bytes.len() {
            part = bytes.len().min(4 * (end + CUT_SHORT));
            (end, error) = skip_value(&with_numbers_for_words(&bytes[..part]));
        }
    }
    match error {
        _ if end + CUT_SHORT >= bytes.len() && !at_end => Ok(None),
        None if end > 0 => Ok(Some(end)),
        Some(error) if !error.is_eof() => Err((format!("not valid JSON: {}", cause(&error)), end.saturating_sub(1))),
        _ => Err(("a bracket or quote is never closed".to_owned(), 0)),
    }
}

/// Returns the offset at which the first value ends, or else the offset of its error and the error.
fn skip_value(bytes: &[u8]) -> (usize, Option<serde_json::Error>) {
    let mut values = serde_json::Deserializer::from_slice(bytes).into_iter::<IgnoredAny>();
    match values.next() {
        Some(Err(error)) => {
            let lines_above = bytes.split_inclusive(|&byte| byte == b'\n').take(error.line() - 1);
            (lines_above.map(<[u8]>::len).sum::<usize>() + error.column(), Some(error))
        }
        _ => (values.byte_offset(), None),
    }
}

fn with_numbers_for_words(bytes: &[u8]) -> Vec<u8> {
    let mut copy = bytes.to_vec();
    for (word, number) in NOT_JSON {
        for at in memchr::memmem::find_iter(bytes, word) {
            copy[at..at + word.len()].copy_from_slice(number);
        }
    }
    copy
}

/// Returns the message of an error without its position.
pub(super) fn cause(error: &serde_json::Error) -> String {
    let cause: String = error.to_string().split(" at line ").take(1).flat_map(str::chars).take(200).collect();
    printable(&cause).into_owned()
}

/// Replaces `NaN` with `null` and quotes `Infinity`. Python writes both, although JSON has no such values. Returns
/// `None` if the text has neither.
pub(super) fn to_strict_json(text: &str) -> Option<String> {
    let mut strict = String::with_capacity(text.len());
    for (is_string, run) in runs(text) {
        let without = || run.replace("NaN", "null").replace("Infinity", r#""Infinity""#).replace(r#"-"I"#, r#""-I"#);
        strict += &if is_string { run.to_owned() } else { without() };
    }
    Some(strict).filter(|strict| strict != text)
}

/// Splits JSON text into string literals, with their quotes, and the text between them. The flag is true for a string
/// literal.
pub(crate) fn runs(mut text: &str) -> impl Iterator<Item = (bool, &str)> {
    std::iter::from_fn(move || {
        let is_string = text.bytes().next()? == b'"';
        let mut is_escaped = false;
        let ends_run = |byte: u8| {
            let is_end = byte == b'"' && !is_escaped;
            is_escaped = is_string && byte == b'\\' && !is_escaped;
            is_end
        };
        let end = text.bytes().skip(1).position(ends_run).map_or(text.len(), |at| at + 1 + usize::from(is_string));
        let (run, rest) = text.split_at(end);
        text = rest;
        Some((is_string, run))
    })
}

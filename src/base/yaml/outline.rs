//! Uses the parser to find where YAML values end, without building a tree.

use std::cell::Cell;

use granit_parser::{Event, Parser};

use super::part::{message, options};

/// A token that ends within this many bytes of the end of incomplete input is not trusted, since it may continue.
const MARGIN: usize = 1024;

#[derive(PartialEq)]
pub(crate) enum OutlineToken {
    OpensList,
    OpensMap,
    Closes,
    /// A scalar's text. An alias is reported as an empty scalar.
    Scalar(String),
}

pub(crate) struct OutlineEvent {
    pub token: OutlineToken,
    /// How many lists and maps are open after it.
    pub depth: usize,
    /// The offset of the byte after it.
    pub end: usize,
}

/// Parses `bytes` as if they followed `opening`, and calls `visit` with each event until it returns true. Returns false
/// if more input is needed to get that far. An error is a message and its offset in `bytes`.
pub(crate) fn outline(
    opening: &str,
    bytes: &[u8],
    at_end: bool,
    mut visit: impl FnMut(OutlineEvent) -> bool,
) -> Result<bool, (String, usize)> {
    // The parser counts characters, but byte offsets are wanted. No non-ASCII byte is syntax, so each is replaced with
    // a letter.
    let read = Cell::new(0);
    let letters = bytes.iter().inspect(|_| read.set(read.get() + 1));
    let letters = letters.map(|&byte| if byte.is_ascii() { char::from(byte) } else { 'x' });
    let (place, mut depth) = (|index: usize| index.saturating_sub(opening.len()).min(bytes.len()), 0);
    for event in Parser::new_from_iter_with_options(opening.chars().chain(letters), options()) {
        let (event, span) = match event {
            Ok(event) => event,
            Err(_) if !at_end && read.get() == bytes.len() => break,
            Err(error) => return Err((message(&error), place(error.marker().index()))),
        };
        let token;
        (token, depth) = match event {
            Event::SequenceStart { .. } => (OutlineToken::OpensList, depth + 1),
            Event::MappingStart { .. } => (OutlineToken::OpensMap, depth + 1),
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => (OutlineToken::Closes, depth - 1),
            Event::Scalar { value, .. } => (OutlineToken::Scalar(value.into_owned()), depth),
            Event::Alias { .. } | Event::UnresolvedAlias { .. } => (OutlineToken::Scalar(String::new()), depth),
            _ => continue,
        };
        let end = place(span.end.index());
        if !at_end && end + MARGIN > bytes.len() {
            break;
        }
        if span.end.index() > opening.len() && visit(OutlineEvent { token, depth, end }) {
            return Ok(true);
        }
    }
    Ok(at_end)
}

//! Has the parser say where the values of a piece of YAML end, without making them.

use std::cell::Cell;

use granit_parser::{Event, Parser};

use super::node::SyntaxError;
use super::part::{message, options};

/// A token that ends this near the end of the bytes so far may turn out to go on.
const MARGIN: usize = 1024;

#[derive(PartialEq)]
pub(crate) enum Token {
    OpensList,
    OpensMap,
    Closes,
    /// An alias has no text.
    Scalar(String),
}

pub(crate) struct Piece {
    pub token: Token,
    /// How many lists and maps are open after it.
    pub depth: usize,
    /// The byte after it.
    pub end: usize,
}

/// Parses `bytes` as if they followed `opening`, and shows `visit` each piece until that returns true. The result is false
/// if it takes more of the file to get so far.
pub(crate) fn outline(
    opening: &str,
    bytes: &[u8],
    at_end: bool,
    mut visit: impl FnMut(Piece) -> bool,
) -> Result<bool, SyntaxError> {
    // The parser counts characters. No byte past ASCII has a meaning to it, so each can stand for a letter.
    let read = Cell::new(0);
    let letters = bytes.iter().inspect(|_| read.set(read.get() + 1));
    let letters = letters.map(|&byte| if byte.is_ascii() { char::from(byte) } else { 'x' });
    let (place, mut depth) = (|index: usize| index.saturating_sub(opening.len()).min(bytes.len()), 0);
    for event in Parser::new_from_iter_with_options(opening.chars().chain(letters), options()) {
        let (event, span) = match event {
            Ok(event) => event,
            Err(_) if !at_end && read.get() == bytes.len() => break,
            Err(error) => return Err(SyntaxError { message: message(&error), at: place(error.marker().index()) }),
        };
        let token;
        (token, depth) = match event {
            Event::SequenceStart { .. } => (Token::OpensList, depth + 1),
            Event::MappingStart { .. } => (Token::OpensMap, depth + 1),
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => (Token::Closes, depth - 1),
            Event::Scalar { value, .. } => (Token::Scalar(value.into_owned()), depth),
            Event::Alias { .. } | Event::UnresolvedAlias { .. } => (Token::Scalar(String::new()), depth),
            _ => continue,
        };
        let end = place(span.end.index());
        if !at_end && end + MARGIN > bytes.len() {
            break;
        }
        if span.end.index() > opening.len() && visit(Piece { token, depth, end }) {
            return Ok(true);
        }
    }
    Ok(at_end)
}

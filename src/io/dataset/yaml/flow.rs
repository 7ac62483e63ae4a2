//! Finds the rooms of YAML in flow style. Only the parser can tell a bracket from a letter there, so it does the finding.

use std::collections::VecDeque;

use crate::base::text::line_length;
use crate::base::yaml::outline::{Piece, Token, outline};
use crate::io::dataset::cut::Broken;
use crate::language::room::field_key;

/// A list of rooms whose bracket is open.
pub(super) struct FlowList {
    /// Whether it is under the key `rooms` of a map in flow style.
    pub is_in_map: bool,
    /// The bytes from the end of one item to the end of the next, for those that have been found.
    lengths: VecDeque<usize>,
    /// The same for the closing bracket.
    closing: Option<usize>,
    /// If so, the text goes on with a comma, and the parser is given an item to put before that.
    follows_item: bool,
}

pub(super) enum Next {
    Item(usize),
    Gap(usize),
    Closing(usize),
    Unseen,
}

fn find(opening: &str, bytes: &[u8], at_end: bool, visit: impl FnMut(Piece) -> bool) -> Result<bool, Broken> {
    outline(opening, bytes, at_end, visit).map_err(|error| (error.message, error.at))
}

impl FlowList {
    pub fn new(is_in_map: bool) -> Self {
        Self { is_in_map, lengths: VecDeque::new(), closing: None, follows_item: false }
    }

    /// `bytes` begin where the last step ended, which is after the bracket or an item.
    pub fn next(&mut self, bytes: &[u8], at_end: bool) -> Result<Next, Broken> {
        if self.lengths.is_empty() && self.closing.is_none() {
            self.look_ahead(bytes, at_end)?;
        }
        let Some(length) = self.lengths.pop_front() else {
            return Ok(self.closing.map_or(Next::Unseen, Next::Closing));
        };
        let gap = gap_length(&bytes[..length]);
        self.follows_item = true;
        if (1..length).contains(&gap) {
            self.lengths.push_front(length - gap);
        }
        Ok(if gap > 0 { Next::Gap(gap) } else { Next::Item(length) })
    }

    /// Finds all the items that end in `bytes`.
    fn look_ahead(&mut self, bytes: &[u8], at_end: bool) -> Result<(), Broken> {
        let (outer, depth) = if self.is_in_map { ("{rooms: [", 2) } else { ("[", 1) };
        let (opening, mut last) = (if self.follows_item { format!("{outer}[]") } else { outer.to_owned() }, 0);
        let visit = |piece: Piece| {
            if piece.depth <= depth {
                let length = piece.end - std::mem::replace(&mut last, piece.end);
                if piece.depth == depth {
                    self.lengths.extend((length > 0).then_some(length))
                } else {
                    self.closing = Some(length)
                }
            }
            self.closing.is_some()
        };
        find(&opening, bytes, at_end, visit).map(drop)
    }
}

/// The spaces, commas and comments before an item.
fn gap_length(bytes: &[u8]) -> usize {
    let mut at = 0;
    loop {
        at += match bytes[at..] {
            [b' ' | b'\t' | b'\r' | b'\n' | b',', ..] => 1,
            [b'#', ..] => line_length(&bytes[at..]).unwrap_or(bytes.len() - at),
            _ => return at,
        };
    }
}

/// How far a map in flow style goes.
pub(super) enum MapPart {
    /// The list under `rooms` opens just before this byte.
    Rooms(usize),
    /// The map ends here, and these are its keys.
    End(usize, Vec<String>),
    Unseen,
}

/// `opening` is what has come of the map before `bytes`.
pub(super) fn map_part(opening: &str, bytes: &[u8], at_end: bool) -> Result<MapPart, Broken> {
    let (mut part, mut keys, mut is_key) = (MapPart::Unseen, Vec::<String>::new(), true);
    find(opening, bytes, at_end, |Piece { token, depth, end }| {
        match (token, depth) {
            (_, 0) => part = MapPart::End(end, std::mem::take(&mut keys)),
            (Token::OpensList, 2) if !is_key && keys.last().is_some_and(|key| field_key(key) == "rooms") => {
                part = MapPart::Rooms(end);
            }
            (Token::OpensMap, 1) => {}
            (token, 1) => {
                keys.extend(if let (Token::Scalar(key), true) = (token, is_key) { Some(key) } else { None });
                is_key = !is_key;
            }
            _ => {}
        }
        !matches!(part, MapPart::Unseen)
    })?;
    Ok(part)
}

/// Where the last token of the first item of a block list ends, or 0 if the item is not YAML. `None` if that cannot be
/// seen yet.
pub(super) fn block_item_end(bytes: &[u8], at_end: bool) -> Option<usize> {
    let mut last = 0;
    let found = find("", bytes, at_end, |Piece { token, depth, end }| {
        // The end of a map in block style has no text, and stands at the next token.
        last = if token == Token::Closes && !matches!(bytes[..end], [.., b']' | b'}']) { last } else { end };
        depth <= 1 && token != Token::OpensList
    });
    found.map_or(Some(0), |is_found| is_found.then_some(last))
}

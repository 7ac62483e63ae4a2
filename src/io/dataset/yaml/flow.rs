//! Finds the rooms in flow-style YAML. This uses the parser, since only it can tell a structural bracket from one
//! inside text.

use std::collections::VecDeque;

use crate::base::text::line_length;
use crate::base::yaml::outline::{OutlineEvent, OutlineToken, outline};
use crate::io::dataset::cut::FileError;
use crate::language::room::field_key;

/// A list of rooms whose bracket is open.
pub(super) struct FlowList {
    /// Whether it is under the key `rooms` of a map in flow style.
    pub is_in_map: bool,
    /// The distance in bytes from the end of one item to the end of the next, for the items found but not yet cut.
    lengths: VecDeque<usize>,
    /// The distance from the end of the last item to the end of the closing bracket, once that is found.
    closing: Option<usize>,
    /// Whether an item has been consumed. If so, the text continues with a comma, and the parser is given a dummy item
    /// to precede it.
    follows_item: bool,
}

pub(super) enum Next {
    Item(usize),
    Gap(usize),
    Closing(usize),
    Incomplete,
}

impl FlowList {
    pub fn new(is_in_map: bool) -> Self {
        Self { is_in_map, lengths: VecDeque::new(), closing: None, follows_item: false }
    }

    /// Returns the list's next piece and its length. `bytes` must begin where the previous piece ended.
    pub fn next(&mut self, bytes: &[u8], at_end: bool) -> Result<Next, FileError> {
        if self.lengths.is_empty() && self.closing.is_none() {
            self.look_ahead(bytes, at_end)?;
        }
        let Some(length) = self.lengths.pop_front() else {
            return Ok(self.closing.map_or(Next::Incomplete, Next::Closing));
        };
        let gap = gap_length(&bytes[..length]);
        self.follows_item = true;
        if (1..length).contains(&gap) {
            self.lengths.push_front(length - gap);
        }
        Ok(if gap > 0 { Next::Gap(gap) } else { Next::Item(length) })
    }

    /// Finds all the items that end in `bytes`.
    fn look_ahead(&mut self, bytes: &[u8], at_end: bool) -> Result<(), FileError> {
        let (outer, depth) = if self.is_in_map { ("{rooms: [", 2) } else { ("[", 1) };
        let (opening, mut last) = (if self.follows_item { format!("{outer}[]") } else { outer.to_owned() }, 0);
        let visit = |piece: OutlineEvent| {
            if piece.depth <= depth {
                let length = piece.end - std::mem::replace(&mut last, piece.end);
                if piece.depth < depth {
                    self.closing = Some(length);
                } else if length > 0 {
                    self.lengths.push_back(length);
                }
            }
            self.closing.is_some()
        };
        outline(&opening, bytes, at_end, visit).map(drop)
    }
}

/// Returns the length of the spaces, commas and comments before an item.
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
    Incomplete,
}

/// Scans a flow-style map up to its list of rooms or its end. `opening` stands in for the part of the map before
/// `bytes`.
pub(super) fn map_part(opening: &str, bytes: &[u8], at_end: bool) -> Result<MapPart, FileError> {
    let (mut part, mut keys, mut is_key) = (MapPart::Incomplete, Vec::<String>::new(), true);
    outline(opening, bytes, at_end, |OutlineEvent { token, depth, end }| {
        match (token, depth) {
            (_, 0) => part = MapPart::End(end, std::mem::take(&mut keys)),
            (OutlineToken::OpensList, 2) if !is_key && keys.last().is_some_and(|key| field_key(key) == "rooms") => {
                part = MapPart::Rooms(end);
            }
            (OutlineToken::OpensMap, 1) => {}
            (token, 1) => {
                if is_key && let OutlineToken::Scalar(key) = token {
                    keys.push(key);
                }
                is_key = !is_key;
            }
            _ => {}
        }
        !matches!(part, MapPart::Incomplete)
    })?;
    Ok(part)
}

/// Returns where the last token of a block list's first item ends, or 0 if the item is not valid YAML. Returns `None`
/// if more input is needed.
pub(super) fn block_item_end(bytes: &[u8], at_end: bool) -> Option<usize> {
    let mut last = 0;
    let found = outline("", bytes, at_end, |OutlineEvent { token, depth, end }| {
        // The end of a map in block style has no text, and stands at the next token.
        last = if token == OutlineToken::Closes && !matches!(bytes[..end], [.., b']' | b'}']) { last } else { end };
        depth <= 1 && token != OutlineToken::OpensList
    });
    found.map_or(Some(0), |is_found| is_found.then_some(last))
}

//! Cuts YAML into rooms. Block style is cut at list items and at `---`, without being parsed.

use std::sync::Arc;

use super::anchors::{KeptAnchors, names_after};
use super::flow::{self, FlowList, MapPart, Next};
use super::rooms::{self, YamlRoomDecoder};
use crate::base::yaml::part::{self, Anchored, Anchors};
use crate::io::dataset::cut::{Cut, Cutter, FileError, Opened, first_line};
use crate::io::dataset::dialect::Dialect;
use crate::io::dataset::record::Record;
use crate::language::room::field_key;

/// The text that stands in for the consumed part of a flow-style map, once its list of rooms has closed.
const AFTER_ROOMS: &str = "{rooms: []";

pub(in crate::io::dataset) fn open(dialect: &Arc<Dialect>) -> Opened {
    let items =
        YamlCutter { document: Document::Begun, flow: None, anchors: KeptAnchors::default(), dialect: dialect.clone() };
    Opened::new(items, YamlRoomDecoder { dialect: dialect.clone(), anchors: Anchors::new() })
}

/// What the current document has turned out to be.
#[derive(Clone, Copy, PartialEq)]
enum Document {
    Begun,
    List,
    /// A map with `rooms`, and the indentation of its keys.
    WithRooms(usize),
    /// A map in flow style, whose list of rooms has closed.
    AfterRooms,
}

struct YamlCutter {
    document: Document,
    flow: Option<FlowList>,
    anchors: KeptAnchors,
    dialect: Arc<Dialect>,
}

fn indent(line: &[u8]) -> usize {
    line.iter().take_while(|&&byte| byte == b' ').count()
}

/// Returns whether a line is a document marker, `---` or `...`.
fn is_marker(line: &[u8]) -> bool {
    (line.starts_with(b"---") || line.starts_with(b"...")) && line.get(3).is_none_or(u8::is_ascii_whitespace)
}

/// Returns whether a line is blank or only a comment.
fn is_blank_or_comment(line: &[u8]) -> bool {
    matches!(line.trim_ascii_start(), [] | [b'#', ..])
}

fn is_item(line: &[u8]) -> bool {
    matches!(line.trim_ascii_start(), [b'-'] | [b'-', b' ' | b'\t' | b'\r' | b'\n', ..])
}

fn is_null(value: &[u8]) -> bool {
    let mut lines = value.split(|byte| matches!(byte, b'\n' | b'\r'));
    let first = lines.next().unwrap_or_default().trim_ascii();
    let is_null_word = |word: &[u8]| first.strip_prefix(word).is_some_and(is_blank_or_comment);
    (first.is_empty() || [b"null", b"Null", b"NULL"].iter().any(|word| is_null_word(*word)))
        && lines.all(is_blank_or_comment)
}

/// Returns the text after the key `rooms`, if `text` starts with that key.
fn after_rooms_key(text: &[u8]) -> Option<&[u8]> {
    fn unquoted(text: &[u8]) -> &[u8] {
        if let [b'"' | b'\'', rest @ ..] = text { rest } else { text }
    }
    let (key, rest) = unquoted(&text[indent(text)..]).split_at_checked(5)?;
    let rest = unquoted(key.eq_ignore_ascii_case(b"rooms").then_some(rest)?);
    rest[indent(rest)..].strip_prefix(b":")
}

/// What comes first in a value, past any anchor, `!!` tag, comments and line breaks.
enum Start {
    /// A block list, with the offset of its first item's line.
    List(usize),
    /// A flow-style list or map, with the offset of its bracket.
    Bracket(usize),
    Other,
    Incomplete,
}

fn start_of(value: &[u8], at_end: bool) -> Start {
    let mut at = 0;
    let mut line_start = 0;
    loop {
        let rest = &value[at..];
        at += match rest {
            [] | [b'-' | b'!'] if !at_end => return Start::Incomplete,
            [b'[' | b'{', ..] => return Start::Bracket(at),
            [b'-', ..] if is_item(&rest[..rest.len().min(2)]) => return Start::List(line_start),
            [b' ' | b'\t', ..] => 1,
            [b'\n' | b'\r', ..] => {
                line_start = at + 1;
                1
            }
            [b'#', ..] => rest.iter().take_while(|byte| !matches!(byte, b'\n' | b'\r')).count(),
            [b'&', ..] | [b'!', b'!', ..] => rest.iter().take_while(|byte| !byte.is_ascii_whitespace()).count(),
            _ => return Start::Other,
        };
    }
}

/// Returns whether `text` starts with the key `rooms` and a list, or `None` if more input is needed to tell.
fn opens_rooms(text: &[u8], at_end: bool) -> Option<bool> {
    let Some(value) = after_rooms_key(text) else { return Some(false) };
    match start_of(value, at_end) {
        Start::List(_) => Some(true),
        Start::Bracket(at) => Some(value[at] == b'['),
        Start::Other => Some(false),
        Start::Incomplete => None,
    }
}

impl Cutter for YamlCutter {
    fn cut(&mut self, bytes: &[u8], at_end: bool) -> Result<Cut, FileError> {
        if let Some(list) = self.flow.take() {
            return self.cut_list(list, bytes, at_end);
        }
        if self.document == Document::AfterRooms {
            return self.cut_map(AFTER_ROOMS, bytes, at_end);
        }
        if is_marker(bytes) && (at_end || bytes.len() > 3) {
            self.document = Document::Begun;
            return Ok(Cut::Skip(3));
        }
        if bytes[0] == b'{' && self.document == Document::Begun {
            return self.cut_map("", bytes, at_end);
        }
        // This comes before looking for the line's end, since brackets may put a whole file on one line.
        if let Some(cut) = self.open_list(bytes, at_end) {
            return Ok(cut);
        }
        let Some(first) = first_line(bytes, at_end) else { return Ok(Cut::More) };
        match first[indent(first)..] {
            _ if is_blank_or_comment(first) || first.starts_with(b"%") => Ok(Cut::Skip(first.len())),
            [b'\t', ..] => Err(("this line is indented with a tab, but YAML takes only spaces".to_owned(), 0)),
            _ if is_item(first) => Ok(self.cut_item(bytes, first, at_end).unwrap_or(Cut::More)),
            _ => self.cut_keys(bytes, first, at_end).unwrap_or(Ok(Cut::More)),
        }
    }

    fn finish(&self) -> Result<(), String> {
        let is_open = self.flow.is_some() || self.document == Document::AfterRooms;
        if is_open { Err("the file ends before its list of rooms is closed".to_owned()) } else { Ok(()) }
    }
}

impl YamlCutter {
    /// Skips to the first room of a list that starts here, as a document or under `rooms`.
    fn open_list(&mut self, bytes: &[u8], at_end: bool) -> Option<Cut> {
        let value = match opens_rooms(bytes, at_end) {
            None => return Some(Cut::More),
            Some(true) => {
                self.document = Document::WithRooms(indent(bytes));
                after_rooms_key(bytes)?
            }
            Some(false) if self.document == Document::Begun => bytes,
            Some(false) => return None,
        };
        let skipped = match start_of(value, at_end) {
            Start::List(at) => at,
            Start::Bracket(at) if value[at] == b'[' => {
                self.flow = Some(FlowList::new(false));
                at + 1
            }
            Start::Bracket(at) => return Some(Cut::Skip(at)),
            Start::Other => return None,
            Start::Incomplete => return Some(Cut::More),
        };
        if self.document == Document::Begun && self.flow.is_none() {
            self.document = Document::List;
        }
        // The list itself is not kept, or memory would grow with the file. An anchor on it gets a placeholder.
        for name in names_after(b'&', &value[..skipped]) {
            self.anchors.keep(name.to_owned(), Arc::new(Anchored::placeholder(name)));
        }
        Some(Cut::Skip(bytes.len() - value.len() + skipped))
    }

    fn cut_list(&mut self, mut list: FlowList, bytes: &[u8], at_end: bool) -> Result<Cut, FileError> {
        let cut = match list.next(bytes, at_end)? {
            Next::Incomplete => Cut::More,
            Next::Item(length) if !is_null(&bytes[..length]) => self.room(&bytes[..length]),
            Next::Item(length) | Next::Gap(length) => Cut::Skip(length),
            Next::Closing(length) => {
                if list.is_in_map {
                    self.document = Document::AfterRooms;
                }
                return Ok(Cut::Skip(length));
            }
        };
        self.flow = Some(list);
        Ok(cut)
    }

    /// Cuts a document that is a map in flow style. `opening` stands in for the part that has already been consumed.
    fn cut_map(&mut self, opening: &str, bytes: &[u8], at_end: bool) -> Result<Cut, FileError> {
        let (end, closing) = match flow::map_part(opening, bytes, at_end)? {
            MapPart::Incomplete => return Ok(Cut::More),
            MapPart::Rooms(end) => {
                self.flow = Some(FlowList::new(true));
                (end, "]}")
            }
            MapPart::End(end, keys) => {
                let is_room = keys.iter().any(|key| self.dialect.marks_room(key));
                if opening.is_empty() && is_room && keys.iter().all(|key| field_key(key) != "rooms") {
                    return Ok(self.room(&bytes[..end]));
                }
                (end, "")
            }
        };
        self.document = Document::Begun;
        let records = self.parse_keys(&[opening.as_bytes(), &bytes[..end], closing.as_bytes()].concat(), false);
        let records = records.map_err(|(cause, at)| (cause, at.saturating_sub(opening.len()).min(end)))?;
        Ok(records.map_or_else(|| self.room(&bytes[..end]), |records| Cut::Decoded(records, end)))
    }

    /// Cuts one item of a block list. Returns `None` if more input is needed to find its end.
    fn cut_item(&mut self, bytes: &[u8], first: &[u8], at_end: bool) -> Option<Cut> {
        let depth = indent(first);
        let mut end = item_end(bytes, first.len(), depth, at_end)?;
        // YAML requires the continuation of a bracket or quote to be indented, but most parsers do not. So if the next
        // line does not start a room, the parser decides where the item ends.
        let is_next_room = |end: usize| {
            end == bytes.len() || is_marker(&bytes[end..]) || is_item(&bytes[end..bytes.len().min(end + depth + 2)])
        };
        if !is_next_room(end)
            && let last = flow::block_item_end(bytes, at_end)?
            && last > end
        {
            end = item_end(bytes, last + first_line(&bytes[last..], at_end)?.len(), depth, at_end)?;
        }
        Some(if is_null(&bytes[depth + 1..end]) { Cut::Skip(end) } else { self.room(&bytes[..end]) })
    }

    /// Cuts text that is not a list item: a room that is a whole document, or keys beside `rooms`. Returns `None` if
    /// more input is needed to find its end.
    fn cut_keys(&mut self, bytes: &[u8], first: &[u8], at_end: bool) -> Option<Result<Cut, FileError>> {
        let depth = indent(first);
        let mut end = first.len();
        let is_before_rooms = loop {
            let rest = &bytes[end..];
            if indent(rest) <= depth && opens_rooms(rest, at_end)? {
                break true;
            }
            let line = first_line(rest, at_end)?;
            if line.is_empty() || is_marker(line) || self.document == Document::List && is_item(line) {
                break false;
            }
            end += line.len();
        };
        let text = &bytes[..end];
        let is_beside_rooms = is_before_rooms || matches!(self.document, Document::WithRooms(_));
        let marks_room = |line: &[u8]| {
            let key = memchr::memchr(b':', line).filter(|_| indent(line) == depth).map(|colon| &line[..colon]);
            key.is_some_and(|key| self.dialect.marks_room(&String::from_utf8_lossy(key)))
        };
        if !is_beside_rooms && text.split(|&byte| byte == b'\n').any(marks_room) && !mentions_rooms(text) {
            return Some(Ok(self.room(&bytes[..end])));
        }
        if matches!(self.document, Document::WithRooms(keys) if keys != depth) && self.parse(text).is_ok() {
            return Some(Err(("this line is indented unlike the rooms around it".to_owned(), 0)));
        }
        let records = self.parse_keys(text, is_beside_rooms);
        Some(records.map(|records| records.map_or_else(|| self.room(text), |records| Cut::Decoded(records, end))))
    }

    /// Parses a map's keys, and returns the rooms among them. Invalid YAML beside `rooms` fails the whole file, because
    /// it could hide rooms. Elsewhere it gives `None`, and the caller treats the text as one bad room.
    fn parse_keys(&mut self, text: &[u8], is_beside_rooms: bool) -> Result<Option<Vec<Record<'static>>>, FileError> {
        let part = match self.parse(text) {
            Ok(part) => part,
            Err(error) if is_beside_rooms || self.flow.is_some() => return Err(error),
            Err(_) => return Ok(None),
        };
        let records = rooms::of_document(&String::from_utf8_lossy(text), part, is_beside_rooms, &self.dialect);
        records.map(Some).map_err(|(cause, at)| (cause, at.min(text.len())))
    }

    /// Cuts `text` as one room, together with any earlier anchors that it refers to.
    fn room(&mut self, text: &[u8]) -> Cut {
        if memchr::memchr2(b'&', b'*', text).is_some() {
            let anchors = self.anchors.named_in(text);
            // Parsing keeps the anchors that the room defines. A syntax error is left for the decoder to report.
            if names_after(b'&', text).next().is_some() {
                self.parse(text).ok();
            }
            if !anchors.is_empty() {
                let decoder = YamlRoomDecoder { dialect: self.dialect.clone(), anchors };
                return Cut::WithDecoder(Box::new(decoder), text.len());
            }
        }
        Cut::Record(0..text.len(), text.len())
    }

    /// Parses `text`, and keeps the anchors that it defines.
    fn parse(&mut self, text: &[u8]) -> Result<part::ParsedPart, FileError> {
        let (source, earlier) = (String::from_utf8_lossy(text), self.anchors.named_in(text));
        let mut part = rooms::parse(&source, &earlier, &self.dialect.limits, &self.dialect)
            .map_err(|(cause, at)| (cause, at.min(text.len())))?;
        for (name, anchored) in part.anchors.drain(..) {
            self.anchors.keep(name, anchored);
        }
        Ok(part)
    }
}

/// Returns the start of the first line from `at` on that is indented no deeper than an item's dash, skipping blank
/// lines and comments. Returns `None` if more input is needed.
#[inline]
fn item_end(bytes: &[u8], mut at: usize, depth: usize, at_end: bool) -> Option<usize> {
    loop {
        let line = first_line(&bytes[at..], at_end)?;
        let is_deeper = line.get(depth) == Some(&b' ') && indent(&line[..depth]) == depth;
        if line.is_empty() || !is_deeper && !is_blank_or_comment(line) {
            return Some(at);
        }
        at += line.len();
    }
}

fn mentions_rooms(text: &[u8]) -> bool {
    memchr::memchr2_iter(b'r', b'R', text)
        .any(|at| text.get(at..at + 5).is_some_and(|word| word.eq_ignore_ascii_case(b"rooms")))
}

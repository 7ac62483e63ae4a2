//! Converts parsed YAML into records.

use std::ops::Range;
use std::sync::Arc;

use super::comments::lost_cells;
use crate::base::budget::Limits;
use crate::base::text::{line_breaks, lines, quoted};
use crate::base::yaml::part::{self, Anchors, ParseFailure, ParsedPart};
use crate::base::yaml::{Node, Yaml};
use crate::io::dataset::containers::{Tree, rooms_in};
use crate::io::dataset::cut::{Decoder, FileError};
use crate::io::dataset::dialect::Dialect;
use crate::io::dataset::record::{Field, Record};
use crate::language::room::field_key;

/// Decodes the text of one room: a list's item, or a document.
pub(super) struct YamlRoomDecoder {
    pub dialect: Arc<Dialect>,
    /// The anchors from earlier parts of the file that this room may refer to.
    pub anchors: Anchors,
}

impl Decoder for YamlRoomDecoder {
    fn decode<'a>(&'a self, text: &'a str) -> Record<'a> {
        let (fault, at) = match part::parse(text, &self.anchors, &self.dialect.limits.begin()) {
            Ok(ParsedPart { documents, comments, .. }) => {
                let rooms = documents.into_iter().flat_map(one_or_many).collect();
                let builder = RecordBuilder { source: text, comments: &comments, dialect: &self.dialect };
                match &mut builder.records(rooms)[..] {
                    [] => (Record::faulty("the room is empty"), 0),
                    [record] => return std::mem::take(record),
                    _ => (Record::faulty("write each room as an item of its own, starting with `- `"), 0),
                }
            }
            Err(ParseFailure::Syntax(error)) => (Record::faulty(error.message), error.at),
            Err(ParseFailure::Limit(limit)) => (Record::aborted(limit.into()), 0),
        };
        let id =
            lines(text).find_map(|line| line.trim_start_matches([' ', '-']).strip_prefix("id:")).unwrap_or_default();
        Record { lines_down: line_breaks(&text.as_bytes()[..at]), ..fault }
            .with("id", id.trim().trim_matches(['"', '\'']))
    }
}

/// Parses text that is not a single room, so that a failure is an error of the whole file.
pub(super) fn parse(
    text: &str,
    earlier: &Anchors,
    limits: &Limits,
    dialect: &Dialect,
) -> Result<ParsedPart, FileError> {
    part::parse(text, earlier, &limits.begin()).map_err(|failure| match failure {
        ParseFailure::Syntax(error) => (error.message, error.at),
        ParseFailure::Limit(limit) => dialect.past(limit),
    })
}

/// Returns whether a value beside `rooms` is a list of more rooms.
fn lists_rooms(value: &Node, dialect: &Dialect) -> bool {
    let is_room = |item: &Node| match &item.value {
        Yaml::Map(entries) => entries.iter().any(|(key, _)| dialect.gives_cells(key.text().unwrap_or_default())),
        _ => false,
    };
    matches!(&value.value, Yaml::List(items) if items.iter().any(is_room))
}

fn one_or_many(node: Node) -> Vec<Node> {
    if let Yaml::List(items) = node.value { items } else { vec![node] }
}

fn is_key(key: &Node, name: &str) -> bool {
    key.text().is_some_and(|key| field_key(key) == name)
}

/// Returns the rooms of a part that is not a list item. `is_beside_rooms` says that the document has a list of rooms
/// outside this part.
pub(super) fn of_document(
    source: &str,
    part: ParsedPart,
    is_beside_rooms: bool,
    dialect: &Dialect,
) -> Result<Vec<Record<'static>>, FileError> {
    let mut rooms = Vec::new();
    for document in part.documents {
        let is_rooms =
            |(key, value): &(Node, Node)| is_key(key, "rooms") && matches!(value.value, Yaml::List(_) | Yaml::Map(_));
        match document.value {
            Yaml::Map(entries) if is_beside_rooms || entries.iter().any(is_rooms) => {
                // A room's field may appear beside `rooms` only in order to define an anchor.
                let is_anchored = |key: &Node| lines(&source[key.at..]).next().is_some_and(|line| line.contains(" &"));
                for (key, value) in entries.iter().filter(|entry| !is_rooms(entry)) {
                    let name = key.text().unwrap_or_default();
                    if !is_anchored(key) {
                        dialect.check_beside_rooms(name).map_err(|cause| (cause, key.at))?;
                    }
                    // A list of templates has an anchor on it or on its first item.
                    let is_template =
                        || is_anchored(key) || source[value.at..].trim_start_matches(['-', '[', ' ']).starts_with('&');
                    if lists_rooms(value, dialect) && !is_template() {
                        dialect.check_second_list(name).map_err(|cause| (cause, key.at))?;
                    }
                }
                for (_, value) in entries.into_iter().filter(is_rooms) {
                    rooms.extend(unpack_rooms(value, 1, dialect)?);
                }
            }
            Yaml::Null => {}
            _ if is_beside_rooms => return Err(("this line is indented unlike the rooms around it".to_owned(), 0)),
            _ => rooms.extend(unpack_rooms(document, 0, dialect)?),
        }
    }
    rooms.retain(|(_, room)| !matches!(room.value, Yaml::Null));
    let (names, rooms): (Vec<_>, Vec<_>) = rooms.into_iter().unzip();
    let records = RecordBuilder { source, comments: &part.comments, dialect }.records(rooms);
    Ok(records.into_iter().zip(names).map(|(record, name)| record.named(name)).collect())
}

/// The offset of a node's key, and the node. The offset is kept because a comment between the two may have swallowed a
/// row.
type KeyedNode<'a> = (usize, &'a Node);

impl Tree for KeyedNode<'_> {
    fn entries(self) -> Option<Vec<(String, Self)>> {
        let Yaml::Map(entries) = &self.1.value else { return None };
        Some(entries.iter().map(|(key, value)| (key.text().unwrap_or_default().to_owned(), (key.at, value))).collect())
    }

    fn items(self) -> Option<Vec<Self>> {
        let Yaml::List(items) = &self.1.value else { return None };
        Some(items.iter().map(|item| (item.at.saturating_sub(1), item)).collect())
    }

    fn text(self) -> Option<String> {
        self.1.text().map(str::to_owned)
    }
}

/// Returns the rooms that a value holds, each with its name if it has one, or else the value itself. `depth` is the
/// number of maps that enclose the value.
fn unpack_rooms(value: Node, depth: usize, dialect: &Dialect) -> Result<Vec<(Option<String>, Node)>, FileError> {
    let is_map = matches!(value.value, Yaml::Map(_));
    let found = if is_map { rooms_in((value.at, &value), dialect, depth) } else { Ok(None) };
    let Some(rooms) = found.map_err(|(cause, (at, _))| (cause, at))? else {
        return Ok(one_or_many(value).into_iter().map(|room| (None, room)).collect());
    };
    let as_room = |(at, room): KeyedNode| match room.value {
        Yaml::Map(_) | Yaml::Null => room.clone(),
        _ => Node { value: Yaml::Map(vec![(Node { at, ..Node::plain("grid") }, room.clone())]), at },
    };
    Ok(rooms.into_iter().map(|(name, room)| (name, as_room(room))).collect())
}

/// Reads the rooms under a rule's key `examples`.
pub(crate) fn examples(source: &str, dialect: &Dialect) -> Result<Vec<Record<'static>>, String> {
    // A rule file has its own size limit, so the limits on a room do not apply.
    let ParsedPart { documents, comments, .. } =
        parse(source, &Anchors::new(), &Limits::default(), dialect).map_err(|(cause, _)| cause)?;
    let mut entries = documents
        .into_iter()
        .flat_map(|document| if let Yaml::Map(entries) = document.value { entries } else { Vec::new() });
    let Some((key, list)) = entries.find(|(key, _)| key.text() == Some("examples")) else { return Ok(Vec::new()) };
    let end = entries.next().map(|(next, _)| next.at).filter(|&next| next > key.at).unwrap_or(source.len());
    let comments = &comments[..comments.partition_point(|comment| comment.start < end)];
    let mut rooms = one_or_many(list);
    rooms.retain(|room| !matches!(room.value, Yaml::Null));
    Ok(RecordBuilder { source, comments, dialect }.records(rooms))
}

struct RecordBuilder<'a> {
    source: &'a str,
    comments: &'a [Range<usize>],
    dialect: &'a Dialect,
}

impl RecordBuilder<'_> {
    /// Converts each room into a record, whose `lines_down` counts from the start of the source.
    fn records(&self, rooms: Vec<Node>) -> Vec<Record<'static>> {
        let mut records = Vec::with_capacity(rooms.len());
        let mut counted = 0;
        let mut lines_down = 0;
        let mut rooms = rooms.into_iter().peekable();
        while let Some(room) = rooms.next() {
            let begins = room.at.max(counted);
            lines_down += line_breaks(&self.source.as_bytes()[counted..begins]);
            counted = begins;
            let end = rooms.peek().map_or(self.source.len(), |next| next.at);
            records.push(Record { lines_down, ..self.record(room, end) });
        }
        records
    }

    /// Converts one room into a record. `end` is an offset at or after the end of the room's text.
    fn record(&self, room: Node, end: usize) -> Record<'static> {
        let Yaml::Map(entries) = room.value else {
            let found = room.describe();
            return Record::faulty(format!("expected a room, which is a map with a `grid`, but found {found}"));
        };
        let lost = self.lost_cells(&entries, end);
        let mut record = Record::default();
        for (key, value) in entries {
            let name = if let Yaml::Scalar { text, .. } = key.value { text } else { String::new() };
            match value.value {
                Yaml::Map(expected) if field_key(&name) == "expect" => {
                    for (column, value) in expected {
                        self.add_field(&mut record, format!("expect_{}", column.text().unwrap_or_default()), value);
                    }
                }
                Yaml::Scalar { text, plain: true } if text == "~" && field_key(&name) != "grid" => {
                    record.push(name, Field::default())
                }
                _ => self.add_field(&mut record, name, value),
            }
        }
        if let Some(cause) = lost {
            record.refuse(cause);
        }
        record
    }

    /// Returns an error message if a comment has swallowed part of a grid.
    fn lost_cells(&self, entries: &[(Node, Node)], end: usize) -> Option<String> {
        if self.comments.is_empty() {
            return None;
        }
        let mut key_starts: Vec<_> = entries.iter().map(|(key, _)| key.at).collect();
        key_starts.sort_unstable();
        let holds_rows =
            |(key, value): &&(Node, Node)| is_key(key, "grid") || value.text().is_some_and(|text| text.contains('\n'));
        // A value that came from an alias has no text here to check.
        let is_written_here =
            |(key, value): &&(Node, Node)| key.at < value.at && !self.source[value.at..].starts_with('*');
        entries.iter().filter(holds_rows).filter(is_written_here).find_map(|(key, value)| {
            let next_key = key_starts.get(key_starts.partition_point(|&at| at <= key.at)).map_or(end, |&next| next);
            let [first, last] = [key.at, next_key].map(|at| self.comments.partition_point(|comment| comment.start < at));
            let lost = lost_cells(self.source, self.comments.get(first..last)?, value, self.dialect)?;
            Some(format!(
                "YAML reads {} as a comment: put quotes around each row, or write the rows under `{}: |`, equally indented",
                quoted(lost),
                key.text().unwrap_or_default()
            ))
        })
    }

    fn add_field(&self, record: &mut Record, name: String, value: Node) {
        let field = match value.value {
            Yaml::Null => Field::default(),
            Yaml::Scalar { text, plain } => Field { is_json: plain && is_json_literal(&text), text: text.into() },
            _ => {
                let mut json = String::new();
                let is_used = || self.dialect.is_named(&name) || field_key(&name).starts_with("expect_");
                if let Some(lost) = to_json(&value, &mut json)
                    && (self.dialect.is_read(&name) || lost == TAGGED && is_used())
                    && !self.dialect.is_ignored(&name)
                {
                    record.refuse(format!("{} has {lost}", quoted(&name)));
                }
                Field { text: json.into(), is_json: true }
            }
        };
        record.push(name, field);
    }
}

const TAGGED: &str =
    "text that starts with `!`, which YAML reads as a tag; remove the tag, or put quotes around the text";

fn is_json_literal(text: &str) -> bool {
    let may_be_number = || text.len() < 19 && text.starts_with(|first: char| first == '-' || first.is_ascii_digit());
    matches!(text, "true" | "false") || may_be_number() && text.parse::<serde_json::Number>().is_ok()
}

fn push_string(text: &str, json: &mut String) {
    let needs_escapes =
        text.bytes().fold(false, |needs, byte| needs | (byte < b' ') | (byte == b'"') | (byte == b'\\'));
    if needs_escapes { *json += &serde_json::Value::from(text).to_string() } else { json.extend(["\"", text, "\""]) }
}

/// Appends the node to `json`. Returns a description of what YAML dropped from the value, if anything.
fn to_json(node: &Node, json: &mut String) -> Option<&'static str> {
    let mut lost = None;
    match &node.value {
        Yaml::Scalar { text, plain: true } if is_json_literal(text) => *json += text,
        Yaml::Scalar { text, .. } => push_string(text, json),
        Yaml::Null => {
            *json += "null";
            lost =
                Some("an empty item, or one that starts with `#`, which YAML reads as a comment; put quotes around it");
        }
        Yaml::Tagged(_) => {
            *json += "null";
            lost = Some(TAGGED);
        }
        Yaml::List(items) => {
            json.push('[');
            for (at, item) in items.iter().enumerate() {
                if at > 0 {
                    json.push(',');
                }
                lost = to_json(item, json).or(lost);
            }
            json.push(']');
        }
        Yaml::Map(entries) => {
            json.push('{');
            for (at, (key, value)) in entries.iter().enumerate() {
                if at > 0 {
                    json.push(',');
                }
                push_string(key.text().unwrap_or_default(), json);
                json.push(':');
                lost = to_json(value, json).or(lost);
            }
            json.push('}');
        }
    }
    lost
}

//! YAML: a list of rooms, a map with one under `rooms`, one room, or a stream of these.
//!
//! The parser holds all that it is given, so a large file is cut into rooms by indentation before it sees them.

use super::Dialect;
use super::cut::{Broken, Cut, Cutter, Decoder, Opened, first_line};
use super::json;
use super::record::{Field, Record};
use crate::room::field_key;
use crate::text::{line_breaks, quoted};
use crate::yaml::{self, Node, Yaml};

/// Up to this size a file is parsed whole, so that anchors work from room to room.
pub(super) const WHOLE_FILE: usize = 1 << 20;

pub(super) fn open(head: &[u8], at_end: bool, dialect: &Dialect) -> Result<Opened, Broken> {
    let mut content = head
        .split(|&byte| byte == b'\n')
        .map(<[u8]>::trim_ascii)
        .filter(|line| !line.is_empty() && !line.starts_with(b"#") && *line != b"---");
    let decoder = Rooms { is_small: at_end, dialect: dialect.clone() };
    let opened = match content.next() {
        Some([b'[' | b'{', ..]) => Opened::new(json::Values::new(dialect, true), decoder),
        _ => Opened::new(Items { in_list: false, dialect: dialect.clone() }, decoder),
    };
    let Some(source) = std::str::from_utf8(head).ok().filter(|_| at_end) else { return Ok(opened) };
    match yaml::documents(source) {
        Ok(documents) => Ok(Opened { skip: head.len(), parsed: records(source, &documents, dialect)?, ..opened }),
        Err(error) if error.message.contains("limit") => Err((error.message, error.at)),
        // Room by room, the fault may spoil only one.
        Err(_) => Ok(opened),
    }
}

/// The rooms of parsed documents.
fn records(source: &str, documents: &[Node], dialect: &Dialect) -> Result<Vec<Record<'static>>, Broken> {
    let mut rooms = Vec::new();
    for document in documents.iter().filter(|document| !matches!(document.value, Yaml::Null)) {
        let entries = if let Yaml::Map(entries) = &document.value { &entries[..] } else { &[] };
        let is_rooms = |(key, value): &&(Node, Node)| {
            key.text().is_some_and(|key| field_key(key) == "rooms")
                && matches!(value.value, Yaml::List(_) | Yaml::Map(_))
        };
        let mut lists = entries.iter().filter(is_rooms).peekable();
        if lists.peek().is_none() {
            rooms.extend(document.one_or_many());
            continue;
        }
        // Beside `rooms`, a field's name is fine only as the home of an anchor.
        let is_anchored = |key: &Node| source[key.at..].lines().next().is_some_and(|line| line.contains(" &"));
        for (key, _) in entries.iter().filter(|(key, _)| !is_anchored(key)) {
            dialect.check_beside_rooms(key.text().unwrap_or_default()).map_err(|cause| (cause, key.at))?;
        }
        rooms.extend(lists.flat_map(|(_, list)| list.one_or_many()));
    }
    Ok(rooms_to_records(source, &rooms))
}

/// Each record's `lines_down` counts from the start of `source`.
pub(crate) fn rooms_to_records(source: &str, rooms: &[&Node]) -> Vec<Record<'static>> {
    let (mut counted, mut lines) = (0, 0);
    let convert = |(position, room): (usize, &&Node)| {
        if room.at < counted {
            (counted, lines) = (0, 0);
        }
        lines += line_breaks(&source.as_bytes()[counted..room.at]);
        counted = room.at;
        let end = rooms.get(position + 1).map(|next| next.at).filter(|&next| next > room.at).unwrap_or(source.len());
        Record { lines_down: lines, ..record(source, room, end) }
    };
    let is_empty_item = |room: &Node| matches!(room.value, Yaml::Null) && yaml::comment_after(source, room).is_none();
    rooms.iter().enumerate().filter(|(_, room)| !is_empty_item(room)).map(convert).collect()
}

/// `end` is where the room's text ends, or somewhere after.
fn record(source: &str, room: &Node, end: usize) -> Record<'static> {
    let Yaml::Map(entries) = &room.value else {
        return Record::faulty(format!("expected a room, which is a map with a `grid`, but found {}", room.describe()));
    };
    let mut record = Record::default();
    for (key, value) in entries {
        let name = key.text().unwrap_or_default();
        let is_grid = field_key(name) == "grid";
        if let (Yaml::Map(expected), "expect") = (&value.value, field_key(name).as_str()) {
            for (column, value) in expected {
                add_field(&mut record, &format!("expect_{}", column.text().unwrap_or_default()), value);
            }
            continue;
        }
        let is_tilde = matches!(&value.value, Yaml::Scalar { text, plain: true } if text == "~");
        add_field(&mut record, name, if is_tilde && !is_grid { &Node { value: Yaml::Null, at: 0 } } else { value });
        let holds_rows = is_grid || value.text().is_some_and(|text| text.contains('\n'));
        let next_key = entries.iter().map(|(key, _)| key.at).filter(|&at| at > key.at).min();
        let written = source
            .get(key.at + name.len()..next_key.unwrap_or(end))
            .filter(|_| holds_rows && key.at >= room.at && value.at >= key.at);
        if let Some(dropped) = written.and_then(|written| yaml::dropped_cells(written.split("\n---").next()?, value)) {
            record.fault = Some(format!(
                "YAML reads {} as a comment: put quotes around each row, or write the rows under `{name}: |`, equally indented",
                quoted(dropped)
            ));
        }
    }
    record
}

fn add_field(record: &mut Record, name: &str, value: &Node) {
    let mut json = String::new();
    let field = match &value.value {
        Yaml::Null => Field::default(),
        Yaml::Scalar { text, plain } => Field { text: text.clone().into(), is_json: *plain && is_json_literal(text) },
        _ => {
            let is_room_field = crate::room::FIELDS.contains(&field_key(name).as_str());
            if let Some(lost) = to_json(value, &mut json).filter(|_| is_room_field) {
                record.fault = Some(format!("{} has {lost}; put quotes around it", quoted(name)));
            }
            Field { text: json.into(), is_json: true }
        }
    };
    record.push(name, field);
}

fn is_json_literal(text: &str) -> bool {
    matches!(text, "true" | "false") || text.len() < 19 && text.parse::<serde_json::Number>().is_ok()
}

/// Returns what YAML dropped from the value, if anything.
fn to_json(node: &Node, json: &mut String) -> Option<&'static str> {
    let string = |text: &str| serde_json::Value::from(text).to_string();
    let mut lost = None;
    match &node.value {
        Yaml::Scalar { text, plain } => {
            *json += &if *plain && is_json_literal(text) { text.clone() } else { string(text) }
        }
        Yaml::Null => {
            (*json, lost) = (
                std::mem::take(json) + "null",
                Some("an empty item, or one that starts with `#`, which YAML reads as a comment"),
            )
        }
        Yaml::Tagged(_) => {
            (*json, lost) =
                (std::mem::take(json) + "null", Some("text that starts with `!`, which YAML reads as a tag"))
        }
        Yaml::List(items) => {
            json.push('[');
            for (at, item) in items.iter().enumerate() {
                json.extend((at > 0).then_some(','));
                lost = to_json(item, json).or(lost);
            }
            json.push(']');
        }
        Yaml::Map(entries) => {
            json.push('{');
            for (at, (key, value)) in entries.iter().enumerate() {
                *json += &format!("{}{}:", if at > 0 { "," } else { "" }, string(key.text().unwrap_or_default()));
                lost = to_json(value, json).or(lost);
            }
            json.push('}');
        }
    }
    lost
}

/// Cuts block YAML at list items and at `---`.
struct Items {
    /// Whether this document has had a list of rooms, so that its other keys are not a room.
    in_list: bool,
    dialect: Dialect,
}

fn indent(line: &[u8]) -> usize {
    line.iter().take_while(|&&byte| byte == b' ').count()
}

fn is_marker(line: &[u8]) -> bool {
    (line.starts_with(b"---") || line.starts_with(b"...")) && line.get(3).is_none_or(u8::is_ascii_whitespace)
}

fn is_remark(line: &[u8]) -> bool {
    matches!(line.trim_ascii_start(), [] | [b'#', ..])
}

fn opens_rooms(line: &[u8]) -> bool {
    line.split_at_checked(6).is_some_and(|(key, rest)| key.eq_ignore_ascii_case(b"rooms:") && is_remark(rest))
}

impl Cutter for Items {
    fn cut(&mut self, bytes: &[u8], at_end: bool) -> Result<Cut, Broken> {
        let Some(first) = first_line(bytes, at_end) else { return Ok(Cut::More) };
        if is_marker(first) {
            self.in_list = false;
            return Ok(Cut::Skip(3));
        }
        if is_remark(first) || first.starts_with(b"%") || opens_rooms(first) {
            self.in_list |= opens_rooms(first);
            return Ok(Cut::Skip(first.len()));
        }
        let depth = indent(first);
        let is_item = matches!(first[depth..], [b'-'] | [b'-', b' ' | b'\r' | b'\n', ..]);
        let mut end = first.len();
        let is_beside_rooms = loop {
            let Some(line) = first_line(&bytes[end..], at_end) else { return Ok(Cut::More) };
            let closes_bracket = matches!(line.trim_ascii_start(), [b']' | b'}', ..]);
            if line.is_empty()
                || is_marker(line)
                || opens_rooms(line)
                || is_item && indent(line) <= depth && !is_remark(line) && !closes_bracket
            {
                break !is_item && (self.in_list || opens_rooms(line));
            }
            end += line.len();
        };
        if !is_beside_rooms {
            return Ok(Cut::Record(0..end, end));
        }
        for line in String::from_utf8_lossy(&bytes[..end]).lines().filter(|line| !line.contains(" &")) {
            let key = line.split(':').next().filter(|key| !key.starts_with(' ')).unwrap_or_default();
            self.dialect.check_beside_rooms(key).map_err(|cause| (cause, 0))?;
            if key.trim_start().starts_with("- ") && depth > 0 {
                return Err(("this line is indented unlike the rooms around it".to_owned(), 0));
            }
        }
        if depth > 0 {
            Err(("this line is indented unlike the rooms around it".to_owned(), 0))
        } else {
            Ok(Cut::Skip(end))
        }
    }
}

struct Rooms {
    is_small: bool,
    dialect: Dialect,
}

impl Decoder for Rooms {
    fn decode<'a>(&'a self, text: &'a str) -> Record<'a> {
        let parsed = yaml::documents(text).map_err(|error| (error.message, error.at));
        let (cause, at) = match parsed.and_then(|documents| records(text, &documents, &self.dialect)) {
            Ok(mut records) if records.len() <= 1 => {
                return records.pop().unwrap_or_else(|| Record::faulty("the room is empty"));
            }
            Ok(_) => ("write each room as an item of its own, starting with `- `".to_owned(), 0),
            Err((cause, at)) if cause.contains("unknown anchor") => {
                let when = if self.is_small { "once the file has no other fault" } else { "in files of up to 1 MiB" };
                (
                    format!(
                        "an alias has no anchor in its room; anchors work from room to room only {when}. Quote a row that starts with `*`"
                    ),
                    at,
                )
            }
            Err(broken) => broken,
        };
        let id =
            text.lines().find_map(|line| line.trim_start_matches([' ', '-']).strip_prefix("id:")).unwrap_or_default();
        Record { lines_down: line_breaks(&text.as_bytes()[..at]), ..Record::faulty(cause) }
            .with("id", id.trim().trim_matches(['"', '\'']))
    }
}

//! YAML: a list of rooms, a map with one under `rooms`, one room, or a stream of these.
//!
//! The parser holds all that it is given, so a large file is cut into rooms by indentation before it sees them.

use super::cut::{Broken, Cut, Cutter, Decoder, Opened, first_line};
use super::dialect::Dialect;
use super::json;
use super::record::{Field, Record};
use crate::room::field_key;
use crate::text::{line_breaks, quoted};
use crate::yaml::{self, Fault, Node, Yaml};

/// Up to this size a file is parsed whole, so that anchors work from room to room.
pub(super) const WHOLE_FILE: usize = 1 << 20;

pub(super) fn open(head: &[u8], at_end: bool, dialect: &Dialect) -> Result<Opened, Broken> {
    let items =
        Items { in_list: false, in_flow: false, flow: json::Values::new(dialect, true), dialect: dialect.clone() };
    let opened = Opened::new(items, Rooms { is_small: at_end, dialect: dialect.clone() });
    let Some(source) = std::str::from_utf8(head).ok().filter(|_| at_end) else { return Ok(opened) };
    match yaml::documents(source) {
        Ok(documents) => Ok(Opened { skip: head.len(), parsed: records(source, &documents, dialect)?, ..opened }),
        Err(error) if error.fault == Fault::PastLimit => Err((error.message, error.at)),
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
    let mut key_starts: Vec<_> = entries.iter().map(|(key, _)| key.at).collect();
    key_starts.sort_unstable();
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
        let next_key = key_starts.get(key_starts.partition_point(|&at| at <= key.at)).copied();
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
    /// Whether a bracket is open, so that `flow` does the cutting.
    in_flow: bool,
    flow: json::Values,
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

/// What follows the key `rooms` and its anchor, if `text` starts with that key.
fn after_rooms_key(text: &[u8]) -> Option<&[u8]> {
    fn unquoted(text: &[u8]) -> &[u8] {
        if let [b'"' | b'\'', rest @ ..] = text { rest } else { text }
    }
    let (key, rest) = unquoted(&text[indent(text)..]).split_at_checked(5)?;
    let rest = unquoted(key.eq_ignore_ascii_case(b"rooms").then_some(rest)?);
    let rest = rest[indent(rest)..].strip_prefix(b":")?;
    let rest = &rest[indent(rest)..];
    let anchor = rest.iter().take_while(|byte| rest[0] == b'&' && !byte.is_ascii_whitespace()).count();
    Some(&rest[anchor..])
}

/// Whether the key `rooms` is here, with its list in brackets or on the lines below.
fn opens_rooms(line: &[u8]) -> bool {
    after_rooms_key(line).is_some_and(|rest| is_remark(rest) || rest.trim_ascii_start().starts_with(b"["))
}

impl Items {
    /// Checks the keys that stand beside `rooms`. Anything else here could hide rooms, which must not go missing.
    fn check_beside_rooms(&self, bytes: &[u8]) -> Result<(), Broken> {
        let text = String::from_utf8_lossy(bytes);
        for line in text.lines().filter(|line| !line.contains(" &") && !line.starts_with(' ')) {
            let key = line.split(':').next().unwrap_or_default().trim_matches(['"', '\'']);
            self.dialect.check_beside_rooms(key).map_err(|cause| (cause, 0))?;
        }
        let is_map = || match yaml::documents(&text) {
            Ok(documents) => Ok(documents.iter().all(|document| matches!(document.value, Yaml::Map(_)))),
            Err(error) if error.fault == Fault::UnknownAnchor => Ok(true),
            Err(error) => Err((error.message, error.at.min(bytes.len()))),
        };
        match bytes[indent(bytes)] {
            b'\t' => Err(("this line is indented with a tab, but YAML takes only spaces".to_owned(), 0)),
            _ if self.in_list && indent(bytes) > 0 || !is_map()? => {
                Err(("this line is indented unlike the rooms around it".to_owned(), 0))
            }
            _ => Ok(()),
        }
    }
}

impl Cutter for Items {
    fn finish(&self) -> Result<(), String> {
        self.flow.finish()
    }

    fn cut(&mut self, bytes: &[u8], at_end: bool) -> Result<Cut, Broken> {
        if self.in_flow {
            let cut = self.flow.cut(bytes, at_end)?;
            self.in_flow = matches!(cut, Cut::More) || !self.flow.is_at_top();
            return Ok(cut);
        }
        // These two come before looking for the line's end, since brackets may put a whole file on one line.
        if is_marker(bytes) && (at_end || bytes.len() > 3) {
            self.in_list = false;
            return Ok(Cut::Skip(3));
        }
        let value = after_rooms_key(bytes).unwrap_or(bytes);
        if let bracketed @ [b'[' | b'{', ..] = &value[indent(value)..] {
            self.in_list |= value.len() < bytes.len();
            self.in_flow = true;
            return Ok(Cut::Skip(bytes.len() - bracketed.len()));
        }
        let Some(first) = first_line(bytes, at_end) else { return Ok(Cut::More) };
        if is_remark(first) || first.starts_with(b"%") || opens_rooms(first) {
            self.in_list |= opens_rooms(first);
            return Ok(Cut::Skip(first.len()));
        }
        let depth = indent(first);
        let is_item = matches!(first[depth..], [b'-'] | [b'-', b' ' | b'\r' | b'\n', ..]);
        let mut end = first.len();
        let is_beside_rooms = loop {
            let rest = &bytes[end..];
            let is_rooms = |line| indent(line) <= depth && opens_rooms(line);
            let Some(line) =
                first_line(rest, at_end).or(Some(rest).filter(|&rest| is_rooms(rest) && rest.contains(&b'[')))
            else {
                return Ok(Cut::More);
            };
            let closes_bracket = matches!(line.trim_ascii_start(), [b']' | b'}', ..]);
            if line.is_empty()
                || is_marker(line)
                || is_rooms(line)
                || is_item && indent(line) <= depth && !is_remark(line) && !closes_bracket
            {
                break !is_item && (self.in_list || is_rooms(line));
            }
            end += line.len();
        };
        if !is_beside_rooms {
            return Ok(Cut::Record(0..end, end));
        }
        self.check_beside_rooms(&bytes[..end]).map(|()| Cut::Skip(end))
    }
}

struct Rooms {
    is_small: bool,
    dialect: Dialect,
}

impl Decoder for Rooms {
    fn decode<'a>(&'a self, text: &'a str) -> Record<'a> {
        let (cause, at) = match yaml::documents(text).map(|documents| records(text, &documents, &self.dialect)) {
            Ok(Ok(mut records)) if records.len() <= 1 => {
                return records.pop().unwrap_or_else(|| Record::faulty("the room is empty"));
            }
            Ok(Ok(_)) => ("write each room as an item of its own, starting with `- `".to_owned(), 0),
            Ok(Err(broken)) => broken,
            Err(error) if error.fault == Fault::UnknownAnchor => {
                let when = if self.is_small { "once the file has no other fault" } else { "in files of up to 1 MiB" };
                let cause = format!(
                    "an alias has no anchor in its room; anchors work from room to room only {when}. Quote a row that starts with `*`"
                );
                (cause, error.at)
            }
            Err(error) => (error.message, error.at),
        };
        let id =
            text.lines().find_map(|line| line.trim_start_matches([' ', '-']).strip_prefix("id:")).unwrap_or_default();
        Record { lines_down: line_breaks(&text.as_bytes()[..at]), ..Record::faulty(cause) }
            .with("id", id.trim().trim_matches(['"', '\'']))
    }
}

//! JSON and JSON Lines: the same shapes as YAML. Lists stay as text, which is how a room's fields read them anyway.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::containers::{Tree, rooms_in};
use super::cut::{Broken, Cut, Cutter, Decoder};
use super::dialect::Dialect;
use super::record::{Field, MAX_FIELDS, Record, too_many_fields};
use crate::base::text::{line_breaks, lines};
use crate::base::yaml::MAX_DEPTH;
use crate::language::room::field_key;

/// Enough of a list to see its first cell.
const MATRIX_PEEK: usize = 4096;

/// Cuts at the ends of bracketed values.
pub(super) struct Values {
    within: Within,
    dialect: Arc<Dialect>,
}

#[derive(Clone, Copy, PartialEq)]
enum Within {
    Top,
    List,
    /// In the list under a map's `rooms`.
    Rooms,
    AfterRooms,
}

enum Scanned {
    /// With whether a key has shown it to be a room.
    End(usize, bool),
    /// The list under `rooms` opens just before this byte.
    Rooms(usize),
    More,
}

impl Values {
    pub fn new(dialect: &Arc<Dialect>) -> Self {
        Self { within: Within::Top, dialect: dialect.clone() }
    }

    /// Whether the list that starts here is one grid, and not a list of rooms or of grids.
    fn is_matrix(&self, bytes: &[u8]) -> bool {
        let first = bytes[1..].trim_ascii_start();
        let Some(inner) = first.strip_prefix(b"[").map(<[u8]>::trim_ascii_start) else {
            return first.first().is_some_and(|byte| b"\"-tf".contains(byte) || byte.is_ascii_digit());
        };
        match serde_json::Deserializer::from_slice(inner).into_iter::<String>().next() {
            Some(Ok(symbol)) => symbol.chars().count() <= 1 || self.dialect.knows(&symbol),
            _ => !inner.starts_with(b"[") && !inner.starts_with(b"{") && !inner.starts_with(b"\""),
        }
    }

    /// Scans one value, or with `depth` 1, the rest of a map.
    fn scan(&self, bytes: &[u8], mut depth: usize) -> Result<Scanned, Broken> {
        let is_outermost = matches!(self.within, Within::Top | Within::AfterRooms);
        let mut at = 0;
        // The key last seen in the outermost map, and the first that is wrong there if the map has `rooms`.
        let mut key_start = depth ^ 1;
        let mut key = String::new();
        let mut misplaced = Ok(());
        // Whether that key's value is a list that begins with a map, and so may be more rooms.
        let mut lists_maps = false;
        let (mut previous, mut is_room) = (b',', false);
        while let Some(&byte) = bytes.get(at) {
            match byte {
                b'"' => loop {
                    let Some(found) = bytes.get(at + 1..).and_then(|rest| memchr::memchr2(byte, b'\\', rest)) else {
                        return Ok(Scanned::More);
                    };
                    at += 1 + found;
                    if bytes[at] == byte {
                        break;
                    }
                    at += 1;
                },
                b'[' if is_outermost && depth == 1 && key == "rooms" => {
                    return misplaced.map(|()| Scanned::Rooms(at + 1));
                }
                b'[' | b'{' if depth == MAX_DEPTH => {
                    return Err((format!("nesting is past the limit of {MAX_DEPTH} deep"), at));
                }
                b'[' | b'{' => {
                    lists_maps |= is_outermost && depth == 2 && byte == b'{' && previous == b'[';
                    depth += 1;
                }
                b']' | b'}' | b',' if depth == 0 => return Ok(Scanned::End(at.max(1), false)),
                b']' | b'}' if depth == 1 => {
                    return if self.within == Within::AfterRooms { misplaced } else { Ok(()) }
                        .map(|()| Scanned::End(at + 1, is_room));
                }
                b']' | b'}' => depth -= 1,
                b',' if depth == 1 => (key_start, lists_maps) = (at + 1, false),
                b':' if depth == 3 && lists_maps && misplaced.is_ok() => {
                    let before = bytes[..at].trim_ascii_end();
                    let inner =
                        before.iter().rposition(|byte| b"{,".contains(byte)).map_or(before, |gap| &before[gap + 1..]);
                    if inner.len() < 200 && self.dialect.gives_cells(&unquoted(inner)) {
                        misplaced = self.dialect.check_second_list(&key).map_err(|cause| (cause, key_start.min(at)));
                    }
                }
                b':' if depth == 1 && is_outermost && at - key_start.min(at) < 200 => {
                    key = field_key(&unquoted(&bytes[key_start.min(at)..at]));
                    is_room = is_room || self.dialect.marks_room(&key);
                    if misplaced.is_ok() {
                        misplaced = self.dialect.check_beside_rooms(&key).map_err(|cause| (cause, at));
                    }
                }
                _ => {}
            }
            previous = if byte.is_ascii_whitespace() { previous } else { byte };
            at += 1;
        }
        Ok(Scanned::More)
    }
}

impl Values {
    /// Cuts an object that is no room, and may hold some.
    fn open_map(&self, bytes: &[u8]) -> Result<Cut, Broken> {
        let whole = Cut::Record(0..bytes.len(), bytes.len());
        // Its text is copied, and so are its rooms.
        self.dialect.limits.begin().hold(3 * bytes.len()).map_err(|limit| self.dialect.past(limit))?;
        let text = String::from_utf8_lossy(bytes);
        let text = made_strict(&text).map_or(text, Cow::Owned);
        let Ok(map) = serde_json::from_str::<&RawValue>(&text) else { return Ok(whole) };
        let start = |value: &RawValue| value.get().as_ptr().addr() - text.as_ptr().addr();
        let rooms = rooms_in(map, &self.dialect, 0).map_err(|(cause, value)| (cause, start(value).min(bytes.len())))?;
        let Some(rooms) = rooms else { return Ok(whole) };
        let (mut records, mut counted, mut lines_down) = (Vec::new(), 0, 0);
        for (name, room) in rooms.into_iter().filter(|(_, room)| room.get() != "null") {
            lines_down += line_breaks(&text.as_bytes()[std::mem::replace(&mut counted, start(room))..start(room)]);
            records.push(Record { lines_down, ..Objects.decode(room.get()).to_static() }.named(name));
        }
        Ok(Cut::Made(records, bytes.len()))
    }
}

impl Tree for &RawValue {
    fn entries(self) -> Option<Vec<(String, Self)>> {
        self.get().starts_with('{').then(|| serde_json::from_str::<Members>(self.get()).ok()).flatten().map(|all| all.0)
    }

    fn items(self) -> Option<Vec<Self>> {
        self.get().starts_with('[').then(|| serde_json::from_str(self.get()).ok()).flatten()
    }

    fn text(self) -> Option<String> {
        self.get().starts_with('"').then(|| serde_json::from_str(self.get()).ok()).flatten()
    }
}

fn is_text(json: &str) -> bool {
    json.starts_with('"') && serde_json::from_str::<&RawValue>(json).is_ok()
}

fn unquoted(key: &[u8]) -> String {
    String::from_utf8_lossy(key).trim().trim_matches('"').to_owned()
}

impl Cutter for Values {
    fn cut(&mut self, bytes: &[u8], at_end: bool) -> Result<Cut, Broken> {
        let (within, used) = match (self.within, bytes[0]) {
            (within, byte) if byte.is_ascii_whitespace() || byte == b',' => (within, 1),
            (Within::Top, b'[') if bytes.len() < MATRIX_PEEK && !at_end => return Ok(Cut::More),
            (Within::Top, b'[') if !self.is_matrix(bytes) => (Within::List, 1),
            (Within::List, b']') => (Within::Top, 1),
            (Within::Rooms, b']') => (Within::AfterRooms, 1),
            (within, _) => match self.scan(bytes, (within == Within::AfterRooms).into())? {
                Scanned::More if !at_end => return Ok(Cut::More),
                Scanned::More if within == Within::Top => return Ok(Cut::Record(0..bytes.len(), bytes.len())),
                Scanned::More => return Err(("a bracket or quote is never closed".to_owned(), 0)),
                Scanned::Rooms(used) => (Within::Rooms, used),
                Scanned::End(used, _) if within == Within::AfterRooms => (Within::Top, used),
                Scanned::End(used, false) if within == Within::Top && bytes[0] == b'{' => {
                    return self.open_map(&bytes[..used]);
                }
                Scanned::End(used, _) => return Ok(Cut::Record(0..used, used)),
            },
        };
        self.within = within;
        Ok(Cut::Skip(used))
    }

    fn finish(&self) -> Result<(), String> {
        if self.within == Within::Top {
            Ok(())
        } else {
            Err("the file ends before its list of rooms is closed".to_owned())
        }
    }
}

/// An object's members in order, repeats included.
struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a room, which is an object with a `grid`")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
            if self.0.len() > MAX_FIELDS {
                return Err(serde::de::Error::custom(too_many_fields()));
            }
        }
        Ok(self)
    }
}

pub(super) struct Objects;

impl Decoder for Objects {
    fn decode<'a>(&'a self, text: &'a str) -> Record<'a> {
        let mut record = Record::default();
        if text.trim_start().starts_with('[') || is_text(text.trim()) {
            record.push("grid", field(text.trim()).unwrap_or_default());
        } else if let Err(error) = add_members(&mut record, "", text) {
            if let Some(strict) = made_strict(text) {
                return self.decode(&strict).to_static();
            }
            let cause: String = error.to_string().split(" at line ").take(1).flat_map(str::chars).take(200).collect();
            record.refuse(format!("not valid JSON for a room: {}", crate::base::text::printable(&cause)));
            record.lines_down = (error.line() as u64).saturating_sub(1).min(line_breaks(text.trim_end().as_bytes()));
        }
        record
    }
}

/// The text without `NaN` and `Infinity`, which Python writes though JSON has no such values. `None` if it has neither.
fn made_strict(text: &str) -> Option<String> {
    let mut strict = String::with_capacity(text.len());
    for (is_string, run) in runs(text) {
        let without = || run.replace("NaN", "null").replace("Infinity", r#""Infinity""#).replace(r#"-"I"#, r#""-I"#);
        strict += &if is_string { run.to_owned() } else { without() };
    }
    Some(strict).filter(|strict| strict != text)
}

/// JSON text as its strings, with their quotes, and what lies between them. True marks a string.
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

fn add_members<'a>(record: &mut Record<'a>, prefix: &str, object: &'a str) -> serde_json::Result<()> {
    for (name, value) in serde_json::from_str::<Members>(object)?.0 {
        match value.get() {
            json if json.starts_with('{') && prefix.is_empty() && field_key(&name) == "expect" => {
                add_members(record, "expect_", json)?
            }
            json => record.push(if prefix.is_empty() { name } else { format!("{prefix}{name}") }, field(json)?),
        }
    }
    Ok(())
}

fn field(json: &str) -> serde_json::Result<Field<'_>> {
    Ok(match json.as_bytes()[0] {
        b'n' => Field::default(),
        b'"' if !json.contains('\\') => Field::new(&json[1..json.len() - 1]),
        b'"' => Field::new(serde_json::from_str::<String>(json)?),
        // A line break can only be space between values, and a kept field must stay on its line.
        _ if memchr::memchr2(b'\n', b'\r', json.as_bytes()).is_some() => {
            Field { text: lines(json).map(str::trim).collect(), is_json: true }
        }
        _ => Field { text: Cow::Borrowed(json), is_json: true },
    })
}

/// Gives the record a field for each of these names, such as `metadata.grid`, that leads into one of its fields.
#[inline]
pub(super) fn lift_nested(record: &mut Record, paths: &[String]) {
    for path in paths {
        let position = |wanted: &str| record.names.iter().position(|name| field_key(name) == field_key(wanted));
        let mut names = path.split('.');
        let outer = names.next().and_then(position).filter(|_| position(path).is_none());
        let Some(outer) = outer.and_then(|at| record.fields.get(at)) else { continue };
        let inner = serde_json::from_str(&outer.text).ok().and_then(|outer| inside(outer, &names.collect::<Vec<_>>()));
        if let Some(Field { text, is_json }) = inner.as_ref().and_then(|json| field(json).ok()) {
            let lifted = Field { text: text.into_owned().into(), is_json };
            record.fields.resize_with(record.names.len(), Field::default);
            record.push(path.clone(), lifted);
        }
    }
}

/// The JSON that a path leads to. In a list, a number picks an item, and a name gives a list of that key of every item.
fn inside<'a>(value: &'a RawValue, path: &[&str]) -> Option<Cow<'a, str>> {
    let Some((wanted, rest)) = path.split_first() else { return Some(value.get().into()) };
    let member = |object: &'a RawValue| {
        inside(object.entries()?.into_iter().find(|(name, _)| field_key(name) == field_key(wanted))?.1, rest)
    };
    match (value.items(), wanted.parse::<usize>()) {
        (None, _) => member(value),
        (Some(items), Ok(place)) => inside(items.get(place)?, rest),
        (Some(items), Err(_)) => {
            Some(format!("[{}]", items.into_iter().map(member).collect::<Option<Vec<_>>>()?.join(",")).into())
        }
    }
}

//! JSON and JSON Lines: the same shapes as YAML. Lists stay as text, which is how a room's fields read them anyway.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::cut::{Broken, Cut, Cutter, Decoder};
use super::dialect::Dialect;
use super::record::{Field, Record};
use crate::room::field_key;
use crate::yaml::MAX_DEPTH;

/// Cuts at the ends of bracketed values. It serves YAML's flow style too.
pub(super) struct Values {
    within: Within,
    is_yaml: bool,
    dialect: Dialect,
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
    End(usize),
    /// The list under `rooms` opens just before this byte.
    Rooms(usize),
    More,
}

impl Values {
    pub fn new(dialect: &Dialect, is_yaml: bool) -> Self {
        Self { within: Within::Top, is_yaml, dialect: dialect.clone() }
    }

    /// Whether no list of rooms is open.
    pub fn is_at_top(&self) -> bool {
        self.within == Within::Top
    }

    /// Scans one value, or with `depth` 1, the rest of a map.
    fn scan(&self, bytes: &[u8], mut depth: usize) -> Result<Scanned, Broken> {
        let is_outermost = matches!(self.within, Within::Top | Within::AfterRooms);
        let (mut at, mut key_start, mut key, mut misplaced) = (0, depth ^ 1, String::new(), Ok(()));
        let mut previous = b',';
        while let Some(&byte) = bytes.get(at) {
            // In YAML, a quote just after one that closed is an escaped quote.
            let starts_value = || b"[{,:".contains(&previous) || byte == b'\'' && previous == byte;
            match byte {
                b'#' if self.is_yaml && bytes[..at].last().is_none_or(u8::is_ascii_whitespace) => {
                    let Some(length) = memchr::memchr(b'\n', &bytes[at..]) else { return Ok(Scanned::More) };
                    key_start = if key_start <= at && matches!(previous, b'{' | b',') && depth == 1 {
                        at + length
                    } else {
                        key_start
                    };
                    at += length;
                    continue;
                }
                b'"' | b'\'' if byte == b'"' && !self.is_yaml || self.is_yaml && starts_value() => loop {
                    let Some(found) = bytes.get(at + 1..).and_then(|rest| memchr::memchr2(byte, b'\\', rest)) else {
                        return Ok(Scanned::More);
                    };
                    at += 1 + found;
                    if bytes[at] == byte {
                        break;
                    }
                    at += usize::from(byte == b'"');
                },
                b'[' if is_outermost && depth == 1 && key == "rooms" => {
                    return misplaced.map(|()| Scanned::Rooms(at + 1));
                }
                b'[' | b'{' if depth == MAX_DEPTH => {
                    return Err((format!("nesting is past the limit of {MAX_DEPTH} deep"), at));
                }
                b'[' | b'{' => depth += 1,
                b']' | b'}' | b',' if depth == 0 => return Ok(Scanned::End(at.max(1))),
                b']' | b'}' if depth == 1 => {
                    return if self.within == Within::AfterRooms { misplaced } else { Ok(()) }
                        .map(|()| Scanned::End(at + 1));
                }
                b']' | b'}' => depth -= 1,
                b',' if depth == 1 => key_start = at + 1,
                b':' if depth == 1 && is_outermost && at - key_start.min(at) < 200 => {
                    key = field_key(
                        String::from_utf8_lossy(&bytes[key_start.min(at)..at]).trim().trim_matches(['"', '\'']),
                    );
                    misplaced =
                        misplaced.and_then(|()| self.dialect.check_beside_rooms(&key).map_err(|cause| (cause, at)));
                }
                _ => {}
            }
            previous = if byte.is_ascii_whitespace() { previous } else { byte };
            at += 1;
        }
        Ok(Scanned::More)
    }
}

impl Cutter for Values {
    fn cut(&mut self, bytes: &[u8], at_end: bool) -> Result<Cut, Broken> {
        let (within, used) = match (self.within, bytes[0]) {
            (within, b'#') if self.is_yaml => match super::cut::first_line(bytes, at_end) {
                Some(comment) => (within, comment.len()),
                None => return Ok(Cut::More),
            },
            (within, byte) if byte.is_ascii_whitespace() || byte == b',' => (within, 1),
            (Within::Top, b'[') => (Within::List, 1),
            (Within::List, b']') => (Within::Top, 1),
            (Within::Rooms, b']') => (Within::AfterRooms, 1),
            (within, _) => match self.scan(bytes, (within == Within::AfterRooms).into())? {
                Scanned::More if !at_end => return Ok(Cut::More),
                Scanned::More if within == Within::Top => return Ok(Cut::Record(0..bytes.len(), bytes.len())),
                Scanned::More => return Err(("a bracket or quote is never closed".to_owned(), 0)),
                Scanned::Rooms(used) => (Within::Rooms, used),
                Scanned::End(used) if within == Within::AfterRooms => (Within::Top, used),
                Scanned::End(used) => return Ok(Cut::Record(0..used, used)),
            },
        };
        self.within = within;
        Ok(Cut::Skip(used))
    }

    fn finish(&self) -> Result<(), String> {
        if self.is_at_top() { Ok(()) } else { Err("the file ends before its list of rooms is closed".to_owned()) }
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
        }
        Ok(self)
    }
}

pub(super) struct Objects;

impl Decoder for Objects {
    fn decode<'a>(&'a self, text: &'a str) -> Record<'a> {
        let mut record = Record::default();
        if let Err(error) = add_members(&mut record, "", text) {
            let cause: String = error.to_string().split(" at line ").take(1).flat_map(str::chars).take(200).collect();
            record.fault = Some(format!("not valid JSON for a room: {}", crate::text::printable(&cause)));
            record.lines_down =
                (error.line() as u64).saturating_sub(1).min(crate::text::line_breaks(text.trim_end().as_bytes()));
        }
        record
    }
}

fn add_members<'a>(record: &mut Record<'a>, prefix: &str, object: &'a str) -> serde_json::Result<()> {
    for (name, value) in serde_json::from_str::<Members>(object)?.0 {
        let json = value.get();
        let field = match json.as_bytes()[0] {
            b'{' if prefix.is_empty() && field_key(&name) == "expect" => {
                add_members(record, "expect_", json)?;
                continue;
            }
            b'n' => Field::default(),
            b'"' if !json.contains('\\') => Field::new(&json[1..json.len() - 1]),
            b'"' => Field::new(serde_json::from_str::<String>(json)?),
            // A line break can only be space between values, and a kept field must stay on its line.
            _ if json.contains('\n') => Field { text: json.lines().map(str::trim).collect(), is_json: true },
            _ => Field { text: Cow::Borrowed(json), is_json: true },
        };
        record.push(format!("{prefix}{name}"), field);
    }
    Ok(())
}

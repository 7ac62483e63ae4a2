//! Splits a JSON file into rooms, which are decoded later.
//!
//! A file may be larger than memory, so this steps through the outermost list or map itself, and lets `serde_json` find
//! the end of each value in it.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::value::RawValue;

use super::decoder::JsonDecoder;
use super::text::{to_strict_json, value_length};
use crate::base::text::line_breaks;
use crate::io::dataset::containers::{Tree, rooms_in};
use crate::io::dataset::cut::{Cut, Cutter, Decoder, FileError};
use crate::io::dataset::dialect::Dialect;
use crate::io::dataset::record::Record;
use crate::language::room::field_key;

/// The number of bytes of a list to read before deciding whether it is a grid. It is enough to reach the first cell.
const MATRIX_PEEK: usize = 4096;

pub(in crate::io::dataset) struct JsonCutter {
    within: Within,
    dialect: Arc<Dialect>,
}

/// The cutter's position in the structure of the file.
#[derive(Clone, Copy, PartialEq)]
enum Within {
    Top,
    List,
    /// The cutter is inside the list under a map's key `rooms`.
    Rooms,
    AfterRooms,
}

enum Scanned {
    /// The map ends just before this byte. The flag says whether one of its keys shows that it is a room.
    End(usize, bool),
    /// The list under `rooms` opens just before this byte.
    Rooms(usize),
    More,
}

impl JsonCutter {
    pub fn new(dialect: &Arc<Dialect>) -> Self {
        Self { within: Within::Top, dialect: dialect.clone() }
    }

    /// Returns whether the list that starts here is a single grid, as opposed to a list of rooms or of grids.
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

    /// Scans the members of the outermost map, from the byte `at`.
    ///
    /// The scan stops early at a list under `rooms`, so that those rooms can be streamed. It also watches for keys that
    /// must not appear beside `rooms`: a room's field, or a second list of rooms.
    fn scan_members(&self, bytes: &[u8], mut at: usize, at_end: bool) -> Result<Scanned, FileError> {
        let skip = |at: usize, separator: u8| {
            at + bytes[at..].iter().take_while(|&&byte| byte == separator || byte.is_ascii_whitespace()).count()
        };
        let end_of_value = |at: usize| match value_length(&bytes[at..], at_end) {
            Ok(length) => Ok(length.map(|length| at + length)),
            Err((cause, offset)) => Err((cause, at + offset)),
        };
        // `misplaced` holds the first error that applies if the map turns out to have `rooms`.
        let (mut misplaced, mut is_room) = (Ok(()), false);
        loop {
            let key_start = skip(at, b',');
            if bytes.get(key_start) == Some(&b'}') {
                if self.within == Within::AfterRooms {
                    misplaced?;
                }
                return Ok(Scanned::End(key_start + 1, is_room));
            }
            let Some(key_end) = end_of_value(key_start)? else { return Ok(Scanned::More) };
            let key = field_key(String::from_utf8_lossy(&bytes[key_start..key_end]).trim_matches('"'));
            let value_start = skip(key_end, b':');
            if key == "rooms" && bytes.get(value_start) == Some(&b'[') {
                return misplaced.map(|()| Scanned::Rooms(value_start + 1));
            }
            let Some(value_end) = end_of_value(value_start)? else { return Ok(Scanned::More) };
            is_room = is_room || self.dialect.marks_room(&key);
            if misplaced.is_ok() {
                misplaced =
                    self.check_beside_rooms(&key, &bytes[value_start..value_end]).map_err(|cause| (cause, key_start));
            }
            at = value_end;
        }
    }

    /// Checks that a member of the outermost map is neither a room's field nor a list of rooms.
    fn check_beside_rooms(&self, key: &str, value: &[u8]) -> Result<(), String> {
        self.dialect.check_beside_rooms(key)?;
        if !value.starts_with(b"[") {
            return Ok(());
        }
        let text = strict_text(value);
        let items: Vec<&RawValue> = serde_json::from_str(&text).unwrap_or_default();
        let mut members = items.into_iter().filter_map(Tree::entries).flatten();
        if members.any(|(name, _)| self.dialect.gives_cells(&name)) {
            self.dialect.check_second_list(key)
        } else {
            Ok(())
        }
    }

    /// Cuts an object that is not a room itself but may contain rooms.
    fn open_map(&self, bytes: &[u8]) -> Result<Cut, FileError> {
        let whole = Cut::Record(0..bytes.len(), bytes.len());
        // The budget must cover the text, a copy of it, and copies of its rooms.
        self.dialect.limits.begin().hold(3 * bytes.len()).map_err(|limit| self.dialect.past(limit))?;
        let text = strict_text(bytes);
        let Ok(map) = serde_json::from_str::<&RawValue>(&text) else { return Ok(whole) };
        let start = |value: &RawValue| value.get().as_ptr().addr() - text.as_ptr().addr();
        let rooms = rooms_in(map, &self.dialect, 0).map_err(|(cause, value)| (cause, start(value).min(bytes.len())))?;
        let Some(rooms) = rooms else { return Ok(whole) };
        let (mut records, mut counted, mut lines_down) = (Vec::new(), 0, 0);
        for (name, room) in rooms.into_iter().filter(|(_, room)| room.get() != "null") {
            lines_down += line_breaks(&text.as_bytes()[std::mem::replace(&mut counted, start(room))..start(room)]);
            records.push(Record { lines_down, ..JsonDecoder.decode(room.get()).to_static() }.named(name));
        }
        Ok(Cut::Decoded(records, bytes.len()))
    }
}

fn strict_text(bytes: &[u8]) -> Cow<'_, str> {
    let text = String::from_utf8_lossy(bytes);
    to_strict_json(&text).map_or(text, Cow::Owned)
}

impl Cutter for JsonCutter {
    fn cut(&mut self, bytes: &[u8], at_end: bool) -> Result<Cut, FileError> {
        let (within, used) = match (self.within, bytes[0]) {
            (within, byte) if byte.is_ascii_whitespace() || byte == b',' => (within, 1),
            (Within::Top, b'[') if bytes.len() < MATRIX_PEEK && !at_end => return Ok(Cut::More),
            (Within::Top, b'[') if !self.is_matrix(bytes) => (Within::List, 1),
            (Within::List, b']') => (Within::Top, 1),
            (Within::Rooms, b']') => (Within::AfterRooms, 1),
            (Within::Top, b'{') | (Within::AfterRooms, _) => {
                match self.scan_members(bytes, usize::from(self.within == Within::Top), at_end)? {
                    Scanned::More => return Ok(Cut::More),
                    Scanned::Rooms(used) => (Within::Rooms, used),
                    Scanned::End(used, _) if self.within == Within::AfterRooms => (Within::Top, used),
                    Scanned::End(used, true) => return Ok(Cut::Record(0..used, used)),
                    Scanned::End(used, false) => return self.open_map(&bytes[..used]),
                }
            }
            _ => return Ok(value_length(bytes, at_end)?.map_or(Cut::More, |used| Cut::Record(0..used, used))),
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

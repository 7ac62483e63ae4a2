//! Finds where each room of a JSON file ends, by matching brackets and quotes. The rooms are parsed later.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::value::RawValue;

use super::decoder::JsonDecoder;
use super::text::to_strict_json;
use crate::base::text::line_breaks;
use crate::base::yaml::MAX_DEPTH;
use crate::io::dataset::containers::rooms_in;
use crate::io::dataset::cut::{Cut, Cutter, Decoder, FileError};
use crate::io::dataset::dialect::Dialect;
use crate::io::dataset::record::Record;
use crate::language::room::field_key;

/// The number of bytes of a list to read before deciding whether it is a grid. It is enough to reach the first cell.
const MATRIX_PEEK: usize = 4096;

/// A cutter that ends each record where its brackets close.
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
    /// The value ends just before this byte. The flag says whether one of its keys shows that it is a room.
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

    /// Scans one value, or the rest of an open map if `depth` is 1.
    ///
    /// The scan stops early at a list under the outermost map's `rooms`, so that those rooms can be streamed. It also
    /// watches for keys that must not appear beside `rooms`: a room's field, or a second list of rooms.
    fn scan(&self, bytes: &[u8], mut depth: usize) -> Result<Scanned, FileError> {
        let is_outermost = matches!(self.within, Within::Top | Within::AfterRooms);
        let mut at = 0;
        // `key` is the latest key of the outermost map. `misplaced` holds the first error that applies if that map
        // turns out to have `rooms`.
        let mut key_start = depth ^ 1;
        let mut key = String::new();
        let mut misplaced = Ok(());
        // This is true if the value of `key` is a list that begins with a map, and so may hold more rooms.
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

    /// Cuts an object that is not a room itself but may contain rooms.
    fn open_map(&self, bytes: &[u8]) -> Result<Cut, FileError> {
        let whole = Cut::Record(0..bytes.len(), bytes.len());
        // The budget must cover the text, a copy of it, and copies of its rooms.
        self.dialect.limits.begin().hold(3 * bytes.len()).map_err(|limit| self.dialect.past(limit))?;
        let text = String::from_utf8_lossy(bytes);
        let text = to_strict_json(&text).map_or(text, Cow::Owned);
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

fn unquoted(key: &[u8]) -> String {
    String::from_utf8_lossy(key).trim().trim_matches('"').to_owned()
}

impl Cutter for JsonCutter {
    fn cut(&mut self, bytes: &[u8], at_end: bool) -> Result<Cut, FileError> {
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

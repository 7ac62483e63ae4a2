//! Decodes the JSON text of one room into a record.

use std::borrow::Cow;

use serde_json::value::RawValue;

use super::text::{cause, to_strict_json};
use super::tree::Members;
use crate::base::text::{line_breaks, lines};
use crate::io::dataset::cut::Decoder;
use crate::io::dataset::record::{Field, Record};
use crate::language::room::field_key;

/// A decoder for one room, which is either an object of fields or a bare grid.
pub(in crate::io::dataset) struct JsonDecoder;

impl Decoder for JsonDecoder {
    fn decode<'a>(&'a self, text: &'a str) -> Record<'a> {
        let mut record = Record::default();
        if text.trim_start().starts_with('[') || is_string_literal(text.trim()) {
            record.push("grid", field(text.trim()).unwrap_or_default());
        } else if let Err(error) = add_members(&mut record, "", text) {
            if let Some(strict) = to_strict_json(text) {
                return self.decode(&strict).to_static();
            }
            record.refuse(format!("not valid JSON for a room: {}", cause(&error)));
            record.lines_down = (error.line() as u64).saturating_sub(1).min(line_breaks(text.trim_end().as_bytes()));
        }
        record
    }
}

fn is_string_literal(json: &str) -> bool {
    json.starts_with('"') && serde_json::from_str::<&RawValue>(json).is_ok()
}

/// Adds an object's members to the record. The members of `expect` are flattened into `expect_NAME` fields.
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

pub(super) fn field(json: &str) -> serde_json::Result<Field<'_>> {
    Ok(match json.as_bytes()[0] {
        b'n' => Field::default(),
        b'"' if !json.contains('\\') => Field::new(&json[1..json.len() - 1]),
        b'"' => Field::new(serde_json::from_str::<String>(json)?),
        // A line break can only be whitespace between tokens. It is removed, because a field that is copied to the
        // results must fit on one line.
        _ if memchr::memchr2(b'\n', b'\r', json.as_bytes()).is_some() => {
            Field { text: lines(json).map(str::trim).collect(), is_json: true }
        }
        _ => Field { text: Cow::Borrowed(json), is_json: true },
    })
}

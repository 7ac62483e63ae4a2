//! Extracts the values that dotted paths, such as `metadata.grid`, name inside a record's JSON fields.

use std::borrow::Cow;

use serde_json::value::RawValue;

use super::decoder::field;
use crate::io::dataset::containers::Tree;
use crate::io::dataset::record::{Field, Record};
use crate::language::room::field_key;

/// Adds a field to the record for each path, such as `metadata.grid`, that leads into one of its fields.
#[inline]
pub(in crate::io::dataset) fn lift_nested(record: &mut Record, paths: &[String]) {
    for path in paths {
        let position = |wanted: &str| record.names.iter().position(|name| field_key(name) == field_key(wanted));
        let mut names = path.split('.');
        let outer = names.next().and_then(position).filter(|_| position(path).is_none());
        let Some(outer) = outer.and_then(|at| record.fields.get(at)) else { continue };
        let inner =
            serde_json::from_str(&outer.text).ok().and_then(|outer| follow_path(outer, &names.collect::<Vec<_>>()));
        if let Some(Field { text, is_json }) = inner.as_ref().and_then(|json| field(json).ok()) {
            let lifted = Field { text: text.into_owned().into(), is_json };
            record.fields.resize_with(record.names.len(), Field::default);
            record.push(path.clone(), lifted);
        }
    }
}

/// Returns the JSON that a path leads to. In a list, a number selects one item, and a name collects that key of every
/// item into a list.
fn follow_path<'a>(value: &'a RawValue, path: &[&str]) -> Option<Cow<'a, str>> {
    let Some((wanted, rest)) = path.split_first() else { return Some(value.get().into()) };
    let member = |object: &'a RawValue| {
        follow_path(object.entries()?.into_iter().find(|(name, _)| field_key(name) == field_key(wanted))?.1, rest)
    };
    match (value.items(), wanted.parse::<usize>()) {
        (None, _) => member(value),
        (Some(items), Ok(place)) => follow_path(items.get(place)?, rest),
        (Some(items), Err(_)) => {
            Some(format!("[{}]", items.into_iter().map(member).collect::<Option<Vec<_>>>()?.join(",")).into())
        }
    }
}

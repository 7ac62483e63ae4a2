//! Reads Moving AI scenarios. Each line is a query on a map that lies beside the file.

use std::borrow::Cow;

use super::cut::{Decoder, FileError, Lines, Opened, first_line};
use super::record::{Field, MapLookup, Record};

const NAMES: [&str; 9] = ["bucket", "map", "cols", "rows", "start_x", "start_y", "goal_x", "goal_y", "optimal"];

pub(super) fn open(head: &[u8]) -> Result<Opened, FileError> {
    let content = head.trim_ascii_start();
    let first = first_line(content, true).unwrap_or_default();
    match String::from_utf8_lossy(first).to_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
        ["version", "1" | "1.0"] => Ok(Opened {
            skip: head.len() - content.len() + first.len(),
            ..Opened::new(Lines, Queries(NAMES.map(str::to_owned)))
        }),
        _ => Err(("a scenario file starts with `version 1`".to_owned(), 0)),
    }
}

struct Queries([String; 9]);

impl Decoder for Queries {
    fn decode<'a>(&'a self, line: &'a str) -> Record<'a> {
        let mut fields: Vec<_> = line.split_whitespace().take(20).map(Field::new).collect();
        if fields.len() != NAMES.len() {
            // If tabs separate the fields, the map's name may contain spaces.
            fields = line.trim().split('\t').take(20).map(Field::new).collect();
        }
        if fields.len() != NAMES.len() {
            return Record::faulty(
                "expected nine fields: bucket, map, width, height, start x, start y, goal x, goal y, length",
            );
        }
        Record {
            names: Cow::Borrowed(&self.0),
            fields,
            origin: Some(0),
            map_is: MapLookup::Beside,
            ..Record::default()
        }
    }

    fn names(&self) -> Option<&[String]> {
        Some(&self.0)
    }
}

//! A CSV file that is one room, with a cell in each field.

use super::csv::{self, Rows};
use super::cut::{Cut, Cutter, Decoder};
use super::record::{Field, Record};
use crate::spreadsheet;

pub(super) struct Sheet {
    /// The wall, start and goal symbols.
    pub not_floor: [char; 3],
    pub file: String,
}

impl Decoder for Sheet {
    fn decode<'a>(&'a self, text: &'a str) -> Record<'a> {
        let text = text.strip_prefix("sep=").and_then(|rest| rest.split_once('\n')).map_or(text, |(_, rest)| rest);
        let count = |separator: u8| memchr::memchr_iter(separator, text.as_bytes()).count();
        let separator = csv::SEPARATORS.into_iter().rev().max_by_key(|&separator| count(separator)).unwrap_or(b',');
        if count(separator) + count(b'\n') > crate::grid::MAX_CELLS {
            return Record::faulty("the sheet is past the limit of 2^26 cells");
        }
        let mut rest = text.as_bytes();
        while !rest.is_empty() {
            match (Rows { separator }).cut(rest, true) {
                Ok(Cut::Record(_, used) | Cut::Skip(used)) => rest = &rest[used..],
                _ => return Record::faulty("a quote is never closed"),
            }
        }
        let rows: Vec<_> = csv::parse(text.as_bytes(), separator).collect();
        let is_filled = |cell: &[u8]| !cell.trim_ascii().is_empty();
        let has_cells = |row: &::csv::ByteRecord| row.iter().any(is_filled);
        let (top, bottom) =
            (rows.iter().position(has_cells).unwrap_or(0), rows.iter().rposition(has_cells).map_or(0, |last| last + 1));
        let right = rows
            .iter()
            .filter_map(|row| (0..row.len()).rfind(|&col| is_filled(&row[col])))
            .map(|last| last + 1)
            .max()
            .unwrap_or(0);
        let may_be_floor = |cell: &[u8]| {
            is_filled(cell)
                && !String::from_utf8_lossy(cell).trim().chars().all(|symbol| self.not_floor.contains(&symbol))
        };
        // Empty rows and columns at the edge are floor only in a sheet that leaves floor empty.
        let spells_floor = rows[top..bottom].iter().all(|row| row.iter().take(right).all(is_filled))
            && rows.iter().flatten().any(may_be_floor);
        let (rows, width) =
            if spells_floor && right > 0 { (&rows[top..bottom], right) } else { (&rows[..], usize::MAX) };
        let symbol = |cell: &[u8]| {
            let symbol = String::from_utf8_lossy(cell.trim_ascii());
            serde_json::Value::from(&symbol[usize::from(spreadsheet::is_guarded(&symbol))..]).to_string()
        };
        let rows: Vec<_> = rows
            .iter()
            .map(|row| format!("[{}]", row.iter().take(width).map(symbol).collect::<Vec<_>>().join(",")))
            .collect();
        let mut record = Record::default();
        record.push("grid", Field { text: format!("[{}]", rows.join(",")).into(), is_json: true });
        record.with("file", &*self.file)
    }
}

//! A CSV file that is one room, with a cell in each field.
//!
//! pandas and R write labels round a matrix, and a person may type a title above it. None of those are cells:
//!
//! ```text
//!    ,0,1,2      "V1","V2"      My maze,,
//!   0,S,#,G      FALSE,TRUE     S,#,G
//! ```

use std::sync::Arc;

use super::csv::{self, Rows};
use super::cut::{Cut, Cutter, Decoder};
use super::dialect::Dialect;
use super::record::{Field, Record};
use crate::base::grid::{MAX_CELLS, Size};
use crate::base::spreadsheet;

pub(super) struct Sheet {
    pub dialect: Arc<Dialect>,
    pub file: String,
}

/// A sheet's rows as text. They are split again for each look, which keeps its memory to that of the file.
struct Table<'a> {
    rows: Vec<&'a str>,
    separator: u8,
    /// How many fields of each row are labels: 0 or 1.
    margin: usize,
    doubt: Option<&'static str>,
}

/// Whether a row or column is labels.
#[derive(Clone, Copy, PartialEq)]
enum Labels {
    No,
    /// They count like labels, but all are tiles.
    Perhaps,
    /// They count like labels, and some number is no tile.
    Probably,
    Yes,
}

impl Decoder for Sheet {
    fn decode<'a>(&'a self, text: &'a str) -> Record<'a> {
        self.read(text).unwrap_or_else(Record::faulty).with("file", &*self.file)
    }
}

impl<'a> Table<'a> {
    fn read(text: &'a str) -> Result<Self, String> {
        let count = |separator: u8| memchr::memchr_iter(separator, text.as_bytes()).count();
        let commonest = csv::SEPARATORS.into_iter().rev().max_by_key(|&separator| count(separator)).unwrap_or(b',');
        let (separator, from) = csv::declared_separator(text.as_bytes()).unwrap_or((commonest, 0));
        if count(separator) + count(b'\n').max(count(b'\r')) > MAX_CELLS {
            return Err("the sheet is past the limit of 2^26 cells".to_owned());
        }
        let mut rows = Vec::new();
        let mut rest = &text[from..];
        while !rest.is_empty() {
            let Ok(Cut::Record(_, used) | Cut::Skip(used)) = (Rows { separator }).cut(rest.as_bytes(), true) else {
                return Err("a quote is never closed".to_owned());
            };
            let row = rest[..used].trim_end_matches(['\r', '\n']);
            csv::split(row, separator, drop)?;
            rows.push(row);
            // Python's `csv` module on Windows ends a row with two CRs and an LF.
            let line_break = ["\r\r\n", "\r\n"].iter().find(|ending| rest[row.len()..].starts_with(**ending));
            rest = &rest[line_break.map_or(used, |ending| row.len() + ending.len())..];
        }
        Ok(Self { rows, separator, margin: 0, doubt: None })
    }

    fn cells(&self, row: &str) -> Vec<String> {
        let mut cells = Vec::new();
        let unguarded = |cell: &str| cell[usize::from(spreadsheet::is_guarded(cell))..].to_owned();
        csv::split(row, self.separator, |cell| cells.push(unguarded(cell.trim_ascii()))).ok();
        cells.split_off(self.margin.min(cells.len()))
    }

    fn has_cells(&self, row: &str) -> bool {
        self.cells(row).iter().any(|cell| !cell.is_empty())
    }

    /// The first field of each row that has anything, from this row on.
    fn first_column(&self, from: usize) -> Vec<String> {
        self.rows[from..].iter().filter(|row| self.has_cells(row)).map(|row| self.cells(row).swap_remove(0)).collect()
    }
}

/// Whether the labels are `0 1 2`, `V1 V2 V3`, `A B C` or the like.
fn counts(labels: &[String]) -> bool {
    let Some(first) = labels.first() else { return false };
    let stem = first.trim_end_matches(|next: char| next.is_ascii_digit());
    let from = |start: usize| labels.iter().zip(start..).all(|(label, number)| *label == format!("{stem}{number}"));
    from(0)
        || from(1)
        || labels.iter().zip(('A'..='Z').cycle()).all(|(label, letter)| label.ends_with(letter)) && first == "A"
}

impl Sheet {
    fn read(&self, text: &str) -> Result<Record<'static>, String> {
        let mut table = Table::read(text)?;
        self.drop_titles(&mut table);
        self.drop_labels(&mut table);
        let mut record = Record { doubt: table.doubt, ..Record::default() };
        record.push("grid", Field { text: self.grid(&table)?.into(), is_json: true });
        Ok(record)
    }

    fn is_word(&self, cell: &str) -> bool {
        cell.chars().count() > 1 && cell.contains(char::is_alphabetic) && !self.dialect.knows(cell)
    }

    /// A title is a row with one field, of words. Empty rows round it go with it.
    fn drop_titles(&self, table: &mut Table) {
        let is_title = |row: &str| {
            let cells = table.cells(row);
            let mut filled = cells.iter().filter(|cell| !cell.is_empty());
            filled.next().is_some_and(|only| self.is_word(only)) && filled.next().is_none()
        };
        let top = table.rows.iter().take_while(|row| !table.has_cells(row) || is_title(row)).count();
        if top < table.rows.len() && table.rows[..top].iter().any(|row| is_title(row)) {
            table.rows.drain(..top);
        }
    }

    fn labels(&self, items: &[String]) -> Labels {
        let are_distinct = || items.iter().collect::<rustc_hash::FxHashSet<_>>().len() == items.len();
        match () {
            _ if items.iter().all(|item| self.is_word(item)) && !items.is_empty() && are_distinct() => Labels::Yes,
            _ if items.len() < 2 || !counts(items) => Labels::No,
            _ if items.iter().any(|item| !self.dialect.knows(item)) => Labels::Probably,
            _ if items.len() > 2 => Labels::Perhaps,
            _ => Labels::No,
        }
    }

    fn drop_labels(&self, table: &mut Table) {
        let Some(top) = table.rows.iter().position(|row| table.has_cells(row)) else { return };
        let (first_row, index) = (table.cells(table.rows[top]), table.first_column(top + 1));
        let Some(second_row) = table.rows[top + 1..].iter().find(|row| table.has_cells(row)) else { return };
        let (corner, header) = (&first_row[0], &first_row[1..]);
        let are_labels = |items: &[String]| counts(items) || self.labels(items) == Labels::Yes;
        let has_corner = (corner.is_empty() || self.is_word(corner))
            && are_labels(header)
            && are_labels(&index)
            && !counts(&first_row);
        // R's `write.table` leaves the corner out.
        let lacks_corner =
            table.cells(second_row).len() == first_row.len() + 1 && are_labels(&first_row) && counts(&index);
        let (across, down) = match has_corner && header.len() + index.len() > 2 || lacks_corner {
            true => (Labels::Yes, Labels::Yes),
            false => match self.labels(&first_row) {
                across @ (Labels::Yes | Labels::Probably) => (across, self.labels(&index)),
                across => (across, self.labels(&table.first_column(top))),
            },
        };
        if matches!(across, Labels::Yes | Labels::Probably) {
            table.rows.drain(..=top);
        }
        table.margin = matches!(down, Labels::Yes | Labels::Probably).into();
        if [across, down].contains(&Labels::Perhaps) {
            table.doubt = Some(
                "a sheet's first row or column counts like labels, but is read as cells; if it is labels, save the sheet without them",
            );
        } else if [across, down].contains(&Labels::Probably) {
            table.doubt = Some(
                "a sheet's first row or column counts like labels, and is left out; if it is cells, give each a class with `--tile`",
            );
        }
    }

    /// As JSON. An empty field or line is floor; but where the sheet writes its floor out, it is no cell at all.
    fn grid(&self, table: &Table) -> Result<String, String> {
        let [_, not_floor @ ..] = self.dialect.symbols;
        let may_be_floor = |cell: &String| !cell.chars().all(|symbol| not_floor.contains(&symbol));
        let filled_width =
            |row: &&str| table.cells(row).iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
        let right = table.rows.iter().map(filled_width).max().unwrap_or(0);
        let is_line = |row: &str| !row.trim_ascii().is_empty() || row.contains(char::from(table.separator));
        let span = |is_kept: &dyn Fn(&str) -> bool| {
            let top = table.rows.iter().position(|row| is_kept(row)).unwrap_or(0);
            &table.rows[top..table.rows.iter().rposition(|row| is_kept(row)).map_or(0, |last| last + 1)]
        };
        let drawn = span(&|row| table.has_cells(row));
        let is_full = |row: &&str| !is_line(row) || table.cells(row).iter().take(right).all(|cell| !cell.is_empty());
        let spells_floor =
            drawn.iter().all(is_full) && drawn.iter().any(|row| table.cells(row).iter().any(may_be_floor));
        let rows = if spells_floor { drawn } else { span(&is_line) };
        let width = if spells_floor { right } else { rows.iter().map(|row| table.cells(row).len()).max().unwrap_or(0) };
        Size::checked(rows.len().max(1), width.max(1))?;
        let mut json = String::from("[");
        for row in rows.iter().filter(|row| is_line(row) || !spells_floor) {
            let mut cells = if is_line(row) { table.cells(row) } else { vec![String::new(); width] };
            cells.truncate(width);
            json.extend((json.len() > 1).then_some(','));
            json += &serde_json::Value::from(cells).to_string();
        }
        Ok(json + "]")
    }
}

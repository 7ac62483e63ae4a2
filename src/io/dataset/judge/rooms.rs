//! Makes a record of one room's parts, and those of the head.

use std::sync::Arc;

use super::parts::{Reading, Unread};
use crate::base::grid::Size;
use crate::base::text::lines;
use crate::io::dataset::cut::Decoder;
use crate::io::dataset::dialect::Dialect;
use crate::io::dataset::record::Record;
use crate::language::room::{Cells, Numbering, places};
use crate::language::rule::judge_layout::{JudgeLayout, PLAN, Part};
use crate::language::rule::tiles::{ClassId, WALL};

const UNREAD_COUNT: &str =
    "the text seems to begin with the number of rooms, which the rule does not read; add `head: cases` to its `judge`";

/// What the rooms of one file share.
#[derive(Clone)]
pub(super) struct File {
    pub layout: JudgeLayout,
    pub name: String,
    pub dialect: Arc<Dialect>,
    pub head: String,
    pub has_unread_count: bool,
}

pub(super) struct OneRoom {
    pub file: Arc<File>,
    pub case: u64,
}

impl Decoder for OneRoom {
    fn decode<'a>(&'a self, text: &'a str) -> Record<'a> {
        let record = self.record(text).unwrap_or_else(|unread| match unread {
            Unread::Short(cause) => Record::faulty(cause),
            Unread::Bad(cause) => Record::faulty(format!("{cause}; the rest of the file is not read")),
        });
        Record { case: self.case, likely_cause: self.file.has_unread_count.then_some(UNREAD_COUNT), ..record }
    }
}

/// The record of a head and one room.
pub(crate) fn read_one(layout: &JudgeLayout, dialect: &Arc<Dialect>, [head, room]: &[String; 2]) -> Record<'static> {
    let (layout, dialect, head) = (layout.clone(), dialect.clone(), head.clone());
    let file = Arc::new(File { layout, name: String::new(), dialect, head, has_unread_count: false });
    OneRoom { file, case: 1 }.decode(room).to_static()
}

/// The tokens of `text`, with `gap` between them and a line break after so many.
fn joined(text: &str, per_row: usize, gap: &str) -> String {
    let gaps = (0..).map(|at| {
        if at == 0 {
            ""
        } else if at % per_row == 0 {
            "\n"
        } else {
            gap
        }
    });
    gaps.zip(text.split_ascii_whitespace()).flat_map(|(gap, token)| [gap, token]).collect()
}

impl OneRoom {
    fn record<'a>(&'a self, text: &'a str) -> Result<Record<'a>, Unread> {
        let File { layout, name, head, .. } = &*self.file;
        let (mut found, mut reading) = (Vec::new(), Reading::default());
        for (parts, text) in [(&layout.head, head.as_str()), (&layout.read, text)] {
            reading = reading.over(text.as_bytes());
            reading.parts(parts, |part, span| found.push((part, &text[span])))?;
        }
        let mut size = reading.size;
        let is_painted = found.iter().any(|(part, _)| matches!(part, Part::Cells(_)));
        let mut record = Record { origin: Some(layout.origin), cells: Some(Cells::Chars), ..Record::default() };
        for &(part, text) in &found {
            let tokens = || text.split_ascii_whitespace();
            record = match part {
                Part::Rows => record.with("rows", reading.size.rows.to_string()),
                Part::Cols => record.with("cols", reading.size.cols.to_string()),
                Part::Size => {
                    record.with("rows", reading.size.rows.to_string()).with("cols", reading.size.cols.to_string())
                }
                Part::Lines => {
                    size.cols = tokens().next().map_or(0, |row| row.chars().count());
                    record.with("grid", joined(text, 1, ""))
                }
                Part::Paragraph => {
                    size = Size {
                        rows: lines(text).count(),
                        cols: lines(text).next().map_or(0, |row| row.chars().count()),
                    };
                    // As a list, so that no symbol is taken for the end of a row.
                    record.with("grid", serde_json::Value::from_iter(lines(text)).to_string())
                }
                Part::Grid if tokens().all(|token| token.len() == 1) => {
                    record.with("grid", joined(text, size.cols, ""))
                }
                Part::Grid => Record { cells: Some(Cells::Words), ..record }.with("grid", joined(text, size.cols, " ")),
                Part::Plan => record.with(PLAN, text),
                Part::Obstacles if !is_painted => record.with("obstacles", joined(text, usize::MAX, " ")),
                Part::Field(name, _) => record.with(name, joined(text, usize::MAX, " ")),
                Part::Lists(names) => names.iter().enumerate().fold(record, |record, (first, name)| {
                    let items: Vec<_> = tokens().skip(first).step_by(names.len()).collect();
                    record.with(name, format!("[{}]", items.join(", ")))
                }),
                Part::Obstacles | Part::Cells(_) | Part::Cases | Part::Skip => record,
            };
        }
        if is_painted {
            match self.painted(size, &found) {
                Ok((grid, cells)) => record = Record { cells: Some(cells), ..record }.with("grid", grid),
                Err(cause) => record.fault = Some(cause),
            }
        }
        for &(name, place) in &layout.halves {
            let cell = place.within(size);
            let half = if name.ends_with("row") { cell.row } else { cell.col };
            record = record.with(name, half.saturating_add(layout.origin).to_string());
        }
        Ok(record.with("file", &**name))
    }

    /// A grid of floor, with the cells that the parts list.
    fn painted(&self, size: Size, found: &[(&Part, &str)]) -> Result<(String, Cells), String> {
        let (dialect, origin) = (&self.file.dialect, self.file.layout.origin);
        let (mut symbols, mut cells) =
            (vec![dialect.symbols[0].to_string()], vec![0u16; Size::checked(size.rows, size.cols)?.area()]);
        for &(part, text) in found {
            let class: ClassId = match *part {
                Part::Cells(class) => class,
                Part::Obstacles => WALL,
                _ => continue,
            };
            let mut listed = Vec::new();
            places::read(
                &joined(text, usize::MAX, " "),
                Numbering { origin, xy: false, ..dialect.options.numbering() },
                &mut listed,
            )?;
            for cell in listed.into_iter().map(|place| place.within(size)) {
                let index = size.contains(cell).then(|| size.index(cell));
                cells[index.ok_or_else(|| format!("the cell {} is outside the {size} room", cell.shown(origin)))?] =
                    symbols.len() as u16;
            }
            symbols.push(dialect.first_symbols[class].clone());
        }
        let (gap, kind) = if symbols.iter().all(|symbol| symbol.chars().count() == 1) {
            ("", Cells::Chars)
        } else {
            (" ", Cells::Words)
        };
        let row =
            |row: &[u16]| row.iter().map(|&symbol| symbols[usize::from(symbol)].as_str()).collect::<Vec<_>>().join(gap);
        Ok((serde_json::Value::from_iter(cells.chunks(size.cols).map(row)).to_string(), kind))
    }
}

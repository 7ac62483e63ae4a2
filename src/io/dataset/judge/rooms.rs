//! Builds a record from the parts of one room and those of the file's head.

use std::sync::Arc;

use super::parts::{PartError, PartScanner};
use crate::base::budget::{Abort, Budget};
use crate::base::grid::Size;
use crate::base::room_error::RoomErrorKind;
use crate::base::text::lines;
use crate::io::dataset::cut::Decoder;
use crate::io::dataset::dialect::Dialect;
use crate::io::dataset::record::Record;
use crate::language::room::{Drawing, Numbering, SymbolId, places};
use crate::language::rule::judge_layout::{JudgeLayout, JudgePart, PLAN};
use crate::language::rule::tiles::{ClassId, WALL};

const UNREAD_COUNT: &str =
    "the text seems to begin with the number of rooms, which the rule does not read; add `head: cases` to its `judge`";

/// The data that all rooms of one file share.
#[derive(Clone)]
pub(super) struct JudgeFile {
    pub layout: JudgeLayout,
    pub name: String,
    pub dialect: Arc<Dialect>,
    pub head: String,
    /// Whether the file seems to begin with a number of rooms that the layout does not read.
    pub has_unread_count: bool,
}

pub(super) struct JudgeRoomDecoder {
    pub file: Arc<JudgeFile>,
    pub case: u64,
}

impl Decoder for JudgeRoomDecoder {
    fn decode<'a>(&'a self, text: &'a str) -> Record<'a> {
        let record = self.record(text).unwrap_or_else(|unread| match unread {
            PartError::Truncated(cause) => Record::faulty(cause),
            PartError::Invalid(cause) => Record::faulty(format!("{cause}; the rest of the file is not read")),
        });
        Record { case: self.case, likely_cause: self.file.has_unread_count.then_some(UNREAD_COUNT), ..record }
    }
}

/// Decodes one room from the text of a head and the text of the room.
pub(crate) fn read_one(layout: &JudgeLayout, dialect: &Arc<Dialect>, [head, room]: &[String; 2]) -> Record<'static> {
    let (layout, dialect, head) = (layout.clone(), dialect.clone(), head.clone());
    let file = Arc::new(JudgeFile { layout, name: String::new(), dialect, head, has_unread_count: false });
    JudgeRoomDecoder { file, case: 1 }.decode(room).to_static()
}

/// Joins the tokens of `text` with single spaces.
fn joined(text: &str) -> String {
    let mut joined = String::with_capacity(text.len());
    for token in text.split_ascii_whitespace() {
        if !joined.is_empty() {
            joined.push(' ');
        }
        joined.push_str(token);
    }
    joined
}

/// Builds a grid with one cell for each token.
fn drawn(text: &str, size: Size, budget: &Budget) -> Result<Drawing, Abort> {
    let mut drawing = Drawing::blank(size.rows, size.cols, budget)?;
    for (index, token) in text.split_ascii_whitespace().take(size.area()).enumerate() {
        drawing.draw(index, token, budget)?;
    }
    Ok(drawing)
}

impl JudgeRoomDecoder {
    fn record<'a>(&'a self, text: &'a str) -> Result<Record<'a>, PartError> {
        let JudgeFile { layout, name, head, dialect, .. } = &*self.file;
        let (pad, budget) = (dialect.options.pad.as_deref(), &dialect.limits.begin());
        let (mut found, mut scanner) = (Vec::new(), PartScanner::default());
        for (parts, text) in [(&layout.head, head.as_str()), (&layout.read, text)] {
            scanner = scanner.over(text.as_bytes());
            scanner.parts(parts, |part, span| found.push((part, &text[span])))?;
        }
        let Size { rows, cols } = scanner.size;
        let mut size = scanner.size;
        let is_painted = found.iter().any(|(part, _)| matches!(part, JudgePart::Cells(_)));
        let mut record = Record { origin: Some(layout.origin), ..Record::default() };
        for &(part, text) in &found {
            let tokens = || text.split_ascii_whitespace();
            record = match part {
                JudgePart::Rows => record.with("rows", rows.to_string()),
                JudgePart::Cols => record.with("cols", cols.to_string()),
                JudgePart::Size => record.with("rows", rows.to_string()).with("cols", cols.to_string()),
                JudgePart::Lines => {
                    size.cols = tokens().next().map_or(0, |row| row.chars().count());
                    record.with_cells(Drawing::of_rows(tokens(), pad, budget))
                }
                JudgePart::Paragraph => {
                    size.rows = lines(text).count();
                    size.cols = lines(text).next().map_or(0, |row| row.chars().count());
                    record.with_cells(Drawing::of_rows(lines(text), pad, budget))
                }
                JudgePart::Grid => record.with_cells(drawn(text, size, budget)),
                JudgePart::Plan => record.with(PLAN, text),
                JudgePart::Obstacles if !is_painted => record.with("obstacles", joined(text)),
                JudgePart::Field(name, _) => record.with(name, joined(text)),
                JudgePart::Lists(names) => {
                    for (first, name) in names.iter().enumerate() {
                        let items: Vec<_> = tokens().skip(first).step_by(names.len()).collect();
                        record = record.with(name, format!("[{}]", items.join(", ")));
                    }
                    record
                }
                JudgePart::Obstacles | JudgePart::Cells(_) | JudgePart::Cases | JudgePart::Skip => record,
            };
        }
        if is_painted {
            record = record.with_cells(self.painted(size, &found, budget));
        }
        for &(name, place) in &layout.halves {
            let cell = place.within(size);
            let half = if name.ends_with("row") { cell.row } else { cell.col };
            record = record.with(name, half.saturating_add(layout.origin).to_string());
        }
        Ok(record.with("file", &**name))
    }

    /// Builds a grid of floor, and draws on it the cells that the parts list.
    fn painted(&self, size: Size, found: &[(&JudgePart, &str)], budget: &Budget) -> Result<Drawing, Abort> {
        let (dialect, origin) = (&self.file.dialect, self.file.layout.origin);
        let size = Drawing::blank(size.rows, size.cols, budget)?.size();
        let mut drawing = Drawing::filled(size, SymbolId::from(dialect.symbols[0]));
        for &(part, text) in found {
            let class: ClassId = match *part {
                JudgePart::Cells(class) => class,
                JudgePart::Obstacles => WALL,
                _ => continue,
            };
            let (mut listed, numbering) = (Vec::new(), Numbering { origin, xy: false, ..dialect.options.numbering() });
            places::read(&joined(text), numbering, &mut listed).map_err(|cause| RoomErrorKind::Record.error(cause))?;
            for cell in listed.into_iter().map(|place| place.within(size)) {
                if !size.contains(cell) {
                    let message = format!("the cell {} is outside the {size} room", cell.shown(origin));
                    return Err(RoomErrorKind::OutsideRoom.error(message).into());
                }
                drawing.draw(size.index(cell), &dialect.first_symbols[class], budget)?;
            }
        }
        Ok(drawing)
    }
}

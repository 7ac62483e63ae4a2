//! A CSV file that is one room, with a cell in each field.
//!
//! pandas and R write labels around a matrix, and a person may type a title above it. None of these are cells:
//!
//! ```text
//!    ,0,1,2      "V1","V2"      My maze,,
//!   0,S,#,G      FALSE,TRUE     S,#,G
//! ```

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use super::csv::{self, RowCutter};
use super::cut::{Cut, Cutter, Decoder};
use super::dialect::{Dialect, SheetLabels};
use super::record::Record;
use crate::base::budget::{Abort, Budget};
use crate::base::grid::MAX_CELLS;
use crate::base::room_error::RoomErrorKind;
use crate::base::spreadsheet;
use crate::language::room::table::counts;
use crate::language::room::{Drawing, ragged};

pub(super) struct Sheet {
    pub dialect: Arc<Dialect>,
    pub file: String,
}

/// The rows of a sheet. Each row is split twice, once to measure it and once to draw it, so that the texts of all cells
/// are never in memory together.
struct MeasuredSheet<'a> {
    rows: Vec<SheetRow<'a>>,
    separator: u8,
}

/// The measurements of one row. Its first field is kept separately, since it may turn out to be a label.
#[derive(Default)]
struct SheetRow<'a> {
    text: &'a str,
    /// The first field, or `None` once that is known to be a label.
    first: Option<Cow<'a, str>>,
    /// The number of fields after the first.
    others: usize,
    /// The number of those fields that are not empty.
    others_filled: usize,
    /// The number of those fields up to and including the last non-empty one.
    others_drawn: usize,
    /// Whether one of those fields holds something other than a wall, a start or a goal.
    others_show_floor: bool,
}

/// Whether the first row or column holds labels or cells.
#[derive(Clone, Copy, PartialEq)]
enum EdgeKind {
    Cells,
    /// The values form a sequence such as `0 1 2` or `A B C`, as labels would, but all of them are also tiles.
    Ambiguous,
    Labels,
}

impl Decoder for Sheet {
    fn decode<'a>(&'a self, text: &'a str) -> Record<'a> {
        let mut record = Record::default().with_cells(self.read(text, &self.dialect.limits.begin()));
        record.fields[0].is_json = record.fault.is_none();
        record.with("file", &*self.file)
    }

    fn names(&self) -> Option<&[String]> {
        static NAMES: LazyLock<[String; 2]> = LazyLock::new(|| ["grid", "file"].map(str::to_owned));
        Some(&*NAMES)
    }
}

/// Calls `found` with each cell of a row, stripped of outer spaces and of the prefix that guards against spreadsheet
/// formulas.
#[inline]
fn split<'a>(row: &'a str, separator: u8, mut found: impl FnMut(Cow<'a, str>)) -> Result<(), Abort> {
    fn bare(cell: &str) -> &str {
        let cell = cell.trim_ascii();
        &cell[usize::from(spreadsheet::is_guarded(cell))..]
    }
    let split = csv::split(row, separator, |cell| match cell {
        Cow::Borrowed(cell) => found(bare(cell).into()),
        Cow::Owned(cell) => found(bare(&cell).to_owned().into()),
    });
    Ok(split.map_err(|cause| RoomErrorKind::Record.error(cause))?)
}

impl SheetRow<'_> {
    fn width(&self) -> usize {
        self.others + usize::from(self.first.is_some())
    }

    fn filled(&self) -> usize {
        self.others_filled + usize::from(self.first.as_ref().is_some_and(|first| !first.is_empty()))
    }

    /// Returns the width without trailing empty fields.
    fn drawn_width(&self) -> usize {
        if self.filled() == 0 { 0 } else { self.others_drawn + usize::from(self.first.is_some()) }
    }

    /// Returns false for an empty line, which has no fields at all.
    fn is_line(&self) -> bool {
        self.others > 0 || !self.text.trim_ascii().is_empty()
    }
}

impl<'a> MeasuredSheet<'a> {
    fn cells(&self, row: &SheetRow<'a>) -> Vec<Cow<'a, str>> {
        let mut cells = Vec::new();
        split(row.text, self.separator, |cell| cells.push(cell)).expect("it was split before");
        cells
    }

    /// Returns the first field of each non-empty row, starting at row `from`.
    fn first_column(&self, from: usize) -> Vec<Cow<'a, str>> {
        self.rows[from..].iter().filter(|row| row.filled() > 0).filter_map(|row| row.first.clone()).collect()
    }
}

impl Sheet {
    fn read(&self, text: &str, budget: &Budget) -> Result<Drawing, Abort> {
        let mut table = self.measure(text, budget)?;
        self.drop_titles(&mut table);
        self.drop_labels(&mut table)?;
        let drawing = self.draw(&table, budget)?;
        // A grid that was flattened to one row or column is reshaped to the size that the options give.
        let (size, given) = (drawing.size(), self.dialect.options.size);
        let folded = given.filter(|given| given.area() == size.area() && size.rows.min(size.cols) == 1);
        Ok(drawing.reshaped(folded.unwrap_or(size)))
    }

    fn shows_floor(&self, cell: &str) -> bool {
        let [_, not_floor @ ..] = self.dialect.symbols;
        !cell.chars().all(|symbol| not_floor.contains(&symbol))
    }

    fn measure<'a>(&self, text: &'a str, budget: &Budget) -> Result<MeasuredSheet<'a>, Abort> {
        let count = |separator: u8| memchr::memchr_iter(separator, text.as_bytes()).count();
        let commonest = csv::SEPARATORS.into_iter().rev().max_by_key(|&separator| count(separator)).unwrap_or(b',');
        let (separator, from) = csv::declared_separator(text.as_bytes()).unwrap_or((commonest, 0));
        let lines = count(b'\n').max(count(b'\r'));
        if count(separator) + lines > MAX_CELLS {
            return Err(RoomErrorKind::Grid.error("the sheet is past the limit of 2^26 cells").into());
        }
        let mut rows = Vec::new();
        let (mut rest, mut widest) = (&text[from..], 0);
        while !rest.is_empty() {
            let Ok(Cut::Record(_, used) | Cut::Skip(used)) = (RowCutter { separator }).cut(rest.as_bytes(), true)
            else {
                return Err(RoomErrorKind::Record.error("a quote is never closed").into());
            };
            let mut row = SheetRow { text: rest[..used].trim_end_matches(['\r', '\n']), ..SheetRow::default() };
            split(row.text, separator, |cell| {
                if row.first.is_none() {
                    row.first = Some(cell);
                    return;
                }
                row.others += 1;
                if !cell.is_empty() {
                    row.others_filled += 1;
                    row.others_drawn = row.others;
                    row.others_show_floor = row.others_show_floor || self.shows_floor(&cell);
                }
            })?;
            // Python's `csv` module on Windows ends a row with two CRs and an LF.
            let line_break = ["\r\r\n", "\r\n"].iter().find(|ending| rest[row.text.len()..].starts_with(**ending));
            rest = &rest[line_break.map_or(used, |ending| row.text.len() + ending.len())..];
            // One row and one column are later held as lists of cells, so they are charged too.
            widest = row.width().max(widest);
            budget.hold(rows.len() * size_of::<SheetRow>() + (rows.len() + widest) * size_of::<Cow<str>>())?;
            budget.tick(row.width() as u64)?;
            rows.push(row);
        }
        Ok(MeasuredSheet { rows, separator })
    }

    fn is_word(&self, cell: &str) -> bool {
        cell.chars().count() > 1 && cell.contains(char::is_alphabetic) && !self.dialect.knows(cell)
    }

    /// Removes the titles at the top, and the empty rows around them. A title is a row whose only filled field is a
    /// word.
    fn drop_titles(&self, table: &mut MeasuredSheet) {
        let is_title = |row: &SheetRow| row.filled() == 1 && table.cells(row).iter().any(|cell| self.is_word(cell));
        let top = table.rows.iter().take_while(|row| row.filled() == 0 || is_title(row)).count();
        if top < table.rows.len() && table.rows[..top].iter().any(is_title) {
            table.rows.drain(..top);
        }
    }

    fn are_words(&self, items: &[Cow<str>]) -> bool {
        let are_distinct = || items.iter().collect::<rustc_hash::FxHashSet<_>>().len() == items.len();
        !items.is_empty() && items.iter().all(|item| self.is_word(item)) && are_distinct()
    }

    /// Decides whether a row or column holds labels. A sequence such as `0 1 2` must be labels if one of its values is
    /// not a tile, since as cells they would make an invalid room.
    fn classify(&self, items: &[Cow<str>]) -> EdgeKind {
        if self.are_words(items) {
            EdgeKind::Labels
        } else if items.len() < 2 || !counts(items) {
            EdgeKind::Cells
        } else if items.iter().any(|item| !self.dialect.knows(item)) {
            EdgeKind::Labels
        } else if items.len() > 2 {
            EdgeKind::Ambiguous
        } else {
            EdgeKind::Cells
        }
    }

    /// Classifies the first row and the first column, in that order. `top` is the index of the first non-empty row.
    fn classify_edges(&self, table: &MeasuredSheet, top: usize) -> [EdgeKind; 2] {
        let Some(second_row) = table.rows[top + 1..].iter().find(|row| row.filled() > 0) else {
            return [EdgeKind::Cells; 2];
        };
        let (first_row, index) = (table.cells(&table.rows[top]), table.first_column(top + 1));
        let (corner, header) = (&first_row[0], &first_row[1..]);
        let are_labels = |items: &[Cow<str>]| counts(items) || self.are_words(items);
        let has_corner = (corner.is_empty() || self.is_word(corner))
            && are_labels(header)
            && are_labels(&index)
            && !counts(&first_row);
        // R's `write.table` leaves the corner out.
        let lacks_corner = second_row.width() == first_row.len() + 1 && are_labels(&first_row) && counts(&index);
        if has_corner && header.len() + index.len() > 2 || lacks_corner {
            return [EdgeKind::Labels; 2];
        }
        match self.classify(&first_row) {
            EdgeKind::Labels => [EdgeKind::Labels, self.classify(&index)],
            across => [across, self.classify(&table.first_column(top))],
        }
    }

    fn drop_labels(&self, table: &mut MeasuredSheet) -> Result<(), Abort> {
        let Some(top) = table.rows.iter().position(|row| row.filled() > 0) else { return Ok(()) };
        let (has_header, has_index) = match self.dialect.options.labels {
            Some(labels) => (
                matches!(labels, SheetLabels::Row | SheetLabels::Both),
                matches!(labels, SheetLabels::Column | SheetLabels::Both),
            ),
            None => match self.classify_edges(table, top) {
                [EdgeKind::Ambiguous, _] => return Err(ambiguous_edge("row", "row", "none")),
                [EdgeKind::Labels, EdgeKind::Ambiguous] => return Err(ambiguous_edge("column", "both", "row")),
                [EdgeKind::Cells, EdgeKind::Ambiguous] => return Err(ambiguous_edge("column", "column", "none")),
                [across, down] => (across == EdgeKind::Labels, down == EdgeKind::Labels),
            },
        };
        if has_header {
            table.rows.drain(..=top);
        }
        if has_index {
            for row in &mut table.rows {
                row.first = None;
            }
        }
        Ok(())
    }

    /// Draws the cells. Empty fields and lines are floor, unless the sheet writes its floor explicitly. In that case
    /// they are only padding, and are dropped.
    fn draw(&self, table: &MeasuredSheet, budget: &Budget) -> Result<Drawing, Abort> {
        let span = |is_kept: fn(&SheetRow) -> bool| {
            let top = table.rows.iter().position(is_kept).unwrap_or(0);
            &table.rows[top..table.rows.iter().rposition(is_kept).map_or(0, |last| last + 1)]
        };
        let drawn = span(|row| row.filled() > 0);
        let right = drawn.iter().map(SheetRow::drawn_width).max().unwrap_or(0);
        let is_full = |row: &SheetRow| !row.is_line() || row.filled() == row.width().min(right);
        let shows_floor =
            |row: &SheetRow| row.others_show_floor || row.first.as_ref().is_some_and(|it| self.shows_floor(it));
        let spells_floor = drawn.iter().all(is_full) && drawn.iter().any(shows_floor);
        let rows = if spells_floor { drawn } else { span(|row| row.is_line()) };
        let rows = || rows.iter().filter(|row| row.is_line() || !spells_floor);
        let cols = if spells_floor { right } else { rows().map(SheetRow::width).max().unwrap_or(0) };
        let width = |row: &SheetRow| if row.is_line() { row.width().min(cols) } else { cols };

        let mut drawing = Drawing::blank(rows().count(), cols, budget)?;
        let first_width = rows().next().map_or(0, width);
        for (number, row) in rows().enumerate() {
            let cells = table.cells(row).into_iter().skip(usize::from(row.first.is_none())).take(cols);
            for (col, cell) in cells.enumerate().filter(|(_, cell)| !cell.is_empty()) {
                drawing.draw(number * cols + col, &cell, budget)?;
            }
            match &self.dialect.options.pad {
                Some(pad) => drawing.pad_row(number, width(row), pad, budget)?,
                None if width(row) != first_width => {
                    let error = ragged(number, width(row), first_width);
                    return Err(error.remedy("`--pad SYMBOL` fills short rows").into());
                }
                None => {}
            }
        }
        Ok(drawing)
    }
}

/// Builds the error for an edge that could be labels or cells, naming the value of `--labels` for each reading.
fn ambiguous_edge(edge: &str, if_labels: &str, if_cells: &str) -> Abort {
    let message = format!("the sheet's first {edge} counts like labels, but could be cells");
    let remedy = format!("say `--labels {if_labels}` if it is labels, or `--labels {if_cells}` if it is cells");
    RoomErrorKind::AmbiguousText.error(message).remedy(remedy).into()
}

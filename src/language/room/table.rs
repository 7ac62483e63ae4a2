//! Grids that are written as tables, with bars between the cells or with labels for the rows and columns.
//!
//! ```text
//!   |       | C1 | C2 |       +---+---+         0 1 2
//!   |-------|----|----|       | S | # |       0 S # G
//!   | Row 1 | S  | #  |       +---+---+       1 . . .
//! ```

use std::borrow::Cow;

use super::list::ListItem;
use super::options::{Alphabet, GridOptions};
use crate::base::room_error::{RoomError, RoomErrorKind};
use crate::base::text::lines;

type TableCells<'a> = Vec<Vec<Cow<'a, str>>>;

/// Returns whether the labels form a sequence such as `0 1 2`, `V1 V2 V3` or `A B C`.
pub(crate) fn counts(labels: &[Cow<str>]) -> bool {
    let Some(first) = labels.first() else { return false };
    let stem = first.trim_end_matches(|next: char| next.is_ascii_digit());
    let from = |start: usize| labels.iter().zip(start..).all(|(label, number)| *label == format!("{stem}{number}"));
    from(0)
        || from(1)
        || labels.iter().zip(('A'..='Z').cycle()).all(|(label, letter)| label.ends_with(letter)) && first == "A"
}

/// Returns whether the line is a horizontal rule of the table. Unlike the walls of a maze, a rule has no gaps.
fn is_ruler(line: &str) -> bool {
    let is_solid = |part: &str| part.trim().len() > 1 && part.trim().bytes().all(|byte| b"-:=".contains(&byte));
    line.trim_matches(['|', '+']).split(['|', '+']).all(is_solid)
}

/// Splits the text into cells at its bars, if it has several lines and each row has the same number of cells.
fn between_bars(text: &str) -> Option<TableCells<'_>> {
    let lines = lines(text).map(str::trim).filter(|line| !line.is_empty());
    let cells = |line| {
        let inner = str::strip_prefix(line, '|').unwrap_or(line);
        inner.strip_suffix('|').unwrap_or(inner).split('|').map(|cell| cell.trim().into()).collect::<Vec<_>>()
    };
    let rows: TableCells = lines.clone().filter(|line| !is_ruler(line)).map(cells).collect();
    let width = rows.first()?.len();
    (lines.count() > 1 && width > 1 && rows.iter().all(|row| row.len() == width)).then_some(rows)
}

pub(crate) fn has_bars(text: &str) -> bool {
    between_bars(text).is_some()
}

/// Splits the text into cells at its spaces, if it has row labels and a header line that leaves the corner empty.
fn under_header(text: &str) -> Option<TableCells<'_>> {
    let mut lines = lines(text).filter(|line| !line.trim().is_empty());
    let header: Vec<_> = lines.next()?.split_whitespace().map(Cow::from).collect();
    if header.len() < 2 || !counts(&header) {
        return None;
    }
    let mut rows = vec![[Cow::from("")].into_iter().chain(header).collect::<Vec<_>>()];
    rows.extend(lines.map(|line| line.split_whitespace().map(Cow::from).collect()));
    let is_labelled = || is_run(&rows[1..].iter().map(|row| row[0].clone()).collect::<Vec<_>>());
    (rows.iter().all(|row| row.len() == rows[0].len()) && is_labelled()).then_some(rows)
}

/// Returns whether the labels count up or down. Rows may be counted from the bottom, as on a chessboard.
fn is_run(labels: &[Cow<str>]) -> bool {
    counts(labels) || counts(&labels.iter().rev().cloned().collect::<Vec<_>>())
}

/// Parses a table into rows of cells without the labels. Returns `None` if the text is not a table.
pub(super) fn rows<'a>(
    text: &'a str,
    options: &GridOptions,
    alphabet: &impl Alphabet,
) -> Result<Option<Vec<ListItem<'a>>>, RoomError> {
    let has_bars = text.contains('|') && !alphabet.is_tile("|");
    let Some(mut rows) = (if has_bars { between_bars(text) } else { under_header(text) }) else { return Ok(None) };
    let column = |rows: &[Vec<Cow<'a, str>>]| rows.iter().map(|row| row[0].clone()).collect::<Vec<_>>();
    let is_not_tile = |label: &Cow<str>| !label.is_empty() && !alphabet.is_tile(label);
    let (corner, header, index) = (&rows[0][0], &rows[0][1..], column(&rows[1..]));
    let has_both = counts(header) && is_run(&index) && (corner.is_empty() || is_not_tile(corner) && !counts(&rows[0]));
    // Labels that are all tiles could be cells, unless the room's size says which.
    let are_labels = |labels: &[Cow<str>], declared: Option<usize>, length: usize, edge: &str| match declared {
        _ if labels.len() < 2 || !is_run(labels) => Ok(false),
        Some(declared) => Ok(declared + 1 == length),
        None if labels.len() == 2 || labels.iter().any(is_not_tile) => Ok(labels.iter().any(is_not_tile)),
        None => Err(RoomErrorKind::AmbiguousText
            .error(format!("the table's first {edge} could be labels or cells"))
            .remedy(format!(
                "give the room's size in `rows` and `cols`{}",
                options.caller.flag_advice(" or `--size`")
            ))),
    };
    let has_header = has_both || rows.len() > 1 && are_labels(&rows[0], options.rows, rows.len(), "row")?;
    rows.drain(..usize::from(has_header));
    let has_index = has_both || are_labels(&column(&rows), options.cols, rows[0].len(), "column")?;
    Ok(Some(rows.into_iter().map(|mut row| ListItem::List(row.split_off(has_index.into()))).collect()))
}

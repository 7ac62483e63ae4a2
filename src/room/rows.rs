//! Splits a grid's text into rows and cells, in every way that the text may be written.

use std::borrow::Cow;

use super::drawing::{Drawing, PLAIN_FLOOR};
use super::list::{self, Item};
use crate::caller::Caller;
use crate::grid::Size;
use crate::text::{counted, quoted};

/// What may end a row in a text without line breaks, in the order tried.
pub(crate) const SEPARATORS: [char; 4] = ['/', '|', ';', ':'];

/// What one cell of a grid is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum Cells {
    /// One character
    Chars,
    /// One item, with commas or spaces between items
    Words,
}

/// How a grid's text is read.
#[derive(Clone, Debug, Default)]
pub(crate) struct GridOptions {
    pub cells: Option<Cells>,
    pub pad: Option<String>,
    pub rows: Option<usize>,
    pub cols: Option<usize>,
    pub caller: Caller,
}

/// What reading a grid must know of a rule's tiles.
pub(crate) trait Alphabet {
    fn is_tile(&self, symbol: &str) -> bool;
    /// Whether the symbol is floor in its own right, and not just as a start or goal mark.
    fn is_plain_floor(&self, symbol: &str) -> bool;
}

/// The cells that a grid's text spells.
pub(crate) fn read(text: &str, options: &GridOptions, alphabet: &impl Alphabet) -> Result<Drawing, String> {
    Ok(Rows::read(text, options, alphabet)?.draw(options.pad.as_deref()))
}

/// A grid cut into rows. A row shorter than `size.cols` is to be padded.
#[derive(Debug)]
struct Rows<'a> {
    size: Size,
    rows: Vec<Item<'a>>,
    split: Split,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Split {
    Chars,
    Commas,
    Spaces,
}

impl<'a> Rows<'a> {
    fn read(text: &'a str, options: &GridOptions, alphabet: &impl Alphabet) -> Result<Self, String> {
        if text.len() > crate::grid::MAX_CELLS {
            refuse_huge(text)?;
        }
        let exact = Self::read_exactly(text, options, alphabet);
        // A space is floor, so one after a CSV separator is dropped only if the grid is ragged with it.
        match text.trim_matches(' ') {
            trimmed if exact.is_err() && trimmed.len() < text.len() => {
                Self::read_exactly(trimmed, options, alphabet).ok().filter(|grid| grid.size.rows > 1).map_or(exact, Ok)
            }
            _ => exact,
        }
    }

    fn read_exactly(text: &'a str, options: &GridOptions, alphabet: &impl Alphabet) -> Result<Self, String> {
        let listed = listed_rows(text, alphabet);
        let is_list = listed.is_some();
        let mut rows = listed.unwrap_or_else(|| text_rows(text, alphabet));
        let is_blank = |row: &Item| matches!(row, Item::Text(text) if text.is_empty());
        rows.truncate(rows.iter().rposition(|row| !is_blank(row)).map_or(0, |last| last + 1));
        rows.drain(..rows.iter().take_while(|row| is_blank(row)).count());
        if rows.is_empty() {
            return Err("the grid has no cells".to_owned());
        }
        if let ([Item::Text(row)], false) = (&rows[..], is_list || options.rows == Some(1))
            && let Some(doubtful) = row.chars().find(|symbol| *symbol == ' ' || SEPARATORS.contains(symbol))
        {
            return Err(format!(
                "the grid is one row but holds {}: put each row on a line of its own (in YAML, after `grid: |`), or say `rows: 1`",
                if doubtful == ' ' { "a space".to_owned() } else { format!("`{doubtful}`") }
            ));
        }
        let split = choose_split(&rows, options.cells, alphabet);
        let mut grid = Self { size: Size::default(), rows, split };
        let width = |row| grid.row(row).count();
        let widest = (0..grid.rows.len()).map(width).max().unwrap_or(0);
        if options.pad.is_none()
            && let first = width(0)
            && let Some(odd) = (1..grid.rows.len()).find(|&row| width(row) != first)
        {
            return Err(format!(
                "line {} of the grid has {} but its first has {first}{}",
                odd + 1,
                counted(width(odd) as u64, "cell"),
                options.caller.flag_advice("; `--pad SYMBOL` fills short rows")
            ));
        }
        grid.size = Size::checked(grid.rows.len(), widest)?;
        Ok(grid)
    }

    /// The symbols of one row.
    fn row(&self, row: usize) -> Box<dyn Iterator<Item = &str> + '_> {
        match &self.rows[row] {
            Item::List(cells) => Box::new(cells.iter().map(|cell| &**cell)),
            Item::Text(text) => symbols(text, self.split),
        }
    }

    fn draw(&self, pad: Option<&str>) -> Drawing {
        let mut drawing = Drawing::filled(self.size, PLAIN_FLOOR);
        for (row, item) in self.rows.iter().enumerate() {
            let symbols = self.row(row).chain(pad.into_iter().cycle());
            for (index, symbol) in (row * self.size.cols..(row + 1) * self.size.cols).zip(symbols) {
                // In a list of cells an empty one is floor, as in a spreadsheet.
                if !symbol.is_empty() || matches!(item, Item::Text(_)) {
                    let symbol = drawing.symbol(symbol);
                    drawing.set(index, symbol);
                }
            }
        }
        drawing
    }
}

/// Refuses, before any memory is spent on them, more rows or list items than a room may have cells.
fn refuse_huge(text: &str) -> Result<(), String> {
    let pieces = text.bytes().filter(|byte| b"\n,/|;:".contains(byte)).count();
    Size::checked(1, pieces.max(1)).map(drop).map_err(|_| "the grid is past the limit of 2^26 cells".to_owned())
}

fn listed_rows<'a>(text: &'a str, alphabet: &impl Alphabet) -> Option<Vec<Item<'a>>> {
    let opening = text.trim_start();
    let bracket_is_tile = opening.get(..1).is_some_and(|bracket| alphabet.is_tile(bracket));
    if bracket_is_tile && !opening.contains(['"', '\'', ',']) {
        return None;
    }
    list::parse(text)
}

fn text_rows<'a>(text: &'a str, alphabet: &impl Alphabet) -> Vec<Item<'a>> {
    let row = |row: &'a str| Item::Text(Cow::Borrowed(row));
    if text.contains('\n') {
        text.lines().map(|line| row(line.trim_end_matches('\r'))).collect()
    } else if text.contains('\r') {
        text.split('\r').map(row).collect()
    } else if text.contains("\\n") {
        text.split("\\n").map(row).collect()
    } else {
        let ends_rows =
            |&separator: &char| text.contains(separator) && !alphabet.is_tile(separator.encode_utf8(&mut [0; 4]));
        match SEPARATORS.into_iter().find(ends_rows) {
            // Where floor has a symbol of its own, a space after every separator is only for the eye.
            Some(separator)
                if !text.starts_with(' ')
                    && text.split(separator).skip(1).all(|row| row.starts_with(' '))
                    && shows_floor(text, alphabet) =>
            {
                text.split(separator).map(|text| row(text.trim_matches(' '))).collect()
            }
            Some(separator) => text.split(separator).map(row).collect(),
            None => vec![row(text)],
        }
    }
}

fn symbols(row: &str, split: Split) -> Box<dyn Iterator<Item = &str> + '_> {
    match split {
        Split::Chars => Box::new(row.split_inclusive(|_| true)),
        Split::Commas => Box::new(row.trim_end().split_terminator(',').map(str::trim)),
        Split::Spaces => Box::new(row.split_whitespace()),
    }
}

/// Whether floor is drawn with something else than spaces. In a grid of walls, marks and spaces, it is not.
fn shows_floor(text: &str, alphabet: &impl Alphabet) -> bool {
    let is_floor =
        |symbol: &str| symbol.starts_with(|first: char| first.is_ascii_digit()) || alphabet.is_plain_floor(symbol);
    symbols(text, Split::Chars).any(|symbol| symbol != " " && is_floor(symbol))
}

fn choose_split(rows: &[Item], cells: Option<Cells>, alphabet: &impl Alphabet) -> Split {
    let texts = || rows.iter().filter_map(|row| if let Item::Text(text) = row { Some(&**text) } else { None });
    let is_regular = |split| {
        let mut widths = texts().map(|row| symbols(row, split).count());
        widths.next().is_some_and(|first| first >= 2 && widths.all(|width| width == first))
    };
    match cells {
        Some(Cells::Chars) => Split::Chars,
        Some(Cells::Words) if texts().any(|row| row.contains(',')) => Split::Commas,
        Some(Cells::Words) => Split::Spaces,
        None if is_regular(Split::Commas) => Split::Commas,
        None if is_regular(Split::Spaces) && texts().any(|row| shows_floor(row, alphabet)) => Split::Spaces,
        // Ragged either way, so count the cells as they were meant.
        None if !alphabet.is_tile(",") && texts().all(|row| row.contains(',')) => Split::Commas,
        None => Split::Chars,
    }
}

/// Checks a grid's size against the room's `rows` and `cols` fields.
pub(crate) fn check_declared(size: Size, options: &GridOptions) -> Result<(), String> {
    for (field, declared, found) in [("rows", options.rows, size.rows), ("cols", options.cols, size.cols)] {
        if let Some(declared) = declared.filter(|&declared| declared != found) {
            return Err(format!("{} says {declared}, but the grid is {size}", quoted(field)));
        }
    }
    Ok(())
}

//! Splits a grid's text into rows and cells, in every way that the text may be written.

use std::borrow::Cow;

use serde::de::IgnoredAny;

use super::drawing::{Drawing, ragged};
use super::list::{self, ListItem};
use super::options::{Alphabet, CellSyntax, GridOptions};
use super::{spell, table};
use crate::base::budget::{Abort, Budget};
use crate::base::caller::Caller;
use crate::base::grid::{MAX_CELLS, Size};
use crate::base::room_error::{RoomError, RoomErrorKind};
use crate::base::text::{lines, quoted};

/// The characters that may end a row in a text without line breaks, in the order in which they are tried.
pub(crate) const SEPARATORS: [char; 4] = ['/', '|', ';', ':'];

/// The memory that a row or list item takes during parsing. It is doubled to allow for a vector's spare capacity.
const BYTES_PER_ITEM: usize = 2 * size_of::<ListItem>();

/// Parses a grid's text into a drawing.
pub(crate) fn read(
    text: &str,
    options: &GridOptions,
    alphabet: &impl Alphabet,
    budget: &Budget,
) -> Result<Drawing, Abort> {
    // A text with more rows or list items than a room may have cells is rejected before any memory is spent on them.
    if text.len() > MAX_CELLS && text.bytes().filter(|byte| b"\n,/|;:".contains(byte)).count() > MAX_CELLS {
        return Err(RoomErrorKind::Grid.error("the grid is past the limit of 2^26 cells").into());
    }
    let is_list = text.trim_start().starts_with(['[', '(', '{', '"', '\'']) || text.contains("array(");
    budget.hold_items(text, BYTES_PER_ITEM, |byte| {
        b"\n\r\\/|;:".contains(&byte) || is_list && spell::is_separator(byte)
    })?;
    let plain = spell::without_numpy(text).filter(|plain| list::parse(plain).is_some());
    let rows = SplitGrid::read(plain.as_deref().unwrap_or(text), options, alphabet)?;
    let drawing = rows.draw(options.pad.as_deref(), budget)?;
    // A grid that was flattened to one line, or to one list, is reshaped to its declared size.
    let is_flat = rows.size.rows == 1 || rows.size.cols == 1 && is_list;
    Ok(match options.size_of_area(rows.size.area()).filter(|_| is_flat) {
        Some(size) => drawing.reshaped(size),
        None => drawing,
    })
}

/// A grid cut into rows. A row shorter than `size.cols` is to be padded.
#[derive(Debug)]
struct SplitGrid<'a> {
    size: Size,
    rows: Vec<ListItem<'a>>,
    split: Split,
}

/// The way in which a row's text divides into cells.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Split {
    Chars,
    Commas,
    Spaces,
}

impl<'a> SplitGrid<'a> {
    fn read(text: &'a str, options: &GridOptions, alphabet: &impl Alphabet) -> Result<Self, RoomError> {
        let exact = Self::read_exactly(text, options, alphabet);
        // A space is floor, so one after a CSV separator is dropped only if the grid is ragged with it.
        match text.trim_matches(' ') {
            trimmed if exact.is_err() && trimmed.len() < text.len() => {
                Self::read_exactly(trimmed, options, alphabet).ok().filter(|grid| grid.size.rows > 1).map_or(exact, Ok)
            }
            _ => exact,
        }
    }

    fn read_exactly(text: &'a str, options: &GridOptions, alphabet: &impl Alphabet) -> Result<Self, RoomError> {
        Self::under_size_line(text, options, alphabet).unwrap_or_else(|| Self::cut(text, options, alphabet))
    }

    /// Parses a text whose first line is a header of one or two numbers, which must be the size of the grid below it.
    /// Returns `None` if the first line should be read as an ordinary row.
    fn under_size_line(
        text: &'a str,
        options: &GridOptions,
        alphabet: &impl Alphabet,
    ) -> Option<Result<Self, RoomError>> {
        let (line, rest) = text.trim_start_matches(['\r', '\n']).split_once(['\r', '\n'])?;
        let [first, second] = size_line(line)?;
        let below = Self::cut(rest, options, alphabet).ok()?;
        let Size { rows, cols } = below.size;
        let is_its_size = [first, second] == [rows, cols] || [first, second] == [cols, rows];
        let is_one_number = line.trim().bytes().all(|byte| byte.is_ascii_digit());
        let is_as_wide = symbols(line, below.split).count() == cols;
        let could_be_row = is_as_wide && (below.split != Split::Chars || is_one_number);
        match (is_its_size, could_be_row) {
            (true, false) => Some(Ok(below)),
            (true, true) => {
                let whole = Self::cut(text, options, alphabet).ok()?;
                Some(match options.rows {
                    Some(declared) if declared == rows => Ok(below),
                    Some(_) => Ok(whole),
                    None => Err(size_or_row(line, below.size, options.caller)),
                })
            }
            // A lone number may be a short row of digits, and so may a pair where a space is a cell.
            (false, _) if is_as_wide || is_one_number => None,
            (false, _) if options.pad.is_some() && below.split != Split::Chars => None,
            (false, _) => {
                let message = format!(
                    "the first line, {}, looks like a size, but the grid below it is {}",
                    quoted(line),
                    below.size
                );
                Some(Err(RoomErrorKind::Disagreement.error(message)))
            }
        }
    }

    /// Splits the text into rows, chooses how to split those into cells, and measures the result.
    fn cut(text: &'a str, options: &GridOptions, alphabet: &impl Alphabet) -> Result<Self, RoomError> {
        let listed = match listed_rows(text, alphabet)? {
            None if options.cells != Some(CellSyntax::Chars) => table::rows(text, options, alphabet)?,
            listed => listed,
        };
        let is_list = listed.is_some();
        let mut rows = listed.unwrap_or_else(|| text_rows(text, alphabet));
        let is_blank = |row: &ListItem| matches!(row, ListItem::Text(text) if text.is_empty());
        rows.truncate(rows.iter().rposition(|row| !is_blank(row)).map_or(0, |last| last + 1));
        rows.drain(..rows.iter().take_while(|row| is_blank(row)).count());
        if rows.is_empty() {
            return Err(RoomErrorKind::Cells.error("the grid has no cells"));
        }
        if is_list && !alphabet.is_tile("...") && is_abridged(&rows) {
            return Err(RoomErrorKind::Grid
                .error("the grid has `...` where NumPy left cells out")
                .remedy("save it with `.tolist()`"));
        }
        let mut split = choose_split(&rows, options.cells, alphabet);
        if let ([ListItem::Text(row)], false) = (&rows[..], is_list) {
            let fits = |split| options.size_of_area(symbols(row, split).count()).is_some();
            if options.cells.is_none() && !fits(split) && fits(Split::Chars) {
                split = Split::Chars;
            }
            let separator = row.chars().find(|symbol| *symbol == ' ' || SEPARATORS.contains(symbol));
            if let Some(separator) = separator.filter(|_| !fits(split) && options.rows != Some(1)) {
                let held = if separator == ' ' { "a space".to_owned() } else { format!("`{separator}`") };
                return Err(RoomErrorKind::AmbiguousText.error(format!("the grid is one row but holds {held}")).remedy(format!(
                    "put each row on a line of its own (in YAML, after `grid: |`), or give the room's size in `rows` \
                     and `cols`{}",
                    options.caller.flag_advice(" or `--size`")
                )));
            }
        }
        Self { size: Size::default(), rows, split }.measured(options)
    }

    /// Sets the size. Rows of different widths are an error, unless they are to be padded.
    fn measured(self, options: &GridOptions) -> Result<Self, RoomError> {
        let widths = || (0..self.rows.len()).map(|row| self.width(row));
        let first = self.width(0);
        let widest = match widths().position(|width| width != first) {
            None => first,
            Some(_) if options.pad.is_some() => widths().max().unwrap_or(first),
            Some(odd) => return Err(ragged(odd, self.width(odd), first).remedy(self.ragged_remedy(options.caller))),
        };
        let size = Size::checked(self.rows.len(), widest).map_err(|cause| RoomErrorKind::Grid.error(cause))?;
        Ok(Self { size, ..self })
    }

    /// Picks the remedy for a ragged grid. Padding is suggested only for short rows, and not for a line that is too
    /// long or is not a row.
    fn ragged_remedy(&self, caller: Caller) -> &'static str {
        let widths: Vec<_> = (0..self.rows.len()).map(|row| self.width(row)).collect();
        let trimmed = |(row, width): (&ListItem, &usize)| match row {
            ListItem::Text(text) if self.split == Split::Chars => text.trim_end().chars().count(),
            _ => *width,
        };
        let trimmed: Vec<_> = self.rows.iter().zip(&widths).map(trimmed).collect();
        let are_equal = |widths: &[usize]| widths.windows(2).all(|pair| pair[0] == pair[1]);
        let narrowest = widths.iter().copied().min().unwrap_or(0);
        let is_numbers = |row: &ListItem| matches!(row, ListItem::Text(text) if text.split([' ', ',']).all(|item| item.bytes().all(|byte| byte.is_ascii_digit())));
        let widest = widths.iter().copied().max().unwrap_or(0);
        let is_extra = |row: &usize| {
            widths[*row] < widest
                && is_numbers(&self.rows[*row])
                && matches!(&self.rows[*row], ListItem::Text(text) if text.len() < 20)
        };
        let above = (0..widths.len()).take_while(is_extra).count();
        let grid = &widths[above..widths.len() - (above..widths.len()).rev().take_while(is_extra).count()];
        if trimmed.iter().all(|&width| width <= narrowest) {
            "remove the spaces at the ends of lines, which count as cells"
        } else if widths.len() > 2 && are_equal(&widths[1..]) && is_numbers(&self.rows[0]) {
            "if the first line is no row, remove it"
        } else if grid.len() > 1 && widths.len() > grid.len() + 1 && are_equal(grid) {
            "if the short lines give the size, the start or the goal, describe them in the rule's `judge` key, and end \
             the file's name in .in"
        } else {
            caller.flag_advice("`--pad SYMBOL` fills short rows")
        }
    }

    fn width(&self, row: usize) -> usize {
        match &self.rows[row] {
            ListItem::List(cells) => cells.len(),
            ListItem::Text(text) if self.split == Split::Chars => text.chars().count(),
            ListItem::Text(text) => symbols(text, self.split).count(),
        }
    }

    fn draw(&self, pad: Option<&str>, budget: &Budget) -> Result<Drawing, Abort> {
        let cols = self.size.cols;
        let mut drawing = Drawing::blank(self.size.rows, cols, budget)?;
        for (row, item) in self.rows.iter().enumerate() {
            match item {
                ListItem::Text(text) if self.split == Split::Chars => drawing.write(row * cols, text),
                ListItem::Text(text) => {
                    for (col, symbol) in symbols(text, self.split).enumerate() {
                        drawing.draw(row * cols + col, symbol, budget)?;
                    }
                }
                // An empty item in a list of cells is floor, as it is in a spreadsheet.
                ListItem::List(cells) => {
                    for (col, cell) in cells.iter().enumerate() {
                        if !cell.is_empty() {
                            drawing.draw(row * cols + col, cell, budget)?;
                        }
                    }
                }
            }
            if let Some(pad) = pad {
                drawing.pad_row(row, self.width(row), pad, budget)?;
            }
            budget.tick(1 + cols as u64 / 64)?;
        }
        Ok(drawing)
    }
}

/// Builds the error for an ambiguous first line, which is as wide as the rows below it and also gives their size.
fn size_or_row(line: &str, below: Size, caller: Caller) -> RoomError {
    let Size { rows, cols } = below;
    let remedy = caller.words(
        format!("say `--size {rows}x{cols}` if it is the size, or `--size {}x{cols}` if it is a row", rows + 1),
        format!("give `rows` as {rows} if it is the size, or as {} if it is a row", rows + 1),
    );
    let message = format!("the grid's first line, {}, could be a row or the size of the rest", quoted(line));
    RoomErrorKind::AmbiguousText.error(message).remedy(remedy)
}

/// Parses a size line such as `4 5`, `4x5` or `4`. A single number stands for a square.
fn size_line(line: &str) -> Option<[usize; 2]> {
    let mut numbers = line.split([' ', '\t', ',', 'x', 'X', '×']).filter(|item| !item.is_empty()).map(str::parse);
    let first = numbers.next()?.ok().filter(|_| !line.starts_with('0'))?;
    let second = numbers.next().unwrap_or(Ok(first)).ok()?;
    numbers.next().is_none().then_some([first, second])
}

/// Returns whether NumPy printed `...` in place of some cells or rows.
fn is_abridged(rows: &[ListItem]) -> bool {
    let has_lists = rows.iter().any(|row| matches!(row, ListItem::List(_)));
    rows.iter().any(|row| match row {
        ListItem::List(cells) => cells.iter().any(|cell| cell == "..."),
        ListItem::Text(text) => text == "..." && has_lists,
    })
}

/// Returns the rows of a grid that is written as a list, or `None` if it is written as plain text.
fn listed_rows<'a>(text: &'a str, alphabet: &impl Alphabet) -> Result<Option<Vec<ListItem<'a>>>, RoomError> {
    let opening = text.trim_start();
    let bracket_is_tile = opening.get(..1).is_some_and(|bracket| alphabet.is_tile(bracket));
    let is_quote = opening.starts_with(['"', '\'']);
    if bracket_is_tile && (is_quote || !opening.contains(['"', '\'', ','])) {
        return Ok(None);
    }
    let rows = list::parse(text);
    // Other structured data must not be read as a grid, with cells made of its punctuation.
    let is_json = |bracket| opening.starts_with(bracket) && serde_json::from_str::<IgnoredAny>(text).is_ok();
    let is_too_deep = rows.is_none() && (opening.starts_with("[[[") || is_json('['));
    if !bracket_is_tile && (is_too_deep || is_json('{')) {
        return Err(RoomErrorKind::Grid
            .error("the grid is a map, or has lists nested more than two deep")
            .remedy("write it as a list of rows, each of which is a text or a list of cells"));
    }
    Ok(rows)
}

fn text_rows<'a>(text: &'a str, alphabet: &impl Alphabet) -> Vec<ListItem<'a>> {
    let row = |row: &'a str| ListItem::Text(Cow::Borrowed(row));
    if text.contains('\n') {
        text.lines().map(|line| row(line.trim_end_matches('\r'))).collect()
    } else if text.contains('\r') {
        lines(text).map(row).collect()
    } else if text.contains("\\n") {
        text.split("\\n").map(row).collect()
    } else {
        let ends_rows =
            |&separator: &char| text.contains(separator) && !alphabet.is_tile(separator.encode_utf8(&mut [0; 4]));
        match SEPARATORS.into_iter().find(ends_rows) {
            // If floor has a symbol of its own, a space after every separator is only there for readability.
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

/// Returns whether the text draws floor with something other than spaces. A grid of walls, marks and spaces does not.
fn shows_floor(text: &str, alphabet: &impl Alphabet) -> bool {
    let is_floor =
        |symbol: &str| symbol.starts_with(|first: char| first.is_ascii_digit()) || alphabet.is_plain_floor(symbol);
    symbols(text, Split::Chars).any(|symbol| symbol != " " && is_floor(symbol))
}

/// Decides whether cells are single characters, or are separated by commas or spaces. Unless `cells` says which, a
/// separator is chosen if it gives every row the same width.
fn choose_split(rows: &[ListItem], cells: Option<CellSyntax>, alphabet: &impl Alphabet) -> Split {
    let texts = || rows.iter().filter_map(|row| if let ListItem::Text(text) = row { Some(&**text) } else { None });
    let is_regular = |split| {
        let mut widths = texts().map(|row| symbols(row, split).count());
        widths.next().is_some_and(|first| first >= 2 && widths.all(|width| width == first))
    };
    // This detects a row such as `1 111`, in which the ones are walls and the spaces are floor.
    let has_walls_of_ones = || {
        texts().all(|row| !shows_floor(&row.replace('1', ""), alphabet))
            && texts().flat_map(str::split_whitespace).any(|item| item.contains('1') && !alphabet.is_tile(item))
    };
    match cells {
        Some(CellSyntax::Chars) => Split::Chars,
        Some(CellSyntax::Words) if texts().any(|row| row.contains(',')) => Split::Commas,
        Some(CellSyntax::Words) => Split::Spaces,
        None if is_regular(Split::Commas) => Split::Commas,
        None if is_regular(Split::Spaces) && texts().any(|row| shows_floor(row, alphabet)) && !has_walls_of_ones() => {
            Split::Spaces
        }
        // The grid is ragged either way, so split at commas to make the widths in the error the intended ones.
        None if !alphabet.is_tile(",") && texts().all(|row| row.contains(',')) => Split::Commas,
        None => Split::Chars,
    }
}

/// Checks a grid's size against the room's `rows` and `cols` fields.
pub(crate) fn check_declared(size: Size, options: &GridOptions) -> Result<(), RoomError> {
    for (field, declared, found) in [("rows", options.rows, size.rows), ("cols", options.cols, size.cols)] {
        if let Some(declared) = declared.filter(|&declared| declared != found) {
            let message = format!("{} says {declared}, but the grid is {size}", quoted(field));
            return Err(RoomErrorKind::Disagreement.error(message));
        }
    }
    Ok(())
}

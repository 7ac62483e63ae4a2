//! Reads Sokoban collections in the Sokoban File Format 0.17, where boards lie among titles, notes, banners and
//! solutions.
//!
//! A row with a typo must not be taken for a note, or the board would silently lose a row. So a line is a note only if
//! it looks like one. Any other line among rows is a row, and its unknown symbol becomes the room's error.

use std::sync::Arc;

use super::collection::{GridSearch, GridStyle};
use crate::base::budget::{Abort, Budget};
use crate::base::grid::MAX_CELLS;
use crate::base::room_error::RoomErrorKind;
use crate::base::text::lines;
use crate::base::yaml::MAX_DEPTH;
use crate::io::dataset::cut::first_line;
use crate::io::dataset::dialect::Dialect;
use crate::io::dataset::record::Record;
use crate::language::room::Drawing;

/// Every symbol of a board.
pub(super) const SYMBOLS: &str = "# -_@+$*.";
const FLOOR: &[u8] = b" -_";
const OBJECTS: &[u8] = b"@+$*.";
/// The letters that the format allows for pushers and boxes, each with the symbol that it stands for.
const LETTERS: [(char, char); 4] = [('p', '@'), ('P', '+'), ('b', '$'), ('B', '*')];

pub(in crate::io::dataset) struct Sokoban {
    pub dialect: Arc<Dialect>,
}

fn is_letter(byte: &u8) -> bool {
    LETTERS.iter().any(|&(letter, _)| letter as u8 == *byte)
}

/// Returns whether the line has only what the format allows in a row, and at least one square.
fn is_strict_row(line: &[u8]) -> bool {
    let is_square = |byte: &u8| *byte == b'#' || FLOOR.contains(byte) || OBJECTS.contains(byte) || is_letter(byte);
    line.iter().all(|byte| is_square(byte) || byte.is_ascii_digit() || b"()|".contains(byte))
        && line.last().is_some_and(|last| !last.is_ascii_digit())
        && line.iter().any(is_square)
}

/// Returns whether the line is a row of a board, possibly one with a typo.
fn is_row(line: &[u8]) -> bool {
    let line = line.trim_ascii();
    let is_text = |byte: &u8| byte.is_ascii_alphabetic() || !byte.is_ascii();
    let is_word = |word: &[u8]| word.len() >= 3 && !word.iter().all(is_letter);
    let is_edged = line.starts_with(b"*") && line.ends_with(b"*")
        || line.starts_with(b"B") && line.ends_with(b"B") && line.len() > 2;
    match line {
        [] | [b';', ..] | [b':', b':', ..] => false,
        // This is a title such as `#1a`. Read with run lengths, it would be a row that has no wall at its end.
        [b'#', b'0'..=b'9', rest @ ..] if rest.iter().all(u8::is_ascii_alphanumeric) && !rest.ends_with(b"B") => false,
        _ if line.contains(&b'#') || is_edged => {
            let is_numbered =
                line.last().is_some_and(u8::is_ascii_digit) && line.iter().filter(|&&byte| byte == b'#').count() == 1;
            let is_labelled = line.first().is_some_and(is_text) && line.contains(&b':');
            is_strict_row(line) || !is_numbered && !is_labelled && !line.split(|byte| !is_text(byte)).any(is_word)
        }
        // A row has no wall if it is an empty row inside a board, or if its board has no outer walls.
        _ if is_strict_row(line) && line.iter().all(|byte| byte.is_ascii_digit() || FLOOR.contains(byte)) => true,
        _ if line.iter().any(|byte| is_text(byte) || byte.is_ascii_digit()) => false,
        _ if !line.iter().any(|byte| OBJECTS.contains(byte) || FLOOR[1..].contains(byte)) => false,
        _ => is_strict_row(line) || line.iter().any(|byte| *byte != line[0] && *byte != b' '),
    }
}

/// Returns whether the rows are a board, and not a ruler or the frame of a banner.
fn is_board(rows: &[u8]) -> bool {
    let has = |wanted: &[u8]| rows.iter().any(|byte| wanted.contains(byte));
    let is_content = |byte: &u8| !b"#\r\n\t()|".contains(byte) && !FLOOR.contains(byte) && !byte.is_ascii_digit();
    has(b"@") || has(b"+") && has(b"$*") || has(b"#") && rows.iter().any(is_content)
}

/// Returns whether `line` is a ruler, such as `-----`, that touches a board's outer wall and so is not one of its rows.
fn is_ruler_beside(line: &[u8], wall: &[u8]) -> bool {
    let (line, wall) = (line.trim_ascii(), wall.trim_ascii());
    let is_solid = wall.len() > 2 && wall.iter().all(|&byte| byte == b'#');
    is_solid && line.len() > 2 && b"-_*".contains(&line[0]) && line.iter().all(|&byte| byte == line[0])
}

fn find_board(bytes: &[u8], at_end: bool) -> GridSearch {
    let mut at = 0;
    let mut start = 0;
    let mut above: &[u8] = &[];
    while let Some(line) = first_line(&bytes[at..], at_end) {
        if at > start && at - start == above.len() && is_ruler_beside(above, line) {
            start = at;
        }
        if !is_row(line) || at > start && is_ruler_beside(line, above) {
            if is_board(&bytes[start..at]) {
                return GridSearch::Grid(start..at);
            }
            if line.is_empty() {
                return GridSearch::Nothing;
            }
            start = at + line.len();
        }
        above = line;
        at += line.len();
    }
    GridSearch::Incomplete
}

/// Returns whether the text's first board has a wall, a pusher and a box, and so can only be a Sokoban level.
pub(super) fn has_levels(text: &[u8]) -> bool {
    let GridSearch::Grid(board) = find_board(text, true) else { return false };
    [&b"#"[..], b"@+pP", b"$*bB"].iter().all(|wanted| text[board.clone()].iter().any(|byte| wanted.contains(byte)))
}

pub(super) fn is_only_rows(grid: &str) -> bool {
    lines(grid).all(|row| {
        is_row(row.as_bytes())
            && !row.contains(|next: char| next.is_ascii_digit() || next == '|' || is_letter(&(next as u8)))
    })
}

/// Refuses a level with several pushers. A search would treat them as alternative starts, which is not what a level
/// means.
pub(super) fn check_pushers(board: &str) -> Result<(), Abort> {
    match board.matches(['@', '+']).count() {
        ..=1 => Ok(()),
        count => Err(RoomErrorKind::SeveralStarts
            .error(format!("the level has {count} pushers, but Sokoban has one"))
            .into()),
    }
}

/// Expands run lengths: `3#` is `###`, and `2(#-)` is `#-#-`.
fn expand(line: &str, written: &mut String, budget: &Budget) -> Result<(), Abort> {
    let refuse = |cause: &str| Abort::from(RoomErrorKind::Record.error(cause));
    // Each open parenthesis has an entry with the start of its text and its repeat count.
    let mut groups = Vec::new();
    let mut count = None::<usize>;
    for symbol in line.chars() {
        let (from, times) = match symbol {
            '1'..='9' | '0' if count.is_some() || symbol != '0' => {
                count = Some(count.unwrap_or(0).saturating_mul(10).saturating_add(symbol as usize - '0' as usize));
                continue;
            }
            '(' if groups.len() < MAX_DEPTH => {
                groups.push((written.len(), count.take().unwrap_or(1)));
                continue;
            }
            '(' => return Err(refuse(&format!("run lengths are nested past the limit of {MAX_DEPTH} deep"))),
            ')' => groups.pop().filter(|_| count.is_none()).ok_or_else(|| refuse("a `)` in a row has no `(`"))?,
            _ => {
                written.push(symbol);
                (written.len() - 1, count.take().unwrap_or(1))
            }
        };
        let length = (written.len() - from).saturating_mul(times).saturating_add(from);
        if length > 2 * MAX_CELLS {
            return Err(refuse("the board's run lengths are past the limit of 2^26 cells"));
        }
        budget.hold(2 * length)?;
        if times > 1 {
            *written += &written[from..].repeat(times - 1);
        }
    }
    if groups.is_empty() { Ok(()) } else { Err(refuse("a `(` in a row is never closed")) }
}

impl Sokoban {
    /// Draws the board as a rectangle, padding its short rows with wall.
    fn draw(&self, board: &str) -> Result<Drawing, Abort> {
        let budget = self.dialect.limits.begin();
        let mut written = String::new();
        for line in lines(board) {
            if is_strict_row(line.trim_end().as_bytes()) {
                let from = written.len();
                expand(line.trim_end().strip_suffix('|').unwrap_or(line), &mut written, &budget)?;
                let rows = written.split_off(from).replace('|', "\n");
                written += &rows;
            } else {
                written += line;
            }
            written.push('\n');
        }
        // A letter is left alone if a rule uses it as a tile.
        for (letter, object) in LETTERS {
            if written.contains(letter) && !self.dialect.knows(&letter.to_string()) {
                written = written.replace(letter, &object.to_string());
            }
        }
        check_pushers(&written)?;
        let [_, wall, ..] = self.dialect.symbols;
        Drawing::of_rows(written.lines(), Some(&wall.to_string()), &budget)
    }
}

impl GridStyle for Sokoban {
    const HAS_TITLES: bool = true;

    fn find(&self, bytes: &[u8], at_end: bool) -> GridSearch {
        find_board(bytes, at_end)
    }

    fn read<'a>(&'a self, board: &'a str, record: Record<'a>) -> Record<'a> {
        record.with_cells(self.draw(board))
    }
}

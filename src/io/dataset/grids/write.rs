//! Writes a room as a level of a Sokoban collection, or as a text grid, so that it reads back as the same cells.
//!
//! Both readers tell rows from notes heuristically, so the usual spelling of an unusual room could lose a row. Each
//! level is therefore tried on the reader first, and gets an unambiguous spelling if the usual one is misread.

use std::sync::Arc;

use super::collection::{GridSearch, GridStyle};
use super::plain::Plain;
use super::sokoban::{SYMBOLS, Sokoban};
use crate::base::text::{printable, quoted};
use crate::io::dataset::dialect::Dialect;
use crate::io::dataset::record::Record;
use crate::language::room::{Drawing, write_grid, write_lists};
use crate::language::rule::tiles::Tiles;

/// A format that holds the cells of rooms, and no other field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GridFormat {
    Text,
    Sokoban,
}

impl GridFormat {
    /// Returns an error if the format cannot hold one of these symbols.
    pub fn check_symbols<'s>(self, mut symbols: impl Iterator<Item = &'s String>) -> Result<(), String> {
        let is_foreign =
            |symbol: &&String| self == Self::Sokoban && !(symbol.len() == 1 && SYMBOLS.contains(symbol.as_str()));
        let Some(symbol) = symbols.find(is_foreign) else { return Ok(()) };
        Err(format!(
            "a Sokoban collection has no symbol {}; use the rule `sokoban`, or write a .txt file",
            quoted(symbol)
        ))
    }

    /// Returns the level's text, below one comment for each of `notes`. The last note is the level's id.
    pub fn level(
        self,
        notes: &[String],
        drawing: &Drawing,
        dialect: &Arc<Dialect>,
        tiles: &[Tiles],
    ) -> Result<String, String> {
        let board = match self {
            Self::Text => text_grid(drawing, dialect, tiles),
            Self::Sokoban => sokoban_board(drawing, dialect)?,
        };
        let comments: String = notes.iter().map(|note| format!("; {}\n", printable(note))).collect();
        Ok(format!("{comments}{board}\n\n"))
    }
}

fn is_one_grid(style: &impl GridStyle, text: &str) -> bool {
    matches!(style.find(text.as_bytes(), true), GridSearch::Grid(found) if found == (0..text.len()))
}

fn text_grid(drawing: &Drawing, dialect: &Arc<Dialect>, tiles: &[Tiles]) -> String {
    let text = write_grid(drawing, '\n', tiles);
    let style = Plain::new(text.as_bytes(), dialect);
    let is_plain = is_one_grid(&style, &text) && style.read(&text, Record::default()).fault.is_none();
    if is_plain { text } else { write_lists(drawing) }
}

fn sokoban_board(drawing: &Drawing, dialect: &Arc<Dialect>) -> Result<String, String> {
    let size = drawing.size();
    let cells: String = (0..size.area()).map(|index| drawing.text(drawing.get(index))).collect();
    let rows: Vec<_> = (0..size.rows).map(|row| &cells[row * size.cols..][..size.cols]).collect();
    // The format also allows `-` for a space, which cannot be lost at the end of a row, and all the rows on one line.
    let plain = rows.join("\n");
    let with_dashes = plain.replace(' ', "-");
    let on_one_line = with_dashes.replace('\n', "|");
    let style = Sokoban { dialect: dialect.clone() };
    let is_level = |board: &String| !board.contains(" \n") && !board.ends_with(' ') && is_one_grid(&style, board);
    let refusal = || format!("the room {} is no Sokoban level; write a .txt file", quoted(&rows.join("/")));
    [plain, with_dashes, on_one_line].into_iter().find(is_level).ok_or_else(refusal)
}

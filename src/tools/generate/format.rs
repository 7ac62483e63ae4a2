//! The formats that generated rooms are written in.

use std::path::Path;

use crate::base::grid::Direction;
use crate::base::text::quoted;
use crate::io::dataset::{GridFormat, extension};
use crate::io::results::RowFormat;
use crate::language::room::Drawing;
use crate::language::rule::tiles::{START, Tiles};

/// The start symbols that also give a heading, clockwise from north.
const ARROWS: [&str; 4] = ["^", ">", "v", "<"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RoomFormat {
    Rows(RowFormat),
    Grids(GridFormat),
}

impl RoomFormat {
    /// Returns the format that `--to` asks for, or else the one that the output file's extension implies.
    pub fn choose(asked: Option<Self>, file: Option<&Path>) -> Result<Self, String> {
        match (asked, file.map(extension).unwrap_or_default().as_str()) {
            (Some(format), _) => Ok(format),
            (None, "txt") => Ok(Self::Grids(GridFormat::Text)),
            (None, "xsb" | "sok") => Ok(Self::Grids(GridFormat::Sokoban)),
            _ => RowFormat::choose(None, file).map(Self::Rows),
        }
    }

    /// Checks that the format can hold rooms that have these symbols, and these fields besides their cells.
    pub fn check<'a>(
        self,
        symbols: impl Iterator<Item = &'a String>,
        mut fields: impl Iterator<Item = &'a String>,
    ) -> Result<(), String> {
        let Self::Grids(format) = self else { return Ok(()) };
        format.check_symbols(symbols)?;
        let Some(field) = fields.next() else { return Ok(()) };
        Err(format!("a file of grids cannot hold the rooms' field {}; write a .csv or .yaml file", quoted(field)))
    }
}

/// Returns whether `symbol` is a start that can be replaced by an arrow with no other change in its meaning.
pub(crate) fn can_show_heading(tiles: &Tiles, symbol: &str) -> bool {
    tiles.is_only_in(symbol, START) && ARROWS.iter().all(|arrow| tiles.is_only_in(arrow, START))
}

/// Draws each start as an arrow, since a grid has no other place for the heading.
pub(crate) fn show_heading(drawing: &mut Drawing, tiles: &Tiles, heading: Direction) {
    let arrow = drawing.symbol(ARROWS[heading.eighths() / 2]);
    let mut known = rustc_hash::FxHashMap::default();
    for index in 0..drawing.size().area() {
        let symbol = drawing.get(index);
        if *known.entry(symbol).or_insert_with(|| can_show_heading(tiles, drawing.text(symbol))) {
            drawing.set(index, arrow);
        }
    }
}

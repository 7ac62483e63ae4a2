//! Bare grids, with blank lines or `;` comments between them.

use std::sync::Arc;

use super::collection::{Found, Style};
use super::sokoban;
use crate::base::text::lines;
use crate::io::dataset::csv;
use crate::io::dataset::cut::first_line;
use crate::io::dataset::dialect::Dialect;
use crate::io::dataset::record::Record;

pub(in crate::io::dataset) struct Plain {
    dialect: Arc<Dialect>,
    space_is_tile: bool,
    has_sokoban_levels: bool,
    is_table: bool,
}

impl Plain {
    pub fn new(head: &[u8], dialect: &Arc<Dialect>) -> Self {
        Self {
            dialect: dialect.clone(),
            space_is_tile: dialect.knows(" "),
            has_sokoban_levels: sokoban::has_levels(head),
            is_table: csv::has_header(&head[..head.len().min(4096)], dialect),
        }
    }

    /// A line of spaces is a row where it is exactly as wide as the row beside it. Any other is a blank line.
    fn is_row_of_spaces(&self, line: &[u8], beside: &[u8]) -> bool {
        let width = String::from_utf8_lossy(without_break(beside)).chars().count();
        self.space_is_tile && without_break(line).len() == width && without_break(line).iter().all(|&byte| byte == b' ')
    }

    fn likely_cause(&self, grid: &str) -> Option<&'static str> {
        let caller = self.dialect.options.caller;
        let is_rectangle = || lines(grid).all(|row| Some(row.len()) == lines(grid).next().map(str::len));
        if self.is_table {
            Some(caller.words(
                "this looks like a table of rooms: say `--format csv`",
                "this looks like a table of rooms: end its name in .csv",
            ))
        } else if self.has_sokoban_levels && !(is_rectangle() && sokoban::is_only_rows(grid)) {
            Some(caller.words(
                "this looks like a Sokoban collection: say `--format sokoban`",
                "this looks like a Sokoban collection: end its name in .sok",
            ))
        } else {
            None
        }
    }
}

fn without_break(line: &[u8]) -> &[u8] {
    &line[..line.iter().rposition(|byte| !matches!(byte, b'\r' | b'\n')).map_or(0, |last| last + 1)]
}

impl Style for Plain {
    const HAS_TITLES: bool = false;

    fn find(&self, bytes: &[u8], at_end: bool) -> Found {
        let mut at = 0;
        // Where the run of equal lines that ends here begins, and one of them.
        let mut alike: (usize, &[u8]) = (0, &[]);
        // Where the grid begins, and its last row that is not all spaces.
        let mut grid: Option<(usize, &[u8])> = None;
        while let Some(line) = first_line(&bytes[at..], at_end) {
            let is_drawn = !matches!(line.trim_ascii_start(), [] | [b';', ..]);
            match grid {
                Some((start, _)) if is_drawn => grid = Some((start, line)),
                Some((_, above)) if self.is_row_of_spaces(line, above) => {}
                Some((start, _)) => return Found::Grid(start..at),
                None if is_drawn => {
                    grid = Some((if self.is_row_of_spaces(alike.1, line) { alike.0 } else { at }, line))
                }
                None if line.is_empty() => return Found::Nothing,
                None if line != alike.1 => alike = (at, line),
                None => {}
            }
            at += line.len();
        }
        Found::Unseen
    }

    fn read<'a>(&'a self, grid: &'a str, record: Record<'a>) -> Record<'a> {
        let mut record = Record { likely_cause: self.likely_cause(grid), ..record }.with("grid", grid);
        if grid.starts_with("o---") || grid.starts_with("+---") {
            let remedy = self.dialect.options.caller.words("say `--format micromouse`", "end its name in .maze");
            record.refuse(format!("this looks like a micromouse maze: {remedy}"));
        }
        let is_spaces = |row: &str| row.trim().is_empty();
        if grid.contains(' ')
            && lines(grid).any(is_spaces)
            && lines(grid).all(|row| is_spaces(row) || !row.contains(' '))
        {
            record.warning = Some(
                "a line of spaces as wide as its grid is read as a row of floor; if it should part two rooms, empty it",
            );
        }
        // A line is a row here, whatever it holds, unless it can only be several.
        if !grid.contains(['\n', '\r', '/', '|', ';', ':', '\\', '[', '{']) {
            record = record.with("rows", "1");
        }
        record
    }
}

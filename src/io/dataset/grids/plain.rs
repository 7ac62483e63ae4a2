//! Bare grids, with blank lines, `;` comments or notes between them.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::collection::{GridSearch, GridStyle};
use super::sokoban;
use crate::base::text::lines;
use crate::io::dataset::csv;
use crate::io::dataset::cut::first_line;
use crate::io::dataset::dialect::Dialect;
use crate::io::dataset::micromouse;
use crate::io::dataset::record::Record;
use crate::io::dataset::unread::usual_name;
use crate::language::room::{field_key, table};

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

    /// Returns whether a line of spaces is a row. It is one if space is a tile and the line is exactly as wide as the
    /// adjacent row. Otherwise it is a blank line.
    fn is_row_of_spaces(&self, line: &[u8], beside: &[u8]) -> bool {
        let width = String::from_utf8_lossy(without_break(beside)).chars().count();
        self.space_is_tile && without_break(line).len() == width && without_break(line).iter().all(|&byte| byte == b' ')
    }

    /// Returns the key of a note such as `Random seed: 12` or `Level 3`. The key must contain a word that could not be
    /// a row of tiles.
    fn key<'l>(&self, line: &'l str) -> Option<&'l str> {
        let line = line.trim();
        let stem = line.trim_end_matches(|next: char| next.is_ascii_digit());
        let numbered = || stem.trim_end_matches('#').strip_suffix(' ').filter(|_| stem.len() < line.len());
        let key = line.split_once(": ").map(|(key, _)| key).or(line.strip_suffix(':')).or_else(numbered)?;
        let is_word = |word: &str| {
            let letters: BTreeSet<_> = word.split_inclusive(|_| true).collect();
            letters.len() >= 3
                && word.chars().all(char::is_alphabetic)
                && !letters.iter().all(|letter| self.dialect.knows(letter))
        };
        let is_phrase = key.chars().all(|next| next.is_alphanumeric() || " _-".contains(next));
        (is_phrase && key.split([' ', '_', '-']).any(is_word)).then_some(key)
    }

    /// Returns whether a key gives something that would change the answer, as `Start: 2 3` does.
    fn is_field(&self, key: &str) -> bool {
        let key = field_key(key);
        !["id", "grid", "map", "rows", "cols"].contains(&&*key) && self.dialect.is_read(usual_name(&key))
    }

    fn is_note(&self, line: &[u8]) -> bool {
        let may_be_one = line.len() < 400
            && line.trim_ascii_start().first().is_some_and(|&first| first.is_ascii_alphabetic() || first > 127);
        may_be_one && self.key(&String::from_utf8_lossy(line)).is_some_and(|key| !self.is_field(key))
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
            lines(grid).any(|line| line.len() < 400 && self.key(line).is_some()).then_some(
                "a note beside the grid gives a field of the room, which a text file cannot hold: write the rooms as YAML, \
                 or describe these lines in the rule's `judge` key",
            )
        }
    }
}

fn without_break(line: &[u8]) -> &[u8] {
    &line[..line.iter().rposition(|byte| !matches!(byte, b'\r' | b'\n')).map_or(0, |last| last + 1)]
}

impl GridStyle for Plain {
    const HAS_TITLES: bool = false;

    fn find(&self, bytes: &[u8], at_end: bool) -> GridSearch {
        let mut at = 0;
        // This holds the start of the current run of identical lines, and one of those lines.
        let mut alike: (usize, &[u8]) = (0, &[]);
        // This holds the start of the grid, and its last row that is not all spaces.
        let mut grid: Option<(usize, &[u8])> = None;
        while let Some(line) = first_line(&bytes[at..], at_end) {
            let is_drawn = !matches!(line.trim_ascii_start(), [] | [b';', ..]) && !self.is_note(line);
            match grid {
                Some((start, _)) if is_drawn => grid = Some((start, line)),
                Some((_, above)) if self.is_row_of_spaces(line, above) => {}
                Some((start, _)) => return GridSearch::Grid(start..at),
                None if is_drawn => {
                    grid = Some((if self.is_row_of_spaces(alike.1, line) { alike.0 } else { at }, line))
                }
                None if line.is_empty() => return GridSearch::Nothing,
                None if line != alike.1 => alike = (at, line),
                None => {}
            }
            at += line.len();
        }
        GridSearch::Incomplete
    }

    fn read<'a>(&'a self, grid: &'a str, record: Record<'a>) -> Record<'a> {
        let mut record = Record { likely_cause: self.likely_cause(grid), ..record }.with("grid", grid);
        let has_posts = lines(grid).next().and_then(|top| micromouse::pitch(top.trim_end())).is_some();
        if has_posts && grid.contains('|') && !self.dialect.knows("|") && !table::has_bars(grid) {
            let remedy = self.dialect.options.caller.words("say `--format micromouse`", "end its name in .maze");
            record.refuse(format!("this looks like a micromouse maze: {remedy}"));
        }
        if self.has_sokoban_levels && self.dialect.knows("$") && self.dialect.knows("@") {
            record.fault = record.fault.or(sokoban::check_pushers(grid).err());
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
        // A single line is marked as one row, unless it has a character that could separate rows.
        if !grid.contains(['\n', '\r', '/', '|', ';', ':', '\\', '[', '{']) {
            record = record.with("rows", "1");
        }
        record
    }
}

//! Cuts a file into grids, and takes each grid's name from the text around it.
//!
//! Some files put a name above its grid and some below, and one gap alone may not show which:
//!
//! ```text
//!   ; one         #####
//!   #####         ; one
//!
//!   ; two         #####
//!   #####         ; two
//! ```
//!
//! So the gaps at the start of the file vote, once for `;` comments and once for `Title:` lines.

use std::ops::Range;
use std::sync::Arc;

use crate::base::text::{line_breaks, lines};
use crate::io::dataset::cut::{Cut, Cutter, Decoder, FileError, Opened};
use crate::io::dataset::record::Record;

/// The way in which a format writes its grids.
pub(in crate::io::dataset) trait GridStyle: Send + Sync + 'static {
    /// Whether its rooms have a `title` field.
    const HAS_TITLES: bool;

    /// Finds the first grid in `bytes`, as a span of whole lines.
    fn find(&self, bytes: &[u8], at_end: bool) -> GridSearch;
    /// Adds a grid's fields.
    fn read<'a>(&'a self, grid: &'a str, record: Record<'a>) -> Record<'a>;
}

pub(in crate::io::dataset) enum GridSearch {
    Grid(Range<usize>),
    Nothing,
    /// More input is needed to decide.
    Incomplete,
}

/// A way to write a grid's name: as a `;` comment, or on a `Title:` line.
#[derive(Clone, Copy, PartialEq)]
enum NameSyntax {
    Comment,
    Title,
}

impl NameSyntax {
    fn name(self, line: &str) -> Option<&str> {
        let name = match self {
            Self::Comment => line.trim_start().strip_prefix(';')?,
            Self::Title => {
                let (key, name) = line.trim_start_matches([' ', ';']).split_once(':')?;
                key.trim().eq_ignore_ascii_case("title").then_some(name)?
            }
        };
        Some(name.trim())
    }

    /// Returns the name of the grid between two gaps. `follows` says that names stand below their grids.
    fn name_between<'t>(self, follows: bool, above: &'t str, below: &'t str) -> Option<&'t str> {
        let names = |gap| lines(gap).filter_map(|line| self.name(line));
        if follows { names(below).next() } else { names(above).last() }
    }

    fn is_in<'t>(self, mut lines: impl Iterator<Item = &'t str>) -> bool {
        lines.any(|line| self.name(line).is_some())
    }

    /// Decides whether names in this syntax stand below their grids. `gaps` holds the text above the first grid, and
    /// then the text below each grid.
    fn follows(self, gaps: &[String], is_whole_file: bool) -> bool {
        let is_text = |line: &&str| !line.trim().is_empty();
        let Some((top, below)) = gaps.split_first() else { return false };
        // A name with a blank line on both sides could belong to either grid, so the two ends of the file decide.
        let ends_with_one = !is_whole_file || below.last().is_some_and(|last| self.is_in(lines(last)));
        let loose_ones_follow = !self.is_in(lines(top)) && ends_with_one;
        let mut votes = -i64::from(self.is_in(lines(top)));
        for (at, gap) in below.iter().enumerate().filter(|(_, gap)| self.is_in(lines(gap))) {
            let all: Vec<_> = lines(gap).collect();
            let touches_above = self.is_in(all.iter().copied().take_while(is_text));
            let touches_below = at + 1 < below.len() && self.is_in(all.iter().copied().rev().take_while(is_text));
            votes += match (touches_above, touches_below) {
                (true, false) => 1,
                (false, true) => -1,
                (false, false) if at + 1 == below.len() => 0,
                _ if loose_ones_follow => 1,
                _ => -1,
            };
        }
        // Titles follow if the vote is tied, because the Sokoban File Format puts the notes of a level after its board.
        votes > 0 || votes == 0 && (self == Self::Title || loose_ones_follow)
    }
}

const NOTE_KEYS: [&str; 10] =
    ["title", "author", "collection", "comment", "copyright", "date", "email", "homepage", "url", "solution"];

/// Returns the last line of text above a board, if it stands alone and looks like a title.
fn title_line(gap: &str) -> Option<&str> {
    let all: Vec<_> = lines(gap).map(str::trim).collect();
    let last = all.iter().rposition(|line| !line.is_empty())?;
    let is_alone = last == 0 || all[last - 1].is_empty();
    let line = all[last];
    // A line with a colon is a note, unless it touches the board and its key is not one that the format defines.
    let is_note = |(key, _): (&str, &str)| last + 1 < all.len() || NOTE_KEYS.contains(&&*key.trim().to_lowercase());
    let is_ruler =
        !line.contains(char::is_alphanumeric) && line.chars().all(|next| line.starts_with(next) || next == ' ');
    let is_name = !line.starts_with([';', ':']) && !line.split_once(": ").is_some_and(is_note) && !is_ruler;
    (is_alone && is_name).then(|| line.trim_matches('\''))
}

pub(in crate::io::dataset) fn open<S: GridStyle>(style: S, head: &[u8], at_end: bool, file: String) -> Opened {
    let mut gaps = Vec::new();
    let mut rest = head;
    while let GridSearch::Grid(grid) = style.find(rest, at_end) {
        gaps.push(String::from_utf8_lossy(&rest[..grid.start]).into_owned());
        rest = &rest[grid.end..];
    }
    gaps.push(if at_end { String::from_utf8_lossy(rest).into_owned() } else { String::new() });
    let collection = Collection {
        shared: Arc::new((style, file)),
        comments_follow: NameSyntax::Comment.follows(&gaps, at_end),
        titles_follow: NameSyntax::Title.follows(&gaps, at_end),
        above: None,
    };
    Opened::new(collection, Record::default())
}

struct Collection<S> {
    /// The style, and the file's name.
    shared: Arc<(S, String)>,
    comments_follow: bool,
    titles_follow: bool,
    /// The text above the next grid, once the file's first has been found.
    above: Option<String>,
}

/// Returns the title of the grid between two gaps.
fn title<'t>(follows: bool, above: &'t str, below: &'t str) -> Option<&'t str> {
    // A `Title:` above the first board may name the whole collection, so a bare title line wins over it.
    let labelled = NameSyntax::Title.name_between(follows, above, below);
    if follows { labelled.or(title_line(above)) } else { title_line(above).or(labelled) }
}

impl<S: GridStyle> Cutter for Collection<S> {
    /// Cuts one grid together with the text below it.
    fn cut(&mut self, bytes: &[u8], at_end: bool) -> Result<Cut, FileError> {
        let style = &self.shared.0;
        let grid = match style.find(bytes, at_end) {
            GridSearch::Grid(grid) => grid,
            GridSearch::Nothing if self.above.is_none() => return Err(("the file holds no grid".to_owned(), 0)),
            GridSearch::Nothing => return Ok(Cut::Skip(bytes.len())),
            GridSearch::Incomplete => return Ok(Cut::More),
        };
        let end = match style.find(&bytes[grid.end..], at_end) {
            GridSearch::Grid(next) => grid.end + next.start,
            GridSearch::Nothing => bytes.len(),
            GridSearch::Incomplete => return Ok(Cut::More),
        };
        let text = |span: Range<usize>| String::from_utf8_lossy(&bytes[span]).into_owned();
        let above = self.above.take().unwrap_or_else(|| text(0..grid.start));
        let below = text(grid.end..end);
        let id = NameSyntax::Comment.name_between(self.comments_follow, &above, &below).unwrap_or_default();
        let level = LevelDecoder {
            shared: self.shared.clone(),
            id: id.to_owned(),
            title: S::HAS_TITLES.then(|| title(self.titles_follow, &above, &below).unwrap_or(id).to_owned()),
            lines_down: line_breaks(&bytes[..grid.start]),
            grid,
        };
        self.above = Some(below);
        Ok(Cut::WithDecoder(Box::new(level), end))
    }
}

struct LevelDecoder<S> {
    shared: Arc<(S, String)>,
    id: String,
    title: Option<String>,
    lines_down: u64,
    grid: Range<usize>,
}

impl<S: GridStyle> Decoder for LevelDecoder<S> {
    fn decode<'a>(&'a self, text: &'a str) -> Record<'a> {
        let (style, file) = &*self.shared;
        let record = Record { lines_down: self.lines_down, ..Record::default() }.with("id", &*self.id);
        let grid = text.get(self.grid.clone()).unwrap_or_default().trim_end_matches(['\r', '\n']);
        let record = style.read(grid, record).with("file", &**file);
        if let Some(title) = &self.title { record.with("title", title) } else { record }
    }
}

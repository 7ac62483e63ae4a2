//! Plain grids with blank lines between them, and Sokoban's `.xsb` and `.sok`.

use super::cut::{Broken, Cut, Cutter, Decoder, first_line};
use super::record::Record;
use crate::caller::Caller;
use crate::room::Cells;

#[derive(Clone)]
pub(super) struct Grids {
    pub is_sokoban: bool,
    /// What Sokoban rows are padded with.
    pub wall: char,
    pub file: String,
    pub caller: Caller,
}

#[derive(PartialEq)]
enum Line {
    Row,
    Comment,
    Other,
}

impl Grids {
    fn classify(&self, line: &[u8], row_above: Option<&[u8]>) -> Line {
        let is_title = || {
            let starts_with_word =
                line.trim_ascii_start().first().is_some_and(|first| first.is_ascii_alphabetic() || !first.is_ascii());
            starts_with_word && line.contains(&b':')
                || !line.contains(&b'#') && line.iter().any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())
        };
        // Where space is floor, a full line of it is a row.
        let is_open_row =
            || !self.is_sokoban && row_above.is_some_and(|above| above.len() == line.len() && above.contains(&b' '));
        match line.trim_ascii_start() {
            [] if is_open_row() => Line::Row,
            [] => Line::Other,
            [b';', ..] => Line::Comment,
            _ if self.is_sokoban && is_title() => Line::Other,
            _ => Line::Row,
        }
    }
}

impl Cutter for Grids {
    fn cut(&mut self, bytes: &[u8], at_end: bool) -> Result<Cut, Broken> {
        let (mut start, mut end, mut row_above) = (0, 0, None);
        while let Some(line) = first_line(&bytes[end..], at_end) {
            match (self.classify(line, row_above), row_above) {
                (Line::Row, _) => row_above = Some(line),
                (_, Some(_)) => return Ok(Cut::Record(start..end, end)),
                (Line::Comment, None) => start = end,
                (Line::Other, None) if line.is_empty() || end == 0 => return Ok(Cut::Skip(end + line.len())),
                (Line::Other, None) => {}
            }
            end += line.len();
        }
        Ok(Cut::More)
    }
}

impl Decoder for Grids {
    fn decode<'a>(&'a self, text: &'a str) -> Record<'a> {
        let id = text.lines().next().and_then(|line| line.trim_start().strip_prefix(';')).unwrap_or_default().trim();
        let above: Vec<_> =
            text.split_inclusive('\n').take_while(|line| self.classify(line.as_bytes(), None) != Line::Row).collect();
        let grid = text[above.iter().map(|line| line.len()).sum()..].trim_end_matches(['\r', '\n']);
        let mut record = Record { lines_down: above.len() as u64, ..Record::default() }.with("id", id);
        if self.is_sokoban {
            let rows = || grid.lines().map(|row| row.trim_end_matches('\r'));
            let (count, width) = (rows().count(), rows().map(|row| row.chars().count()).max().unwrap_or(0));
            if let Err(cause) = crate::grid::Size::checked(count, width) {
                return Record { fault: Some(cause), ..record };
            }
            let padded: Vec<String> =
                rows().map(|row| row.chars().chain(std::iter::repeat(self.wall)).take(width).collect()).collect();
            record = Record { cells: Some(Cells::Chars), ..record }.with("grid", padded.join("\n"));
        } else {
            record = record.with("grid", grid);
        }
        if grid.starts_with("o---") || grid.starts_with("+---") {
            record.fault = Some(format!(
                "this looks like a micromouse maze: {}",
                self.caller.words("say `--format micromouse`", "end its name in .maze")
            ));
        }
        // A line is a row here, whatever it holds, unless it can only be several.
        if !grid.contains(['\n', '/', '|', ';', ':', '\\', '[']) {
            record = record.with("rows", "1");
        }
        record.with("file", &*self.file)
    }
}

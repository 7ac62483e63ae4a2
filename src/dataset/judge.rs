//! Judge text: whitespace-separated tokens, in the order that the rule's `judge` key gives.

use std::ops::Range;

use super::cut::{Broken, Cut, Cutter, Decoder};
use super::record::Record;
use crate::grid::{MAX_CELLS, Size};
use crate::room::Cells;
use crate::rule::judge_layout::Part;
use crate::text::{counted, quoted};

#[derive(Clone)]
pub(super) struct Tokens {
    pub parts: Vec<Part>,
    pub origin: i64,
    pub file: String,
    /// After a room whose size cannot be read, nothing says where the next begins.
    pub is_lost: bool,
}

enum Unread {
    /// The text ends within the part.
    Short(String),
    Bad(String),
}

struct Reading<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Reading<'_> {
    /// The bytes from the first of `count` tokens to the last.
    fn take(&mut self, count: usize, what: &str) -> Result<Range<usize>, Unread> {
        let mut start = None;
        for found in 0..count {
            self.at += self.bytes[self.at..].iter().take_while(|byte| byte.is_ascii_whitespace()).count();
            if self.at == self.bytes.len() {
                return Err(Unread::Short(format!(
                    "the text ends after {found} of the {} of `{what}`",
                    counted(count as u64, "token")
                )));
            }
            start.get_or_insert(self.at);
            self.at += self.bytes[self.at..].iter().take_while(|byte| !byte.is_ascii_whitespace()).count();
        }
        Ok(start.unwrap_or(self.at)..self.at)
    }

    fn count(&mut self, what: &str) -> Result<(usize, Range<usize>), Unread> {
        let span = self.take(1, what)?;
        let token = String::from_utf8_lossy(&self.bytes[span.clone()]);
        match token.parse() {
            Ok(count @ ..=MAX_CELLS) => Ok((count, span)),
            Ok(_) => Err(Unread::Bad(format!("`{what}` is {token}, past the limit of 2^26 cells in a room"))),
            Err(_) => Err(Unread::Bad(format!("expected a count for `{what}`, found {}", quoted(&token)))),
        }
    }
}

impl Tokens {
    /// Goes through one room, telling `found` each field's name and bytes. Returns the number of columns.
    fn read(&self, reading: &mut Reading, mut found: impl FnMut(&str, Range<usize>)) -> Result<usize, Unread> {
        let (mut rows, mut cols) = (0, 0);
        for part in &self.parts {
            match part {
                Part::Rows | Part::Cols | Part::Size => {
                    let (count, span) = reading.count(if *part == Part::Cols { "cols" } else { "rows" })?;
                    for (name, length, other) in [("rows", &mut rows, Part::Cols), ("cols", &mut cols, Part::Rows)] {
                        if *part != other {
                            *length = count;
                            found(name, span.clone());
                        }
                    }
                }
                Part::Grid => {
                    found("grid", reading.take(Size::checked(rows, cols).map_err(Unread::Bad)?.area(), "grid")?)
                }
                Part::Lines => found("lines", reading.take(rows, "lines")?),
                Part::Obstacles => {
                    let (count, _) = reading.count("obstacles")?;
                    found("obstacles", reading.take(2 * count, "obstacles")?);
                }
                Part::Field(name, tokens) => found(name, reading.take(*tokens, name)?),
                Part::Skip => _ = reading.take(1, "_")?,
            }
        }
        Ok(cols)
    }
}

impl Cutter for Tokens {
    fn cut(&mut self, bytes: &[u8], at_end: bool) -> Result<Cut, Broken> {
        let blank = bytes.len() - bytes.trim_ascii_start().len();
        // Many judges end their input with a line of zeros.
        let only_zeros = bytes.iter().all(|&byte| byte == b'0' || byte.is_ascii_whitespace());
        if blank > 0 || self.is_lost || only_zeros && at_end {
            return Ok(Cut::Skip(if blank > 0 { blank } else { bytes.len() }));
        }
        let mut reading = Reading { bytes, at: 0 };
        let result = self.read(&mut reading, |_, _| ());
        if !at_end && (only_zeros || reading.at == bytes.len()) {
            return Ok(Cut::More);
        }
        self.is_lost = matches!(result, Err(Unread::Bad(_)));
        Ok(Cut::Record(0..reading.at, reading.at))
    }
}

impl Decoder for Tokens {
    fn decode<'a>(&'a self, text: &'a str) -> Record<'a> {
        let mut fields = Vec::new();
        let cols = match self.read(&mut Reading { bytes: text.as_bytes(), at: 0 }, |name, span| {
            fields.push((name.to_owned(), &text[span]))
        }) {
            Ok(cols) => cols,
            Err(Unread::Short(cause)) => return Record::faulty(cause),
            Err(Unread::Bad(cause)) => return Record::faulty(format!("{cause}; the rest of the file is not read")),
        };
        let mut record = Record { origin: Some(self.origin), cells: Some(Cells::Chars), ..Record::default() };
        for (name, text) in fields {
            let tokens = || text.split_ascii_whitespace();
            let joined = |per_row: usize, gap: &str| {
                let gaps = (0..).map(|at| {
                    if at == 0 {
                        ""
                    } else if at % per_row == 0 {
                        "\n"
                    } else {
                        gap
                    }
                });
                gaps.zip(tokens()).flat_map(|(gap, token)| [gap, token]).collect::<String>()
            };
            record = match name.as_str() {
                "lines" => record.with("grid", joined(1, "")),
                "grid" if tokens().all(|token| token.len() == 1) => record.with("grid", joined(cols, "")),
                "grid" => Record { cells: Some(Cells::Words), ..record }.with("grid", joined(cols, " ")),
                _ => record.with(&name, joined(usize::MAX, " ")),
            };
        }
        record.with("file", &*self.file)
    }
}

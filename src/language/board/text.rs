//! The fast path that uses a clean grid's text directly as the board.
//!
//! Reading decides the speed of a whole run, so a clean grid is not parsed. One vector pass finds the few bytes that
//! are not ordinary tiles. If those are only marks and evenly spaced row endings, the text is the board.

use super::cells::{Board, SYNTAX_BYTES};
use crate::base::grid::{Cell, MAX_CELLS, Size, ones};
use crate::language::room::rows::SEPARATORS;

impl Board {
    /// Loads the text if it is a clean grid. Returns `None` if it needs the general parser.
    pub(super) fn load_clean_text(&mut self, untrimmed: &str, max_marks: usize) -> Option<()> {
        let trimmed = untrimmed.trim_end_matches(['\r', '\n']).as_bytes();
        let (text, rows_end) = match trimmed {
            _ if trimmed.len() > 3 * MAX_CELLS => return None,
            [b'[', quote @ (b'"' | b'\''), rows @ .., last, b']'] if last == quote => (rows, RowEnding::InList(*quote)),
            _ if trimmed.len() < untrimmed.len() => (trimmed, RowEnding::AtLineBreaks),
            _ => (trimmed, RowEnding::AtAnySeparator),
        };
        self.bytes.clear();
        self.bytes.extend_from_slice(text);
        self.bytes.resize(text.len().next_multiple_of(64), 0);
        self.spare_bits.words.resize(self.bytes.len() / 64, 0);
        self.ordinary.classify(&self.bytes, &mut self.spare_bits.words, self.portable);

        // Each row's ending is zeroed, so that it is never taken for a tile. The first row sets `ending` and `cols`.
        let mut ending: &[u8] = &[];
        let mut cols = 0;
        let mut row = 0;
        let mut row_start = 0;
        for (word, &ordinary) in self.spare_bits.words.iter().enumerate() {
            for at in ones(!ordinary).map(|bit| word * 64 + bit).take_while(|&at| at < text.len()) {
                let byte = text[at];
                if at == row_start + cols && ending.first() == Some(&byte) {
                    if ending.len() > 1 && !text[at..].starts_with(ending) {
                        return None;
                    }
                    self.bytes[at] = 0;
                    row += 1;
                    row_start = at + ending.len();
                } else if at < row_start {
                    self.bytes[at] = 0;
                } else if self.legend.palette.is_listed_byte(byte)
                    && !SYNTAX_BYTES.contains(&byte)
                    && self.marks.len() < max_marks
                {
                    self.marks.push((Cell { row: row as i64, col: (at - row_start) as i64 }, byte.into()));
                } else if row == 0 && !self.legend.palette.is_listed_byte(byte) {
                    ending = rows_end.ending(&text[at..])?;
                    self.bytes[at] = 0;
                    cols = at;
                    row = 1;
                    row_start = at + ending.len();
                } else {
                    return None;
                }
            }
        }
        let size = Size::checked(row + 1, cols).ok().filter(|_| text.len() == row_start + cols)?;
        // One column is as likely to be a grid that was flattened, or one under a line with its size.
        if cols == 1 {
            return None;
        }
        self.keep_bytes(size, cols + ending.len());
        Some(())
    }
}

#[derive(Clone, Copy)]
enum RowEnding {
    /// Only line breaks end rows, because the text is known to contain one.
    AtLineBreaks,
    /// Either line breaks or one of `SEPARATORS` may end rows.
    AtAnySeparator,
    /// The rows are strings in a list, as in `["S.", ".G"]`, with this quote character.
    InList(u8),
}

impl RowEnding {
    /// Returns the row ending that `rest` starts with, if there is one.
    fn ending(self, rest: &[u8]) -> Option<&[u8]> {
        let length = match (self, rest) {
            (Self::InList(quote), [first, b',', last, ..]) if [*first, *last] == [quote; 2] => 3,
            (Self::InList(quote), [first, b',', b' ', last, ..]) if [*first, *last] == [quote; 2] => 4,
            (Self::InList(_), _) => return None,
            (_, [b'\r', b'\n', ..]) => 2,
            (_, [b'\n', ..]) => 1,
            (Self::AtAnySeparator, [byte, ..]) if SEPARATORS.contains(&char::from(*byte)) => 1,
            _ => return None,
        };
        Some(&rest[..length])
    }
}

//! Takes a clean grid's text as the board.
//!
//! Reading decides the speed of a whole run, so a clean grid is not taken apart: one vector pass finds the few bytes
//! that are not ordinary tiles, and if those are just marks and evenly spaced row ends, the text is the board.

use super::cells::{Board, DOUBTFUL};
use crate::grid::{Cell, MAX_CELLS, Size, ones};
use crate::room::rows::SEPARATORS;

impl Board {
    /// `None` if the text needs a closer look.
    pub(super) fn load_clean_text(&mut self, untrimmed: &str) -> Option<()> {
        let text = untrimmed.trim_end_matches(['\r', '\n']).as_bytes();
        if text.len() > 3 * MAX_CELLS {
            return None;
        }
        self.bytes.clear();
        self.bytes.extend_from_slice(text);
        self.bytes.resize(text.len().next_multiple_of(64), 0);
        self.spare_bits.words.resize(self.bytes.len() / 64, 0);
        self.ordinary.classify(&self.bytes, &mut self.spare_bits.words, self.portable);

        // The first row's end settles both of these.
        let mut ending: &[u8] = &[];
        let mut cols = 0;
        let mut row = 0;
        let mut row_start = 0;
        for (word, &ordinary) in self.spare_bits.words.iter().enumerate() {
            for at in ones(!ordinary).map(|bit| word * 64 + bit).take_while(|&at| at < text.len()) {
                let byte = text[at];
                if at == row_start + cols && ending.first() == Some(&byte) {
                    if ending.len() == 2 && text.get(at + 1) != Some(&b'\n') {
                        return None;
                    }
                    row += 1;
                    row_start = at + ending.len();
                } else if at < row_start {
                    // The second byte of a CRLF.
                } else if self.legend.palette.is_tile_byte(byte) && !DOUBTFUL.contains(&byte) {
                    self.marks.push((Cell { row: row as i64, col: (at - row_start) as i64 }, byte.into()));
                } else if row == 0 {
                    ending = row_ending(&text[at..], untrimmed.len() > text.len())?;
                    cols = at;
                    row = 1;
                    row_start = at + ending.len();
                } else {
                    return None;
                }
            }
        }
        let size = Size::checked(row + 1, cols).ok().filter(|_| text.len() == row_start + cols)?;
        self.keep_bytes(size, cols + ending.len());
        Some(())
    }
}

/// The row end that `rest` starts with. A text that has a line break anywhere is cut at nothing else.
fn row_ending(rest: &[u8], has_line_break: bool) -> Option<&[u8]> {
    match rest {
        [b'\r', b'\n', ..] => Some(&rest[..2]),
        [b'\n', ..] => Some(&rest[..1]),
        [byte, ..] if SEPARATORS.contains(&char::from(*byte)) && !has_line_break => Some(&rest[..1]),
        _ => None,
    }
}

//! Reads a grid's text into a board.
//!
//! Reading decides the speed of a whole run, so a clean grid is not taken apart: one vector pass finds the few bytes
//! that are not ordinary tiles, and if those are just marks and evenly spaced row ends, the text is the board.

use super::{Board, Classify, Storage};
use crate::compile::palette::PLAIN_FLOOR;
use crate::engine::simd;
use crate::grid::{Cell, Size, ones};
use crate::room::rows::{Rows, SEPARATORS};
use crate::room::{Cells, Layout};
use crate::text::quoted;

/// Even as tiles, these can change how a text divides into rows and cells.
pub(super) const DOUBTFUL: &[u8] = b" ,\\[(";

impl Board<'_> {
    pub(super) fn read_text(&mut self, text: &str, layout: &Layout) -> Result<(), String> {
        if layout.cells != Some(Cells::Words)
            && self.read_clean(text.trim_end_matches(['\r', '\n']).as_bytes(), text.len()).is_some()
        {
            return Ok(());
        }
        self.marks.clear();
        let rows = Rows::read(text, layout, &self.palette)?;
        self.read_rows(&rows, layout.pad.as_deref())
    }

    /// `None` if the text needs a closer look. `untrimmed` is its length with any last line breaks.
    fn read_clean(&mut self, text: &[u8], untrimmed: usize) -> Option<()> {
        if text.len() > 3 * crate::grid::MAX_CELLS {
            return None;
        }
        self.bytes.clear();
        self.bytes.extend_from_slice(text);
        self.bytes.resize(text.len().next_multiple_of(64), 0);
        self.scratch.words.resize(self.bytes.len() / 64, 0);
        simd::run(self.portable, Classify { bytes: &self.bytes, set: &self.ordinary, bits: &mut self.scratch.words });

        let mut ending: &[u8] = &[];
        let (mut cols, mut row, mut row_start) = (0, 0, 0);
        for (word, &ordinary) in self.scratch.words.iter().enumerate() {
            for at in ones(!ordinary).map(|bit| word * 64 + bit).take_while(|&at| at < text.len()) {
                let byte = text[at];
                if at == row_start + cols && ending.first() == Some(&byte) {
                    (row, row_start) = (row + 1, at + ending.len());
                    if ending.len() == 2 && text.get(at + 1) != Some(&b'\n') {
                        return None;
                    }
                } else if at < row_start {
                    // The second byte of a CRLF.
                } else if self.palette.is_tile_byte(byte) && !DOUBTFUL.contains(&byte) {
                    self.marks.push((Cell { row: row as i64, col: (at - row_start) as i64 }, byte.into()));
                } else if row == 0 {
                    let is_separator = SEPARATORS.contains(&byte.into()) && untrimmed == text.len();
                    let length = if text[at..].starts_with(b"\r\n") {
                        2
                    } else {
                        (byte == b'\n' || is_separator).then_some(1)?
                    };
                    (ending, cols, row, row_start) = (&text[at..at + length], at, 1, at + length);
                } else {
                    return None;
                }
            }
        }
        let size = Size::checked(row + 1, cols).ok().filter(|_| text.len() == row_start + cols)?;
        self.keep_bytes(size, cols + ending.len());
        Some(())
    }

    fn read_rows(&mut self, rows: &Rows, pad: Option<&str>) -> Result<(), String> {
        let (size, origin) = (rows.size, self.origin);
        let unknown = |symbol: &str, cell: Cell| {
            let example = if symbol.chars().count() == 1 { symbol.to_owned() } else { format!("[{symbol}]") };
            let advice = quoted(&format!("--tile floor={example}"));
            format!(
                "the symbol {} at {} is in no tile class of the rule; give it one, as in {advice}",
                quoted(symbol),
                cell.shown(origin)
            )
        };
        self.wide.clear();
        for row in 0..size.rows {
            let start = self.wide.len();
            match rows.ascii_row(row).filter(|bytes| bytes.iter().all(|&byte| self.palette.is_tile_byte(byte))) {
                Some(bytes) => self.wide.extend(bytes.iter().map(|&byte| u32::from(byte))),
                None => {
                    for symbol in rows.row(row) {
                        let id = if symbol.is_empty() && rows.is_list(row) {
                            Some(PLAIN_FLOOR.into())
                        } else {
                            self.palette.symbol(symbol)
                        };
                        let id = id.ok_or_else(|| unknown(symbol, size.cell(self.wide.len())))?;
                        self.wide.push(id);
                    }
                }
            }
            if let Some(pad) = pad.filter(|_| self.wide.len() < start + size.cols) {
                let id = self.palette.symbol(pad).ok_or_else(|| unknown(pad, size.cell(self.wide.len())))?;
                self.wide.resize(start + size.cols, id);
            }
        }
        for (index, &id) in self.wide.iter().enumerate() {
            let symbol = &self.palette.symbols[id as usize];
            if symbol.marks_start || symbol.marks_goal {
                self.marks.push((size.cell(index), id));
            }
        }
        (self.size, self.stride, self.storage) = (size, size.cols, Storage::Wide);
        if self.wide.iter().all(|&id| id < 128) {
            self.bytes.clear();
            self.bytes.extend(self.wide.iter().map(|&id| id as u8));
            self.keep_bytes(size, size.cols);
        }
        Ok(())
    }
}

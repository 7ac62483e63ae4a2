//! Finds the span of each part of a judge layout in a text.

use std::ops::Range;

use crate::base::grid::{MAX_CELLS, Size};
use crate::base::text::{counted, line_length, quoted};
use crate::language::rule::judge_layout::JudgePart;

pub(super) enum PartError {
    /// The text ends within the part.
    Truncated(String),
    Invalid(String),
}

/// A pass over some text, with the counts that it has read so far.
#[derive(Clone, Copy, Default)]
pub(super) struct PartScanner<'a> {
    pub bytes: &'a [u8],
    pub at: usize,
    pub size: Size,
    pub cases: Option<u64>,
}

impl PartScanner<'_> {
    /// Returns a scanner at the start of `bytes` that keeps this one's counts.
    pub fn over<'b>(&self, bytes: &'b [u8]) -> PartScanner<'b> {
        PartScanner { bytes, at: 0, size: self.size, cases: self.cases }
    }

    /// Scans the parts in order, and calls `found` with the span of each. A list's span excludes its count.
    pub fn parts<'p>(
        &mut self,
        parts: &'p [JudgePart],
        mut found: impl FnMut(&'p JudgePart, Range<usize>),
    ) -> Result<(), PartError> {
        for part in parts {
            let span = self.part(part)?;
            found(part, span);
        }
        Ok(())
    }

    fn part(&mut self, part: &JudgePart) -> Result<Range<usize>, PartError> {
        let mut listed = |what, each| self.count(what).and_then(|count| self.take(each * count, what));
        match part {
            JudgePart::Obstacles => return listed("obstacles", 2),
            JudgePart::Cells(_) => return listed("cells", 2),
            JudgePart::Lists(names) => return listed(&names[0], names.len()),
            JudgePart::Grid => {
                let size = Size::checked(self.size.rows, self.size.cols).map_err(PartError::Invalid)?;
                return self.take(size.area(), "grid");
            }
            JudgePart::Lines => return self.take(self.size.rows, "lines"),
            JudgePart::Field(name, tokens) => return self.take(*tokens, name),
            JudgePart::Skip => return self.take(1, "_"),
            JudgePart::Plan => return Ok(self.paragraph()),
            JudgePart::Paragraph => {
                let lines = self.paragraph();
                if lines.is_empty() {
                    return Err(PartError::Truncated("the text ends before `paragraph`".to_owned()));
                }
                return Ok(lines);
            }
            JudgePart::Cases => self.cases = Some(self.count("cases")? as u64),
            JudgePart::Rows => self.size.rows = self.count("rows")?,
            JudgePart::Cols => self.size.cols = self.count("cols")?,
            JudgePart::Size => self.size = self.count("rows").map(|side| Size { rows: side, cols: side })?,
        }
        Ok(self.at..self.at)
    }

    /// Consumes `count` tokens, and returns the span from the first to the last.
    fn take(&mut self, count: usize, what: &str) -> Result<Range<usize>, PartError> {
        let mut start = None;
        for found in 0..count {
            self.at += self.bytes[self.at..].iter().take_while(|byte| byte.is_ascii_whitespace()).count();
            if self.at == self.bytes.len() {
                let tokens = counted(count as u64, "token");
                return Err(PartError::Truncated(format!("the text ends after {found} of the {tokens} of `{what}`")));
            }
            start.get_or_insert(self.at);
            self.at += self.bytes[self.at..].iter().take_while(|byte| !byte.is_ascii_whitespace()).count();
        }
        Ok(start.unwrap_or(self.at)..self.at)
    }

    fn count(&mut self, what: &str) -> Result<usize, PartError> {
        let token = String::from_utf8_lossy(&self.bytes[self.take(1, what)?]);
        match token.parse() {
            Ok(count @ ..=MAX_CELLS) => Ok(count),
            Ok(_) => Err(PartError::Invalid(format!("`{what}` is {token}, past the limit of 2^26 cells in a room"))),
            Err(_) => Err(PartError::Invalid(format!("expected a count for `{what}`, found {}", quoted(&token)))),
        }
    }

    /// Skips empty lines, and returns the span of the lines up to the next empty one, without the last line break.
    fn paragraph(&mut self) -> Range<usize> {
        let is_break = |byte: &u8| matches!(byte, b'\r' | b'\n');
        let line = |at: usize| &self.bytes[at..][..line_length(&self.bytes[at..]).unwrap_or(self.bytes.len() - at)];
        let mut at = self.at;
        // Spaces after a token are not a row.
        if at > 0 {
            at += line(at).iter().take_while(|byte| byte.is_ascii_whitespace()).count();
        }
        at += self.bytes[at..].iter().take_while(|byte| is_break(byte)).count();
        let (start, mut end) = (at, at);
        while line(at).first().is_some_and(|first| !is_break(first)) {
            end = at + line(at).iter().take_while(|byte| !is_break(byte)).count();
            at += line(at).len();
        }
        // If the text ends here, the caller must see that more of it could have added lines.
        self.at = if at == self.bytes.len() { at } else { end };
        start..end
    }
}

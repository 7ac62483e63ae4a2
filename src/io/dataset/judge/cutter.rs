//! Cuts judge text into rooms.

use std::sync::Arc;

use super::parts::{PartError, PartScanner};
use super::rooms::{JudgeFile, JudgeRoomDecoder};
use crate::base::text::{counted, line_length};
use crate::io::dataset::cut::{Cut, Cutter, FileError, Opened};
use crate::io::dataset::dialect::Dialect;
use crate::io::dataset::record::Record;
use crate::language::rule::judge_layout::{JudgeLayout, JudgePart};

pub(in crate::io::dataset) fn open(
    start: &[u8],
    at_end: bool,
    name: String,
    dialect: &Arc<Dialect>,
) -> Result<Opened, FileError> {
    let layout = dialect
        .judge
        .clone()
        .ok_or_else(|| ("the rule has no `judge` key to say what this text holds".to_owned(), 0))?;
    let has_unread_count = !layout.has(&JudgePart::Cases) && begins_with_count(start, at_end, &layout);
    let needs_head = !layout.head.is_empty();
    let file = JudgeFile { layout, name, dialect: dialect.clone(), head: String::new(), has_unread_count };
    let cutter = JudgeCutter {
        file: Arc::new(file),
        counts: PartScanner::default(),
        needs_head,
        done: 0,
        is_lost: false,
        has_surplus: false,
    };
    Ok(Opened::new(cutter, Record::default()))
}

/// Returns whether the first line is a single number, and the rest reads as that many rooms.
fn begins_with_count(start: &[u8], at_end: bool, layout: &JudgeLayout) -> bool {
    let start = start.trim_ascii();
    let (line, rest) = start.split_at(line_length(start).unwrap_or(0));
    let Ok(count @ 1..) = String::from_utf8_lossy(line).trim().parse::<u64>() else { return false };
    let mut scanner = PartScanner::default().over(rest);
    for parts in [&layout.head].into_iter().chain((0..count).map(|_| &layout.read)) {
        match scanner.parts(parts, |_, _| ()) {
            Ok(()) if scanner.at < rest.len() || parts.is_empty() => {}
            Ok(()) => return true,
            Err(PartError::Truncated(_)) => return !at_end && scanner.at > 0,
            Err(PartError::Invalid(_)) => return false,
        }
    }
    false
}

struct JudgeCutter {
    file: Arc<JudgeFile>,
    /// The counts that the head has set, from which each room starts.
    counts: PartScanner<'static>,
    needs_head: bool,
    done: u64,
    /// Whether cutting has stopped. After a room whose size cannot be read, there is no way to find the next.
    is_lost: bool,
    /// Whether text follows the number of rooms that `cases` declares.
    has_surplus: bool,
}

impl JudgeCutter {
    fn cut_head(&mut self, bytes: &[u8], at_end: bool) -> Result<Cut, FileError> {
        let mut scanner = self.counts.over(bytes);
        let result = scanner.parts(&self.file.layout.head, |_, _| ());
        if !at_end && bytes[scanner.at..].trim_ascii().is_empty() {
            return Ok(Cut::More);
        }
        if let Err(PartError::Truncated(cause) | PartError::Invalid(cause)) = result {
            return Err((cause, scanner.at.saturating_sub(1)));
        }
        Arc::make_mut(&mut self.file).head = String::from_utf8_lossy(&bytes[..scanner.at]).into_owned();
        self.counts = scanner.over(&[]);
        self.needs_head = false;
        Ok(Cut::Skip(scanner.at + rest_of_line(&bytes[scanner.at..])))
    }
}

/// Returns the number of spaces and tabs at the start of `bytes`.
fn rest_of_line(bytes: &[u8]) -> usize {
    bytes.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
}

impl Cutter for JudgeCutter {
    fn cut(&mut self, bytes: &[u8], at_end: bool) -> Result<Cut, FileError> {
        if self.needs_head {
            return self.cut_head(bytes, at_end);
        }
        let parts = &self.file.layout.read;
        let keeps_spaces = matches!(parts[0], JudgePart::Paragraph);
        let is_blank = |byte: &&u8| matches!(byte, b'\r' | b'\n') || !keeps_spaces && byte.is_ascii_whitespace();
        let blank = bytes.iter().take_while(is_blank).count();
        // Many judges end their input with a line of zeros.
        let may_end_in_zeros = self.counts.cases.is_none() && !parts.contains(&JudgePart::Paragraph);
        let is_nothing = bytes.iter().all(|&byte| byte.is_ascii_whitespace() || may_end_in_zeros && byte == b'0');
        if blank > 0 || self.is_lost || is_nothing && at_end {
            return Ok(Cut::Skip(if blank > 0 { blank } else { bytes.len() }));
        }
        if self.counts.cases == Some(self.done) && !is_nothing {
            (self.is_lost, self.has_surplus) = (true, true);
            return Ok(Cut::Skip(bytes.len()));
        }
        let mut scanner = self.counts.over(bytes);
        let result = scanner.parts(parts, |_, _| ());
        let length = scanner.at + rest_of_line(&bytes[scanner.at..]);
        if !at_end && (is_nothing || length == bytes.len()) {
            return Ok(Cut::More);
        }
        self.is_lost = result.is_err();
        self.done += 1;
        Ok(Cut::WithDecoder(Box::new(JudgeRoomDecoder { file: self.file.clone(), case: self.done }), length))
    }

    fn finish(&self) -> Result<(), String> {
        let rooms = counted(self.done, "room");
        match self.counts.cases {
            _ if self.has_surplus => Err(format!("the text goes on after the {rooms} that its `cases` says")),
            Some(cases) if cases > self.done && !self.is_lost => {
                Err(format!("the text ends after {rooms}, but its `cases` says {cases}"))
            }
            _ => Ok(()),
        }
    }
}

//! Cuts judge text at its rooms.

use std::sync::Arc;

use super::parts::{Reading, Unread};
use super::rooms::{File, OneRoom};
use crate::base::text::{counted, line_length};
use crate::io::dataset::cut::{Broken, Cut, Cutter, Opened};
use crate::io::dataset::dialect::Dialect;
use crate::io::dataset::record::Record;
use crate::language::rule::judge_layout::{JudgeLayout, Part};

pub(in crate::io::dataset) fn open(
    start: &[u8],
    at_end: bool,
    name: String,
    dialect: &Arc<Dialect>,
) -> Result<Opened, Broken> {
    let layout = dialect
        .judge
        .clone()
        .ok_or_else(|| ("the rule has no `judge` key to say what this text holds".to_owned(), 0))?;
    let has_unread_count = !layout.has(&Part::Cases) && begins_with_count(start, at_end, &layout);
    let needs_head = !layout.head.is_empty();
    let file = File { layout, name, dialect: dialect.clone(), head: String::new(), has_unread_count };
    let cutter = Rooms {
        file: Arc::new(file),
        counts: Reading::default(),
        needs_head,
        done: 0,
        is_lost: false,
        has_surplus: false,
    };
    Ok(Opened::new(cutter, Record::default()))
}

/// Whether the first line is one number, and the rest reads as that many rooms.
fn begins_with_count(start: &[u8], at_end: bool, layout: &JudgeLayout) -> bool {
    let start = start.trim_ascii();
    let (line, rest) = start.split_at(line_length(start).unwrap_or(0));
    let Ok(count @ 1..) = String::from_utf8_lossy(line).trim().parse::<u64>() else { return false };
    let mut reading = Reading::default().over(rest);
    for parts in [&layout.head].into_iter().chain((0..count).map(|_| &layout.read)) {
        match reading.parts(parts, |_, _| ()) {
            Ok(()) if reading.at < rest.len() || parts.is_empty() => {}
            Ok(()) => return true,
            Err(Unread::Short(_)) => return !at_end && reading.at > 0,
            Err(Unread::Bad(_)) => return false,
        }
    }
    false
}

struct Rooms {
    file: Arc<File>,
    /// As the head left them.
    counts: Reading<'static>,
    needs_head: bool,
    done: u64,
    /// After a room whose size cannot be read, nothing says where the next begins.
    is_lost: bool,
    has_surplus: bool,
}

impl Rooms {
    fn cut_head(&mut self, bytes: &[u8], at_end: bool) -> Result<Cut, Broken> {
        let mut reading = self.counts.over(bytes);
        let result = reading.parts(&self.file.layout.head, |_, _| ());
        if !at_end && bytes[reading.at..].trim_ascii().is_empty() {
            return Ok(Cut::More);
        }
        if let Err(Unread::Short(cause) | Unread::Bad(cause)) = result {
            return Err((cause, reading.at.saturating_sub(1)));
        }
        Arc::make_mut(&mut self.file).head = String::from_utf8_lossy(&bytes[..reading.at]).into_owned();
        self.counts = reading.over(&[]);
        self.needs_head = false;
        Ok(Cut::Skip(reading.at + rest_of_line(&bytes[reading.at..])))
    }
}

/// The spaces that follow a token.
fn rest_of_line(bytes: &[u8]) -> usize {
    bytes.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
}

impl Cutter for Rooms {
    fn cut(&mut self, bytes: &[u8], at_end: bool) -> Result<Cut, Broken> {
        if self.needs_head {
            return self.cut_head(bytes, at_end);
        }
        let parts = &self.file.layout.read;
        let keeps_spaces = matches!(parts[0], Part::Paragraph);
        let is_blank = |byte: &&u8| matches!(byte, b'\r' | b'\n') || !keeps_spaces && byte.is_ascii_whitespace();
        let blank = bytes.iter().take_while(is_blank).count();
        // Many judges end their input with a line of zeros.
        let may_end_in_zeros = self.counts.cases.is_none() && !parts.contains(&Part::Paragraph);
        let is_nothing = bytes.iter().all(|&byte| byte.is_ascii_whitespace() || may_end_in_zeros && byte == b'0');
        if blank > 0 || self.is_lost || is_nothing && at_end {
            return Ok(Cut::Skip(if blank > 0 { blank } else { bytes.len() }));
        }
        if self.counts.cases == Some(self.done) && !is_nothing {
            (self.is_lost, self.has_surplus) = (true, true);
            return Ok(Cut::Skip(bytes.len()));
        }
        let mut reading = self.counts.over(bytes);
        let result = reading.parts(parts, |_, _| ());
        let length = reading.at + rest_of_line(&bytes[reading.at..]);
        if !at_end && (is_nothing || length == bytes.len()) {
            return Ok(Cut::More);
        }
        self.is_lost = result.is_err();
        self.done += 1;
        Ok(Cut::Apart(Box::new(OneRoom { file: self.file.clone(), case: self.done }), length))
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

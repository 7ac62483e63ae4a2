//! Reads one file in blocks that end where a record does. This is the only serial work of reading.

use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::bytes::{MAX_RECORD, too_large};
use super::cut::{Cut, Cutter, Decoder, FileError, Opened, not_utf8};
use super::dialect::Dialect;
use super::file_field::{FILE, FileField};
use super::foreign;
use super::format::Format;
use super::json;
use super::record::Record;
use crate::base::error::Error;
use crate::base::room_error::Location;
use crate::base::text::{line_breaks, line_length, printable};

/// The usual size of a block. It is small enough that a block is still in the CPU cache when its rooms are parsed.
const BLOCK: usize = 128 << 10;
/// The size of a YAML file's first read. YAML is more often written by hand, so more of it is sampled for field names.
const YAML_SAMPLE: usize = (1 << 20) + 1;
const MAX_HEAD: usize = 16 << 20;

/// The data that all blocks of one file share.
struct SharedFile {
    name: String,
    folder: PathBuf,
    dialect: Arc<Dialect>,
    decoder: Box<dyn Decoder>,
    file_field: Option<FileField>,
    /// The buffers of finished blocks, kept for reuse. Fresh memory would cost a page fault for each 4 KiB read.
    spare: Mutex<Vec<Vec<u8>>>,
}

/// Some records of one file, not yet decoded.
pub(crate) struct RecordBlock {
    file: Arc<SharedFile>,
    bytes: Vec<u8>,
    first_line: u64,
    /// The progress of line counting: a byte offset, and the number of line breaks before it.
    lines: Mutex<(usize, u64)>,
    entries: Vec<Undecoded>,
}

struct Undecoded {
    span: Range<usize>,
    /// A decoder to use instead of the file's.
    decoder: Option<Box<dyn Decoder>>,
}

impl RecordBlock {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn folder(&self) -> &Path {
        &self.file.folder
    }

    pub(super) fn dialect(&self) -> &Dialect {
        &self.file.dialect
    }

    pub(super) fn record(&self, index: usize) -> Record<'_> {
        let Undecoded { span, decoder } = &self.entries[index];
        let (bytes, decoder) = (&self.bytes[span.clone()], decoder.as_ref().unwrap_or(&self.file.decoder));
        let dialect = self.dialect();
        let mut record = match std::str::from_utf8(bytes) {
            Ok(text) => decoder.decode(text),
            Err(_) => {
                let mut record = decoder.decode(&String::from_utf8_lossy(bytes)).to_static();
                record.refuse(not_utf8(dialect.options.caller));
                record
            }
        };
        json::lift_nested(&mut record, &dialect.nested);
        if let Some(file_field) = &self.file.file_field {
            file_field.add_to(&mut record);
        }
        if dialect.keeps_grid {
            dialect.write_cells(&mut record);
        }
        record
    }

    /// Returns a record's file and line. Lines within a block are counted only here, when a message needs one.
    pub(super) fn place(&self, index: usize, record: &Record) -> Location {
        let mut lines = self.lines.lock().unwrap_or_else(PoisonError::into_inner);
        let start = self.entries[index].span.start;
        // Resuming from the previous query keeps a block of bad rooms from taking quadratic time.
        let (counted, above) = Some(*lines).filter(|&(counted, _)| counted <= start).unwrap_or_default();
        // A record may begin between the two bytes of a line break, which must count once.
        let end = start - usize::from(start > counted && self.bytes[start - 1..].starts_with(b"\r\n"));
        *lines = (end, above + line_breaks(&self.bytes[counted..end]));
        let above = lines.1 + (start - end) as u64;
        Location { file: self.file.name.as_str().into(), line: self.first_line + above + record.lines_down }
    }
}

impl Drop for RecordBlock {
    fn drop(&mut self) {
        if let Ok(mut spare) = self.file.spare.lock()
            && spare.len() < 64
        {
            spare.push(std::mem::take(&mut self.bytes));
        }
    }
}

/// A file's reader, with a buffer of the bytes that have been read but not yet cut.
struct Stream {
    reader: Box<dyn Read + Send>,
    bytes: Vec<u8>,
    filled: usize,
    at_end: bool,
}

impl Stream {
    /// Reads enough to open the file. A CSV header may be long, and must not be cut short.
    fn fill_head(&mut self, format: Format) -> io::Result<()> {
        self.fill(if format == Format::Yaml { YAML_SAMPLE } else { BLOCK })?;
        let ends_in_long_line = |stream: &Self| line_length(&stream.bytes[stream.filled / 2..stream.filled]).is_none();
        while format == Format::Csv && !self.at_end && self.filled < MAX_HEAD && ends_in_long_line(self) {
            self.fill(2 * self.filled)?;
        }
        Ok(())
    }

    fn fill(&mut self, target: usize) -> io::Result<()> {
        while self.filled < target && !self.at_end {
            if self.bytes.len() <= self.filled {
                let size = (2 * self.filled).clamp(4096.min(target), target);
                self.bytes.reserve_exact(size - self.bytes.len());
                self.bytes.resize(size, 0);
            }
            let end = target.min(self.bytes.len());
            match self.reader.read(&mut self.bytes[self.filled..end]) {
                Ok(0) => self.at_end = true,
                Ok(count) => self.filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

pub(super) struct Input {
    file: Arc<SharedFile>,
    stream: Stream,
    cutter: Box<dyn Cutter>,
    skip: usize,
    line: u64,
    /// The size of the last record, which the next is likely to have.
    last_size: usize,
}

impl Input {
    pub fn open(
        reader: Box<dyn Read + Send>,
        path: &Path,
        short_name: &str,
        format: Format,
        dialect: &Arc<Dialect>,
    ) -> Result<Self, Error> {
        let name =
            if path == "-" { "standard input".to_owned() } else { printable(&path.to_string_lossy()).into_owned() };
        let mut stream = Stream { reader, bytes: Vec::new(), filled: 0, at_end: false };
        stream.fill_head(format).map_err(|error| unreadable(path, &error))?;
        let head = &stream.bytes[..stream.filled];
        if stream.at_end && head.trim_ascii().is_empty() && format != Format::Jsonl {
            return Err(Error::Dataset(format!("{name} is empty")));
        }
        if let Some(cause) = foreign::by_content(head).filter(|_| format != Format::Map) {
            return Err(Error::Dataset(format!("{name}: {cause}")));
        }
        let Opened { skip, cutter, decoder } = format
            .open(head, stream.at_end, path, short_name.to_owned(), dialect)
            .map_err(|fault| located_error(&name, 1, head, fault))?;
        let is_asked = format == Format::Numpy || dialect.is_named(FILE) && !dialect.is_ignored(FILE);
        let file_field = is_asked.then(|| FileField::new(short_name, decoder.names()));
        let folder = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new(".")).to_owned();
        let file = SharedFile { name, folder, dialect: dialect.clone(), decoder, file_field, spare: Mutex::default() };
        Ok(Self { file: Arc::new(file), stream, cutter, skip, line: 1, last_size: 0 })
    }

    pub fn fixed_names(&self) -> Option<&[String]> {
        self.file.file_field.as_ref().and_then(FileField::fixed_names).or(self.file.decoder.names())
    }

    pub fn is_finished(&self) -> bool {
        self.stream.at_end && self.stream.filled == 0
    }

    /// Returns the next block, which may have no records, or `None` after the last.
    pub fn next_block(&mut self) -> Result<Option<RecordBlock>, Error> {
        if self.is_finished() {
            self.cutter.finish().map_err(|cause| self.error((cause, 0)))?;
            return Ok(None);
        }
        let mut used = std::mem::take(&mut self.skip);
        let mut entries = Vec::new();
        let mut target = BLOCK.max(self.last_size + self.last_size / 16).min(MAX_RECORD);
        loop {
            self.stream.fill(target).map_err(|error| unreadable(Path::new(&self.file.name), &error))?;
            used = self.cut_records(used, &mut entries).map_err(|fault| self.error(fault))?;
            if used > 0 || self.stream.at_end {
                break;
            }
            if self.stream.filled > MAX_RECORD {
                return Err(self.error((too_large(), 0)));
            }
            target = (2 * self.stream.filled).min(MAX_RECORD + 1);
        }
        // The block takes over the buffer, and the uncut remainder is copied into a spare one.
        let Stream { bytes, filled, .. } = &mut self.stream;
        let mut rest = self.file.spare.lock().ok().and_then(|mut spare| spare.pop()).unwrap_or_default();
        rest.resize(rest.len().max(*filled - used), 0);
        rest[..*filled - used].copy_from_slice(&bytes[used..*filled]);
        *filled -= used;
        let block = RecordBlock {
            file: self.file.clone(),
            bytes: std::mem::replace(bytes, rest),
            first_line: self.line,
            lines: Mutex::default(),
            entries,
        };
        // A CRLF that two blocks share is counted in the second.
        let is_split =
            block.bytes[..used].ends_with(b"\r") && self.stream.bytes[..self.stream.filled].starts_with(b"\n");
        self.line += line_breaks(&block.bytes[..used]) - u64::from(is_split);
        Ok(Some(block))
    }

    /// Cuts the complete records in the buffer from byte `used` on, and returns the offset at which it stopped.
    fn cut_records(&mut self, mut used: usize, entries: &mut Vec<Undecoded>) -> Result<usize, FileError> {
        let bytes = &self.stream.bytes[..self.stream.filled];
        while used < bytes.len() {
            match self.cutter.cut(&bytes[used..], self.stream.at_end).map_err(|(cause, at)| (cause, used + at))? {
                Cut::Record(span, length) => {
                    entries.push(Undecoded { span: used + span.start..used + span.end, decoder: None });
                    used += length;
                    self.last_size = length;
                }
                Cut::WithDecoder(decoder, length) => {
                    entries.push(Undecoded { span: used..used + length, decoder: Some(decoder) });
                    used += length;
                    self.last_size = length;
                }
                Cut::Decoded(records, length) => {
                    if let Err(error) = std::str::from_utf8(&bytes[used..used + length]) {
                        return Err((not_utf8(self.file.dialect.options.caller), used + error.valid_up_to()));
                    }
                    let entry = |record| Undecoded { span: used..used, decoder: Some(Box::new(record)) };
                    entries.extend(records.into_iter().map(entry));
                    used += length;
                }
                Cut::Skip(length) => used += length,
                Cut::More => break,
            }
        }
        Ok(used)
    }

    /// Adds the file and line to an error whose offset counts from the start of the buffer.
    fn error(&self, fault: FileError) -> Error {
        located_error(&self.file.name, self.line, &self.stream.bytes, fault)
    }
}

fn located_error(name: &str, first_line: u64, bytes: &[u8], (cause, at): FileError) -> Error {
    Error::Dataset(format!("{name}:{}: {cause}", first_line + line_breaks(&bytes[..at])))
}

pub(super) fn unreadable(path: &Path, error: &io::Error) -> Error {
    Error::Dataset(format!("cannot read {}: {error}", path.display()))
}

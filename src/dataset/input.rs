//! Reads one file in blocks that end where a record does. This is the only serial work of reading.

use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::cut::{Broken, Cut, Cutter, Decoder, Opened, not_utf8};
use super::dialect::Dialect;
use super::format::Format;
use super::record::Record;
use crate::caller::Caller;
use crate::error::Error;
use crate::text::{line_breaks, printable};

/// Small enough to be still in the cache when its rooms are parsed.
const BLOCK: usize = 128 << 10;
/// Room for 2^26 cells with a separator after each.
pub(super) const MAX_RECORD: usize = 160 << 20;

pub(super) fn too_large() -> String {
    format!("one record is past the limit of {} MiB; is a quote or a line never ended?", MAX_RECORD >> 20)
}

/// Unpacks `.gz` and transcodes to UTF-8.
pub(super) fn decoded(
    raw: impl Read + Send + 'static,
    path: &Path,
    encoding: Option<&'static encoding_rs::Encoding>,
) -> Box<dyn Read + Send> {
    let is_packed = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    let unpacked: Box<dyn Read + Send> =
        if is_packed { Box::new(flate2::read::MultiGzDecoder::new(raw)) } else { Box::new(raw) };
    Box::new(
        encoding_rs_io::DecodeReaderBytesBuilder::new()
            .encoding(encoding)
            .bom_override(true)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(unpacked),
    )
}

/// What the blocks of one file share.
struct File {
    name: String,
    folder: PathBuf,
    caller: Caller,
    decoder: Box<dyn Decoder>,
    /// Buffers of finished blocks. Fresh memory would cost a page fault for each 4 KiB read.
    spare: Mutex<Vec<Vec<u8>>>,
}

/// Some records of one file, not yet decoded.
pub(crate) struct Block {
    file: Arc<File>,
    bytes: Vec<u8>,
    first_line: u64,
    spans: Vec<Range<usize>>,
    /// In place of the spans, for a file that had to be parsed whole.
    parsed: Vec<Record<'static>>,
}

impl Block {
    pub fn len(&self) -> usize {
        self.spans.len() + self.parsed.len()
    }

    pub fn folder(&self) -> &Path {
        &self.file.folder
    }

    pub fn record(&self, index: usize) -> Record<'_> {
        let Some(span) = self.spans.get(index) else { return self.parsed[index].borrowed() };
        let bytes = &self.bytes[span.clone()];
        match std::str::from_utf8(bytes) {
            Ok(text) => self.file.decoder.decode(text),
            Err(_) => Record {
                fault: Some(not_utf8(self.file.caller)),
                ..self.file.decoder.decode(&String::from_utf8_lossy(bytes)).to_static()
            },
        }
    }

    /// Every record, with its `FILE:LINE`.
    pub fn owned_records(&self) -> impl Iterator<Item = (Record<'static>, String)> + '_ {
        let (mut counted, mut line) = (0, self.first_line);
        (0..self.len()).map(move |index| {
            let (record, start) = (self.record(index), self.spans.get(index).map_or(0, |span| span.start));
            line += line_breaks(&self.bytes[std::mem::replace(&mut counted, start)..start]);
            (record.to_static(), format!("{}:{}", self.file.name, line + record.lines_down))
        })
    }

    /// `FILE:LINE` of a record. Lines are counted only here, when a message needs one.
    pub fn place(&self, index: usize, record: &Record) -> String {
        let above = self.spans.get(index).map_or(0, |span| line_breaks(&self.bytes[..span.start]));
        format!("{}:{}", self.file.name, self.first_line + above + record.lines_down)
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if let Ok(mut spare) = self.file.spare.lock()
            && spare.len() < 64
        {
            spare.push(std::mem::take(&mut self.bytes));
        }
    }
}

/// The text of one file, and how much of it has been read.
struct Stream {
    reader: Box<dyn Read + Send>,
    bytes: Vec<u8>,
    filled: usize,
    at_end: bool,
}

impl Stream {
    fn fill(&mut self, target: usize) -> io::Result<()> {
        while self.filled < target && !self.at_end {
            if self.bytes.len() <= self.filled {
                let size = (2 * self.filled).clamp(4096.min(target), target);
                self.bytes.reserve_exact(size - self.bytes.len());
                self.bytes.resize(size, 0);
            }
            let end = target.min(self.bytes.len());
            match self.reader.read(&mut self.bytes[self.filled..end]) {
                Ok(count) => (self.filled, self.at_end) = (self.filled + count, count == 0),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

pub(super) struct Input {
    file: Arc<File>,
    stream: Stream,
    cutter: Box<dyn Cutter>,
    parsed: Vec<Record<'static>>,
    skip: usize,
    line: u64,
    /// The size of the last record, which the next is likely to have.
    last_size: usize,
}

impl Input {
    pub fn open(reader: Box<dyn Read + Send>, path: &Path, format: Format, dialect: &Dialect) -> Result<Self, Error> {
        let name =
            if path == "-" { "standard input".to_owned() } else { printable(&path.to_string_lossy()).into_owned() };
        let mut stream = Stream { reader, bytes: Vec::new(), filled: 0, at_end: false };
        stream
            .fill(if format == Format::Yaml { super::yaml::WHOLE_FILE + 1 } else { BLOCK })
            .map_err(|error| unreadable(path, &error))?;
        let head = &stream.bytes[..stream.filled];
        if stream.at_end && head.trim_ascii().is_empty() && !matches!(format, Format::Jsonl) {
            return Err(Error::Dataset(format!("{name} is empty")));
        }
        let Opened { skip, parsed, cutter, decoder } =
            format.open(head, stream.at_end, path, dialect).map_err(|fault| broken(&name, 1, head, fault))?;
        let folder = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new(".")).to_owned();
        Ok(Self {
            file: Arc::new(File { name, folder, caller: dialect.caller, decoder, spare: Mutex::default() }),
            stream,
            cutter,
            parsed,
            skip,
            line: 1,
            last_size: 0,
        })
    }

    pub fn name(&self) -> &str {
        &self.file.name
    }

    pub fn fixed_names(&self) -> Option<&[String]> {
        self.file.decoder.names()
    }

    pub fn is_finished(&self) -> bool {
        self.stream.at_end && self.stream.filled == 0
    }

    /// The next block, which may have no records. `None` after the last.
    pub fn next_block(&mut self) -> Result<Option<Block>, Error> {
        if self.is_finished() {
            return self
                .cutter
                .finish()
                .map(|()| None)
                .map_err(|cause| broken(self.name(), self.line, &[], (cause, 0)));
        }
        let (mut used, mut spans) = (std::mem::take(&mut self.skip), Vec::new());
        let mut target = BLOCK.max(self.last_size + self.last_size / 16).min(MAX_RECORD);
        loop {
            self.stream.fill(target).map_err(|error| unreadable(Path::new(self.name()), &error))?;
            let (bytes, at_end) = (&self.stream.bytes[..self.stream.filled], self.stream.at_end);
            while used < bytes.len() {
                match self.cutter.cut(&bytes[used..], at_end) {
                    Ok(Cut::Record(span, length)) => {
                        spans.push(used + span.start..used + span.end);
                        (used, self.last_size) = (used + length, length);
                    }
                    Ok(Cut::Skip(length)) => used += length,
                    Ok(Cut::More) => break,
                    Err((cause, at)) => return Err(broken(self.name(), self.line, bytes, (cause, used + at))),
                }
            }
            if used > 0 || at_end {
                break;
            }
            if bytes.len() > MAX_RECORD {
                return Err(broken(self.name(), self.line, bytes, (too_large(), 0)));
            }
            target = (2 * bytes.len()).min(MAX_RECORD + 1);
        }
        let Stream { bytes, filled, .. } = &mut self.stream;
        let mut rest = self.file.spare.lock().ok().and_then(|mut spare| spare.pop()).unwrap_or_default();
        rest.resize(rest.len().max(*filled - used), 0);
        rest[..*filled - used].copy_from_slice(&bytes[used..*filled]);
        *filled -= used;
        let block = Block {
            file: self.file.clone(),
            bytes: std::mem::replace(bytes, rest),
            first_line: self.line,
            spans,
            parsed: std::mem::take(&mut self.parsed),
        };
        self.line += line_breaks(&block.bytes[..used]);
        Ok(Some(block))
    }
}

fn broken(name: &str, first_line: u64, bytes: &[u8], (cause, at): Broken) -> Error {
    Error::Dataset(format!("{name}:{}: {cause}", first_line + line_breaks(&bytes[..at])))
}

pub(super) fn unreadable(path: &Path, error: &io::Error) -> Error {
    Error::Dataset(format!("cannot read {}: {error}", path.display()))
}

pub(crate) fn hash_file(path: &Path) -> io::Result<u64> {
    let (mut file, mut hash, mut buffer) =
        (std::fs::File::open(path)?, xxhash_rust::xxh3::Xxh3::new(), vec![0; 1 << 16]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hash.digest()),
            count => hash.update(&buffer[..count]),
        }
    }
}

//! The files of a run, as one sequence of rooms.

use std::collections::VecDeque;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::dialect::Dialect;
use super::format::{self, Format};
use super::input::{self, Block, Input, unreadable};
use super::record::Field;
use crate::error::Error;
use crate::room::field_key;
use crate::text::{listed, quoted};

/// How to open a dataset's files.
#[derive(Clone, Debug)]
pub(crate) struct Opening {
    pub format: Option<Format>,
    pub encoding: Option<&'static encoding_rs::Encoding>,
    pub dialect: Dialect,
}

/// The field names that the start of each file shows, which settle a run's columns.
#[derive(Debug, Default)]
pub(crate) struct Sample {
    pub first_room: Vec<String>,
    pub all: Vec<String>,
    /// Whether a later room may still have others.
    pub is_partial: bool,
}

impl Sample {
    /// Checks a field that `option` names: an error if no room has it, a warning if none has so far.
    pub fn lacks(&self, option: &str, name: &str) -> Result<Option<String>, String> {
        if self.all.is_empty() || self.all.iter().any(|known| field_key(known) == field_key(name)) {
            return Ok(None);
        }
        let choices = crate::text::suggestion(name, self.all.iter().map(String::as_str));
        match self.is_partial {
            true => Ok(Some(format!("{option}: the first rooms have no field {}; {choices}", quoted(name)))),
            false => Err(format!("{option}: the dataset has no field {}; {choices}", quoted(name))),
        }
    }
}

/// How far reading has got, for a progress bar.
#[derive(Debug, Default)]
pub(crate) struct Meter {
    /// `None` if some input is a pipe.
    total_bytes: Option<u64>,
    bytes: AtomicU64,
    rooms: AtomicU64,
}

impl Meter {
    pub fn estimated_rooms(&self) -> Option<u64> {
        let share = self.bytes.load(Relaxed).max(1) as f64 / self.total_bytes?.max(1) as f64;
        Some((self.rooms.load(Relaxed) as f64 / share.min(1.0)) as u64)
    }
}

struct Metered<R>(R, Arc<Meter>);

impl<R: Read> Read for Metered<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| _ = self.1.bytes.fetch_add(count as u64, Relaxed))
    }
}

/// An opened file, and its first block.
type Begun = (Input, Option<Block>);

/// The rooms of several files, in order.
pub(crate) struct Dataset {
    opening: Opening,
    pub files: Vec<PathBuf>,
    /// The first file and pipes stay open; the others are opened again in their turn.
    waiting: VecDeque<(PathBuf, Option<Begun>)>,
    pub sample: Sample,
    pub meter: Arc<Meter>,
    pub warnings: Vec<String>,
}

impl Dataset {
    /// Looks at the start of every file, so that a bad one is found before any row is written.
    pub fn open(paths: &[PathBuf], opening: Opening) -> Result<Self, Error> {
        let mut warnings = Vec::new();
        let files = list_files(paths, opening.format, &mut warnings)?;
        let sizes: Vec<_> = files
            .iter()
            .map(|path| {
                path.metadata().ok().filter(|about| about.is_file() && path.as_os_str() != "-").map(|about| about.len())
            })
            .collect();
        let meter = Arc::new(Meter { total_bytes: sizes.iter().copied().sum(), ..Meter::default() });
        let mut dataset = Self {
            opening,
            files: files.clone(),
            waiting: VecDeque::new(),
            sample: Sample::default(),
            meter,
            warnings,
        };
        for (path, size) in files.into_iter().zip(sizes) {
            let stays_open = size.is_none() || dataset.waiting.is_empty();
            let begun = dataset.begin(&path, if stays_open { dataset.meter.clone() } else { Arc::default() })?;
            dataset.take_sample(&begun, dataset.format(&path)?)?;
            dataset.waiting.push_back((path, stays_open.then_some(begun)));
        }
        Ok(dataset)
    }

    fn format(&self, path: &Path) -> Result<Format, Error> {
        let is_pipe = || path == "-" || !path.is_file();
        self.opening.format.or_else(|| Format::of(path)).or_else(|| is_pipe().then_some(Format::Csv)).ok_or_else(|| {
            let advice = match format::extension(path).as_str() {
                "map" => "a map has no start or goal: name it in a `.scen` file, or in a room's `map` field",
                "xlsx" | "xls" | "ods" => "save it as CSV",
                _ => self.opening.dialect.caller.words(
                    "say `--format`, with one of csv, yaml, json, jsonl, text, sheet, scen, micromouse, judge",
                    "it must end in .csv, .tsv, .yaml, .json, .jsonl, .txt, .xsb, .sok, .scen, .maze or .in",
                ),
            };
            Error::Dataset(format!("cannot tell the format of {} from its name; {advice}", path.display()))
        })
    }

    fn begin(&self, path: &Path, meter: Arc<Meter>) -> Result<Begun, Error> {
        let raw: Box<dyn Read + Send> = match path == "-" {
            true if io::stdin().is_terminal() => {
                return Err(Error::Dataset("standard input is a terminal: name a file, or pipe rooms in".to_owned()));
            }
            true => Box::new(io::stdin()),
            false => Box::new(std::fs::File::open(path).map_err(|error| unreadable(path, &error))?),
        };
        let reader = input::decoded(Metered(raw, meter), path, self.opening.encoding);
        let mut input = Input::open(reader, path, self.format(path)?, &self.opening.dialect)?;
        loop {
            match input.next_block()? {
                Some(block) if block.len() == 0 => {}
                block => return Ok((input, block)),
            }
        }
    }

    fn take_sample(&mut self, (input, block): &Begun, format: Format) -> Result<(), Error> {
        let (dialect, sample) = (&self.opening.dialect, &mut self.sample);
        let mut seen: rustc_hash::FxHashSet<_> = sample.all.iter().map(|name| field_key(name)).collect();
        let mut note = |names: &[String]| {
            if sample.all.is_empty() {
                sample.first_room = names.to_vec();
            }
            sample.all.extend(names.iter().filter(|name| seen.insert(field_key(name))).cloned());
        };
        if let Some(names) = input.fixed_names() {
            note(names);
            return Ok(());
        }
        let Some(block) = block else { return Ok(()) };
        let mut has_room = !format.is_free_form();
        for record in (0..if format.is_free_form() { block.len() } else { 1 }).map(|index| block.record(index)) {
            note(&record.names);
            let is_nested = |field: &Field| field.is_json && field.text.starts_with('{');
            let flat = record.names.iter().zip(&record.fields).filter(|(_, field)| !is_nested(field));
            has_room = has_room || dialect.names_content(&flat.map(|(name, _)| name.clone()).collect::<Vec<_>>());
        }
        sample.is_partial |= !input.is_finished() && format.is_free_form();
        if has_room {
            return Ok(());
        }
        let first = block.record(0);
        let cause = first.fault.clone().unwrap_or_else(|| {
            format!(
                "expected rooms, each with `grid`, with `rows`, `cols` and `obstacles`, or with a file's name under `map`, \
                 but found the fields {}{}",
                listed(first.names.iter()),
                dialect.caller.flag_advice(". If the grid has another name, say `--column grid=NAME`")
            )
        });
        Err(Error::Dataset(format!("{}: {cause}", block.place(0, &first))))
    }

    pub fn next_block(&mut self) -> Result<Option<Block>, Error> {
        while let Some((path, begun)) = self.waiting.pop_front() {
            let (mut input, first) = begun.map_or_else(|| self.begin(&path, self.meter.clone()), Ok)?;
            if let Some(block) = first.map_or_else(|| input.next_block(), |first| Ok(Some(first)))? {
                self.meter.rooms.fetch_add(block.len() as u64, Relaxed);
                self.waiting.push_front((path, Some((input, None))));
                return Ok(Some(block));
            }
        }
        Ok(None)
    }
}

/// The files that `paths` name, with each folder's in name order.
pub(crate) fn list_files(
    paths: &[PathBuf],
    format: Option<Format>,
    warnings: &mut Vec<String>,
) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let entries = std::fs::read_dir(path)
            .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>());
        let mut entries = entries.map_err(|error| unreadable(path, &error))?;
        let name = |entry: &PathBuf| entry.file_name().unwrap_or_default().to_string_lossy().into_owned();
        entries.retain(|entry| {
            !name(entry).starts_with('.')
                && !matches!(format::extension(entry).as_str(), "map" | "out" | "ans" | "partial" | "journal")
        });
        entries.sort();
        let (read, left): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|entry| entry.is_file() && format.or(Format::of(entry)).is_some());
        let passed_over = format!("not read, being folders or of no known format: {}", listed(left.iter().map(name)));
        if read.is_empty() {
            return Err(Error::Dataset(format!(
                "the folder {} holds no dataset; {passed_over}",
                quoted(&path.to_string_lossy())
            )));
        }
        warnings.extend((!left.is_empty()).then(|| format!("in {}, {passed_over}", path.display())));
        files.extend(read);
    }
    Ok(files)
}

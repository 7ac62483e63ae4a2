//! Reads the files of a run as one sequence of rooms.

use std::collections::VecDeque;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::bytes::{FileStamp, decoded, extension, unpacked};
use super::dialect::{Dialect, ReadOptions};
use super::foreign;
use super::format::Format;
use super::input::{Input, RecordBlock, unreadable};
use super::numpy;
use super::record::Field;
use super::sample::Sample;
use crate::base::budget::Abort;
use crate::base::error::Error;
use crate::base::text::{distinct_names, listed, quoted};
use crate::language::rule::judge_layout::JudgePart;

/// How far reading has got, for a progress bar.
#[derive(Debug, Default)]
pub(crate) struct ReadProgress {
    /// The total size of the input, or `None` if part of it is a pipe.
    total_bytes: Option<u64>,
    bytes: AtomicU64,
    rooms: AtomicU64,
}

impl ReadProgress {
    pub fn estimated_rooms(&self) -> Option<u64> {
        let share = self.bytes.load(Relaxed).max(1) as f64 / self.total_bytes?.max(1) as f64;
        Some((self.rooms.load(Relaxed) as f64 / share.min(1.0)) as u64)
    }
}

/// A reader that counts the bytes that pass through it.
struct Metered<R>(R, Arc<ReadProgress>);

impl<R: Read> Read for Metered<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| _ = self.1.bytes.fetch_add(count as u64, Relaxed))
    }
}

/// An opened file, and its first block.
type StartedFile = (Input, Option<RecordBlock>);

/// The rooms of several files, in order.
pub(crate) struct Dataset {
    format: Option<Format>,
    dialect: Arc<Dialect>,
    pub files: Vec<PathBuf>,
    /// A short, distinct name for each file, which is the value of the field `file`.
    short_names: Vec<String>,
    /// The stamp of each file at the start of the run. A pipe has none.
    pub stamps: Vec<Option<FileStamp>>,
    /// The unfinished files, by index. The first file and any pipes stay open after sampling, and the others are
    /// reopened when their turn comes.
    waiting: VecDeque<(usize, Option<StartedFile>)>,
    pub sample: Sample,
    pub meter: Arc<ReadProgress>,
}

impl Dataset {
    /// Looks at the start of every file, so that a bad one is found before any row is written.
    pub fn open(paths: &[PathBuf], format: Option<Format>, dialect: &Arc<Dialect>) -> Result<Self, Error> {
        let mut warnings = Vec::new();
        let files = list_files(paths, format, &mut warnings)?;
        let stamps: Vec<_> = files.iter().map(|path| FileStamp::of(path)).collect();
        let total_bytes = stamps.iter().map(|stamp| Some(stamp.as_ref()?.size)).sum();
        let mut dataset = Self {
            format,
            dialect: dialect.clone(),
            short_names: distinct_names(&files),
            files,
            stamps,
            waiting: VecDeque::new(),
            sample: Sample::default(),
            meter: Arc::new(ReadProgress { total_bytes, ..ReadProgress::default() }),
        };
        dataset.sample.warnings = warnings;
        for file in 0..dataset.files.len() {
            let stays_open = file == 0 || dataset.stamps[file].is_none();
            let started = dataset.begin(file, if stays_open { dataset.meter.clone() } else { Arc::default() })?;
            dataset.take_sample(&started, dataset.format(&dataset.files[file])?)?;
            dataset.waiting.push_back((file, stays_open.then_some(started)));
        }
        Ok(dataset)
    }

    fn format(&self, path: &Path) -> Result<Format, Error> {
        let ReadOptions { storage, caller, .. } = &self.dialect.options;
        if let Some(format) = self.format.or_else(|| Format::of(path)) {
            return Ok(format);
        }
        // A pipe has no extension to go by.
        if path == "-" || !storage.is_file(path) {
            return Ok(Format::Csv);
        }
        if let Some(advice) = foreign::by_extension(&extension(path), *caller) {
            return Err(Error::Dataset(format!("{}: {advice}", path.display())));
        }
        let advice = caller.words(
            "say `--format`, with one of csv, yaml, json, jsonl, text, sokoban, sheet, scen, micromouse, judge, numpy, map",
            "it must end in .csv, .tsv, .yaml, .json, .jsonl, .txt, .xsb, .sok, .scen, .maze, .in, .npy, .npz, .map, .png, .pgm or .bmp",
        );
        Err(Error::Dataset(format!("cannot tell the format of {} from its name; {advice}", path.display())))
    }

    fn begin(&self, file: usize, meter: Arc<ReadProgress>) -> Result<StartedFile, Error> {
        let path = self.files[file].as_path();
        let raw: Box<dyn Read + Send> = if path == "-" {
            if io::stdin().is_terminal() {
                return Err(Error::Dataset("standard input is a terminal: name a file, or pipe rooms in".to_owned()));
            }
            Box::new(io::stdin())
        } else {
            self.dialect.options.storage.open(path).map_err(|error| unreadable(path, &error))?
        };
        let (raw, format) = (Metered(raw, meter), self.format(path)?);
        let reader = match format {
            Format::Numpy => {
                numpy::open(unpacked(raw, path), path, &self.dialect).map_err(|error| unreadable(path, &error))?
            }
            _ => decoded(raw, path, self.dialect.options.encoding),
        };
        let mut input = Input::open(reader, path, &self.short_names[file], format, &self.dialect)?;
        loop {
            match input.next_block()? {
                Some(block) if block.len() == 0 => {}
                block => return Ok((input, block)),
            }
        }
    }

    /// Adds the field names at the start of a file to the sample. Fails if the file's first records include no room.
    fn take_sample(&mut self, (input, block): &StartedFile, format: Format) -> Result<(), Error> {
        let (dialect, sample) = (&self.dialect, &mut self.sample);
        sample.has_plans |=
            format == Format::Judge && dialect.judge.as_ref().is_some_and(|judge| judge.has(&JudgePart::Plan));
        if let Some(names) = input.fixed_names() {
            sample.add(names);
            return Ok(());
        }
        let Some(block) = block else { return Ok(()) };
        let is_nested = |field: &Field| field.is_json && field.text.starts_with('{') && dialect.options.map.is_none();
        let mut has_room = !format.is_free_form();
        for record in (0..if format.is_free_form() { block.len() } else { 1 }).map(|index| block.record(index)) {
            sample.add(&record.names);
            sample.counts_from_one |= record.origin == Some(1);
            let flat = record.names.iter().zip(&record.fields).filter(|(_, field)| !is_nested(field));
            has_room |= matches!(record.fault, Some(Abort::Limit(_)));
            has_room = has_room || dialect.names_content(&flat.map(|(name, _)| name.clone()).collect::<Vec<_>>());
        }
        sample.is_partial |= !input.is_finished() && format.is_free_form();
        if has_room {
            return Ok(());
        }
        let first = block.record(0);
        let fault = first.fault.clone().map(|abort| dialect.limits.error(abort, 0, dialect.options.caller).to_string());
        let cause = fault.unwrap_or_else(|| {
            if dialect.names_content(&first.names) && first.fields.iter().all(is_nested) {
                return "the rooms seem to be written column by column; from pandas, write them with `orient=\"records\"`".to_owned();
            }
            if let Some(advice) = foreign::by_names(&first.names, dialect.options.caller) {
                return advice.to_owned();
            }
            format!(
                "expected rooms, each with `grid`, with `rows`, `cols` and `obstacles`, or with a file's name under `map`, \
                 but found the fields {}{}",
                listed(first.names.iter()),
                dialect.options.caller.flag_advice(". If the grid has another name, say `--column grid=NAME`")
            )
        });
        Err(Error::Dataset(format!("{}: {cause}", block.place(0, &first))))
    }

    pub fn next_block(&mut self) -> Result<Option<RecordBlock>, Error> {
        while let Some((file, started)) = self.waiting.pop_front() {
            let read = self.next_block_of(file, started);
            // The result of the read, even an error, is valid only if the file has not changed meanwhile.
            self.check_unchanged(file)?;
            if let Some((input, block)) = read? {
                self.meter.rooms.fetch_add(block.len() as u64, Relaxed);
                self.waiting.push_front((file, Some((input, None))));
                return Ok(Some(block));
            }
        }
        Ok(None)
    }

    fn next_block_of(&self, file: usize, started: Option<StartedFile>) -> Result<Option<(Input, RecordBlock)>, Error> {
        let (mut input, first) = started.map_or_else(|| self.begin(file, self.meter.clone()), Ok)?;
        let block = if first.is_some() { first } else { input.next_block()? };
        Ok(block.map(|block| (input, block)))
    }

    /// Fails if any file has changed since the run began, so that results never mix two versions of a dataset.
    pub fn check_all_unchanged(&self) -> Result<(), Error> {
        (0..self.files.len()).try_for_each(|file| self.check_unchanged(file))
    }

    fn check_unchanged(&self, file: usize) -> Result<(), Error> {
        let path = &self.files[file];
        if self.stamps[file].is_none() || FileStamp::of(path) == self.stamps[file] {
            return Ok(());
        }
        Err(Error::Dataset(format!("{} was changed, cut short or replaced during the run", path.display())))
    }
}

/// Lists the files that `paths` name. A folder expands to its datasets, sorted by name.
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
            let is_beside_rooms = matches!(extension(entry).as_str(), "out" | "ans" | "partial" | "journal")
                || Format::of(entry) == Some(Format::Map) && format != Some(Format::Map);
            !name(entry).starts_with('.') && !is_beside_rooms
        });
        entries.sort();
        let (read, left): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|entry| entry.is_file() && format.or(Format::of(entry)).is_some());
        let passed_over = format!("not read, being folders or of no known format: {}", listed(left.iter().map(name)));
        if read.is_empty() {
            let why = if left.is_empty() { String::new() } else { format!("; {passed_over}") };
            let folder = quoted(&path.to_string_lossy());
            return Err(Error::Dataset(format!("the folder {folder} holds no dataset{why}")));
        }
        if !left.is_empty() {
            warnings.push(format!("in {}, {passed_over}", path.display()));
        }
        files.extend(read);
    }
    Ok(files)
}

//! Where results go. A file is replaced whole or not at all, and a run that was cut short can go on.
//!
//! Rows go to `FILE.partial`, which is renamed at the end. `FILE.journal` says what the run is and how much of the
//! partial file is good; it is itself replaced whole, twice a second.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};

use super::evaluate::Totals;
use crate::dataset::{Maps, hash_file};
use crate::error::Error;

const CHECKPOINT_EVERY: Duration = Duration::from_millis(500);
/// Datasets up to the first size are hashed before the run, and up to the second, while it goes on.
const HASHED_AT_ONCE: u64 = 4 << 20;
const HASHED_AT_ALL: u64 = 1 << 30;

/// Refuses an output that is one of `inputs`, under any name.
pub(crate) fn refuse_overwriting<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result<(), Error> {
    let written: Vec<_> = ["", ".partial", ".journal"]
        .iter()
        .filter_map(|suffix| beside(output, suffix).canonicalize().ok())
        .filter(|path| path.is_file())
        .collect();
    let same = |input: &&Path| output == *input || input.canonicalize().is_ok_and(|input| written.contains(&input));
    match inputs.into_iter().find(same) {
        Some(input) => Err(Error::Option(format!(
            "{} is an input or another output of this run, so it is not overwritten",
            input.display()
        ))),
        None => Ok(()),
    }
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// A file being written under a temporary name, or a device or standard output being written directly.
pub(crate) struct Staged {
    name: String,
    writer: BufWriter<Box<dyn Write + Send>>,
    /// The partial file, and the path that it will take.
    staging: Option<(File, PathBuf)>,
    keeps_partial: bool,
}

impl Staged {
    /// `None` or `-` is standard output.
    pub fn create(path: Option<&Path>) -> Result<Self, Error> {
        let mut staged = Self::open(path)?;
        staged.cut_to(0)?;
        Ok(staged)
    }

    fn open(path: Option<&Path>) -> Result<Self, Error> {
        let new = |name, writer, staging| Self {
            name,
            writer: BufWriter::with_capacity(1 << 16, writer),
            staging,
            keeps_partial: false,
        };
        let Some(path) = path.filter(|path| *path != "-") else {
            return Ok(new("standard output".to_owned(), Box::new(io::stdout()), None));
        };
        let (name, failed) = (path.display().to_string(), Error::writing(path.display()));
        if path.exists() && !path.is_file() {
            return Ok(new(name, Box::new(File::options().write(true).open(path).map_err(failed)?), None));
        }
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let file = File::options()
            .create(true)
            .truncate(false)
            .write(true)
            .open(beside(&target, ".partial"))
            .map_err(&failed)?;
        if let Err(fs::TryLockError::WouldBlock) = file.try_lock() {
            return Err(Error::Option(format!("another run is writing {name}")));
        }
        if let Ok(earlier) = target.metadata() {
            file.set_permissions(earlier.permissions()).map_err(&failed)?;
        }
        Ok(new(name, Box::new(file.try_clone().map_err(failed)?), Some((file, target))))
    }

    fn cut_to(&mut self, length: u64) -> Result<(), Error> {
        let Some((file, _)) = &mut self.staging else { return Ok(()) };
        file.set_len(length)
            .and_then(|()| file.seek(io::SeekFrom::End(0)))
            .map(drop)
            .map_err(Error::writing(&self.name))
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.writer.write_all(bytes).map_err(Error::writing(&self.name))
    }

    /// Afterwards all that was written is on the disk.
    fn flush(&mut self) -> Result<(), Error> {
        self.writer
            .flush()
            .and_then(|()| self.staging.iter().try_for_each(|(file, _)| file.sync_data()))
            .map_err(Error::writing(&self.name))
    }

    pub fn commit(mut self) -> Result<(), Error> {
        self.flush()?;
        self.staging
            .take()
            .map_or(Ok(()), |(_, target)| fs::rename(beside(&target, ".partial"), target))
            .map_err(Error::writing(&self.name))
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        if let Some((_, target)) = self.staging.as_ref().filter(|_| !self.keeps_partial) {
            fs::remove_file(beside(target, ".partial")).ok();
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Journal {
    version: String,
    rules: u64,
    options: u64,
    /// `None` for a pipe, which cannot be compared.
    datasets: Vec<Option<(u64, SystemTime)>>,
    /// Of the datasets' contents, so that a file that was only touched or restored still counts as the same.
    hashes: Option<Vec<u64>>,
    maps: BTreeMap<PathBuf, u64>,
    rooms_done: u64,
    bytes_done: u64,
    totals: Totals,
}

fn hash_all(files: &[PathBuf]) -> Option<Vec<u64>> {
    files.iter().map(|file| hash_file(file).ok()).collect()
}

impl Journal {
    fn new(rules: &str, options: &str, files: &[PathBuf]) -> Self {
        let stamp = |file: &PathBuf| {
            file.metadata()
                .ok()
                .filter(|about| about.is_file() && file.as_os_str() != "-")
                .and_then(|about| Some((about.len(), about.modified().ok()?)))
        };
        let [rules, options] = [rules, options].map(|text| xxhash_rust::xxh3::xxh3_64(text.as_bytes()));
        Self {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            rules,
            options,
            datasets: files.iter().map(stamp).collect(),
            ..Self::default()
        }
    }

    fn sizes(&self) -> Option<Vec<u64>> {
        self.datasets.iter().map(|stamp| Some(stamp.as_ref()?.0)).collect()
    }

    /// What is not as it was when this journal was written.
    fn difference(&self, now: &Self, files: &[PathBuf]) -> Option<&'static str> {
        let same_contents =
            || if self.hashes.is_some() { self.hashes == hash_all(files) } else { self.datasets == now.datasets };
        Some(match () {
            _ if self.version != now.version => "it was started by another version of roomwalk",
            _ if self.rules != now.rules => "the rule has changed",
            _ if self.options != now.options => "an option that changes results has changed",
            _ if self.sizes().and(now.sizes()).is_none() => "a dataset from a pipe cannot be checked for changes",
            _ if self.sizes() != now.sizes() || !same_contents() => "a dataset has changed",
            _ if self.maps.iter().any(|(map, hash)| hash_file(map).ok() != Some(*hash)) => {
                "a map of the dataset has changed"
            }
            _ => return None,
        })
    }
}

/// The rows of a run, with its totals and its journal.
pub(crate) struct Output {
    staged: Staged,
    journal: Journal,
    journal_path: Option<PathBuf>,
    /// Large datasets, until the run has lasted long enough for hashing them to be worth it.
    unhashed: Option<Vec<PathBuf>>,
    hashes: Arc<OnceLock<Option<Vec<u64>>>>,
    last_checkpoint: Instant,
}

impl Output {
    /// `rules` and `options` are any text that changes when they do.
    pub fn open(
        path: Option<&Path>,
        resume: bool,
        [rules, options]: [&str; 2],
        files: &[PathBuf],
        header: &[u8],
    ) -> Result<Self, Error> {
        let mut staged = Staged::open(path)?;
        staged.keeps_partial = true;
        let journal_path = staged.staging.as_ref().map(|(_, target)| beside(target, ".journal"));
        let mut output = Self {
            staged,
            journal: Journal::new(rules, options, files),
            journal_path,
            unhashed: None,
            hashes: Arc::default(),
            last_checkpoint: Instant::now(),
        };
        if !(resume && output.take_up(files)?) {
            output.staged.cut_to(0)?;
        }
        match output
            .journal
            .sizes()
            .map(|sizes| sizes.iter().sum())
            .filter(|_| output.journal_path.is_some() && output.journal.hashes.is_none())
        {
            Some(..=HASHED_AT_ONCE) => output.journal.hashes = hash_all(files),
            Some(..=HASHED_AT_ALL) => output.unhashed = Some(files.to_vec()),
            _ => {}
        }
        output.save_journal()?;
        if output.journal.bytes_done == 0 {
            output.write(header)?;
        }
        Ok(output)
    }

    /// False if there is nothing to go on from.
    fn take_up(&mut self, files: &[PathBuf]) -> Result<bool, Error> {
        let Some(text) = self.journal_path.as_ref().and_then(|path| fs::read(path).ok()) else { return Ok(false) };
        let refuse = |reason| {
            Error::Option(format!("cannot resume {}: {reason}. Leave out --resume to start afresh", self.staged.name))
        };
        let earlier: Journal = serde_json::from_slice(&text).map_err(|_| refuse("its journal is unreadable"))?;
        earlier.difference(&self.journal, files).map_or(Ok(()), |reason| Err(refuse(reason)))?;
        let is_whole = self
            .staged
            .staging
            .iter()
            .all(|(file, _)| file.metadata().is_ok_and(|about| about.len() >= earlier.bytes_done));
        if is_whole {
            self.staged.cut_to(earlier.bytes_done)?;
            self.journal = earlier;
        }
        Ok(is_whole)
    }

    pub fn rooms_done(&self) -> u64 {
        self.journal.rooms_done
    }

    pub fn totals(&self) -> &Totals {
        &self.journal.totals
    }

    pub fn write(&mut self, text: &[u8]) -> Result<(), Error> {
        self.journal.bytes_done += text.len() as u64;
        self.staged.write(text)
    }

    /// Notes that the rows written so far are those of the first `rooms_done` rooms.
    pub fn advance(&mut self, totals: Totals, rooms_done: u64, maps: &Maps) -> Result<(), Error> {
        self.journal.totals.merge(totals);
        self.journal.rooms_done = rooms_done;
        if self.last_checkpoint.elapsed() < CHECKPOINT_EVERY {
            return Ok(());
        }
        if let Some(files) = self.unhashed.take() {
            let hashes = self.hashes.clone();
            std::thread::spawn(move || hashes.set(hash_all(&files)));
        }
        self.journal.hashes = self.journal.hashes.take().or_else(|| self.hashes.get().cloned().flatten());
        self.journal.maps.extend(maps.read_so_far());
        self.staged.flush()?;
        self.save_journal()
    }

    fn save_journal(&mut self) -> Result<(), Error> {
        let Some(path) = &self.journal_path else {
            self.last_checkpoint = Instant::now();
            return Ok(());
        };
        let (text, draft) = (serde_json::to_vec(&self.journal).map_err(io::Error::other), beside(path, ".partial"));
        let saved = text.and_then(|text| fs::write(&draft, text)).and_then(|()| fs::rename(&draft, path));
        self.last_checkpoint = Instant::now();
        saved.inspect_err(|_| drop(fs::remove_file(&draft))).map_err(Error::writing(path.display()))
    }

    pub fn finish(self) -> Result<Totals, Error> {
        self.staged.commit()?;
        self.journal_path.map(fs::remove_file);
        Ok(self.journal.totals)
    }
}

//! Writes the rows of a run so that an interrupted run can be resumed.
//!
//! Rows go to `FILE.partial`, which is renamed at the end. `FILE.journal` identifies the run, and records the length
//! and hash of the valid part of the partial file. The journal is replaced atomically, up to twice a second.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::evaluate::Totals;
use super::job::Job;
use super::notes::RunNotes;
use super::settings::Settings;
use super::staged::{Prefix, Staged, beside};
use crate::base::caller::Caller;
use crate::base::error::Error;
use crate::io::dataset::{Dataset, FileStamp, hash_file};

const CHECKPOINT_EVERY: Duration = Duration::from_millis(500);
/// A journal with a large tally is saved less often, so that saving it stays a small part of the run.
const WAIT_PER_MEGABYTE: Duration = Duration::from_millis(100);
/// Datasets of up to this many bytes in all are hashed before the run starts.
const MAX_HASHED_UP_FRONT: u64 = 4 << 20;
/// Larger datasets, up to this size, are hashed in the background. Beyond it, only their stamps are compared.
const MAX_HASHED: u64 = 1 << 30;

/// A checkpoint: what identifies the run, and how far it has got.
#[derive(Default, Serialize, Deserialize)]
struct Journal {
    version: String,
    /// A hash of the rules' text.
    rules: u64,
    /// A hash of the options that affect results.
    options: u64,
    /// The stamp of each dataset file, or `None` for a pipe, which cannot be compared.
    datasets: Vec<Option<FileStamp>>,
    /// Hashes of the datasets' contents, so that a file that was only touched or restored still counts as the same.
    hashes: Option<Vec<u64>>,
    maps: BTreeMap<PathBuf, u64>,
    rooms_done: u64,
    written: Prefix,
    totals: Totals,
    notes: RunNotes,
}

/// Hashes each file. Returns `None` if one cannot be read, or no longer has the stamp that the run began with.
fn hash_all(files: &[PathBuf], stamps: &[Option<FileStamp>]) -> Option<Vec<u64>> {
    let hash =
        |(file, stamp): (&PathBuf, &Option<FileStamp>)| hash_file(file).ok().filter(|_| FileStamp::of(file) == *stamp);
    files.iter().zip(stamps).map(hash).collect()
}

impl Journal {
    fn new(job: &Job, options: &str, stamps: &[Option<FileStamp>]) -> Self {
        let rules: String = job.rules().iter().map(|rule| format!("{:?}", rule.source.text)).collect();
        let settings = Settings { kernel: Default::default(), threads: None, ..job.settings.clone() };
        let options = format!("{:?}", (settings, job.labels(), &job.variants.rules, options));
        let [rules, options] = [rules, options].map(|text| xxhash_rust::xxh3::xxh3_64(text.as_bytes()));
        Self {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            rules,
            options,
            datasets: stamps.to_vec(),
            ..Self::default()
        }
    }

    fn sizes(&self) -> Option<Vec<u64>> {
        self.datasets.iter().map(|stamp| Some(stamp.as_ref()?.size)).collect()
    }

    /// Describes what has changed since this journal was written, or returns `None` if the run can be resumed.
    fn difference(&self, now: &Self, files: &[PathBuf]) -> Option<&'static str> {
        let same_contents = || {
            if self.hashes.is_some() {
                self.hashes == hash_all(files, &now.datasets)
            } else {
                self.datasets == now.datasets
            }
        };
        if self.version != now.version {
            Some("it was started by another version of roomwalk")
        } else if self.rules != now.rules {
            Some("the rule has changed")
        } else if self.options != now.options {
            Some("an option that changes results has changed")
        } else if self.sizes().and(now.sizes()).is_none() {
            Some("a dataset from a pipe cannot be checked for changes")
        } else if self.sizes() != now.sizes() || !same_contents() {
            Some("a dataset has changed")
        } else if self.maps.iter().any(|(map, hash)| hash_file(map).ok() != Some(*hash)) {
            Some("a map of the dataset has changed")
        } else {
            None
        }
    }
}

/// The rows of a run, with its totals and its journal.
pub(crate) struct Output<'j> {
    job: &'j Job,
    staged: Staged,
    journal: Journal,
    journal_path: Option<PathBuf>,
    /// Large dataset files that are still to be hashed. That starts at the first checkpoint, so a short run is spared
    /// it.
    unhashed: Option<Vec<PathBuf>>,
    hashes: Arc<OnceLock<Option<Vec<u64>>>>,
    last_checkpoint: Instant,
}

impl<'j> Output<'j> {
    /// Opens the output, and resumes an interrupted run of the same command if there is one. The partial output of any
    /// other run is discarded, or is an error if `must_resume` is set. `options` is any text that identifies the
    /// options that affect results and that the job does not hold.
    pub fn open(
        job: &'j Job,
        path: Option<&Path>,
        must_resume: bool,
        options: &str,
        Dataset { files, stamps, .. }: &Dataset,
        header: &[u8],
    ) -> Result<Self, Error> {
        job.files.add_output(path)?;
        let staged = Staged::resumable(path)?;
        let journal_path = staged.target().map(|target| beside(target, ".journal"));
        let mut output = Self {
            job,
            staged,
            journal: Journal::new(job, options, stamps),
            journal_path,
            unhashed: None,
            hashes: Arc::default(),
            last_checkpoint: Instant::now(),
        };
        let earlier = match output.earlier_journal(files) {
            Err(reason) if must_resume => {
                let name = &output.staged.name;
                return Err(Error::Option(format!(
                    "cannot resume {name}: {reason}. Leave out --resume to start afresh"
                )));
            }
            earlier => earlier.ok().flatten(),
        };
        if output.staged.keep(earlier.as_ref().map(|earlier| earlier.written))?
            && let Some(earlier) = earlier
        {
            output.journal = Journal { datasets: stamps.clone(), ..earlier };
        }
        let needs_hashes = output.journal_path.is_some() && output.journal.hashes.is_none();
        let total_size = output.journal.sizes().map(|sizes| sizes.iter().sum());
        match total_size.filter(|_| needs_hashes) {
            Some(..=MAX_HASHED_UP_FRONT) => output.journal.hashes = hash_all(files, stamps),
            Some(..=MAX_HASHED) => output.unhashed = Some(files.to_vec()),
            _ => {}
        }
        output.save_journal()?;
        if output.journal.written.length == 0 {
            output.write(header)?;
        }
        Ok(output)
    }

    /// Reads the journal of an earlier run, if there is one. The error says why that run cannot be resumed.
    fn earlier_journal(&self, files: &[PathBuf]) -> Result<Option<Journal>, &'static str> {
        let text = self.journal_path.as_ref().and_then(|path| fs::read(path).ok()).unwrap_or_default();
        // A power cut can leave a file empty, or filled with zeros.
        if text.iter().all(|&byte| byte == 0) {
            return Ok(None);
        }
        let earlier: Journal = serde_json::from_slice(&text).map_err(|_| "its journal is unreadable")?;
        earlier.difference(&self.journal, files).map_or(Ok(Some(earlier)), Err)
    }

    /// Returns the number of rooms that an earlier run finished, and its notes.
    pub fn resumed(&self) -> (u64, RunNotes) {
        (self.journal.rooms_done, self.journal.notes.clone())
    }

    pub fn totals(&self) -> &Totals {
        &self.journal.totals
    }

    pub fn write(&mut self, text: &[u8]) -> Result<(), Error> {
        self.staged.write(text)
    }

    /// Records that the rows written so far are those of the first `rooms_done` rooms, and saves a checkpoint if one is
    /// due.
    pub fn advance(&mut self, totals: Totals, rooms_done: u64, notes: &RunNotes) -> Result<(), Error> {
        self.journal.totals.merge(totals);
        self.journal.totals.tally.check_memory(&self.job.settings.limits, Caller::CommandLine)?;
        self.journal.rooms_done = rooms_done;
        let megabytes = (self.journal.totals.tally.bytes >> 20) as u32;
        if self.last_checkpoint.elapsed() < CHECKPOINT_EVERY.max(WAIT_PER_MEGABYTE * megabytes) {
            return Ok(());
        }
        if let Some(files) = self.unhashed.take() {
            let (hashes, stamps) = (self.hashes.clone(), self.journal.datasets.clone());
            std::thread::spawn(move || hashes.set(hash_all(&files, &stamps)));
        }
        self.journal.hashes = self.journal.hashes.take().or_else(|| self.hashes.get().cloned().flatten());
        self.journal.maps.extend(self.job.maps.read_so_far());
        self.journal.notes.clone_from(notes);
        self.journal.written = self.staged.flush()?;
        self.save_journal()
    }

    fn save_journal(&mut self) -> Result<(), Error> {
        if let Some(path) = &self.journal_path {
            let text = serde_json::to_vec(&self.journal).map_err(io::Error::other);
            let mut file = Staged::create(Some(path))?;
            file.write(&text.map_err(Error::writing(path.display()))?)?;
            file.commit()?;
        }
        self.last_checkpoint = Instant::now();
        Ok(())
    }

    /// Appends `last`, moves the output into place, and removes the journal.
    pub fn finish(mut self, last: &[u8]) -> Result<(), Error> {
        self.write(last)?;
        self.job.commit(self.staged)?;
        self.journal_path.map(fs::remove_file);
        Ok(())
    }
}

//! The rows of a run, written so that a run that was cut short can go on.
//!
//! Rows go to `FILE.partial`, which is renamed at the end. `FILE.journal` says what the run is and how much of the
//! partial file is good, with a hash of that; it is itself replaced whole, twice a second.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::evaluate::Totals;
use super::job::Job;
use super::notes::Notes;
use super::settings::Settings;
use super::staged::{Prefix, Staged, beside, rename_durably};
use crate::base::caller::Caller;
use crate::base::error::Error;
use crate::io::dataset::{Dataset, Stamp, hash_file};

const CHECKPOINT_EVERY: Duration = Duration::from_millis(500);
/// A journal with a large tally is saved less often, so that saving it stays a small part of the run.
const WAIT_A_MEGABYTE: Duration = Duration::from_millis(100);
/// Datasets up to the first size are hashed before the run, and up to the second, while it goes on.
const HASHED_AT_ONCE: u64 = 4 << 20;
const HASHED_AT_ALL: u64 = 1 << 30;

#[derive(Default, Serialize, Deserialize)]
struct Journal {
    version: String,
    rules: u64,
    options: u64,
    /// `None` for a pipe, which cannot be compared.
    datasets: Vec<Option<Stamp>>,
    /// Of the datasets' contents, so that a file that was only touched or restored still counts as the same.
    hashes: Option<Vec<u64>>,
    maps: BTreeMap<PathBuf, u64>,
    rooms_done: u64,
    written: Prefix,
    totals: Totals,
    notes: Notes,
}

/// `None` unless every file is, before and after, the one that the run began with.
fn hash_all(files: &[PathBuf], stamps: &[Option<Stamp>]) -> Option<Vec<u64>> {
    let hash = |(file, stamp): (&PathBuf, &Option<Stamp>)| hash_file(file).ok().filter(|_| Stamp::of(file) == *stamp);
    files.iter().zip(stamps).map(hash).collect()
}

impl Journal {
    fn new(job: &Job, options: &str, stamps: &[Option<Stamp>]) -> Self {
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

    /// What is not as it was when this journal was written.
    fn difference(&self, now: &Self, files: &[PathBuf]) -> Option<&'static str> {
        let same_contents = || {
            if self.hashes.is_some() {
                self.hashes == hash_all(files, &now.datasets)
            } else {
                self.datasets == now.datasets
            }
        };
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
pub(crate) struct Output<'j> {
    job: &'j Job,
    staged: Staged,
    journal: Journal,
    journal_path: Option<PathBuf>,
    /// Large datasets, until the run has lasted long enough for hashing them to be worth it.
    unhashed: Option<Vec<PathBuf>>,
    hashes: Arc<OnceLock<Option<Vec<u64>>>>,
    last_checkpoint: Instant,
}

impl<'j> Output<'j> {
    /// It goes on from an earlier run of the same command, and if `must_resume`, refuses to replace any other.
    /// `options` is any text that changes when an option does that the job does not know.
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
        match output
            .journal
            .sizes()
            .map(|sizes| sizes.iter().sum())
            .filter(|_| output.journal_path.is_some() && output.journal.hashes.is_none())
        {
            Some(..=HASHED_AT_ONCE) => output.journal.hashes = hash_all(files, stamps),
            Some(..=HASHED_AT_ALL) => output.unhashed = Some(files.to_vec()),
            _ => {}
        }
        output.save_journal()?;
        if output.journal.written.length == 0 {
            output.write(header)?;
        }
        Ok(output)
    }

    /// `None` if there is nothing to go on from. The error says why an earlier run cannot be continued.
    fn earlier_journal(&self, files: &[PathBuf]) -> Result<Option<Journal>, &'static str> {
        let text = self.journal_path.as_ref().and_then(|path| fs::read(path).ok()).unwrap_or_default();
        // A power cut can leave a file empty, or filled with zeros.
        if text.iter().all(|&byte| byte == 0) {
            return Ok(None);
        }
        let earlier: Journal = serde_json::from_slice(&text).map_err(|_| "its journal is unreadable")?;
        earlier.difference(&self.journal, files).map_or(Ok(Some(earlier)), Err)
    }

    /// How many rooms an earlier run has done, and its notes.
    pub fn resumed(&self) -> (u64, Notes) {
        (self.journal.rooms_done, self.journal.notes.clone())
    }

    pub fn totals(&self) -> &Totals {
        &self.journal.totals
    }

    pub fn write(&mut self, text: &[u8]) -> Result<(), Error> {
        self.staged.write(text)
    }

    /// Notes that the rows written so far are those of the first `rooms_done` rooms.
    pub fn advance(&mut self, totals: Totals, rooms_done: u64, notes: &Notes) -> Result<(), Error> {
        self.journal.totals.merge(totals);
        self.journal.totals.tally.check_memory(&self.job.settings.limits, Caller::CommandLine)?;
        self.journal.rooms_done = rooms_done;
        let megabytes = (self.journal.totals.tally.bytes >> 20) as u32;
        if self.last_checkpoint.elapsed() < CHECKPOINT_EVERY.max(WAIT_A_MEGABYTE * megabytes) {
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
        let Some(path) = &self.journal_path else {
            self.last_checkpoint = Instant::now();
            return Ok(());
        };
        let (text, draft) = (serde_json::to_vec(&self.journal).map_err(io::Error::other), beside(path, ".partial"));
        let write = |text: Vec<u8>| {
            File::create(&draft).and_then(|mut file| file.write_all(&text).and_then(|()| file.sync_data()))
        };
        let saved = text.and_then(write).and_then(|()| rename_durably(&draft, path));
        self.last_checkpoint = Instant::now();
        saved.inspect_err(|_| drop(fs::remove_file(&draft))).map_err(Error::writing(path.display()))
    }

    /// `last` is the end of the text.
    pub fn finish(mut self, last: &[u8]) -> Result<(), Error> {
        self.write(last)?;
        self.job.commit(self.staged)?;
        self.journal_path.map(fs::remove_file);
        Ok(())
    }
}

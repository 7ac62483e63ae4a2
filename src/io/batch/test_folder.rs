//! Writes a folder of contest tests, which appear together once all are complete.
//!
//! They are written to a hidden folder inside it, and moved up at the end. A lock keeps a second run out meanwhile.

use std::fs;
use std::path::{Path, PathBuf};

use super::contest::ContestTest;
use super::job::Job;
use super::staged::{Staged, discard, disposable};
use crate::base::error::Error;

pub(crate) struct TestFolder {
    folder: PathBuf,
    staging: PathBuf,
    pub written: u64,
    /// An output that is never committed, and is held only for its lock.
    _lock: Staged,
}

impl Job {
    pub fn create_tests(&self, folder: &Path) -> Result<TestFolder, Error> {
        let failed = Error::writing(folder.display());
        fs::create_dir_all(folder).map_err(&failed)?;
        let lock = self.create(Some(&folder.join(".lock"))).map_err(|error| match error {
            Error::Option(_) => Error::Option(format!("another run is writing tests to {}", folder.display())),
            error => error,
        })?;
        refuse_tests_in(folder)?;
        let staging = folder.join(".tests.partial");
        discard(&staging);
        let tests = TestFolder { folder: folder.to_owned(), staging, written: 0, _lock: lock };
        disposable().push(tests.staging.clone());
        fs::create_dir(&tests.staging).map_err(failed)?;
        Ok(tests)
    }
}

impl TestFolder {
    pub fn add(&mut self, test: &ContestTest) -> Result<(), Error> {
        self.written += 1;
        for (extension, text) in [("in", &test.input), ("out", &test.output)] {
            let name = format!("{}.{extension}", self.written);
            fs::write(self.staging.join(&name), text).map_err(Error::writing(self.folder.join(name).display()))?;
        }
        Ok(())
    }

    pub fn commit(self) -> Result<(), Error> {
        // Holding this keeps Ctrl-C from ending the program between two moves.
        let _partials = disposable();
        for name in (1..=self.written).flat_map(|number| [format!("{number}.out"), format!("{number}.in")]) {
            let target = self.folder.join(&name);
            fs::rename(self.staging.join(name), &target).map_err(Error::writing(target.display()))?;
        }
        Ok(())
    }
}

impl Drop for TestFolder {
    fn drop(&mut self) {
        disposable().retain(|partial| *partial != self.staging);
        discard(&self.staging);
    }
}

/// Refuses a folder that already holds tests. They may be the only copy, and a shorter run would leave some of them
/// mixed with its own.
fn refuse_tests_in(folder: &Path) -> Result<(), Error> {
    let is_test = |name: &String| {
        name.split_once('.').is_some_and(|(stem, kind)| stem.parse::<u64>().is_ok() && matches!(kind, "in" | "out"))
    };
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    match entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).filter(is_test).min() {
        Some(name) => {
            Err(Error::Option(format!("{} already holds tests, such as {name}; name another folder", folder.display())))
        }
        None => Ok(()),
    }
}

//! Tracks the files of one run, so that no output overwrites an input or another output, even through a link.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use same_file::Handle;

use super::staged::{Destination, beside};
use crate::base::error::Error;

#[derive(Default)]
pub(super) struct Files(Mutex<FileLists>);

/// The paths seen so far. `-` is standard input among the inputs, and standard output among the outputs.
#[derive(Default)]
struct FileLists {
    inputs: BTreeSet<PathBuf>,
    outputs: Vec<PathBuf>,
    /// The first input that was discovered only after an output to the same file had been started.
    conflict: Option<PathBuf>,
}

impl Files {
    fn lists(&self) -> MutexGuard<'_, FileLists> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add_inputs<'p>(&self, paths: impl IntoIterator<Item = &'p Path>) {
        let lists = &mut *self.lists();
        for path in paths {
            if lists.inputs.insert(path.to_owned()) && lists.outputs.iter().any(|output| replaces(output)(path)) {
                lists.conflict.get_or_insert_with(|| path.to_owned());
            }
        }
    }

    /// Registers an output, unless it would overwrite another file of the run. `None` means standard output.
    pub fn add_output(&self, path: Option<&Path>) -> Result<(), Error> {
        let (lists, output) = (&mut *self.lists(), path.unwrap_or(Path::new("-")));
        let replaces = replaces(output);
        let output_files = lists.outputs.iter().filter(|other| **other != Path::new("-"));
        if let Some(other) = lists.inputs.iter().chain(output_files).find(|other| replaces(other)) {
            return Err(refusal(if other == Path::new("-") { output } else { other }));
        }
        lists.outputs.push(output.to_owned());
        Ok(())
    }

    /// Returns whether some output would replace an existing file. Only then could it overwrite a map that a room
    /// names.
    pub fn would_replace(&self) -> bool {
        self.lists().outputs.iter().any(|output| output.is_file())
    }

    /// Refuses to go on if an output has turned out to be an input.
    pub fn check(&self) -> Result<(), Error> {
        self.lists().conflict.as_deref().map_or(Ok(()), |path| Err(refusal(path)))
    }
}

fn refusal(path: &Path) -> Error {
    Error::Option(format!("{} is an input or another output of this run, so it is not overwritten", path.display()))
}

/// Returns a predicate that tells whether writing `output`, its partial file or its journal would change a given file.
fn replaces(output: &Path) -> impl Fn(&Path) -> bool + use<> {
    let target = Destination::of(output);
    let mut written = Vec::from_iter(handle(output, Handle::stdout));
    if let Destination::File(target) = &target {
        for suffix in [".partial", ".journal"] {
            written.extend(handle(&beside(target, suffix), Handle::stdout));
        }
    }
    move |other| {
        matches!(target, Destination::File(_)) && target == Destination::of(other)
            || !written.is_empty() && handle(other, Handle::stdin).is_some_and(|other| written.contains(&other))
    }
}

/// Returns a handle that identifies a regular file. Nothing else is opened, since opening a pipe may block for ever.
fn handle(path: &Path, standard: fn() -> io::Result<Handle>) -> Option<Handle> {
    let handle = if path == "-" { standard().ok() } else { path.is_file().then(|| Handle::from_path(path).ok())? };
    handle.filter(|handle| handle.as_file().metadata().is_ok_and(|about| about.is_file()))
}

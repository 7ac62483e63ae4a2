//! Where output goes. A file is replaced whole or not at all; a device or a stream is written as it comes.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use same_file::Handle;

use crate::base::error::Error;

const MOST_LINKS: usize = 40;

/// The partial files that are of no use if the program ends now.
static DISPOSABLE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn disposable() -> MutexGuard<'static, Vec<PathBuf>> {
    DISPOSABLE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ends the program at once, leaving only the partial files that `--resume` can use.
pub(crate) fn tidy_and_exit(code: i32) -> ! {
    // The lock is held to the end, so that no new one is made meanwhile.
    let partials = disposable();
    partials.iter().for_each(|partial| drop(fs::remove_file(partial)));
    std::process::exit(code)
}

/// Refuses an output that is one of `inputs`, under any name. `-` is standard output, and standard input.
pub(crate) fn refuse_overwriting<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result<(), Error> {
    // Only plain files are opened to be compared, since opening a pipe may wait for ever.
    let handle = |path: &Path, standard: fn() -> io::Result<Handle>| {
        let handle =
            if path == "-" { standard().ok() } else { path.is_file().then(|| Handle::from_path(path).ok())? };
        handle.filter(|handle| handle.as_file().metadata().is_ok_and(|about| about.is_file()))
    };
    let target = Destination::of(output);
    let side_files = match &target {
        Destination::File(target) => vec![beside(target, ".partial"), beside(target, ".journal")],
        _ => Vec::new(),
    };
    let written: Vec<_> = side_files
        .iter()
        .map(PathBuf::as_path)
        .chain([output])
        .filter_map(|path| handle(path, Handle::stdout))
        .collect();
    let same = |input: &&Path| {
        matches!(target, Destination::File(_)) && target == Destination::of(input)
            || !written.is_empty() && handle(input, Handle::stdin).is_some_and(|input| written.contains(&input))
    };
    match inputs.into_iter().find(same) {
        Some(input) => Err(Error::Option(format!(
            "{} is an input or another output of this run, so it is not overwritten",
            if input == "-" { output } else { input }.display()
        ))),
        None => Ok(()),
    }
}

pub(super) fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Afterwards the new name survives a power cut, where the system lets a folder be synced.
pub(super) fn rename_durably(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to)?;
    File::open(folder(to)).and_then(|folder| folder.sync_all()).ok();
    Ok(())
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."))
}

#[derive(PartialEq)]
enum Destination {
    Standard,
    /// A device, a pipe, or a file that someone else has opened for us, such as `/dev/stdout`.
    Stream,
    /// Where the links lead, whether or not there is a file yet.
    File(PathBuf),
}

impl Destination {
    fn of(path: &Path) -> Self {
        if path == "-" {
            return Self::Standard;
        }
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            let folder = folder(&path).canonicalize().unwrap_or_else(|_| folder(&path).to_owned());
            let is_descriptor = folder == Path::new("/dev/fd") || folder.starts_with("/proc") && folder.ends_with("fd");
            match path.read_link() {
                _ if is_descriptor && path.ends_with("1") => return Self::Standard,
                _ if is_descriptor => return Self::Stream,
                Ok(next) => path = folder.join(next),
                Err(_) if path.exists() && !path.is_file() => return Self::Stream,
                Err(_) => return Self::File(folder.join(path.file_name().unwrap_or_default())),
            }
        }
        // Opening it will say what is wrong.
        Self::Stream
    }
}

/// A file being written under a temporary name, or a stream being written directly.
pub(crate) struct Staged {
    pub(super) name: String,
    writer: BufWriter<Box<dyn Write + Send>>,
    /// The partial file, and the path that it will take.
    staging: Option<(File, PathBuf)>,
}

impl Staged {
    /// `None` or `-` is standard output. The partial file goes if it is never committed.
    pub fn create(path: Option<&Path>) -> Result<Self, Error> {
        let mut partials = disposable();
        let mut staged = Self::resumable(path)?;
        partials.extend(staged.partial());
        drop(partials);
        staged.cut_to(0)?;
        Ok(staged)
    }

    /// The partial file keeps what it holds, and stays if it is never committed.
    pub(super) fn resumable(path: Option<&Path>) -> Result<Self, Error> {
        let new = |name, writer, staging| Self { name, writer: BufWriter::with_capacity(1 << 16, writer), staging };
        let path = path.unwrap_or(Path::new("-"));
        let (name, failed) = (path.display().to_string(), Error::writing(path.display()));
        let target = match Destination::of(path) {
            Destination::Standard => return Ok(new("standard output".to_owned(), Box::new(io::stdout()), None)),
            Destination::Stream => {
                return Ok(new(name, Box::new(File::options().append(true).open(path).map_err(failed)?), None));
            }
            Destination::File(target) => target,
        };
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

    /// The file that it will become.
    pub(super) fn target(&self) -> Option<&Path> {
        self.staging.as_ref().map(|(_, target)| target.as_path())
    }

    fn partial(&self) -> Option<PathBuf> {
        self.target().map(|target| beside(target, ".partial"))
    }

    /// Of the partial file.
    pub(super) fn length(&self) -> u64 {
        self.staging.as_ref().and_then(|(file, _)| file.metadata().ok()).map_or(0, |about| about.len())
    }

    pub(super) fn cut_to(&mut self, length: u64) -> Result<(), Error> {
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
    pub(super) fn flush(&mut self) -> Result<(), Error> {
        self.writer
            .flush()
            .and_then(|()| self.staging.iter().try_for_each(|(file, _)| file.sync_data()))
            .map_err(Error::writing(&self.name))
    }

    pub fn commit(mut self) -> Result<(), Error> {
        self.flush()?;
        let Some((partial, target)) = self.partial().zip(self.target()) else { return Ok(()) };
        rename_durably(&partial, target).map_err(Error::writing(&self.name))?;
        disposable().retain(|known| *known != partial);
        Ok(())
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        let partial = self.partial();
        disposable()
            .extract_if(.., |known| Some(&*known) == partial.as_ref())
            .for_each(|partial| drop(fs::remove_file(partial)));
    }
}

//! Writes output files atomically, by way of a partial file that is renamed. A device or a stream is written directly.
//!
//! The partial file is always `FILE.partial`, so that a later run can resume it and a concurrent one finds it locked.
//! The crates for atomic files give it a random name or none, which allows neither.

use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use flate2::write::GzEncoder;
use xxhash_rust::xxh3::Xxh3;

use crate::base::error::Error;
use crate::base::text::printable;
use crate::io::dataset::is_gzipped;

const MAX_LINKS: usize = 40;

/// The partial files that are of no use if the program ends now.
static DISPOSABLE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub(super) fn disposable() -> MutexGuard<'static, Vec<PathBuf>> {
    DISPOSABLE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes the partial files that no later run can resume, just before the program exits. No new one can be created
/// while the returned guard is held.
pub(crate) fn discard_partial_files() -> impl Sized {
    let partials = disposable();
    for partial in partials.iter() {
        discard(partial);
    }
    partials
}

/// Removes a file, or a folder with all that it holds, and ignores any failure.
pub(super) fn discard(partial: &Path) {
    fs::remove_file(partial).or_else(|_| fs::remove_dir_all(partial)).ok();
}

pub(super) fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Renames a file and syncs its folder, where the system allows that, so that the new name survives a power cut.
fn rename_durably(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to)?;
    File::open(folder(to)).and_then(|folder| folder.sync_all()).ok();
    Ok(())
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."))
}

#[derive(PartialEq)]
pub(super) enum Destination {
    Standard,
    /// A device, a pipe, or a file that someone else has opened for us, such as `/dev/stdout`.
    Stream,
    /// A regular file, which may not exist yet. The path has its symbolic links resolved.
    File(PathBuf),
}

impl Destination {
    pub fn of(path: &Path) -> Self {
        if path == "-" {
            return Self::Standard;
        }
        let mut path = path.to_owned();
        for _ in 0..MAX_LINKS {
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
        // There are too many links. Opening the path as a stream will report that.
        Self::Stream
    }
}

/// A file being written under a temporary name, or a stream being written directly.
pub(crate) struct Staged {
    pub(super) name: String,
    writer: BufWriter<Box<dyn Write + Send>>,
    encoding: Encoding,
    /// The partial file, and the path that it will take.
    staging: Option<(File, PathBuf)>,
    length: u64,
    hash: Box<Xxh3>,
}

enum Encoding {
    Plain,
    /// Text for a terminal, with control characters other than line breaks and tabs escaped.
    Terminal,
    /// Compressed output, with the gzip member in progress. Each flush ends a member, so the file can be truncated
    /// there and resumed.
    Gzip(Option<Box<GzEncoder<Vec<u8>>>>),
}

/// The length and hash of the start of a partial file.
#[derive(Clone, Copy, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct Prefix {
    pub length: u64,
    hash: u64,
}

impl Staged {
    /// Starts an output whose partial file is removed unless it is committed. `None` or `-` means standard output.
    pub(super) fn create(path: Option<&Path>) -> Result<Self, Error> {
        let mut partials = disposable();
        let mut staged = Self::resumable(path)?;
        partials.extend(staged.partial());
        drop(partials);
        staged.keep(None)?;
        Ok(staged)
    }

    /// Starts an output whose partial file keeps its earlier contents, and stays on disk if it is never committed.
    pub(super) fn resumable(path: Option<&Path>) -> Result<Self, Error> {
        let path = path.unwrap_or(Path::new("-"));
        let new = |name, is_terminal, writer, staging| {
            let encoding = if is_terminal {
                Encoding::Terminal
            } else if is_gzipped(path) {
                Encoding::Gzip(None)
            } else {
                Encoding::Plain
            };
            let writer = BufWriter::with_capacity(1 << 16, writer);
            Self { name, writer, encoding, staging, length: 0, hash: Box::default() }
        };
        let (name, failed) = (path.display().to_string(), Error::writing(path.display()));
        let target = match Destination::of(path) {
            Destination::Standard => {
                return Ok(new("standard output".to_owned(), io::stdout().is_terminal(), Box::new(io::stdout()), None));
            }
            Destination::Stream => {
                let stream = File::options().append(true).open(path).map_err(failed)?;
                return Ok(new(name, stream.is_terminal(), Box::new(stream), None));
            }
            Destination::File(target) => target,
        };
        let partial =
            File::options().create(true).truncate(false).read(true).write(true).open(beside(&target, ".partial"));
        let file = partial.map_err(&failed)?;
        if let Err(fs::TryLockError::WouldBlock) = file.try_lock() {
            return Err(Error::Option(format!("another run is writing {name}")));
        }
        if let Ok(earlier) = target.metadata() {
            file.set_permissions(earlier.permissions()).map_err(&failed)?;
        }
        Ok(new(name, false, Box::new(file.try_clone().map_err(failed)?), Some((file, target))))
    }

    /// Returns the path that the partial file will be renamed to, or `None` for a stream.
    pub(super) fn target(&self) -> Option<&Path> {
        self.staging.as_ref().map(|(_, target)| target.as_path())
    }

    fn partial(&self) -> Option<PathBuf> {
        self.target().map(|target| beside(target, ".partial"))
    }

    /// Truncates the partial file to `prefix` if it still starts with those bytes, and otherwise empties it. Returns
    /// whether the prefix was kept.
    pub(super) fn keep(&mut self, prefix: Option<Prefix>) -> Result<bool, Error> {
        let Some((file, _)) = &mut self.staging else { return Ok(false) };
        let failed = Error::writing(&self.name);
        let (mut rest, mut buffer) =
            (Read::by_ref(file).take(prefix.map_or(0, |prefix| prefix.length)), vec![0; 1 << 16]);
        while let count @ 1.. = rest.read(&mut buffer).map_err(&failed)? {
            self.hash.update(&buffer[..count]);
            self.length += count as u64;
        }
        let is_kept = prefix == Some(Prefix { length: self.length, hash: self.hash.digest() });
        if !is_kept {
            self.length = 0;
            self.hash.reset();
        }
        file.set_len(self.length).and_then(|()| file.seek(io::SeekFrom::End(0))).map_err(failed)?;
        Ok(is_kept)
    }

    /// Appends `bytes`, which must not end in the middle of a UTF-8 character.
    pub fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        match &mut self.encoding {
            Encoding::Plain => self.put(bytes),
            Encoding::Terminal => {
                let text = String::from_utf8_lossy(bytes);
                for piece in text.split_inclusive(['\n', '\t']) {
                    let (piece, gap) = piece.split_at(piece.trim_end_matches(['\n', '\t']).len());
                    self.put(printable(piece).as_bytes())?;
                    self.put(gap.as_bytes())?;
                }
                Ok(())
            }
            Encoding::Gzip(member) => {
                let member = member.get_or_insert_with(|| Box::new(GzEncoder::new(Vec::new(), Default::default())));
                member.write_all(bytes).expect("memory takes any bytes");
                let packed = std::mem::take(member.get_mut());
                self.put(&packed)
            }
        }
    }

    fn put(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.length += bytes.len() as u64;
        self.hash.update(bytes);
        self.writer.write_all(bytes).map_err(Error::writing(&self.name))
    }

    /// Flushes everything written so far, syncs a partial file to disk, and returns the length and hash of the output.
    pub(super) fn flush(&mut self) -> Result<Prefix, Error> {
        if let Encoding::Gzip(member) = &mut self.encoding
            && let Some(member) = member.take()
        {
            self.put(&member.finish().expect("memory takes any bytes"))?;
        }
        self.writer
            .flush()
            .and_then(|()| self.staging.iter().try_for_each(|(file, _)| file.sync_data()))
            .map_err(Error::writing(&self.name))?;
        Ok(Prefix { length: self.length, hash: self.hash.digest() })
    }

    pub(super) fn commit(mut self) -> Result<(), Error> {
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
        for partial in disposable().extract_if(.., |known| Some(&*known) == partial.as_ref()) {
            discard(&partial);
        }
    }
}

//! Byte-level access to files: decompression, transcoding, hashing and change detection.

use std::io::{self, Read};
use std::path::Path;
use std::time::SystemTime;

use crate::base::text::to_utf8;

/// The size limit of one record in bytes. It is enough for 2^26 cells with a separator after each.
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
    Box::new(to_utf8(unpacked(raw, path), encoding))
}

pub(super) fn unpacked(raw: impl Read + Send + 'static, path: &Path) -> Box<dyn Read + Send> {
    if is_gzipped(path) { Box::new(flate2::read::MultiGzDecoder::new(raw)) } else { Box::new(raw) }
}

pub(crate) fn is_gzipped(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

/// Returns the path's extension in lower case, ignoring a final `.gz`.
pub(crate) fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.trim_end_matches(".gz").rsplit_once('.').map_or("", |(_, extension)| extension).to_owned()
}

pub(crate) fn hash_file(path: &Path) -> io::Result<u64> {
    let mut file = std::fs::File::open(path)?;
    let mut hash = xxhash_rust::xxh3::Xxh3::new();
    let mut buffer = vec![0; 1 << 16];
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hash.digest()),
            count => hash.update(&buffer[..count]),
        }
    }
}

/// The metadata that changes when a file is written to or replaced.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct FileStamp {
    pub size: u64,
    modified: Option<SystemTime>,
    /// The file's inode number, or 0 on systems that have none.
    identity: u64,
}

impl FileStamp {
    /// Returns the file's current stamp, or `None` if the path is a pipe or does not exist.
    pub fn of(path: &Path) -> Option<Self> {
        let about = path.metadata().ok().filter(|about| about.is_file() && path != "-")?;
        #[cfg(unix)]
        let identity = std::os::unix::fs::MetadataExt::ino(&about);
        #[cfg(not(unix))]
        let identity = 0;
        Some(Self { size: about.len(), modified: about.modified().ok(), identity })
    }
}

//! Where files are read from: the disk, or memory for a caller that has no disk.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(super) trait OpenFile: Read + Seek + Send {}

impl<T: Read + Seek + Send> OpenFile for T {}

/// The contents of in-memory files, by path. Any other path is read from the disk.
#[derive(Clone, Debug, Default)]
pub(crate) struct FileStorage(pub BTreeMap<PathBuf, Arc<[u8]>>);

impl FileStorage {
    fn bytes(&self, path: &Path) -> Option<&Arc<[u8]>> {
        self.0.get(path).or_else(|| self.0.get(path.strip_prefix(".").ok()?))
    }

    pub(super) fn is_in_memory(&self, path: &Path) -> bool {
        self.bytes(path).is_some()
    }

    pub(super) fn is_file(&self, path: &Path) -> bool {
        self.is_in_memory(path) || path.is_file()
    }

    pub(super) fn open(&self, path: &Path) -> io::Result<Box<dyn OpenFile>> {
        Ok(match self.bytes(path) {
            Some(bytes) => Box::new(Cursor::new(bytes.clone())),
            None => Box::new(std::fs::File::open(path)?),
        })
    }
}

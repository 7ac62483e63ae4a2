//! The files that rooms name with `map`, each read once.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::cut::not_utf8;
use super::input::{self, MAX_RECORD, hash_file};
use crate::caller::Caller;
use crate::grid::Size;
use crate::room::{Drawing, PLAIN_FLOOR, PLAIN_WALL, SharedMap};
use crate::text::quoted;

/// Past this many bytes of maps, the cache starts afresh.
const MAX_CACHED: usize = 32 << 20;

#[derive(Default)]
pub(crate) struct Maps {
    /// From `--maps`.
    folder: Option<PathBuf>,
    encoding: Option<&'static encoding_rs::Encoding>,
    caller: Caller,
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    maps: FxHashMap<PathBuf, Arc<SharedMap>>,
    bytes: usize,
    read: BTreeMap<PathBuf, u64>,
}

impl Maps {
    pub fn new(folder: Option<PathBuf>, encoding: Option<&'static encoding_rs::Encoding>, caller: Caller) -> Self {
        Self { folder, encoding, caller, cache: Mutex::default() }
    }

    /// Every map read so far, with the hash of its file.
    pub fn read_so_far(&self) -> BTreeMap<PathBuf, u64> {
        self.cache.lock().map(|cache| cache.read.clone()).unwrap_or_default()
    }

    /// `beside` is the dataset's folder. With `by_name`, the path's last part will do.
    pub fn get(&self, name: &str, beside: &Path, by_name: bool) -> Result<Arc<SharedMap>, String> {
        let advice = self.caller.flag_advice("; `--maps DIR` says where maps are");
        let unreadable = |error| format!("cannot read the map {}: {error}{advice}", quoted(name));
        let folder = self.folder.as_deref().unwrap_or(beside).canonicalize().map_err(unreadable)?;
        let last_part = folder.join(name.rsplit(['/', '\\']).next().unwrap_or(name));
        let path = if by_name && last_part.is_file() { last_part } else { folder.join(name) };
        let path = path.canonicalize().map_err(unreadable)?;
        if !path.starts_with(&folder) || !path.is_file() {
            let advice = self.caller.flag_advice("; `--maps DIR` names another place");
            return Err(format!("the map {} is not a file inside the dataset's folder{advice}", quoted(name)));
        }
        let mut cache = self.cache.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        if let Some(map) = cache.maps.get(&path) {
            return Ok(map.clone());
        }
        let mut bytes = Vec::new();
        let file = std::fs::File::open(&path).map_err(unreadable)?;
        input::decoded(file, &path, self.encoding)
            .take(MAX_RECORD as u64 + 1)
            .read_to_end(&mut bytes)
            .map_err(unreadable)?;
        if cache.bytes > MAX_CACHED {
            (cache.maps, cache.bytes) = Default::default();
        }
        cache.bytes += bytes.len();
        let map = Arc::new(parse(bytes, self.caller).map_err(|cause| format!("the map {}: {cause}", quoted(name)))?);
        cache.read.insert(path.clone(), hash_file(&path).map_err(unreadable)?);
        cache.maps.insert(path, map.clone());
        Ok(map)
    }
}

fn parse(bytes: Vec<u8>, caller: Caller) -> Result<SharedMap, String> {
    if bytes.len() > MAX_RECORD {
        return Err(input::too_large());
    }
    let text = String::from_utf8(bytes).map_err(|_| not_utf8(caller))?;
    if !text.trim_start().starts_with("type ") {
        return Ok(SharedMap::Text(text));
    }
    let mut lines = text.trim().lines().map(str::trim_end);
    let header: Vec<_> =
        lines.by_ref().take_while(|line| *line != "map").take(8).filter_map(|line| line.split_once(' ')).collect();
    let number = |key| header.iter().find(|(name, _)| *name == key).and_then(|(_, value)| value.trim().parse().ok());
    let (rows, cols) =
        number("height").zip(number("width")).ok_or("a Moving AI map has `height`, `width` and `map` lines")?;
    let size = Size::checked(rows, cols)?;
    let lines: Vec<_> = lines.collect();
    if let Some(odd) = lines.iter().position(|line| line.len() != cols) {
        return Err(format!("its row {odd} has {} cells, not {cols}", lines[odd].len()));
    }
    if lines.len() != rows {
        return Err(format!("it has {} rows, not {rows}", lines.len()));
    }
    let mut drawing = Drawing::filled(size, PLAIN_FLOOR);
    for (index, cell) in lines.iter().flat_map(|line| line.bytes()).enumerate() {
        drawing.set(index, if matches!(cell, b'.' | b'G' | b'S') { PLAIN_FLOOR } else { PLAIN_WALL });
    }
    Ok(SharedMap::Drawing(drawing))
}

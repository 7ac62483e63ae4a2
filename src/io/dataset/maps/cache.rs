//! Finds the maps that rooms name, and reads each once.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashSet;

use super::map::Map;
use super::moving_ai;
use super::picture::{self, Thresholds};
use crate::base::budget::{Abort, Budget, Limits};
use crate::base::cache::BoundedCache;
use crate::base::room_error::{RoomError, RoomErrorKind, file_name};
use crate::base::text::quoted;
use crate::io::dataset::bytes::{MAX_RECORD, decoded, extension, hash_file, too_large};
use crate::io::dataset::cut::not_utf8;
use crate::io::dataset::dialect::ReadOptions;
use crate::io::dataset::foreign;
use crate::io::dataset::record::{MapLookup, Record};
use crate::language::room::SharedMap;

const IMAGES: [&str; 5] = ["png", "pgm", "pbm", "ppm", "bmp"];
const MAX_ROS_YAML_BYTES: u64 = 16 << 10;

/// Returns whether a file has a map's extension, or is the YAML of a ROS map.
pub(in crate::io::dataset) fn is_map(path: &Path) -> bool {
    match extension(path).as_str() {
        "yaml" | "yml" => {
            let is_small = path.metadata().is_ok_and(|about| about.is_file() && about.len() <= MAX_ROS_YAML_BYTES);
            is_small
                && read_text(path, &ReadOptions::default(), &Limits::default().begin())
                    .is_ok_and(|text| picture::ros_map(&text).is_some())
        }
        other => other == "map" || IMAGES.contains(&other),
    }
}

/// A shared cache of maps. Its size is bounded by the memory limit of one room.
pub(crate) struct Maps {
    options: ReadOptions,
    limits: Limits,
    cache: Mutex<MapCache>,
}

struct MapCache {
    /// The result of reading each map, by its canonical path.
    maps: BoundedCache<PathBuf, Result<Arc<Map>, Abort>>,
    hashes: BTreeMap<PathBuf, u64>,
    named: FxHashSet<PathBuf>,
}

fn unreadable(cause: impl Into<String>) -> Abort {
    RoomErrorKind::Map.error(cause).into()
}

impl Maps {
    /// Creates the cache and loads the map of `--map`, if there is one. Fails if that map is invalid.
    pub fn new(options: &ReadOptions, limits: &Limits) -> Result<Self, RoomError> {
        let cache =
            MapCache { maps: BoundedCache::new(limits.memory), hashes: BTreeMap::new(), named: FxHashSet::default() };
        let maps = Self { options: options.clone(), limits: limits.clone(), cache: Mutex::new(cache) };
        match options.map.as_ref().map(|map| maps.get(&map.to_string_lossy(), Path::new(""), MapLookup::Chosen)) {
            Some(Err(Abort::Fault(error))) => Err(*error),
            _ => Ok(maps),
        }
    }

    fn cache(&self) -> MutexGuard<'_, MapCache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns every file read so far, with its hash.
    pub fn read_so_far(&self) -> BTreeMap<PathBuf, u64> {
        self.cache().hashes.clone()
    }

    /// Returns the files that make up a record's map, or nothing if an earlier record has named it. The map's cells are
    /// not loaded.
    pub fn newly_named(&self, name: &str, record: &Record, beside: &Path) -> Vec<PathBuf> {
        let (path, _) = self.locate(name, beside, record.map_is);
        if !self.cache().named.insert(path.clone()) {
            return Vec::new();
        }
        let text = (is_map(&path) && extension(&path).starts_with('y'))
            .then(|| read_text(&path, &self.options, &self.limits.begin()));
        let image = text
            .and_then(|text| picture::ros_map(&text.ok()?)?.ok())
            .map(|(image, _)| path.with_file_name("").join(image));
        [path].into_iter().chain(image).collect()
    }

    /// Returns the path of the named map, and the folder that it must lie in, if any. `beside` is the dataset's folder.
    fn locate<'a>(&'a self, name: &str, beside: &'a Path, map_is: MapLookup) -> (PathBuf, Option<&'a Path>) {
        let root = (map_is != MapLookup::Chosen).then(|| self.options.maps.as_deref().unwrap_or(beside));
        let folder = root.unwrap_or(beside);
        let last_part = folder.join(name.rsplit(['/', '\\']).next().unwrap_or(name));
        (if map_is == MapLookup::Beside && last_part.is_file() { last_part } else { folder.join(name) }, root)
    }

    pub(in crate::io::dataset) fn get(&self, name: &str, beside: &Path, map_is: MapLookup) -> Result<Arc<Map>, Abort> {
        self.find_and_read(name, beside, map_is).map_err(|abort| match abort {
            Abort::Fault(error) => error.about(name).into(),
            limit => limit,
        })
    }

    fn find_and_read(&self, name: &str, beside: &Path, map_is: MapLookup) -> Result<Arc<Map>, Abort> {
        let (path, root) = self.locate(name, beside, map_is);
        let path = self.find(&path, root)?;
        let cache = &mut *self.cache();
        if let Some(map) = cache.maps.get(&path) {
            return map;
        }
        // A map serves many rooms, so it is read without a time limit. The time still counts against the first room
        // that uses it.
        let untimed = Limits { time: None, ..self.limits.clone() };
        let map = self.read(&path, root, &mut cache.hashes, &untimed.begin()).map(Arc::new);
        let bytes = map.as_ref().map_or(size_of::<RoomError>(), |map| map.bytes());
        cache.maps.insert(path, map.clone(), bytes);
        map
    }

    /// Returns a file's canonical path. The file must lie under `root`, if that is given, because a dataset is
    /// untrusted input.
    fn find(&self, path: &Path, root: Option<&Path>) -> Result<PathBuf, RoomError> {
        if self.options.storage.is_in_memory(path) {
            return Ok(path.to_owned());
        }
        let advice = |advice| if root.is_some() { self.options.caller.flag_advice(advice) } else { "" };
        let missing = |error| {
            RoomErrorKind::Map
                .error(format!("cannot read it: {error}"))
                .remedy(advice("`--maps DIR` says where maps are"))
        };
        let root = root.map(Path::canonicalize).transpose().map_err(missing)?;
        let path = path.canonicalize().map_err(missing)?;
        match root {
            _ if path.is_file() && root.as_ref().is_none_or(|root| path.starts_with(root)) => Ok(path),
            Some(_) => Err(RoomErrorKind::Map
                .error("it is not a file inside the dataset's folder")
                .remedy(advice("`--maps DIR` names another place"))),
            None => Err(RoomErrorKind::Map.error("it is not a file")),
        }
    }

    fn read(
        &self,
        path: &Path,
        root: Option<&Path>,
        hashes: &mut BTreeMap<PathBuf, u64>,
        budget: &Budget,
    ) -> Result<Map, Abort> {
        let mut note = |path: &Path| {
            if !hashes.contains_key(path) && !self.options.storage.is_in_memory(path) {
                hashes.insert(path.to_owned(), hash_file(path).map_err(|error| unreadable(error.to_string()))?);
            }
            Ok::<_, Abort>(())
        };
        note(path)?;
        if IMAGES.contains(&extension(path).as_str()) {
            return picture::read(path, &self.options.storage, Thresholds::default(), budget);
        }
        let text = read_text(path, &self.options, budget)?;
        if moving_ai::has_header(&text) {
            budget.hold(2 * text.len())?;
            return moving_ai::read(&text).map_err(unreadable);
        }
        let Some(ros) =
            Some(&text).filter(|text| text.len() as u64 <= MAX_ROS_YAML_BYTES).and_then(|text| picture::ros_map(text))
        else {
            return Ok(Map::of(SharedMap::Text(text)));
        };
        let (name, thresholds) = ros.map_err(unreadable)?;
        let image = self.find(&path.with_file_name("").join(&name), root).map_err(Abort::from);
        let read = image.and_then(|image| {
            note(&image).and_then(|()| picture::read(&image, &self.options.storage, thresholds, budget))
        });
        read.map_err(|mut abort| {
            if let Abort::Fault(error) = &mut abort {
                error.message = format!("its image {}: {}", quoted(&file_name(Path::new(&name))), error.message);
            }
            abort
        })
    }
}

fn read_text(path: &Path, options: &ReadOptions, budget: &Budget) -> Result<String, Abort> {
    let mut bytes = Vec::new();
    let file = options.storage.open(path).map_err(|error| unreadable(error.to_string()))?;
    decoded(file, path, options.encoding)
        .take(budget.limits.memory.min(MAX_RECORD as u64) + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| unreadable(error.to_string()))?;
    if bytes.len() > MAX_RECORD {
        return Err(unreadable(too_large()));
    }
    budget.hold(bytes.len())?;
    if let Some(cause) = foreign::by_content(&bytes) {
        return Err(unreadable(cause));
    }
    String::from_utf8(bytes).map_err(|_| unreadable(not_utf8(options.caller)))
}

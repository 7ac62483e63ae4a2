//! Finds the maps that rooms name, and reads each once.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::moving_ai;
use super::picture::{self, Thresholds};
use crate::base::text::quoted;
use crate::io::dataset::bytes::{MAX_RECORD, decoded, extension, hash_file, too_large};
use crate::io::dataset::cut::{not_utf8, refuse_image};
use crate::io::dataset::dialect::ReadOptions;
use crate::io::dataset::record::MapIs;
use crate::language::room::{Drawing, PLAIN_FLOOR, Place, SharedMap};

/// Past this many bytes of maps, the cache starts afresh.
const MAX_CACHED: usize = 32 << 20;
const IMAGES: [&str; 2] = ["png", "pgm"];
const LONGEST_ROS_YAML: u64 = 16 << 10;

/// Whether a file is a map by its name, or is a ROS map's YAML.
pub(in crate::io::dataset) fn is_map(path: &Path) -> bool {
    match extension(path).as_str() {
        "yaml" | "yml" => {
            let is_small = path.metadata().is_ok_and(|about| about.is_file() && about.len() <= LONGEST_ROS_YAML);
            is_small && read_text(path, &ReadOptions::default()).is_ok_and(|text| picture::ros_map(&text).is_some())
        }
        other => other == "map" || IMAGES.contains(&other),
    }
}

pub(in crate::io::dataset) struct Map {
    land: Arc<SharedMap>,
    /// Where only the water is open.
    water: Option<Arc<SharedMap>>,
}

impl Map {
    fn of(drawing: Drawing) -> Self {
        Self { land: Arc::new(SharedMap::Drawing(drawing)), water: None }
    }

    /// The cells for a room with this start.
    pub fn seen_from(&self, start: Option<&Place>) -> Arc<SharedMap> {
        let is_afloat = |water: &&Arc<SharedMap>| {
            let (SharedMap::Drawing(drawing), Some(start)) = (&***water, start) else { return false };
            let (size, cell) = (drawing.size(), start.within(drawing.size()));
            size.contains(cell) && drawing.get(size.index(cell)) == PLAIN_FLOOR
        };
        self.water.as_ref().filter(is_afloat).unwrap_or(&self.land).clone()
    }

    fn bytes(&self) -> usize {
        let bytes = |map: &Arc<SharedMap>| match &**map {
            SharedMap::Drawing(drawing) => drawing.size().area(),
            SharedMap::Text(text) => text.len(),
        };
        bytes(&self.land) + self.water.as_ref().map_or(0, bytes)
    }
}

#[derive(Default)]
pub(crate) struct Maps {
    options: ReadOptions,
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    maps: FxHashMap<PathBuf, Result<Arc<Map>, String>>,
    bytes: usize,
    read: BTreeMap<PathBuf, u64>,
}

impl Maps {
    /// The error is about the map of `--map`.
    pub fn new(options: &ReadOptions) -> Result<Self, String> {
        let maps = Self { options: options.clone(), cache: Mutex::default() };
        options
            .map
            .iter()
            .try_for_each(|map| maps.get(&map.to_string_lossy(), Path::new(""), MapIs::Chosen).map(drop))?;
        Ok(maps)
    }

    /// Every file read so far, with its hash.
    pub fn read_so_far(&self) -> BTreeMap<PathBuf, u64> {
        self.cache.lock().map(|cache| cache.read.clone()).unwrap_or_default()
    }

    /// `beside` is the dataset's folder.
    pub(in crate::io::dataset) fn get(&self, name: &str, beside: &Path, map_is: MapIs) -> Result<Arc<Map>, String> {
        let root = match map_is {
            MapIs::Chosen => None,
            _ => Some(self.options.maps.as_deref().unwrap_or(beside)),
        };
        let folder = root.unwrap_or(beside);
        let last_part = folder.join(name.rsplit(['/', '\\']).next().unwrap_or(name));
        let path = self.find(
            name,
            &if map_is == MapIs::Beside && last_part.is_file() { last_part } else { folder.join(name) },
            root,
        )?;
        let cache = &mut *self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        if !cache.maps.contains_key(&path) {
            if cache.bytes > MAX_CACHED {
                cache.maps.clear();
                cache.bytes = 0;
            }
            let map = self.read(&path, root, &mut cache.read);
            cache.bytes += map.as_ref().map_or_else(String::len, Map::bytes);
            cache.maps.insert(path.clone(), map.map(Arc::new));
        }
        cache.maps[&path].clone().map_err(|cause| format!("the map {}: {cause}", quoted(name)))
    }

    /// The real path of a file, which must lie under `root` if there is one. A dataset may come from anyone.
    fn find(&self, name: &str, path: &Path, root: Option<&Path>) -> Result<PathBuf, String> {
        let advice = |advice| if root.is_some() { self.options.caller.flag_advice(advice) } else { "" };
        let unreadable = |error| {
            format!("cannot read the map {}: {error}{}", quoted(name), advice("; `--maps DIR` says where maps are"))
        };
        let root = root.map(Path::canonicalize).transpose().map_err(unreadable)?;
        let path = path.canonicalize().map_err(unreadable)?;
        match root {
            _ if path.is_file() && root.as_ref().is_none_or(|root| path.starts_with(root)) => Ok(path),
            Some(_) => Err(format!(
                "the map {} is not a file inside the dataset's folder{}",
                quoted(name),
                advice("; `--maps DIR` names another place")
            )),
            None => Err(format!("the map {} is not a file", quoted(name))),
        }
    }

    fn read(&self, path: &Path, root: Option<&Path>, read: &mut BTreeMap<PathBuf, u64>) -> Result<Map, String> {
        let mut note = |path: &Path| {
            hash_file(path).map(|hash| _ = read.insert(path.to_owned(), hash)).map_err(|error| error.to_string())
        };
        note(path)?;
        if IMAGES.contains(&extension(path).as_str()) {
            return picture::read(path, Thresholds::default()).map(Map::of);
        }
        let text = read_text(path, &self.options)?;
        if text.trim_start().starts_with("type ") {
            let (land, water) = moving_ai::read(&text)?;
            return Ok(Map { water: water.map(|water| Arc::new(SharedMap::Drawing(water))), ..Map::of(land) });
        }
        let Some(ros) =
            Some(&text).filter(|text| text.len() as u64 <= LONGEST_ROS_YAML).and_then(|text| picture::ros_map(text))
        else {
            return Ok(Map { land: Arc::new(SharedMap::Text(text)), water: None });
        };
        let (name, thresholds) = ros?;
        let image = self.find(&name, &path.with_file_name("").join(&name), root)?;
        note(&image)?;
        picture::read(&image, thresholds).map(Map::of).map_err(|cause| format!("its image {}: {cause}", quoted(&name)))
    }
}

fn read_text(path: &Path, options: &ReadOptions) -> Result<String, String> {
    let mut bytes = Vec::new();
    let file = std::fs::File::open(path).map_err(|error| error.to_string())?;
    decoded(file, path, options.encoding)
        .take(MAX_RECORD as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| error.to_string())?;
    if bytes.len() > MAX_RECORD {
        return Err(too_large());
    }
    refuse_image(&bytes)?;
    String::from_utf8(bytes).map_err(|_| not_utf8(options.caller))
}

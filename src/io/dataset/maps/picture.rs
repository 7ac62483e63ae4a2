//! Reads images as maps, one pixel per cell, in the same way as the map server of ROS 2's nav2. Any pixel that is not
//! known to be free is a wall.

use std::io::{BufRead, BufReader, Cursor, Read, Seek};
use std::path::Path;

use image::{DynamicImage, GenericImageView, ImageDecoder, ImageError, ImageReader, Rgba};

use super::map::Map;
use crate::base::budget::{Abort, Budget, Limits};
use crate::base::grid::Size;
use crate::base::room_error::RoomErrorKind;
use crate::base::text::quoted;
use crate::base::yaml::part::{self, Anchors};
use crate::base::yaml::{Node, Yaml};
use crate::io::dataset::bytes::{is_gzipped, unpacked};
use crate::io::dataset::storage::FileStorage;
use crate::language::room::{Drawing, PLAIN_FLOOR, PLAIN_WALL, SharedMap};

/// The size limit of an image. It is enough for the largest room at four channels of 16 bits.
const MAX_BYTES: u64 = 640 << 20;

/// The shade that ROS's map saver writes for a cell that the robot has not seen.
const UNKNOWN_GREY: u8 = 205;

/// A pixel is coloured if its channels differ by more than this.
const MAX_GREY_SPREAD: u8 = 32;

#[derive(Clone, Copy, PartialEq)]
enum OccupancyMode {
    /// A pixel is free, occupied or unknown.
    Trinary,
    /// Between the thresholds, a pixel's occupancy goes from 0 to 100.
    Scale,
    /// A pixel's value is its occupancy.
    Raw,
}

/// The settings that decide whether a pixel is free.
#[derive(Clone, Copy)]
pub(super) struct Thresholds {
    /// Whether white, instead of black, means occupied.
    negate: bool,
    mode: OccupancyMode,
    /// The map server compares in single precision, which decides a pixel that is exactly at a threshold.
    free: f32,
    occupied: f32,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self { negate: false, mode: OccupancyMode::Trinary, free: 0.196, occupied: 0.65 }
    }
}

impl Thresholds {
    /// Returns whether the map server would give the pixel an occupancy of 0.
    fn is_free(self, shade: u8) -> bool {
        let brightness = f32::from(shade) / 255.0;
        let occupancy = if self.negate { brightness } else { 1.0 - brightness };
        let percent = (occupancy - self.free) / (self.occupied - self.free) * 100.0;
        match self.mode {
            OccupancyMode::Raw => shade == 0,
            OccupancyMode::Scale if occupancy > self.free => occupancy < self.occupied && percent.round() == 0.0,
            _ => occupancy <= self.free,
        }
    }
}

/// Parses the value of `negate`, which is a number or one of YAML 1.1's words for true and false.
fn is_on(text: &str) -> Result<bool, String> {
    match text.to_lowercase().as_str() {
        "true" | "yes" | "on" | "y" => Ok(true),
        "false" | "no" | "off" | "n" => Ok(false),
        other => other
            .parse()
            .map(|number: f64| number != 0.0)
            .map_err(|_| format!("`negate` is {}, not 0 or 1", quoted(text))),
    }
}

/// Parses a ROS map's YAML into the name of its image and its thresholds. Returns `None` if the text is not a ROS map.
pub(super) fn ros_map(text: &str) -> Option<Result<(String, Thresholds), String>> {
    let documents = part::parse(text, &Anchors::new(), &Limits::default().begin()).ok()?.documents;
    let [Node { value: Yaml::Map(entries), .. }] = &documents[..] else { return None };
    let value = |name: &str| entries.iter().find(|(key, _)| key.text() == Some(name)).map(|(_, value)| value);
    let image = value("image")?.text()?;
    if ["grid", "map", "rows", "rooms"].into_iter().any(|field| value(field).is_some()) {
        return None;
    }
    let text = |name: &str| value(name).map(|value| value.text().unwrap_or_default());
    let share = |name: &str, usual: f32| {
        let Some(text) = text(name) else { return Ok(usual) };
        let share = text.parse().ok().filter(|share| (0.0..=1.0).contains(share));
        share.ok_or_else(|| format!("`{name}` is {}, not a number from 0 to 1", quoted(text)))
    };
    let thresholds = || {
        let usual = Thresholds::default();
        Ok(Thresholds {
            negate: text("negate").map_or(Ok(false), is_on)?,
            mode: match text("mode").map(str::to_lowercase).as_deref() {
                None | Some("trinary") => OccupancyMode::Trinary,
                Some("scale") => OccupancyMode::Scale,
                Some("raw") => OccupancyMode::Raw,
                Some(other) => return Err(format!("`mode` is {}, not trinary, scale or raw", quoted(other))),
            },
            free: share("free_thresh", usual.free)?,
            occupied: share("occupied_thresh", usual.occupied)?,
        })
    };
    Some(thresholds().map(|thresholds| (image.to_owned(), thresholds)))
}

fn unreadable(error: impl Into<ImageError>) -> Abort {
    RoomErrorKind::Map.error(format!("cannot read it as a PNG, PGM or BMP image: {}", error.into())).into()
}

pub(super) fn read(path: &Path, storage: &FileStorage, thresholds: Thresholds, budget: &Budget) -> Result<Map, Abort> {
    let file = storage.open(path).map_err(unreadable)?;
    if !is_gzipped(path) {
        return draw(&decode(BufReader::new(file), 0, budget)?, thresholds, budget);
    }
    let mut bytes = Vec::new();
    unpacked(file, path).take(budget.limits.memory.min(MAX_BYTES) + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    let picture = decode(Cursor::new(&bytes), bytes.len(), budget)?;
    draw(&picture, thresholds, budget)
}

/// Decodes an image within the budget. `held` is the memory that the file's bytes already take.
fn decode(file: impl BufRead + Seek, held: usize, budget: &Budget) -> Result<DynamicImage, Abort> {
    budget.hold(held)?;
    let (mut reader, mut limits) =
        (ImageReader::new(file).with_guessed_format().map_err(unreadable)?, image::Limits::default());
    limits.max_alloc = Some(MAX_BYTES);
    reader.limits(limits);
    let decoder = reader.into_decoder().map_err(unreadable)?;
    let (cols, rows) = decoder.dimensions();
    let size = Size::checked(rows as usize, cols as usize).map_err(|cause| RoomErrorKind::Map.error(cause))?;
    budget.hold(held + decoder.total_bytes() as usize + size.area())?;
    DynamicImage::from_decoder(decoder).map_err(unreadable)
}

fn draw(picture: &DynamicImage, thresholds: Thresholds, budget: &Budget) -> Result<Map, Abort> {
    let size = Size { rows: picture.height() as usize, cols: picture.width() as usize };
    let symbols: [_; 256] =
        std::array::from_fn(|shade| if thresholds.is_free(shade as u8) { PLAIN_FLOOR } else { PLAIN_WALL });
    let (mut drawing, mut has_unknown, mut tints) = (Drawing::filled(size, PLAIN_WALL), false, Vec::new());
    let mut draw = |index: usize, shade: u8| {
        drawing.set(index, symbols[usize::from(shade)]);
        has_unknown |= shade == UNKNOWN_GREY;
    };
    if let Some(grey) = picture.as_luma8() {
        for (index, &shade) in grey.iter().take(size.area()).enumerate() {
            draw(index, shade);
        }
    } else {
        for (index, (_, _, Rgba([red, green, blue, alpha]))) in picture.pixels().take(size.area()).enumerate() {
            // The map server takes the luma of Rec. 601.
            let shade = ((299 * u32::from(red) + 587 * u32::from(green) + 114 * u32::from(blue) + 500) / 1000) as u8;
            if alpha == u8::MAX || thresholds.mode == OccupancyMode::Raw {
                draw(index, shade);
            }
            if red.max(green).max(blue) - red.min(green).min(blue) > MAX_GREY_SPREAD && !thresholds.is_free(shade) {
                budget.hold(picture.as_bytes().len() + 3 * size.area())?;
                tints.resize(size.area(), None);
                tints[index] = Some(shade);
            }
        }
    }
    let frees_unknown = has_unknown && !thresholds.negate && thresholds.is_free(UNKNOWN_GREY);
    let warning = "a map's `free_thresh` makes floor of the grey that marks unknown cells; 0.196 would make it wall";
    Ok(Map { tints, warning: frees_unknown.then_some(warning), ..Map::of(SharedMap::Drawing(drawing)) })
}

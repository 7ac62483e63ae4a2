//! Images as maps, a pixel to a cell, read as ROS's map server reads them. What is not known to be free is wall.

use std::path::Path;

use image::{GenericImageView, ImageReader, Rgba};

use crate::base::grid::Size;
use crate::base::text::quoted;
use crate::base::yaml::part::{self, Anchors};
use crate::base::yaml::{Node, Yaml};
use crate::language::room::{Drawing, PLAIN_FLOOR, PLAIN_WALL, spell};

/// Enough for the greatest room at four channels of 16 bits.
const MAX_BYTES: u64 = 640 << 20;

/// What a pixel means.
#[derive(Clone, Copy)]
pub(super) struct Thresholds {
    /// Whether white is occupied, in place of black.
    negate: bool,
    /// Whether a pixel's value is its occupancy, in hundredths.
    is_raw: bool,
    free: f64,
    occupied: f64,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self { negate: false, is_raw: false, free: 0.196, occupied: 0.65 }
    }
}

impl Thresholds {
    fn is_free(self, Rgba([red, green, blue, alpha]): Rgba<u8>) -> bool {
        let shade = (f64::from(red) + f64::from(green) + f64::from(blue)) / 3.0;
        let occupancy = match () {
            _ if self.is_raw => shade / 100.0,
            _ if self.negate => shade / 255.0,
            _ => (255.0 - shade) / 255.0,
        };
        alpha == u8::MAX && occupancy < self.free && occupancy <= self.occupied
    }
}

/// A ROS map's YAML: the name of its image, and how to read that. `None` if the text is not one.
pub(super) fn ros_map(text: &str) -> Option<Result<(String, Thresholds), String>> {
    let documents = part::parse(text, &Anchors::new()).ok()?.documents;
    let [Node { value: Yaml::Map(entries), .. }] = &documents[..] else { return None };
    let value = |name: &str| entries.iter().find(|(key, _)| key.text() == Some(name)).map(|(_, value)| value);
    let image = value("image")?.text()?;
    if ["grid", "map", "rows", "rooms"].into_iter().any(|field| value(field).is_some()) {
        return None;
    }
    let text = |name: &str| value(name).map(|value| value.text().unwrap_or_default());
    let share = |name: &str, usual: f64| {
        let Some(text) = text(name) else { return Ok(usual) };
        let share = text.parse().ok().filter(|share| (0.0..=1.0).contains(share));
        share.ok_or_else(|| format!("`{name}` is {}, not a number from 0 to 1", quoted(text)))
    };
    let thresholds = || {
        let usual = Thresholds::default();
        Ok(Thresholds {
            negate: text("negate").map_or(Ok(false), spell::condition).map_err(|cause| format!("`negate`: {cause}"))?,
            is_raw: match text("mode").map(str::to_lowercase).as_deref() {
                None | Some("trinary" | "scale") => false,
                Some("raw") => true,
                Some(other) => return Err(format!("`mode` is {}, not trinary, scale or raw", quoted(other))),
            },
            free: share("free_thresh", usual.free)?,
            occupied: share("occupied_thresh", usual.occupied)?,
        })
    };
    Some(thresholds().map(|thresholds| (image.to_owned(), thresholds)))
}

pub(super) fn read(path: &Path, thresholds: Thresholds) -> Result<Drawing, String> {
    let open = || {
        let mut reader = ImageReader::open(path)?.with_guessed_format()?;
        let mut limits = image::Limits::default();
        limits.max_alloc = Some(MAX_BYTES);
        reader.limits(limits);
        Ok::<_, image::ImageError>(reader)
    };
    let unreadable = |error| format!("cannot read it as a PNG or PGM image: {error}");
    let (cols, rows) = open().and_then(ImageReader::into_dimensions).map_err(unreadable)?;
    let size = Size::checked(rows as usize, cols as usize)?;
    let picture = open().and_then(ImageReader::decode).map_err(unreadable)?;
    let mut drawing = Drawing::filled(size, PLAIN_WALL);
    for (index, _) in
        picture.pixels().enumerate().take(size.area()).filter(|(_, (_, _, pixel))| thresholds.is_free(*pixel))
    {
        drawing.set(index, PLAIN_FLOOR);
    }
    Ok(drawing)
}

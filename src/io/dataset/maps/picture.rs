//! Images as maps, a pixel to a cell, read as ROS's map server reads them. What is not known to be free is wall.

use std::path::Path;

use image::{DynamicImage, GenericImageView, ImageDecoder, ImageReader, Rgba};

use crate::base::budget::{Abort, Budget, Limits};
use crate::base::grid::Size;
use crate::base::room_error::Kind;
use crate::base::text::quoted;
use crate::base::yaml::part::{self, Anchors};
use crate::base::yaml::{Node, Yaml};
use crate::language::room::{Drawing, PLAIN_FLOOR, PLAIN_WALL, spell};

/// Enough for the greatest room at four channels of 16 bits.
const MAX_BYTES: u64 = 640 << 20;

/// What ROS's map saver writes for a cell that the robot has not seen.
const UNKNOWN_GREY: u8 = 205;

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
    fn is_free(self, shade: f64) -> bool {
        let occupancy = match () {
            _ if self.is_raw => shade / 100.0,
            _ if self.negate => shade / 255.0,
            _ => (255.0 - shade) / 255.0,
        };
        occupancy < self.free && occupancy <= self.occupied
    }
}

/// A ROS map's YAML: the name of its image, and how to read that. `None` if the text is not one.
pub(super) fn ros_map(text: &str) -> Option<Result<(String, Thresholds), String>> {
    let documents = part::parse(text, &Anchors::new(), &Limits::default().begin()).ok()?.documents;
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

/// The cells, and perhaps a warning.
pub(super) fn read(
    path: &Path,
    thresholds: Thresholds,
    budget: &Budget,
) -> Result<(Drawing, Option<&'static str>), Abort> {
    let open = || {
        let mut reader = ImageReader::open(path)?.with_guessed_format()?;
        let mut limits = image::Limits::default();
        limits.max_alloc = Some(MAX_BYTES);
        reader.limits(limits);
        reader.into_decoder()
    };
    let unreadable = |error| Kind::Map.error(format!("cannot read it as a PNG or PGM image: {error}"));
    let decoder = open().map_err(unreadable)?;
    let (cols, rows) = decoder.dimensions();
    let size = Size::checked(rows as usize, cols as usize).map_err(|cause| Kind::Map.error(cause))?;
    budget.hold(decoder.total_bytes() as usize + size.area())?;
    let picture = DynamicImage::from_decoder(decoder).map_err(unreadable)?;

    // The sum of a pixel's three channels decides, so each sum is judged once.
    let symbol = |sum: usize| if thresholds.is_free(sum as f64 / 3.0) { PLAIN_FLOOR } else { PLAIN_WALL };
    let symbols: Vec<_> = (0..=3 * 255).map(symbol).collect();
    let (mut drawing, mut has_unknown) = (Drawing::filled(size, PLAIN_WALL), false);
    let mut draw = |index: usize, sum: usize| {
        drawing.set(index, symbols[sum]);
        has_unknown |= sum == 3 * usize::from(UNKNOWN_GREY);
    };
    if let Some(grey) = picture.as_luma8() {
        for (index, &shade) in grey.iter().take(size.area()).enumerate() {
            draw(index, 3 * usize::from(shade));
        }
    } else {
        for (index, (_, _, Rgba([red, green, blue, alpha]))) in picture.pixels().take(size.area()).enumerate() {
            if alpha == u8::MAX {
                draw(index, usize::from(red) + usize::from(green) + usize::from(blue));
            }
        }
    }
    let frees_unknown = has_unknown && !thresholds.negate && thresholds.is_free(UNKNOWN_GREY.into());
    let warning = "a map's `free_thresh` makes floor of the grey that marks unknown cells; 0.196 would make it wall";
    Ok((drawing, frees_unknown.then_some(warning)))
}

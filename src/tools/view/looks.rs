//! The colour and shape of each class. Colours are translucent, so that they suit both a light page and a dark one.

use crate::analysis::Trace;
use crate::language::rule::tiles::{ClassId, VISITED, WALL};

/// Red, green, blue and opacity.
pub(super) type Colour = [u8; 4];

pub(super) const WALLS: Colour = [88, 100, 124, 255];
pub(super) const REACHED: Colour = [60, 135, 240, 80];
/// The colours that the rule's own classes take in rotation. None of them is the blue of the path.
const HUES: [[u8; 3]; 8] = [
    [232, 145, 10],
    [160, 90, 220],
    [10, 165, 160],
    [225, 80, 150],
    [130, 160, 20],
    [170, 110, 70],
    [215, 190, 0],
    [90, 180, 230],
];
/// A class that is called one of these has that colour.
const NAMED: [(&str, [u8; 3]); 10] = [
    ("red", [225, 50, 55]),
    ("green", [40, 165, 75]),
    ("blue", [45, 85, 230]),
    ("purple", [145, 70, 205]),
    ("yellow", [225, 195, 0]),
    ("orange", [240, 130, 0]),
    ("grey", [135, 135, 135]),
    ("gray", [135, 135, 135]),
    ("black", [75, 75, 80]),
    ("wall", [WALLS[0], WALLS[1], WALLS[2]]),
];
/// The shapes that layers take in rotation, as SVG path data relative to a cell's top-left corner.
const SHAPES: [&str; 4] =
    ["m.17.17h.66v.66h-.66z", "m.5.13a.37.37 0 1 0 .01 0z", "m.5.05l.45.45l-.45.45l-.45-.45z", "m.5.1l.42.74h-.84z"];

/// The shapes that join neighbouring pieces with the same letter into one body. They fill the gap to the east, the gap
/// to the south, and the middle of a 2×2 block. Each lists the row and column offsets of the cells that must share the
/// letter.
pub(super) const BRIDGES: [(&[[i64; 2]], &str); 3] = [
    (&[[0, 1]], "m.92.08h.16v.84h-.16z"),
    (&[[1, 0]], "m.08.92h.84v.16h-.84z"),
    (&[[0, 1], [1, 0], [1, 1]], "m.92.92h.16v.16h-.16z"),
];

pub(super) fn of_class(trace: &Trace, class: ClassId, opacity: u8) -> Colour {
    let named = NAMED.iter().find(|(name, _)| *name == trace.classes[class].0 || class == WALL && *name == "wall");
    let is_unnamed = |(own, _): &&(String, _)| NAMED.iter().all(|(name, _)| name != own);
    let unnamed_before = trace.classes.iter().take(class).skip(VISITED + 1).filter(is_unnamed).count();
    let [red, green, blue] = named.map_or(HUES[unnamed_before % HUES.len()], |(_, hue)| *hue);
    [red, green, blue, opacity]
}

/// Maps a share from 0 to 1 to a colour from pale yellow to deep red.
pub(super) fn of_heat(share: f64) -> Colour {
    let between = |low: f64, high: f64| (low + share * (high - low)) as u8;
    [between(255.0, 200.0), between(225.0, 20.0), between(90.0, 70.0), between(90.0, 215.0)]
}

/// Returns a layer's shape. A layer that keeps values gets a square that is large enough to write one in.
pub(super) fn shape(trace: &Trace, layer: usize) -> &'static str {
    if trace.layers[layer].labels.is_some() { "m.08.08h.84v.84h-.84z" } else { SHAPES[layer % SHAPES.len()] }
}

pub(super) fn css([red, green, blue, opacity]: Colour) -> String {
    format!("rgba({red},{green},{blue},{:.2})", f64::from(opacity) / 255.0)
}

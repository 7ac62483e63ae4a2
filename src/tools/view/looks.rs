//! The colour and shape of each class. Colours are seen through, so that they suit a light page and a dark one.

use crate::analysis::Trace;
use crate::language::rule::tiles::{ClassId, VISITED, WALL};

/// Red, green, blue and opacity.
pub(super) type Colour = [u8; 4];

pub(super) const WALLS: Colour = [88, 100, 124, 255];
pub(super) const REACHED: Colour = [60, 135, 240, 80];
/// For the rule's own classes, by turns. None is the blue of the path.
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
/// For layers, by turns: outlines about a cell's corner.
const SHAPES: [&str; 4] =
    ["m.17.17h.66v.66h-.66z", "m.5.13a.37.37 0 1 0 .01 0z", "m.5.05l.45.45l-.45.45l-.45-.45z", "m.5.1l.42.74h-.84z"];

/// What fills the gaps of a body: from a cell to its neighbour in the east, in the south, and to all three of a block of
/// four. Each has the rows and columns of the cells that must share the letter.
pub(super) const BRIDGES: [(&[[i64; 2]], &str); 3] = [
    (&[[0, 1]], "m.92.08h.16v.84h-.16z"),
    (&[[1, 0]], "m.08.92h.84v.16h-.84z"),
    (&[[0, 1], [1, 0], [1, 1]], "m.92.92h.16v.16h-.16z"),
];

pub(super) fn of_class(trace: &Trace, class: ClassId, opacity: u8) -> Colour {
    let named = NAMED.iter().find(|(name, _)| *name == trace.classes[class].0 || class == WALL && *name == "wall");
    let is_unnamed = |(own, _): &&(String, _)| NAMED.iter().all(|(name, _)| name != own);
    let turn = trace.classes.iter().take(class).skip(VISITED + 1).filter(is_unnamed).count();
    let [red, green, blue] = named.map_or(HUES[turn % HUES.len()], |(_, hue)| *hue);
    [red, green, blue, opacity]
}

/// From pale yellow to deep red, for a share from 0 to 1.
pub(super) fn of_heat(share: f64) -> Colour {
    let between = |low: f64, high: f64| (low + share * (high - low)) as u8;
    [between(255.0, 200.0), between(225.0, 20.0), between(90.0, 70.0), between(90.0, 215.0)]
}

/// A layer that keeps values has a square with room for one.
pub(super) fn shape(trace: &Trace, layer: usize) -> &'static str {
    if trace.layers[layer].labels.is_some() { "m.08.08h.84v.84h-.84z" } else { SHAPES[layer % SHAPES.len()] }
}

pub(super) fn css([red, green, blue, opacity]: Colour) -> String {
    format!("rgba({red},{green},{blue},{:.2})", f64::from(opacity) / 255.0)
}

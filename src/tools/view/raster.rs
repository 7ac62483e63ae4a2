//! Draws one state as pixels, for an environment's video. It has the colours and shapes of the SVG picture on a light
//! page.

use font8x8::{BASIC_FONTS, UnicodeFonts};

use super::ground::symbol_colours;
use super::looks::{self, Colour};
use super::scene::Scene;
use crate::analysis::Appearance;
use crate::base::grid::{Cell, Direction, Size};

/// The longer side of an image has about this many pixels, unless the cells would be too large or too small.
const LONGER_SIDE: usize = 512;
const MAX_CELL_SIDE: usize = 32;
const MIN_SHAPE_SIDE: usize = 6;
const LETTER_SIDE: usize = 8;

const FLOOR: Colour = [241, 243, 246, 255];
const INK: Colour = [29, 36, 48, 255];
const START: Colour = [26, 127, 75, 255];
const GOAL: Colour = [209, 48, 63, 255];

/// A shape, as a test of whether a point is inside it. The middle of the cell is at (0, 0), and its side is 1.
type ShapeTest = fn(f64, f64) -> bool;

/// The shapes that layers take in rotation: a square, a disc, a diamond and a triangle.
const PIECES: [ShapeTest; 4] = [
    |x, y| x.abs().max(y.abs()) < 0.35,
    |x, y| x.hypot(y) < 0.37,
    |x, y| x.abs() + y.abs() < 0.45,
    |x, y| y < 0.34 && 1.76 * x.abs() < y + 0.4,
];

fn cell_side(cells: Size) -> usize {
    (LONGER_SIDE / cells.rows.max(cells.cols)).clamp(1, MAX_CELL_SIDE)
}

/// Returns the height and width in pixels of the image for a room of this size.
pub(crate) fn image_size(cells: Size) -> Size {
    Size { rows: cells.rows * cell_side(cells), cols: cells.cols * cell_side(cells) }
}

/// Returns the red, green and blue of each pixel, row by row. Where the room is smaller than `cells`, the image is
/// black.
pub(super) fn pixels(scene: &Scene, cells: Size) -> Vec<u8> {
    let (trace, size) = (scene.trace, image_size(cells));
    let mut canvas = Canvas { pixels: vec![[0; 3]; size.area()], width: size.cols, side: cell_side(cells) };
    let colours = symbol_colours(scene);
    for (cell, &symbol) in trace.size.cells().zip(&trace.cells) {
        canvas.fill(cell, FLOOR, |_, _| true);
        canvas.fill(cell, colours[symbol as usize], |_, _| true);
        if let Appearance::Tile { symbol, .. } = trace.appearance(cell) {
            canvas.write(cell, &trace.symbols[symbol as usize]);
        }
    }
    for (place, (layer, pieces)) in trace.layers.iter().zip(&scene.pieces).enumerate() {
        for (&cell, &value) in pieces {
            if let Some(label) = layer.label(value) {
                canvas.fill(cell, looks::of_class(trace, layer.class, 150), |x, y| x.abs().max(y.abs()) < 0.44);
                canvas.write(cell, &label);
            } else {
                canvas.fill(cell, looks::of_class(trace, layer.class, 225), PIECES[place % PIECES.len()]);
            }
        }
    }
    for start in scene.starts() {
        canvas.fill(start.cell, START, |x, y| (0.28..0.4).contains(&x.hypot(y)));
    }
    for &goal in &trace.goals {
        canvas.fill(goal, GOAL, |x, y| (0.33..0.46).contains(&x.abs().max(y.abs())));
    }
    if let Some(agent) = scene.agent() {
        canvas.fill(agent.cell, INK, |x, y| is_in_agent(agent.heading, x, y));
    }
    canvas.pixels.into_flattened()
}

/// Tests whether a point is inside the agent, which is a triangle that points along its heading, or a disc if it has
/// none.
fn is_in_agent(heading: Option<Direction>, x: f64, y: f64) -> bool {
    let Some(heading) = heading else { return x.hypot(y) < 0.26 };
    let (sin, cos) = (heading.eighths() as f64 * std::f64::consts::FRAC_PI_4).sin_cos();
    PIECES[3](x * cos + y * sin, y * cos - x * sin)
}

struct Canvas {
    pixels: Vec<[u8; 3]>,
    width: usize,
    /// The side of a cell, in pixels.
    side: usize,
}

impl Canvas {
    /// Lays a colour over one pixel, which is given by its place within a cell.
    fn blend(&mut self, cell: Cell, across: usize, down: usize, colour: Colour) {
        let (x, y) = (cell.col as usize * self.side + across, cell.row as usize * self.side + down);
        let opacity = u16::from(colour[3]);
        for (under, over) in self.pixels[y * self.width + x].iter_mut().zip(colour) {
            *under = ((u16::from(over) * opacity + u16::from(*under) * (255 - opacity)) / 255) as u8;
        }
    }

    /// Fills a shape, or the whole cell if that is too small to show one.
    fn fill(&mut self, cell: Cell, colour: Colour, is_inside: impl Fn(f64, f64) -> bool) {
        let side = self.side;
        let from_middle = |pixel: usize| (pixel as f64 + 0.5) / side as f64 - 0.5;
        for down in 0..side {
            for across in 0..side {
                if side < MIN_SHAPE_SIDE || is_inside(from_middle(across), from_middle(down)) {
                    self.blend(cell, across, down, colour);
                }
            }
        }
    }

    /// Writes text in the middle of a cell, if it fits.
    fn write(&mut self, cell: Cell, text: &str) {
        let letters: Vec<_> = text.chars().filter_map(|letter| BASIC_FONTS.get(letter)).collect();
        let width = LETTER_SIDE * letters.len();
        if width == 0 || width > self.side {
            return;
        }
        let zoom = (self.side / (width + LETTER_SIDE)).max(1);
        let (left, top) = ((self.side - zoom * width) / 2, (self.side - zoom * LETTER_SIDE) / 2);
        for down in 0..zoom * LETTER_SIDE {
            for across in 0..zoom * width {
                let (letter, column) = (across / zoom / LETTER_SIDE, across / zoom % LETTER_SIDE);
                if letters[letter][down / zoom] >> column & 1 == 1 {
                    self.blend(cell, left + across, top + down, INK);
                }
            }
        }
    }
}

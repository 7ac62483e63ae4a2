//! Draws the background colour of every cell: as shapes in a small room, and in a large one as an image with a pixel
//! for each cell.

use base64::Engine;
use maud::{Markup, html};

use super::looks::{self, Colour};
use super::scene::Scene;
use crate::analysis::Appearance;
use crate::base::grid::{Cell, Size};
use crate::language::rule::tiles::ClassId;

const MAX_AS_SHAPES: usize = 4096;
const SHADES: f64 = 11.0;
const CLEAR: Colour = [0; 4];

/// Draws the walls and tiles, and over them the heat map or the reached cells.
pub(super) fn ground(scene: &Scene) -> Markup {
    let (trace, size) = (scene.trace, scene.trace.size);
    let heat = |cell| {
        let heat = scene.heat?;
        let share = heat.share(heat.cells[size.index(cell)]?);
        Some(looks::of_heat((share * SHADES).round() / SHADES))
    };
    let colours = symbol_colours(scene);
    html! {
        (painted(size, |cell| heat(cell).unwrap_or(colours[trace.cells[size.index(cell)] as usize])))
        @if let Some(reached) = scene.reached() {
            g.reached { (painted(size, |cell| if reached.get(size.index(cell)) { looks::REACHED } else { CLEAR })) }
        }
    }
}

/// Returns the background colour for each symbol.
pub(super) fn symbol_colours(scene: &Scene) -> Vec<Colour> {
    let colour = |&appearance: &Appearance| match appearance {
        Appearance::Floor => CLEAR,
        Appearance::Wall => looks::WALLS,
        Appearance::Tile { class, .. } if !scene.tiles.contains_key(&class) => CLEAR,
        Appearance::Tile { class, value, .. } => {
            let range = value.zip(scene.tiles[&class].values);
            tile_colour(
                scene,
                class,
                range.map(|(value, (low, high))| (value.to_f64() - low.to_f64()) / (high.to_f64() - low.to_f64())),
            )
        }
    };
    scene.trace.appearances.iter().map(colour).collect()
}

/// Returns a tile's colour. `share` says where its value lies in the range of its class, from 0 to 1.
pub(super) fn tile_colour(scene: &Scene, class: ClassId, share: Option<f64>) -> Colour {
    let opacity = share.map_or(110.0, |share| 35.0 + 185.0 * (share * SHADES).round() / SHADES);
    looks::of_class(scene.trace, class, opacity as u8)
}

fn painted(size: Size, colour: impl Fn(Cell) -> Colour) -> Markup {
    let mut palette = vec![CLEAR];
    let mut place = |cell| {
        let colour = colour(cell);
        palette.iter().position(|&known| known == colour).unwrap_or_else(|| {
            // Once the palette is full, its last colour stands for all further ones.
            if palette.len() < 256 {
                palette.push(colour);
            }
            palette.len() - 1
        }) as u8
    };
    let cells: Vec<_> = size.cells().map(&mut place).collect();
    html! {
        @if size.area() <= MAX_AS_SHAPES {
            @for (place, &colour) in palette.iter().enumerate().skip(1) {
                path.ground fill=(looks::css(colour)) d=(runs(size, &cells, place as u8)) {}
            }
        } @else if palette.len() > 1 {
            @let png = base64::engine::general_purpose::STANDARD.encode(png(size, &cells, &palette));
            image width=(size.cols) height=(size.rows) href={ "data:image/png;base64," (png) } {}
        }
    }
}

/// Returns SVG path data for the cells of one colour, with a rectangle for each run of them in a row.
fn runs(size: Size, cells: &[u8], colour: u8) -> String {
    let mut outline = String::new();
    for (row, cells) in cells.chunks(size.cols).enumerate() {
        let mut col = 0;
        for run in cells.chunk_by(|a, b| a == b) {
            if run[0] == colour {
                outline += &format!("M{col} {row}h{length}v1h-{length}z", length = run.len());
            }
            col += run.len();
        }
    }
    outline
}

/// Encodes the cells as an indexed PNG, with as few bits for each as the palette needs.
fn png(size: Size, cells: &[u8], palette: &[Colour]) -> Vec<u8> {
    let bits = palette.len().next_power_of_two().ilog2().next_power_of_two() as usize;
    let pack = |cells: &[u8]| (1..).zip(cells).fold(0, |byte, (place, cell)| byte | cell << (8 - bits * place));
    let packed: Vec<u8> = cells.chunks(size.cols).flat_map(|row| row.chunks(8 / bits).map(pack)).collect();
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, size.cols as u32, size.rows as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_depth(png::BitDepth::from_u8(bits as u8).expect("1, 2, 4 or 8"));
    encoder.set_filter(png::Filter::NoFilter);
    encoder.set_palette(palette.iter().flat_map(|colour| &colour[..3]).copied().collect::<Vec<_>>());
    encoder.set_trns(palette.iter().map(|colour| colour[3]).collect::<Vec<_>>());
    encoder.write_header().and_then(|mut writer| writer.write_image_data(&packed)).expect("memory takes any bytes");
    bytes
}

//! Draws a scene as SVG. One unit is one cell.
//!
//! The parts are painted in this order: the ground, the path, the pieces, the markers, the symbols, and the agent. In a
//! large room, markers and lines grow by the factor `--k` so that they can be seen; zooming in lowers it.

use maud::{Markup, html};

use super::ground::{ground, tile_colour};
use super::looks;
use super::scene::{KeyEntry, Pieces, Scene};
use super::trail::{outlines, strokes};
use crate::analysis::Appearance;
use crate::base::grid::{Cell, Direction, Offset, Pose, Size};
use crate::base::text::printable;

pub(crate) const STYLE: &str = include_str!("room.css");
/// A class with more cells than this is only shaded, and its symbols are not written.
pub(super) const MAX_SYMBOLS: usize = 12_000;
/// A class with at most this many cells has symbols that grow like markers.
const FEW_SYMBOLS: usize = 30;
const MAX_MARKERS: usize = 2500;
const MAX_NUMBERED: usize = 2500;
/// Markers grow in a room that has a side longer than this. `report.js` has the same number.
const CELLS_ACROSS: f64 = 30.0;

fn growth(size: Size) -> f64 {
    (size.rows.max(size.cols) as f64 / CELLS_ACROSS).max(1.0)
}

/// Returns the width in cells of the blank margin around a room, which keeps an enlarged marker from being clipped.
pub(super) fn margin(size: Size) -> usize {
    // `room.css` scales a marker by this, and the largest reaches 0.7 from its middle.
    let scale = 1.4 * growth(size) - 0.4;
    if scale > 1.0 { (0.7 * scale - 0.5).ceil() as usize } else { 0 }
}

pub(super) fn room(scene: &Scene, title: &str) -> Markup {
    let (trace, size) = (scene.trace, scene.trace.size);
    let (growth, margin) = (growth(size), margin(size));
    let view = format!("{0} {0} {1} {2}", -(margin as i64), size.cols + 2 * margin, size.rows + 2 * margin);
    let [line, arcs] = outlines(&strokes(trace, scene.moments()).flatten().collect::<Vec<_>>());
    let first = trace.moments[0].pose.cell;
    html! {
        svg.room viewBox=(view) style={ "--k:" (format!("{growth:.2}")) } role="img" {
            title { (title) }
            rect.floor width=(size.cols) height=(size.rows) {}
            g.only-walls[scene.tiles.is_empty() && scene.heat.is_none()] { (ground(scene)) }
            g transform="translate(.5 .5)" {
                path.trail d={ "M" (first.col) " " (first.row) (line) } {}
                path.jumps d=(arcs) {}
            }
            @for layer in 0..trace.layers.len() {
                (pieces(scene, layer, &scene.pieces[layer], false))
                @if !scene.ghosts[layer].is_empty() { (pieces(scene, layer, &scene.ghosts[layer], true)) }
            }
            g transform="translate(.5 .5)" {
                @for start in scene.starts().take(MAX_MARKERS) { (marker("start", start)) }
                @for &cell in trace.goals.iter().take(MAX_MARKERS) { (marker("goal", Pose { cell, heading: trace.goal_heading })) }
            }
            @if (1..=MAX_SYMBOLS).contains(&scene.policy().len()) { (arrows(scene.policy(), scene.heat.is_none())) }
            (symbols(scene))
            @for layer in (0..trace.layers.len()).filter(|&layer| trace.layers[layer].labels.is_some()) { (values(scene, layer)) }
            @if let Some(agent) = scene.agent() { g transform="translate(.5 .5)" { (marker("agent", agent)) } }
        }
    }
}

fn pieces(scene: &Scene, place: usize, cells: &Pieces, is_ghost: bool) -> Markup {
    let layer = &scene.trace.layers[place];
    // Values are written over their pieces, which must then be pale enough to read them on.
    let colour = looks::css(looks::of_class(scene.trace, layer.class, if layer.labels.is_some() { 150 } else { 225 }));
    let mut outline = String::new();
    for (cell, &value) in cells {
        outline += &format!("M{} {}{}", cell.col, cell.row, looks::shape(scene.trace, place));
        let is_alike = |&[dy, dx]: &[i64; 2]| cells.get(&cell.plus(Offset { dy, dx })) == Some(&value);
        for (others, bridge) in looks::BRIDGES {
            if !is_ghost && layer.is_body(value) && others.iter().all(is_alike) {
                outline += &format!("M{} {}{bridge}", cell.col, cell.row);
            }
        }
    }
    html! {
        @if is_ghost { path.ghost stroke=(colour) d=(outline) {} }
        @else { path.pieces.few[cells.len() <= FEW_SYMBOLS] fill=(colour) stroke=(colour) d=(outline) {} }
    }
}

/// Draws an arrow from the middle of each cell. An arrow without a shaft leaves the middle free for a number.
fn arrows(arrows: &[(Cell, Direction)], with_shafts: bool) -> Markup {
    let mut outline = String::new();
    for &(cell, way) in arrows {
        let (sin, cos) = (way.eighths() as f64 * std::f64::consts::FRAC_PI_4).sin_cos();
        let point = |across: f64, along: f64| {
            let (x, y) = (0.5 + across * cos + along * sin, 0.5 + across * sin - along * cos);
            format!("{:.2} {:.2}", cell.col as f64 + x, cell.row as f64 + y)
        };
        let (tip, barbs) = if with_shafts { (0.34, 0.2) } else { (0.45, 0.35) };
        outline += &format!("M{}L{}L{}", point(barbs - tip, barbs), point(0.0, tip), point(tip - barbs, barbs));
        if with_shafts {
            outline += &format!("M{}L{}", point(0.0, -0.1), point(0.0, tip));
        }
    }
    html! { path.jumps d=(outline) style="stroke-width:.07px;stroke-dasharray:none" {} }
}

/// Draws the agent, a start or a goal. The last two are rings, so that the cell under them shows, and are pointed if
/// they have a heading.
fn marker(kind: &str, Pose { cell, heading }: Pose) -> Markup {
    let outline = match (kind, heading) {
        ("agent", Some(_)) => "M0-.4L.32.34 0 .16-.32.34z",
        ("agent", None) => "M0-.26a.26.26 0 1 0 .01 0z",
        ("start", Some(_)) => "M0-.52L.29-.17a.335.335 0 1 1-.58 0z",
        ("start", None) => "M0-.34a.34.34 0 1 0 .01 0z",
        (_, Some(_)) => "M0-.6L.4-.34V.4H-.4V-.34z",
        (_, None) => "M-.4-.4h.8v.8h-.8z",
    };
    let turn = 45 * heading.unwrap_or_default().eighths();
    html! { g class=(kind) transform={ "translate(" (cell.col) " " (cell.row) ")rotate(" (turn) ")" } { path d=(outline) {} } }
}

/// Writes the tiles' symbols and the heat map's numbers. Coordinates are in tenths of a cell, since browsers draw very
/// small type badly.
fn symbols(scene: &Scene) -> Markup {
    let (trace, size) = (scene.trace, scene.trace.size);
    let symbol = |cell| match trace.appearance(cell) {
        Appearance::Tile { symbol, class, .. } if scene.tiles[&class].cells <= MAX_SYMBOLS => {
            Some((cell, shown(&trace.symbols[symbol as usize]), scene.tiles[&class].cells <= FEW_SYMBOLS))
        }
        _ => None,
    };
    let symbols: Vec<_> = size.cells().filter_map(symbol).collect();
    let (plain, others): (Vec<_>, Vec<_>) =
        symbols.into_iter().partition(|(_, text, is_rare)| !is_rare && text.len() == 1 && text != " ");
    let numbers = scene.heat.filter(|_| size.area() <= MAX_NUMBERED).map_or(&[][..], |heat| &heat.cells);
    let is_gain = scene.heat.is_some_and(|heat| heat.measure.is_gain());
    let rounded = |number: f64| {
        let scale = if is_gain && number.abs() < 1.0 { 100.0 } else { 10.0 };
        (number * scale).round() / scale
    };
    let numbers: Vec<_> = (size.cells().zip(numbers))
        .filter_map(|(cell, number)| Some((cell, rounded(number.as_ref()?.to_f64()).to_string())))
        .collect();
    // The type is as large as the longest number allows.
    let digits = numbers.iter().map(|(_, number)| number.len()).max().map(|digits| format!("--digits:{digits}"));
    html! {
        g.symbols.beside[!numbers.is_empty() || !scene.policy().is_empty()] transform="scale(.1)" style=[digits] {
            @for row in plain.chunk_by(|a, b| a.0.row == b.0.row) {
                @let across: Vec<_> = row.iter().map(|(cell, ..)| (10 * cell.col + 5).to_string()).collect();
                text x=(across.join(" ")) y=(10 * row[0].0.row + 5) { @for (_, text, _) in row { (text) } }
            }
            @for (cell, text, is_rare) in &others {
                text.rare[*is_rare].long[text.chars().count() > 1] x=(10 * cell.col + 5) y=(10 * cell.row + 5) { (text) }
            }
            @for (cell, number) in &numbers {
                text.number x=(10 * cell.col + 5) y=(10 * cell.row + 5) { (number) }
            }
        }
    }
}

/// Writes the current value in each cell of a layer that keeps values. `report.js` draws them in the same way.
fn values(scene: &Scene, place: usize) -> Markup {
    let cells = Some(&scene.pieces[place]).filter(|cells| cells.len() <= MAX_SYMBOLS).into_iter().flatten();
    let labels = cells.filter_map(|(cell, &value)| Some((cell, shown(&scene.trace.layers[place].label(value)?))));
    html! {
        g.symbols.values data-layer=(place) transform="scale(.1)" {
            @for (cell, text) in labels { text.long[text.chars().count() > 1] x=(10 * cell.col + 5) y=(10 * cell.row + 5) { (text) } }
        }
    }
}

/// Returns the text to draw for a tile's symbol. A `.` is replaced, since it would look like floor.
pub(super) fn shown(symbol: &str) -> String {
    printable(if symbol == "." { "×" } else { symbol }).into_owned()
}

/// Draws the key as HTML for a page.
pub(super) fn key(scene: &Scene) -> Markup {
    html! {
        @for (drawn, name, symbols) in scene.key() {
            span { svg viewBox="0 0 1 1" aria-hidden="true" { (swatch(scene, drawn)) } (name) " " code { (symbols) } } " "
        }
    }
}

/// Draws the sample for one entry of the key, in a unit square.
pub(super) fn swatch(scene: &Scene, drawn: KeyEntry) -> Markup {
    let (origin, heading) =
        (Pieces::from([(Cell::default(), 0)]), scene.trace.moments[0].pose.heading.map(|_| Default::default()));
    let centred = |kind, heading| html! { g transform="translate(.5 .5)" { (marker(kind, Pose { cell: Cell::default(), heading })) } };
    let thirds = |colour: &dyn Fn(f64) -> looks::Colour| {
        html! { @for third in 0..3 { rect.ground x=(f64::from(third) * 0.333) width=".334" height="1" fill=(looks::css(colour(f64::from(third) / 2.0))) {} } }
    };
    let filled = |colour| html! { rect width="1" height="1" fill=(looks::css(colour)) {} };
    html! {
        rect.floor width="1" height="1" {}
        @match drawn {
            KeyEntry::Wall => (filled(looks::WALLS)),
            KeyEntry::Tile(class) if scene.tiles[&class].values.is_some() => (thirds(&|share| tile_colour(scene, class, Some(share)))),
            KeyEntry::Tile(class) => (filled(tile_colour(scene, class, None))),
            KeyEntry::Piece(layer) => (pieces(scene, layer, &origin, false)),
            KeyEntry::Ghost(layer) => (pieces(scene, layer, &origin, true)),
            KeyEntry::Start => (centred("start", heading)),
            KeyEntry::Goal => (centred("goal", None)),
            KeyEntry::Agent => (centred("agent", heading)),
            KeyEntry::Path => path.trail d="M.15.5h.7" {},
            KeyEntry::Jump => path.jumps d="M.05.8q.45-1 .9 0" {},
            KeyEntry::Policy => (arrows(&[(Cell::default(), Direction::NORTH.rotated(2))], true)),
            KeyEntry::Reached => (filled(looks::REACHED)),
            KeyEntry::Heat => (thirds(&looks::of_heat)),
            KeyEntry::NoHeat => {},
        }
    }
}

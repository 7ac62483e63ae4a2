//! Draws a scene as text. A cell shows its contents, and beside them any arrow or marker, so neither hides the other.

use rustc_hash::FxHashMap;
use unicode_width::UnicodeWidthStr;

use super::scene::{KeyEntry, Scene};
use super::svg::shown;
use super::trail::{Stroke, strokes};
use super::window::Window;
use crate::analysis::Appearance;
use crate::base::grid::{Cell, Pose};
use crate::base::text::printable;

const MAX_ROWS: usize = 70;
/// A room with only walls and floor can be drawn with one character for each cell. Other rooms need two.
const MAX_PLAIN_COLS: usize = 110;
const MAX_COLS: usize = 60;
/// Up to this width, cells are spaced so that they look square.
const SPACED_COLS: usize = 50;
const MAX_CELL_WIDTH: usize = 16;
/// The arrows for the eight directions, clockwise from north.
const ARROWS: [&str; 8] = ["↑", "↗", "→", "↘", "↓", "↙", "←", "↖"];
const HEADINGS: [&str; 8] = ["^", "◥", ">", "◢", "v", "◣", "<", "◤"];
/// The glyphs that layers take in rotation: filled for a piece that has no symbol, and hollow for where one ends up.
const PIECES: [&str; 4] = ["■", "●", "◆", "▲"];
const GHOSTS: [&str; 4] = ["□", "○", "◇", "△"];
const JUMP: &str = "↷";

/// ANSI styles.
const DIM: &str = "2";
const PLAIN: &str = "0";
const PATH: &str = "1;36";
const ENDS: &str = "1;32";
const THING: &str = "33";
/// Background colours from pale yellow to red.
const HEATS: [&str; 5] = ["30;48;5;230", "30;48;5;222", "30;48;5;215", "30;48;5;209", "30;48;5;203"];

/// Some text, and its style.
type Glyph = (String, &'static str);

pub(super) fn terminal(scene: &Scene, in_colour: bool) -> String {
    let is_plain = scene.tiles.is_empty() && scene.trace.layers.is_empty() && scene.heat.is_none();
    let window = Window::new(scene, MAX_ROWS, if is_plain { MAX_PLAIN_COLS } else { MAX_COLS });
    let is_tight = is_plain && window.cols.clone().count() > SPACED_COLS;
    let overlay = overlay(scene, is_tight);
    let cells: Vec<_> = window.cells().map(|cell| glyphs(scene, cell, overlay.get(&cell))).collect();
    let length = |glyphs: &[Glyph]| glyphs.iter().map(|(text, _)| text.width()).sum::<usize>();
    // A number or a long symbol needs a gap, or it would run into the next.
    let needs = |glyphs: &Vec<Glyph>| {
        let needs_gap = scene.heat.is_some() || glyphs[0].0.chars().count() > 1 && glyphs[0].1 == THING;
        if needs_gap { length(glyphs) + 1 } else { length(glyphs).max(2) }
    };
    let width = if is_tight { 1 } else { cells.iter().map(needs).max().unwrap_or(0).min(MAX_CELL_WIDTH) };
    let draw = |glyphs: &Vec<Glyph>| {
        let styled =
            |(text, style): &Glyph| if in_colour { format!("\x1b[{style}m{text}\x1b[0m") } else { text.clone() };
        glyphs.iter().map(styled).collect::<String>() + &" ".repeat(width.saturating_sub(length(glyphs)))
    };
    let rows = cells
        .chunks(window.cols.clone().count())
        .map(|row| row.iter().map(draw).collect::<String>().trim_end().to_owned());
    let key = Some(key(scene)).filter(|key| !key.is_empty());
    rows.chain(key).chain(window.note).map(|line| line + "\n").collect()
}

/// Returns the arrow or marker of each cell that has one. A tight picture, with one character for each cell, omits
/// headings.
fn overlay(scene: &Scene, is_tight: bool) -> FxHashMap<Cell, Glyph> {
    let trace = scene.trace;
    let arrow = |stroke| match stroke {
        Stroke::Step(from, way, _) => (from, (ARROWS[way.eighths()].to_owned(), PATH)),
        Stroke::Jump(from, _) => (from, (JUMP.to_owned(), PATH)),
    };
    let marker = |letter: &str, Pose { cell, heading }: Pose| {
        let heading = heading.filter(|_| !is_tight).map_or("", |heading| HEADINGS[heading.eighths()]);
        (cell, (format!("{letter}{heading}"), ENDS))
    };
    let mut overlay: FxHashMap<_, _> = strokes(trace, scene.moments()).flatten().map(arrow).collect();
    // The order is reversed so that the first of a cell's best actions is the one drawn.
    overlay.extend(scene.policy().iter().rev().map(|&(cell, way)| (cell, (ARROWS[way.eighths()].to_owned(), PATH))));
    let start = |start: Pose| {
        let arrow = scene.policy().iter().find(|(cell, _)| *cell == start.cell).filter(|_| !is_tight);
        marker(&format!("S{}", arrow.map_or("", |(_, way)| ARROWS[way.eighths()])), start)
    };
    overlay.extend(scene.starts().map(start));
    overlay.extend(trace.goals.iter().map(|&cell| marker("G", Pose { cell, heading: trace.goal_heading })));
    overlay.extend(agent(scene).map(|agent| marker("@", agent)));
    overlay
}

/// Returns the agent's pose, unless a whole path ends on a goal, where the goal's marker is drawn instead.
fn agent(scene: &Scene) -> Option<Pose> {
    scene.agent().filter(|agent| scene.at.is_some() || !scene.trace.goals.contains(&agent.cell))
}

fn piece(scene: &Scene, layer: usize) -> String {
    let symbol =
        scene.trace.layers[layer].symbol.as_deref().filter(|symbol| !["#", "@", "S", "G", " "].contains(symbol));
    symbol.map_or_else(|| PIECES[layer % PIECES.len()].to_owned(), shown)
}

/// Returns the glyphs of a cell. There is always at least one.
fn glyphs(scene: &Scene, cell: Cell, overlay: Option<&Glyph>) -> Vec<Glyph> {
    let (trace, index) = (scene.trace, scene.trace.size.index(cell));
    let mut glyphs = match trace.appearance(cell) {
        Appearance::Floor => Vec::new(),
        Appearance::Wall => vec![("#".to_owned(), PLAIN)],
        Appearance::Tile { symbol, .. } => vec![(shown(&trace.symbols[symbol as usize]), THING)],
    };
    for layer in 0..trace.layers.len() {
        let label =
            |&value: &i64| trace.layers[layer].label(value).map_or_else(|| piece(scene, layer), |label| shown(&label));
        glyphs.extend(scene.pieces[layer].get(&cell).map(|value| (label(value), THING)));
        if scene.ghosts[layer].contains_key(&cell) {
            glyphs.push((GHOSTS[layer % GHOSTS.len()].to_owned(), THING));
        }
    }
    if let Some((heat, number)) = scene.heat.and_then(|heat| Some((heat, heat.cells[index]?))) {
        let shade = heat.share(number) * (HEATS.len() - 1) as f64;
        let colon = if glyphs.is_empty() { "" } else { ":" };
        glyphs.push((format!("{colon}{}", (number.to_f64() * 100.0).round() / 100.0), HEATS[shade.round() as usize]));
    }
    let reached = scene.reached().filter(|reached| reached.get(index)).map(|_| (reached_glyph(scene).to_owned(), PATH));
    glyphs.extend(overlay.cloned().or(reached));
    if glyphs.is_empty() { vec![(".".to_owned(), DIM)] } else { glyphs }
}

fn reached_glyph(scene: &Scene) -> &'static str {
    if scene.trace.classes.iter().any(|(_, symbols)| symbols.iter().any(|symbol| symbol == "o")) { "•" } else { "o" }
}

fn key(scene: &Scene) -> String {
    let entry = |(drawn, name, _): (KeyEntry, String, String)| {
        let glyph = match drawn {
            KeyEntry::Wall => "#".to_owned(),
            KeyEntry::Tile(class) => tile_symbols(scene, class),
            KeyEntry::Piece(layer) => piece_symbols(scene, layer),
            KeyEntry::Ghost(layer) => GHOSTS[layer % GHOSTS.len()].to_owned(),
            KeyEntry::Start => "S".to_owned(),
            KeyEntry::Goal => "G".to_owned(),
            KeyEntry::Agent => agent(scene).map(|_| "@".to_owned())?,
            KeyEntry::Path | KeyEntry::Policy => "→".to_owned(),
            KeyEntry::Jump => JUMP.to_owned(),
            KeyEntry::Reached => reached_glyph(scene).to_owned(),
            KeyEntry::Heat => "numbers:".to_owned(),
            KeyEntry::NoHeat => return Some(name),
        };
        Some(format!("{glyph} {}", printable(&name)))
    };
    scene.key().into_iter().filter_map(entry).collect::<Vec<_>>().join(", ")
}

/// Lists the symbols that are drawn for a class, which may be fewer than the room has.
fn tile_symbols(scene: &Scene, wanted: usize) -> String {
    let trace = scene.trace;
    let mut drawn = Vec::new();
    for (text, &appearance) in trace.symbols.iter().zip(&trace.appearances) {
        if let Appearance::Tile { symbol, class, value } = appearance
            && class == wanted
            && trace.classes[wanted].1.contains(text)
        {
            drawn.push((value, shown(&trace.symbols[symbol as usize])));
        }
    }
    abridged(drawn)
}

/// Lists the symbols that a layer's cells are drawn as.
fn piece_symbols(scene: &Scene, layer: usize) -> String {
    let label = |&value: &i64| Some((value, shown(&scene.trace.layers[layer].label(value)?)));
    let drawn: Vec<_> = scene.pieces[layer].values().filter_map(label).collect();
    if drawn.is_empty() { piece(scene, layer) } else { abridged(drawn) }
}

/// Joins symbols in order of their values. If there are more than six, it gives only the first and the last.
fn abridged<V: Ord>(mut drawn: Vec<(V, String)>) -> String {
    drawn.sort();
    drawn.dedup();
    match &drawn[..] {
        [(_, first), _, _, _, _, _, .., (_, last)] => format!("{first}…{last}"),
        _ => drawn.into_iter().map(|(_, symbol)| symbol).collect::<Vec<_>>().join(" "),
    }
}

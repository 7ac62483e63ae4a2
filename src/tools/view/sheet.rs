//! Lays out a standalone SVG picture, with the room, its caption and its key.

use maud::{PreEscaped, html};
use unicode_width::UnicodeWidthChar;

use super::scene::Scene;
use super::svg::{STYLE, margin, room, swatch};

/// These lengths are in pixels.
const WIDTH: f64 = 640.0;
const MIN_WIDTH: f64 = 420.0;
const MARGIN: f64 = 8.0;
const LINE: f64 = 21.0;
const SWATCH: f64 = 16.0;
const MAX_CAPTION_LINES: usize = 4;

/// Estimates the width of a text in pixels. East Asian characters and arrows count about double.
fn width_of(text: &str) -> f64 {
    let pixels = |letter: char| match letter.width_cjk() {
        Some(0) => 0.0,
        Some(1) | None => 7.8,
        Some(_) => 15.0,
    };
    text.chars().map(pixels).sum()
}

fn wrapped(text: &str, width: f64) -> Vec<String> {
    let mut lines = vec![String::new()];
    for word in text.split_inclusive(' ') {
        let word = &word[..word.floor_char_boundary(80)];
        let is_full = lines.len() == MAX_CAPTION_LINES;
        match lines.last_mut() {
            Some(line) if line.is_empty() || width_of(line) + width_of(word) <= width => *line += word,
            _ if is_full => return [&lines[..], &["…".to_owned()]].concat(),
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}

pub(super) fn sheet(scene: &Scene, caption: &str) -> String {
    let size = scene.trace.size;
    let [rows, cols] = [size.rows, size.cols].map(|cells| (cells + 2 * margin(size)) as f64);
    let cell = (WIDTH / cols).min(WIDTH / rows).min(32.0);
    // Whole pixels keep thin walls even.
    let cell = if cell < 1.0 { 1.0f64.min(4.0 * cell) } else { cell.floor() };
    let inner = (cols * cell).ceil().max(MIN_WIDTH);
    let lines: Vec<_> =
        [caption].into_iter().chain(scene.note().as_deref()).flat_map(|text| wrapped(text, inner)).collect();
    let baseline = |line: usize| MARGIN + (rows * cell).ceil() + LINE * (line + 1) as f64;

    let (mut key, mut line, mut across) = (Vec::new(), lines.len(), 0.0);
    for (drawn, name, symbols) in scene.key() {
        let needs =
            SWATCH + 18.0 + width_of(&name) + if symbols.is_empty() { 0.0 } else { 1.1 * width_of(&symbols) + 6.0 };
        if across > 0.0 && across + needs > inner {
            (line, across) = (line + 1, 0.0);
        }
        key.push((drawn, name, symbols, MARGIN + f64::round(across), baseline(line)));
        across += needs;
    }
    let (width, height) = (inner + 2.0 * MARGIN, baseline(line) + 10.0);
    let picture = html! {
        svg.roomwalk xmlns="http://www.w3.org/2000/svg" width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) } {
            style { (PreEscaped(STYLE)) }
            rect.paper width="100%" height="100%" {}
            svg x=(MARGIN) y=(MARGIN) width=(cols * cell) height=(rows * cell) { (room(scene, caption)) }
            @for (at, line) in lines.iter().enumerate() { text.caption x=(MARGIN) y=(baseline(at)) { (line) } }
            @for (drawn, name, symbols, x, y) in &key {
                svg x=(x) y=(y - 13.0) width=(SWATCH) height=(SWATCH) viewBox="0 0 1 1" { (swatch(scene, *drawn)) }
                text.caption x=(x + SWATCH + 5.0) y=(y) { (name) " " tspan.spelling { (symbols) } }
            }
        }
    };
    picture.into_string() + "\n"
}

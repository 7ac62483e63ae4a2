//! A room and its path as text.

use rustc_hash::FxHashMap;

use super::window::{Window, cut_short, marks_at_end};
use crate::grid::{Cell, Direction};
use crate::inspect::{Appearance, Trace};
use crate::text::printable;

const MOST_ROWS: usize = 70;
const MOST_COLS: usize = 110;
/// Up to this width, cells are spaced so that they appearance square.
const SPACED_COLS: usize = 50;
const ARROWS: [&str; 8] = ["↑", "↗", "→", "↘", "↓", "↙", "←", "↖"];
const MARKS: [&str; 3] = ["■", "◆", "▲"];

/// ANSI styles.
const DIM: &str = "2";
const PLAIN: &str = "0";
const PATH: &str = "1;36";
const ENDS: &str = "1;32";
const THING: &str = "33";

pub(crate) fn terminal(trace: &Trace, in_colour: bool) -> String {
    let window = Window::new(trace, MOST_ROWS, MOST_COLS);
    let mut legend = Vec::new();
    let mut over: FxHashMap<Cell, (&str, &str)> = FxHashMap::default();
    let mut at = trace.moments[0].pose.cell;
    for &next in trace.moments.iter().flat_map(|moment| &moment.entered) {
        over.insert(at, (Direction::of(at.offset_to(next)).map_or("*", |way| ARROWS[way.eighths()]), PATH));
        at = next;
    }
    legend.extend(over.values().any(|(glyph, _)| *glyph == "*").then(|| "* a jump".to_owned()));
    let marks = marks_at_end(trace);
    over.extend(marks.iter().map(|&(cell, class)| (cell, (MARKS[class % MARKS.len()], THING))));
    legend.extend(
        trace
            .marked
            .iter()
            .enumerate()
            .filter(|(class, _)| marks.iter().any(|mark| mark.1 == *class))
            .map(|(class, (name, _))| format!("{} {name} at the end", MARKS[class % MARKS.len()])),
    );
    over.extend(trace.starts.iter().map(|&cell| (cell, ("S", ENDS))));
    over.extend(trace.goals.iter().map(|&cell| (cell, ("G", ENDS))));
    if trace.has_agent && trace.moments.len() > 1 && !trace.goals.contains(&at) {
        over.insert(at, ("@", ENDS));
        legend.push("@ the end".to_owned());
    }
    legend.extend(trace.reached.is_some().then(|| "o reached".to_owned()));

    let glyph = |cell: Cell| {
        let is_reached = trace.reached.as_ref().is_some_and(|reached| reached.get(trace.size.index(cell)));
        over.get(&cell).copied().unwrap_or(match trace.cells[trace.size.index(cell)] {
            _ if is_reached => ("o", PATH),
            Appearance::Floor => (".", DIM),
            Appearance::Wall => ("#", PLAIN),
            Appearance::Tile(symbol) if trace.symbols[symbol as usize] == "." => ("×", THING),
            Appearance::Tile(symbol) => (&trace.symbols[symbol as usize], THING),
        })
    };
    let widest = window.cells().map(|cell| printable(glyph(cell).0).chars().count()).max().unwrap_or(1).min(12);
    let gap = if widest > 1 || window.cols.clone().count() <= SPACED_COLS { " " } else { "" };
    let draw = |cell| {
        let (symbol, style) = glyph(cell);
        let symbol = format!("{:>widest$}", printable(symbol));
        if in_colour { format!("\x1b[{style}m{symbol}\x1b[0m") } else { symbol }
    };
    let rows = window.rows.clone().map(|row| window.row(row).map(draw).collect::<Vec<_>>().join(gap));
    let notes =
        (!legend.is_empty()).then(|| legend.join(", ")).into_iter().chain(window.note.clone()).chain(cut_short(trace));
    rows.chain(notes).map(|line| line + "\n").collect()
}

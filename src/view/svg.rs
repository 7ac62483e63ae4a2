//! A room and its path as SVG. One unit is one cell.

use maud::{Markup, PreEscaped, html};
use serde_json::json;

use super::window::{Window, cut_short, marks_at_end};
use crate::grid::Cell;
use crate::inspect::{Appearance, Moment, Trace};
use crate::text::printable;

pub(super) const STYLE: &str = include_str!("room.css");
const MOST_CELLS_ACROSS: usize = 1024;
/// In a larger window, symbols would be too small to read, and tiles are only tinted.
const MOST_LABELLED: usize = 2500;
const WIDTH: f64 = 640.0;

/// A picture that stands alone, with a caption under it.
pub(crate) fn svg(trace: &Trace, caption: &str) -> String {
    let window = Window::new(trace, MOST_CELLS_ACROSS, MOST_CELLS_ACROSS);
    let lines: Vec<_> =
        [caption.chars().take(80).collect()].into_iter().chain(window.note.clone()).chain(cut_short(trace)).collect();
    let (rows, cols) = (window.rows.clone().count() as f64, window.cols.clone().count() as f64);
    let cell = (WIDTH / cols).min(WIDTH / rows).clamp(1.0, 32.0);
    let text_width = lines.iter().map(|line| 7.5 * line.chars().count() as f64).fold(0.0, f64::max);
    let (width, bottom) = ((cols * cell).max(text_width).ceil() + 16.0, (rows * cell).ceil() + 8.0);
    let height = bottom + 20.0 * lines.len() as f64 + 10.0;
    let picture = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) } {
            style { (PreEscaped(STYLE)) }
            rect.paper width="100%" height="100%" {}
            svg x="8" y="8" width=(cols * cell) height=(rows * cell) { (room(trace, &window, caption)) }
            @for (at, line) in lines.iter().enumerate() {
                text.caption x="8" y=(bottom + 20.0 * (at + 1) as f64) { (line) }
            }
        }
    };
    picture.into_string() + "\n"
}

/// The room in its last moment.
pub(super) fn room(trace: &Trace, window: &Window, title: &str) -> Markup {
    let (left, top) = (window.cols.start, window.rows.start);
    let (width, height) = (window.cols.end - left, window.rows.end - top);
    let appearance = |cell| trace.cells[trace.size.index(cell)];
    let is_reached = |cell| trace.reached.as_ref().is_some_and(|reached| reached.get(trace.size.index(cell)));
    let labels = window.cells().filter(|_| (width * height) as usize <= MOST_LABELLED);
    let labels = labels.filter_map(|cell| {
        if let Appearance::Tile(symbol) = appearance(cell) {
            Some((cell, &trace.symbols[symbol as usize]))
        } else {
            None
        }
    });
    let visible = |cells: &[Cell]| {
        cells.iter().copied().filter(|&cell| window.contains(cell)).take(MOST_LABELLED).collect::<Vec<_>>()
    };
    let marks = marks_at_end(trace);
    html! {
        svg.room viewBox={ (left) " " (top) " " (width) " " (height) } role="img" {
            title { (title) }
            rect.floor x=(left) y=(top) width=(width) height=(height) {}
            path.tile d=(runs(window, |cell| matches!(appearance(cell), Appearance::Tile(_)))) {}
            path.wall d=(runs(window, |cell| appearance(cell) == Appearance::Wall)) {}
            path.reached d=(runs(window, is_reached)) {}
            @for (cell, symbol) in labels {
                text.symbol.long[symbol.chars().count() > 1] x={ (cell.col) ".5" } y={ (cell.row) ".5" } { (printable(if symbol == "." { "×" } else { symbol })) }
            }
            path.marks d=(marks.iter().filter(|(cell, _)| window.contains(*cell)).map(|(cell, _)| format!("M{}.2 {}.2h.6v.6h-.6z", cell.col, cell.row)).collect::<String>()) {}
            g transform="translate(.5 .5)" {
                path.trail d=(trail(trace).concat()) {}
                @for cell in visible(&trace.starts) { circle.start cx=(cell.col) cy=(cell.row) r=".3" {} }
                @for cell in visible(&trace.goals) { circle.goal cx=(cell.col) cy=(cell.row) r=".42" {} }
                @if let Some(last) = trace.moments.last().filter(|_| trace.reached.is_none()) {
                    @let shape = if last.pose.heading.is_some() { "M0-.4L.32.34 0 .16-.32.34z" } else { "M0-.26a.26.26 0 0 0 0 .52a.26.26 0 0 0 0-.52" };
                    path.agent d=(if trace.has_agent { shape } else { "" }) transform=(placement(last)) {}
                }
            }
        }
    }
}

/// What the report's slider needs: the marks at the start, and each moment's words, trail, agent and changes.
pub(super) fn steps(trace: &Trace, window: &Window) -> String {
    let mark = |class: usize, cell: Cell| format!("{class} {} {}", cell.col, cell.row);
    let marks = trace.marked.iter().enumerate().flat_map(|(class, (_, cells))| {
        cells.iter().filter(|&&cell| window.contains(cell)).map(move |&cell| mark(class, cell))
    });
    let moments = trace.moments.iter().zip(trail(trace)).map(|(moment, trail)| {
        let changes: Vec<_> =
            moment.changes.iter().map(|&(class, cell, member)| json!([mark(class, cell), member])).collect();
        json!([moment.label, moment.cost.to_string(), trail, placement(moment), changes])
    });
    json!({ "marks": marks.collect::<Vec<_>>(), "frames": moments.collect::<Vec<_>>() }).to_string()
}

fn placement(moment: &Moment) -> String {
    format!(
        "translate({} {})rotate({})",
        moment.pose.cell.col,
        moment.pose.cell.row,
        45 * moment.pose.heading.unwrap_or_default().eighths()
    )
}

/// Each moment's part of the path. A step across the edge of a room that wraps lifts the pen.
fn trail(trace: &Trace) -> Vec<String> {
    let mut at = trace.moments[0].pose.cell;
    let start = format!("M{} {}", at.col, at.row);
    let mut segment = |&next: &Cell| {
        let by = std::mem::replace(&mut at, next).offset_to(next);
        let crosses = |by: i64, length: usize| length > 2 && by.unsigned_abs() == length as u64 - 1;
        let pen =
            if trace.wraps && (crosses(by.dy, trace.size.rows) || crosses(by.dx, trace.size.cols)) { 'm' } else { 'l' };
        format!("{pen}{} {}", by.dx, by.dy)
    };
    [start]
        .into_iter()
        .chain(trace.moments[1..].iter().map(|moment| moment.entered.iter().map(&mut segment).collect()))
        .collect()
}

/// The cells that pass `test`, as one rectangle for each run in a row.
fn runs(window: &Window, test: impl Fn(Cell) -> bool) -> String {
    let of_row = |row| {
        let cells: Vec<_> = window.row(row).filter(|&cell| test(cell)).collect();
        cells
            .chunk_by(|a, b| a.col + 1 == b.col)
            .map(|run| format!("M{} {row}h{length}v1h-{length}z", run[0].col, length = run.len()))
            .collect::<String>()
    };
    window.rows.clone().map(of_row).collect()
}

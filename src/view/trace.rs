//! A run as a list: each action, and the state after it.

use crate::engine::{Film, Frame};
use crate::text::printable;

const MOST_CHANGES: usize = 6;

pub(crate) fn trace(film: &Film) -> String {
    let mut lines = Vec::new();
    if film.reached.is_some() {
        lines.push("there is no path to trace".to_owned());
    } else {
        let width =
            film.frames.iter().map(|frame| frame.label.chars().count()).max().unwrap_or(0).clamp("(start)".len(), 60);
        let line = |(step, frame): (usize, &Frame)| {
            format!("{step:>4}  {:<width$}  {}", if step == 0 { "(start)" } else { &frame.label }, state(film, frame))
        };
        lines.extend(film.frames.iter().enumerate().map(line));
    }
    lines.extend((!film.dead_end.is_empty()).then(|| "no action applies:".to_owned()));
    lines.extend(film.dead_end.iter().map(|(label, why)| format!("  {label}: {why}")));
    lines.iter().map(|line| format!("{}\n", printable(line))).collect()
}

fn state(film: &Film, frame: &Frame) -> String {
    let mut parts = vec![format!("at {}", frame.pose.shown(film.origin))];
    parts.extend(frame.vars.iter().map(|(name, value)| format!("{name} = {value}")));
    parts.push(format!("cost {}", frame.cost));
    parts.extend(frame.changes.iter().take(MOST_CHANGES).map(|&(class, cell, member)| {
        format!("{} {} at {}", if member { "marked" } else { "cleared" }, film.marked[class].0, cell.shown(film.origin))
    }));
    parts.extend((frame.changes.len() > MOST_CHANGES).then(|| "…".to_owned()));
    parts.join(", ")
}

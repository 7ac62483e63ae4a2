//! Encodes the data that the report's slider needs to draw any step.
//!
//! A *frame* is the change that one step makes. Few frames are distinct, so each is written once, and the steps are a
//! list of indices into them.

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::looks;
use super::svg::{MAX_SYMBOLS, shown};
use super::trail::{outlines, strokes};
use crate::analysis::{Trace, TraceStep};
use crate::base::grid::{Cell, Direction};

/// Encodes a trace as JSON for `report.js`. Vars and costs, which are in billionths, are strings, because JavaScript's
/// numbers would round them.
pub(super) fn frames(trace: &Trace) -> String {
    let place = |cell: Cell| format!("{} {}", cell.col, cell.row);
    let text = |layer: usize, value| trace.layers[layer].label(value).map_or_else(String::new, |label| shown(&label));
    let turn = |moment: &TraceStep| 45 * moment.pose.heading.unwrap_or_default().eighths();
    let (mut frames, mut numbers, mut steps) = (Vec::new(), FxHashMap::default(), Vec::new());
    for (pair, strokes) in trace.moments.windows(2).zip(strokes(trace, &trace.moments).skip(1)) {
        let (before, after) = (&pair[0], &pair[1]);
        let (by, [line, arcs]) = (before.pose.cell.offset_to(after.pose.cell), outlines(&strokes));
        let added = before
            .vars
            .iter()
            .zip(&after.vars)
            .map(|(&before, &after)| (i128::from(after) - i128::from(before)).to_string());
        let changes = after
            .changes
            .iter()
            .map(|&(layer, cell, value)| json!([layer, place(cell), value.map(|value| text(layer, value))]));
        let cost = (after.cost.0 - before.cost.0).to_string();
        let frame = json!([
            after.label,
            cost,
            by.dx,
            by.dy,
            turn(after),
            line,
            arcs,
            Value::from_iter(added),
            Value::from_iter(changes)
        ]);
        steps.push(*numbers.entry(frame.to_string()).or_insert_with(|| {
            frames.push(frame);
            frames.len() - 1
        }));
    }
    let first = &trace.moments[0];
    let layers = trace.layers.iter().enumerate().map(|(at, layer)| {
        let cells = layer.cells.iter().map(|&(cell, value)| json!([place(cell), text(at, value)]));
        json!([looks::shape(trace, at), Value::from_iter(cells)])
    });
    let vars = trace.vars.iter().zip(&first.vars).map(|(name, value)| json!([name, value.to_string()]));
    let start = [first.pose.cell.col, first.pose.cell.row, turn(first) as i64];
    let total = trace.answer.steps.unwrap_or(steps.len() as u64);
    let origin = trace.has_agent.then_some(trace.origin);
    let headings = first.pose.heading.map(|_| Direction::NAMES);
    json!({ "origin": origin, "headings": headings, "start": start, "vars": Value::from_iter(vars), "layers": Value::from_iter(layers), "frames": frames, "steps": steps, "total": total, "bridges": looks::BRIDGES, "mostValues": MAX_SYMBOLS }).to_string()
}

//! Lists a run as text, with each action and the state after it.

use unicode_width::UnicodeWidthStr;

use crate::analysis::{Trace, TraceStep};
use crate::base::text::printable;

const MAX_CHANGES: usize = 6;

pub(super) fn steps(trace: &Trace) -> String {
    let mut lines = Vec::new();
    if trace.reached.is_some() || trace.answer.success().is_some() {
        lines.push("there is no path to trace".to_owned());
    } else {
        let width =
            trace.moments.iter().map(|moment| moment.label.width()).max().unwrap_or(0).clamp("(start)".len(), 60);
        for (step, moment) in trace.moments.iter().enumerate() {
            let label: &str = if step == 0 { "(start)" } else { &moment.label };
            let gap = " ".repeat(width.saturating_sub(label.width()));
            lines.push(format!("{step:>4}  {label}{gap}  {}", state(trace, moment)));
        }
    }
    if !trace.dead_end.is_empty() {
        lines.push("no action applies:".to_owned());
    }
    lines.extend(trace.dead_end.iter().map(|(label, why)| format!("  {label}: {why}")));
    lines.iter().map(|line| format!("{}\n", printable(line))).collect()
}

fn state(trace: &Trace, moment: &TraceStep) -> String {
    let mut parts = Vec::new();
    if trace.has_agent {
        parts.push(format!("at {}", moment.pose.shown(trace.origin)));
    }
    parts.extend(trace.vars.iter().zip(&moment.vars).map(|(name, value)| format!("{name} = {value}")));
    parts.push(format!("cost {}", moment.cost));
    for &(layer, cell, value) in moment.changes.iter().take(MAX_CHANGES) {
        let (layer, verb) = (&trace.layers[layer], if value.is_some() { "marked" } else { "cleared" });
        let label = value.and_then(|value| layer.label(value)).map_or_else(String::new, |label| format!(" = {label}"));
        parts.push(format!("{verb} {} at {}{label}", trace.classes[layer.class].0, cell.shown(trace.origin)));
    }
    if moment.changes.len() > MAX_CHANGES {
        parts.push("…".to_owned());
    }
    parts.join(", ")
}

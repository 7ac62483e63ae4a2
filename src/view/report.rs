//! The report: one page that works offline, whose size does not grow with the run.

use std::path::PathBuf;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::window::{Window, cut_short};
use super::{charts, svg};
use crate::batch::{Exhibit, Gallery, Job, Totals, Worker};
use crate::inspect::Trace;
use crate::results::{Layout, Summary};
use crate::rule::Mode;
use crate::text::{counted, grouped, printable};

const MOST_STEPS: usize = 1000;
const MOST_CELLS_ACROSS: usize = 101;
const MOST_RULES_DRAWN: usize = 4;
/// With these two, the page stays under 2 MB.
const GALLERY_BYTES: usize = 1_200_000;
const RULE_TEXT_BYTES: usize = 60_000;

/// Users' text, short enough for a page.
fn brief(text: &str, most: usize) -> String {
    let end = text.floor_char_boundary(most);
    format!("{}{}", &text[..end], if end < text.len() { "…" } else { "" })
}

pub(crate) fn report(job: &Job, layout: &Layout, Totals { summary, gallery }: &Totals, datasets: &[PathBuf]) -> String {
    let labels: Vec<_> = job.labels().iter().map(|label| brief(&printable(label), 80)).collect();
    let title = labels.join(" against ");
    let names: Vec<_> =
        datasets.iter().map(|path| path.file_name().unwrap_or(path.as_os_str()).to_string_lossy()).collect();
    let measure = |rule: usize| {
        if job.rules()[rule].mode == Mode::Reach && layout.plan_field.is_none() { "cells" } else { "cost" }
    };
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " – roomwalk" }
                style { (PreEscaped(svg::STYLE)) (PreEscaped(include_str!("report.css"))) }
            }
            body {
                h1 { (title) }
                p.muted { (counted(summary.rooms, "room")) " from " (brief(&names.join(", "), 300)) }
                @if let [rule] = job.rules()[..] { p { (brief(&rule.about, 1000)) } }
                @if labels.len() > 1 { p { "The rules differ on " strong { (counted(summary.differing, "room")) } "." } }
                @if summary.checked > 0 { p { (grouped(summary.checked - summary.missed)) " of " (grouped(summary.checked)) " were as expected." } }
                @if summary.written != summary.rooms { p { "Outcomes count every room; costs and the gallery, only the " (counted(summary.written, "room")) " that met the condition." } }

                h2 { "Outcomes" }
                .columns { @for (rule, label) in labels.iter().enumerate() { div { @if labels.len() > 1 { h3 { (label) } } (outcomes(summary, rule)) } } }

                h2 { @if measure(0) == "cost" { "Cost" } @else { "Cells reached" } }
                .columns {
                    @for (rule, counts) in gallery.spread.iter().enumerate().take(MOST_RULES_DRAWN) {
                        div { @if labels.len() > 1 { h3 { (labels[rule]) } } (charts::histogram(counts, measure(rule))) }
                    }
                    @for (pairs, label) in gallery.against_first.iter().zip(&labels[1..]).take(MOST_RULES_DRAWN - 1) {
                        div {
                            h3 { "Room by room" }
                            p.muted { "On the dashed line the two agree. Stronger colour is more rooms." }
                            (charts::heat_map(pairs, [&brief(&labels[0], 50), &brief(label, 50)]))
                        }
                    }
                }

                @if summary.unanswered > 0 {
                    h2 { "Errors, by cause" }
                    table #errors { @for cause in summary.ranked_causes() { tr { td.number { (grouped(cause.count)) " ×" } td { (brief(&cause.example, 400)) } } } }
                }
                (shelves(gallery, &mut Worker::new(job, layout), &labels))

                h2 { @if labels.len() > 1 { "The rules" } @else { "The rule" } }
                @for (rule, label) in job.rules().iter().zip(&labels) {
                    details open[labels.len() == 1] { summary { (label) } pre { (brief(&rule.source.text, RULE_TEXT_BYTES / labels.len())) } }
                }
                script { (PreEscaped(include_str!("report.js"))) }
            }
        }
    };
    page.into_string()
}

fn outcomes(summary: &Summary, rule: usize) -> Markup {
    html! {
        table.outcomes {
            @for (name, count) in summary.ranked_outcomes(rule).into_iter().take(20) {
                @let share = format!("{:.1}%", 100.0 * count as f64 / summary.rooms as f64);
                tr {
                    td.name { (brief(&name, 20)) }
                    td.number { (grouped(count)) }
                    td.number.muted { (share) }
                    td { .share.bad[name == "error" || name == "limit"] style={ "width:" (share) } {} }
                }
            }
        }
    }
}

fn shelves(gallery: &Gallery, worker: &mut Worker, labels: &[String]) -> Markup {
    let mut bytes_left = GALLERY_BYTES;
    let mut drawn: [Vec<Markup>; 4] = Default::default();
    // Each shelf gets its first room before any gets its second.
    for rank in 0..gallery.shelves.iter().map(Vec::len).max().unwrap_or(0) {
        for (shelf, drawn) in gallery.shelves.iter().zip(&mut drawn) {
            if let Some(card) =
                shelf.get(rank).map(|exhibit| card(exhibit, worker, labels)).filter(|card| card.0.len() <= bytes_left)
            {
                bytes_left -= card.0.len();
                drawn.push(card);
            }
        }
    }
    let key = [
        ("start", "start"),
        ("goal", "goal"),
        ("trail", "path, or cells reached"),
        ("wall", "wall"),
        ("mark", "what the rule moves or marks"),
    ];
    html! {
        @for (at, (title, cards)) in Gallery::SHELVES.iter().zip(&drawn).filter(|(_, cards)| !cards.is_empty()).enumerate() {
            h2 { (title) }
            @if at == 0 { p.muted { @for (colour, meaning) in key { span.key style={ "--dot:var(--" (colour) ")" } { (meaning) } " " } } }
            .gallery.paired[labels.len() > 1] { @for card in cards { (card) } }
        }
    }
}

fn card(exhibit: &Exhibit, worker: &mut Worker, labels: &[String]) -> Markup {
    html! {
        article {
            h3 { "Room " span.id { (brief(&printable(&exhibit.id), 200)) } }
            .runs {
                @for (rule, label) in labels.iter().enumerate().take(MOST_RULES_DRAWN) {
                    @match worker.trace(rule, &exhibit.record, &exhibit.folder, MOST_STEPS) {
                        Ok(trace) => (figure(&trace, (labels.len() > 1).then_some(label))),
                        Err(cause) => p.muted { (label) ": " (brief(&cause, 400)) },
                    }
                }
            }
        }
    }
}

fn figure(trace: &Trace, label: Option<&String>) -> Markup {
    let (answer, window, last) =
        (&trace.answer, Window::new(trace, MOST_CELLS_ACROSS, MOST_CELLS_ACROSS), trace.moments.len() - 1);
    let steps = answer.steps.zip(answer.cost).map(|(steps, cost)| format!(", {}, cost {cost}", counted(steps, "step")));
    let cells = answer.reached.map(|reached| format!(", {}", counted(reached.cells, "cell")));
    let caption = format!("{}{}", answer.outcome.name(), steps.or(cells).unwrap_or_default());
    html! {
        figure data-steps=[(last > 0).then(|| svg::steps(trace, &window))] {
            figcaption { @if let Some(label) = label { strong { (label) } br; } (caption) }
            (svg::room(trace, &window, &caption))
            @if last > 0 { input type="range" min="0" max=(last) value=(last) aria-label="step"; output {} }
            @for note in window.note.iter().chain(&cut_short(trace)).chain(&answer.error) { p.muted { (brief(note, 400)) } }
        }
    }
}

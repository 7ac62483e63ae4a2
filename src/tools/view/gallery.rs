//! Draws the report's example rooms, within the bytes that the page has left.

use std::collections::BTreeSet;

use maud::{Markup, PreEscaped, html};

use super::frames::frames;
use super::scene::Scene;
use super::svg::{key, room};
use crate::analysis::Trace;
use crate::base::text::{abridged, brief, counted, printable};
use crate::io::batch::{Category, ExampleRoom, Gallery, Worker};

const ROOMS_PER_CATEGORY: usize = 3;
/// Limits on the steps that a card shows. They are tried in order until the card fits.
const MAX_STEPS: [usize; 5] = [1_000_000, 100_000, 10_000, 1000, 0];
const MAX_ID_LENGTH: usize = 120;
const MAX_CELLS: usize = 1 << 24;
/// The bytes reserved for notes on what is left out.
const SPARE_BYTES: usize = 20_000;

/// Draws a card for each example room, by running the room again with tracing.
pub(super) struct ExampleRenderer<'a, 'j> {
    pub worker: Worker<'j>,
    pub labels: &'a [String],
    /// The name of the measure that ranks rooms under the first rule.
    pub measure: &'a str,
}

/// Formats a room's id. A shortened id may not be unique, so the room's position in the dataset follows it.
fn name(example: &ExampleRoom) -> Markup {
    let id = printable(&example.id);
    html! { span.id { (abridged(&id, MAX_ID_LENGTH)) } @if id.len() > MAX_ID_LENGTH { " (number " (example.position + 1) ")" } }
}

impl ExampleRenderer<'_, '_> {
    /// Draws each category of examples under its heading, in about `bytes` at most. No room is drawn twice.
    pub fn categories(&mut self, gallery: &Gallery, bytes: usize) -> Markup {
        let (mut shown, mut chosen, mut repeats) = (BTreeSet::new(), Vec::new(), Vec::new());
        for category in Category::ALL {
            let (mut new, mut again) = (Vec::new(), Vec::new());
            for example in gallery.shelf(category) {
                if new.len() == ROOMS_PER_CATEGORY {
                    break;
                }
                if shown.insert(example.position) {
                    new.push(example);
                } else {
                    again.push(name(example));
                }
            }
            chosen.push(new);
            repeats.push(again);
        }
        let (mut cards, mut bytes_left) = (Category::ALL.map(|_| Vec::new()), bytes.saturating_sub(SPARE_BYTES));
        // Each category gets its first room before any gets its second.
        for rank in 0..ROOMS_PER_CATEGORY {
            for (cards, rooms) in cards.iter_mut().zip(&chosen) {
                let Some(example) = rooms.get(rank) else { continue };
                let card = self.card(example, bytes_left);
                bytes_left = bytes_left.saturating_sub(card.0.len());
                cards.push(card);
            }
        }
        html! {
            @for ((category, cards), repeats) in Category::ALL.iter().zip(&cards).zip(&repeats).filter(|((_, cards), repeats)| cards.len() + repeats.len() > 0) {
                @let (title, meaning) = self.heading(*category);
                h2 { (title) }
                p.muted { (meaning) }
                @if !repeats.is_empty() { p.repeats { "These rank here too, and are drawn above: " @for (at, name) in repeats.iter().enumerate() { @if at > 0 { ", " } "room " (name) } "." } }
                .gallery.paired[self.labels.len() > 1] { @for card in cards { (card) } }
            }
        }
    }

    fn heading(&self, category: Category) -> (&'static str, String) {
        let (measure, is_comparison) = (self.measure, self.labels.len() > 1);
        let under = if is_comparison { format!(" under {}", self.labels[0]) } else { String::new() };
        let ranked = |end: &str| format!("The rooms with the {end} {measure}{under}.");
        match category {
            Category::Different => (
                "Most different",
                "First where the outcomes differ, and then by the gap between the answers.".to_owned(),
            ),
            Category::Short => (
                "Goal not reached",
                format!(
                    "The first rooms in which {} falls short.",
                    if is_comparison { "some rule" } else { "the run" }
                ),
            ),
            Category::Hardest => ("Hardest", ranked("greatest")),
            Category::Easiest => ("Easiest", ranked("least")),
        }
    }

    fn card(&mut self, example: &ExampleRoom, bytes: usize) -> Markup {
        let title = html! { h3 { "Room " (name(example)) } };
        let left_out = || html! { article { (title) p.muted.left-out { "It is left out, to keep this page under 2 MB. " code { "roomwalk show" } " draws it." } } };
        let Some(entry) = example.entry.as_ref().filter(|_| example.cells <= MAX_CELLS && bytes > 0) else {
            return left_out();
        };
        let mut traces: Vec<_> = (example.variants.iter())
            .map(|&variant| self.worker.trace(variant, &entry.at(example.position), Some(MAX_STEPS[0])))
            .collect();
        let card = |steps: usize| {
            for trace in traces.iter_mut().flatten() {
                trace.moments.truncate(steps + 1);
            }
            html! {
                article {
                    header { (title) .tools {
                        button.closer type="button" aria-label="Zoom in" { "+" }
                        button.farther type="button" aria-label="Zoom out" { "−" }
                        button.open type="button" { "Open large" }
                    } }
                    @if example.variants.len() < self.labels.len() { p.muted { "Under the first variant, and those with the least and the greatest answer." } }
                    .runs {
                        @for (trace, label) in traces.iter().zip(example.variants.iter().map(|&variant| &self.labels[variant])) {
                            @match trace {
                                Ok(trace) => (self.figure(trace, label)),
                                Err(cause) => p.muted { (label) ": " (brief(&cause.without_folders().to_string(), 400)) },
                            }
                        }
                    }
                }
            }
        };
        MAX_STEPS.into_iter().map(card).find(|card| card.0.len() <= bytes).unwrap_or_else(left_out)
    }

    fn figure(&self, trace: &Trace, label: &str) -> Markup {
        let (answer, last) = (&trace.answer, trace.moments.len() - 1);
        let scene = Scene::new(trace, Some(last).filter(|&last| last > 0), None).with_start_outlines();
        let mut parts = vec![answer.outcome.name().to_owned()];
        if let (Some(steps), Some(cost)) = (answer.steps, answer.cost) {
            parts.push(format!("{}, cost {cost}", counted(steps, "step")));
        }
        if let Some(success) = answer.success() {
            parts.push(format!("success {success}"));
            parts.extend(answer.cost.map(|cost| format!("expected cost {cost}")));
        }
        parts.extend(answer.reached.map(|reached| counted(reached.cells, "cell")));
        parts.extend(trace.reports.iter().zip(&answer.reports).map(|(name, value)| format!("{name} {value}")));
        let caption = brief(&parts.join(", "), 300);
        let is_cut = answer.steps > Some(last as u64);
        html! {
            figure {
                figcaption { @if self.labels.len() > 1 { strong { (label) } br; } (caption) }
                (room(&scene, &caption))
                @if last > 0 {
                    .steps {
                        button.previous type="button" aria-label="Previous step" { "‹" }
                        input type="range" min="0" max=(last) value=(last) aria-label="step" autocomplete="off";
                        button.next type="button" aria-label="Next step" { "›" }
                    }
                    output { (scene.note().unwrap_or_default()) }
                    // Every `<` is escaped, so that the data cannot close the script element.
                    script type="application/json" { (PreEscaped(frames(trace).replace('<', "\\u003c"))) }
                }
                p.key { (key(&scene)) }
                @if is_cut { p.muted.left-out { "Only the first " (counted(last as u64, "step")) " are drawn, to keep this page under 2 MB." } }
                @if let Some(error) = &answer.error { p.muted { (brief(&error.without_folders().to_string(), 400)) } }
            }
        }
    }
}

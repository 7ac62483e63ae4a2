//! The report: one page that works offline, whose size does not grow with the run.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::gallery::Curator;
use super::{charts, svg};
use crate::base::budget::Limits;
use crate::base::decimal::Decimal;
use crate::base::room_error::file_name;
use crate::base::text::{brief, counted, grouped, listed, printable, quoted};
use crate::io::batch::{Gallery, Job, Totals, Worker};
use crate::io::dataset::{ReadOptions, Sample};
use crate::io::results::{Layout, RowOptions, Summary, letter};
use crate::language::rule::Mode;

const MAX_BYTES: usize = 1_990_000;
const RULE_TEXT_BYTES: usize = 60_000;

/// A run that is over.
pub(crate) struct Ran<'a> {
    pub job: &'a Job,
    pub layout: &'a Layout,
    pub options: &'a RowOptions,
    pub sample: &'a Sample,
    pub shard: Option<(u64, u64)>,
    pub datasets: &'a [PathBuf],
}

impl Ran<'_> {
    /// Among several, each has its letter, as its columns do.
    fn labels(&self) -> Vec<String> {
        let labels = self.job.labels();
        let letter = |rule| if labels.len() > 1 { format!("{}: ", letter(rule)) } else { String::new() };
        labels.iter().enumerate().map(|(rule, label)| letter(rule) + &brief(&printable(label), 80)).collect()
    }

    fn counts_cells(&self, rule: usize) -> bool {
        self.job.rules()[rule].mode == Mode::Reach && self.layout.plan_field.is_none()
    }

    /// Each of a rule's params, as the rooms had it.
    fn params(&self, rule: usize) -> Vec<String> {
        let job_rule = &self.job.rules[rule];
        let params = job_rule.compiled.rule.params.iter().zip(&job_rule.overrides.params);
        params
            .map(|(param, given)| match given {
                Some(given) => format!("{} = {given} (set for this run)", param.name),
                None if self.job.finds(&param.name, self.sample) => {
                    format!("{} as each room says, or else {}", param.name, param.default)
                }
                None => format!("{} = {}", param.name, param.default),
            })
            .collect()
    }

    /// The other options that decide its numbers, as flags.
    fn flags(&self) -> Vec<String> {
        let (settings, options, usual) = (&self.job.settings, self.options, Limits::default());
        let limits = &settings.limits;
        let ReadOptions { columns, ignored, labels, origin, xy, size, map, cells, pad, encoding, .. } =
            &settings.reading;
        let flags = [
            ("shard", self.shard.map(|(index, count)| format!("{index}/{count}"))),
            ("where", options.condition.clone()),
            ("same-on", Some(options.same_on.join(",")).filter(|columns| !columns.is_empty())),
            ("replay", options.replay.clone()),
            ("illegal", settings.stays.then(|| "stay".to_owned())),
            ("start", settings.start.clone()),
            ("goal", settings.goal.clone()),
            ("heading", settings.heading.clone()),
            ("map", map.as_deref().map(file_name)),
            ("origin", origin.map(|origin| origin.to_string())),
            ("xy", (*xy == Some(true)).then(String::new)),
            ("yx", (*xy == Some(false)).then(String::new)),
            ("labels", labels.and_then(|labels| labels.to_possible_value()).map(|value| value.get_name().to_owned())),
            ("ignore", Some(ignored.join(",")).filter(|fields| !fields.is_empty())),
            ("size", size.map(|size| format!("{}x{}", size.rows, size.cols))),
            ("cells", cells.and_then(|cells| cells.to_possible_value()).map(|value| value.get_name().to_owned())),
            ("pad", pad.clone()),
            ("encoding", encoding.map(|encoding| encoding.name().to_owned())),
            ("tolerance", (options.tolerance != Decimal::ZERO).then(|| options.tolerance.to_string())),
            ("max-steps", (limits.steps != usual.steps).then(|| limits.steps.to_string())),
            ("max-memory", (limits.memory != usual.memory).then(|| limits.memory.to_string())),
            ("timeout", limits.time.map(|time| time.as_secs_f64().to_string())),
        ];
        let pairs = [("tile", &settings.tiles), ("column", columns), ("expect", &options.expect)];
        let pairs = pairs
            .into_iter()
            .flat_map(|(flag, pairs)| pairs.iter().map(move |(name, value)| (flag, Some(format!("{name}={value}")))));
        flags.into_iter().chain(pairs).filter_map(|(flag, value)| Some(format!("--{flag} {}", value?))).collect()
    }
}

pub(crate) fn report(ran: &Ran, totals: &Totals) -> String {
    let labels = &ran.labels();
    let without_gallery = page(ran, totals, labels, html! {}).len();
    let measure = if ran.counts_cells(0) { "number of cells reached" } else { "cost" };
    let mut curator = Curator { worker: Worker::new(ran.job, ran.layout), labels, measure };
    page(ran, totals, labels, curator.shelves(&totals.gallery, MAX_BYTES.saturating_sub(without_gallery)))
}

fn page(ran: &Ran, Totals { summary, gallery }: &Totals, labels: &[String], shelves: Markup) -> String {
    let (title, is_comparison) = (brief(&ran.job.labels().join(" against "), 200), labels.len() > 1);
    let names: Vec<_> = ran.datasets.iter().map(|path| file_name(path)).collect();
    let page = html! {
        (DOCTYPE)
        html.roomwalk lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (printable(&title)) " – roomwalk" }
                style { (PreEscaped(svg::STYLE)) (PreEscaped(include_str!("report.css"))) }
            }
            body {
                h1 { (printable(&title)) }
                p.muted { (counted(summary.rooms, "room")) " from " (brief(&names.join(", "), 300)) }
                @if let [rule] = ran.job.rules()[..] { p { (brief(&rule.about, 1000)) } }
                (what_ran(ran, labels))
                @if is_comparison { p { "The rules differ on " strong { (counted(summary.differing, "room")) } "." } }
                @if summary.checked > 0 { p { (grouped(summary.checked - summary.missed)) " of " (grouped(summary.checked)) " were as expected." } }
                @if summary.written != summary.rooms { p { "Outcomes count every room; charts and pictures, only the " (counted(summary.written, "room")) " that met the condition." } }

                h2 { "Outcomes" }
                .columns { @for (rule, label) in labels.iter().enumerate() { div { @if is_comparison { h3 { (label) } } (outcomes(summary, rule)) } } }
                (spreads(ran, gallery, labels, false))
                (spreads(ran, gallery, labels, true))
                @if summary.unanswered > 0 { h2 { "Errors, by cause" } (errors(summary, labels)) }
                (shelves)

                h2 { @if is_comparison { "The rules" } @else { "The rule" } }
                @for (rule, label) in ran.job.rules().iter().zip(labels) {
                    details open[!is_comparison] {
                        summary { (label) ", from " (brief(&file_name(Path::new(&rule.source.file)), 100)) }
                        @if !rule.params.is_empty() { p.muted { "Its params here are the defaults; those that ran are at the top of the page." } }
                        pre { (brief(&rule.source.text, RULE_TEXT_BYTES / labels.len())) }
                    }
                }
                script { (PreEscaped(include_str!("report.js"))) }
            }
        }
    };
    page.into_string()
}

fn what_ran(ran: &Ran, labels: &[String]) -> Markup {
    html! {
        ul #ran {
            @for (params, label) in labels.iter().enumerate().map(|(rule, label)| (ran.params(rule), label)).filter(|(params, _)| !params.is_empty()) {
                li { @if labels.len() > 1 { (label) ", with " } @else { "With " } (brief(&params.join("; "), 1000)) }
            }
            @for flag in ran.flags().iter().take(50) { li { code { (brief(&printable(flag), 500)) } } }
        }
    }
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

/// The charts of the rules whose answers are numbers of cells, or of those whose answers are costs.
fn spreads(ran: &Ran, gallery: &Gallery, labels: &[String], of_cells: bool) -> Markup {
    let (title, measure) = if of_cells { ("Cells reached", "cells") } else { ("Cost", "cost") };
    let rules: Vec<_> = (0..gallery.spreads.len()).filter(|&rule| ran.counts_cells(rule) == of_cells).collect();
    let histograms =
        charts::histograms(&rules.iter().map(|&rule| &gallery.spreads[rule].counts).collect::<Vec<_>>(), measure);
    html! {
        @if !rules.is_empty() {
            h2 { (title) }
            .columns.charts {
                @for (&rule, histogram) in rules.iter().zip(histograms) {
                    @let spread = &gallery.spreads[rule];
                    div {
                        @if labels.len() > 1 { h3 { (labels[rule]) } }
                        @if !spread.outcomes.is_empty() { p.muted { (counted(spread.counts.values().sum(), "room")) " that ended in " (brief(&listed(&spread.outcomes), 200)) } }
                        (histogram)
                    }
                }
                @for &rule in rules.iter().filter(|&&rule| rule > 0 && rules[0] == 0) {
                    div { h3 { "Room by room: " (labels[rule]) } (charts::heat_map(&gallery.spreads[rule].against_first, measure, [letter(0), letter(rule)])) }
                }
            }
        }
    }
}

fn errors(summary: &Summary, labels: &[String]) -> Markup {
    html! {
        table #errors {
            @for cause in summary.ranked_causes() {
                tr {
                    td.number { (grouped(cause.count)) " ×" }
                    td {
                        @if labels.len() > 1 { strong { (brief(&cause.rules.iter().map(|&rule| &*labels[rule]).collect::<Vec<_>>().join(", "), 200)) } br; }
                        (brief(&cause.example.without_folders().to_string(), 400)) " (room " (quoted(&cause.id)) ")"
                        @if cause.subjects.len() > 1 { br; span.muted { "Among them: " (brief(&listed(cause.subjects.iter().filter_map(|subject| cause.example.clone().about(subject).without_folders().subject)), 300)) } }
                    }
                }
            }
        }
    }
}

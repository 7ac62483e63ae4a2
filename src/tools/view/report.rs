//! The report: one page that works offline, whose size does not grow with the run.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::gallery::ExampleRenderer;
use super::lead::SummarySection;
use super::{charts, svg};
use crate::base::budget::Limits;
use crate::base::decimal::Decimal;
use crate::base::room_error::file_name;
use crate::base::text::{abridged, brief, counted, grouped, listed, percent, printable, quoted_id};
use crate::io::batch::{Gallery, Job, MAX_DRAWN, Totals, Worker};
use crate::io::dataset::{ReadOptions, Sample};
use crate::io::results::{ResultLayout, RowOptions, Summary, SummaryTable, letter};
use crate::language::room::field_key;
use crate::language::rule::Mode;

const MAX_BYTES: usize = 1_990_000;
const MAX_RULES: usize = 50;
const RULE_TEXT_BYTES: usize = 60_000;

/// A finished run, with the options that the report describes.
pub(crate) struct FinishedRun<'a> {
    pub job: &'a Job,
    pub layout: &'a ResultLayout,
    pub options: &'a RowOptions,
    pub sample: &'a Sample,
    pub shard: Option<(u64, u64)>,
    pub datasets: &'a [PathBuf],
}

impl FinishedRun<'_> {
    /// Returns the label of each variant. It starts with a letter if columns or charts refer to the variant by one.
    fn labels(&self) -> Vec<String> {
        let count = self.job.variants.all.len();
        let has_letters = self.layout.is_wide || (2..=MAX_DRAWN).contains(&count);
        let lead = |variant| if has_letters { format!("{}: ", letter(variant)) } else { String::new() };
        (0..count).map(|variant| lead(variant) + &abridged(&printable(&self.job.variant_label(variant)), 120)).collect()
    }

    /// Returns the label of each rule.
    fn rule_labels(&self) -> Vec<String> {
        if self.job.variants.params.is_empty() {
            self.labels()
        } else {
            self.job.labels().iter().map(|label| abridged(&printable(label), 120)).collect()
        }
    }

    /// Returns the name of the column that is charted for a variant.
    fn measure(&self, variant: usize) -> &'static str {
        let rule = self.job.rules()[self.layout.rule_of[variant]];
        if rule.has_chance {
            "success"
        } else if rule.mode == Mode::Reach && self.layout.plan_field.is_none() {
            "cells"
        } else {
            "cost"
        }
    }

    /// Describes the value that each of a rule's params had in this run.
    fn params(&self, rule: usize) -> Vec<String> {
        let variant = self.job.variants.all.iter().find(|variant| variant.rule == rule).expect("a rule has a variant");
        let params = self.job.rules()[rule].params.iter().zip(&variant.overrides.params);
        let swept = |name: &str| self.job.settings.sweeps.iter().find(|(swept, _)| field_key(swept) == field_key(name));
        params
            .map(|(param, given)| match (swept(&param.name), given) {
                (Some((_, values)), _) => {
                    format!("{} swept over {}", param.name, abridged(&listed_plainly(values), 100))
                }
                (_, Some(given)) => format!("{} = {given} (set for this run)", param.name),
                _ if self.job.finds(&param.name, self.sample) => {
                    format!("{} as each room says, or else {}", param.name, param.default)
                }
                _ => format!("{} = {}", param.name, param.default),
            })
            .collect()
    }

    /// Lists the other options that affect the results, spelt as command-line flags.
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
            ("extract", settings.extract.clone()),
            ("any", settings.any.then(|| "(so costs may not be the least)".to_owned())),
            ("illegal", settings.stays.then(|| "stay".to_owned())),
            ("start", settings.start.clone()),
            ("goal", settings.goal.clone()),
            ("heading", settings.heading.clone()),
            ("unknown", settings.unknown.clone()),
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

fn listed_plainly(values: &[String]) -> String {
    values.join(if values.iter().any(|value| value.contains(',')) { " / " } else { ", " })
}

pub(crate) fn report(run: &FinishedRun, totals: &Totals, table: &SummaryTable) -> String {
    let lead = SummarySection { job: run.job, table }.markup();
    let without_gallery = page(run, totals, &lead, html! {}).len();
    let measure = match run.measure(0) {
        "success" => "risk of failing, and then expected cost",
        "cells" => "number of cells reached",
        cost => cost,
    };
    let mut renderer = ExampleRenderer { worker: Worker::new(run.job, run.layout), labels: &run.labels(), measure };
    page(run, totals, &lead, renderer.categories(&totals.gallery, MAX_BYTES.saturating_sub(without_gallery)))
}

fn page(run: &FinishedRun, Totals { summary, gallery, .. }: &Totals, lead: &Markup, examples: Markup) -> String {
    let (labels, variants) = (&run.rule_labels(), &run.labels());
    let (title, is_comparison) = (brief(&run.job.labels().join(" against "), 200), labels.len() > 1);
    let listed_rules = &labels[..labels.len().min(MAX_RULES)];
    let names: Vec<_> = run.datasets.iter().map(|path| file_name(path)).collect();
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
                @if let [rule] = run.job.rules()[..] { p { (brief(&rule.about, 1000)) } }
                (lead)

                h2 { "What ran" }
                (what_ran(run, listed_rules))
                @if listed_rules.len() < labels.len() { p.muted { "From here on, only the first " (MAX_RULES) " rules are listed." } }
                @if variants.len() > 1 { p { @if variants.len() > labels.len() { "The variants" } @else { "The rules" } " differ on " strong { (counted(summary.differing, "room")) } "." } }
                @if summary.checked > 0 { p { (grouped(summary.checked - summary.missed)) " of " (grouped(summary.checked)) " were as expected." } }
                @if gallery.rooms != summary.rooms { p { "The summary and the outcomes count every room; the charts and pictures below, only the " (counted(gallery.rooms, "room")) " that met the condition." } }

                h2 { "Outcomes" }
                .columns { @for (rule, label) in listed_rules.iter().enumerate() { div { @if is_comparison { h3 { (label) } } (outcomes(summary, rule)) } } }
                @if variants.len() > labels.len() { p.muted { "A room counts once for each variant of a rule." } }
                (spreads(run, gallery, variants, "Success", "success"))
                (spreads(run, gallery, variants, "Cost", "cost"))
                (spreads(run, gallery, variants, "Cells reached", "cells"))
                @if summary.unanswered > 0 { h2 { "Errors, by cause" } (errors(summary, labels)) }
                (examples)

                h2 { @if is_comparison { "The rules" } @else { "The rule" } }
                @for (rule, label) in run.job.rules().iter().zip(listed_rules) {
                    details open[!is_comparison] {
                        summary { (label) ", from " (brief(&file_name(Path::new(&rule.source.file)), 100)) }
                        @if !rule.params.is_empty() { p.muted { "Its params here are the defaults; those that ran are under “What ran”." } }
                        pre { (brief(&rule.source.text, RULE_TEXT_BYTES / listed_rules.len())) }
                    }
                }
                script { (PreEscaped(include_str!("report.js"))) }
            }
        }
    };
    page.into_string()
}

fn what_ran(run: &FinishedRun, labels: &[String]) -> Markup {
    html! {
        ul #ran {
            @for (params, label) in labels.iter().enumerate().map(|(rule, label)| (run.params(rule), label)).filter(|(params, _)| !params.is_empty()) {
                li { @if labels.len() > 1 { (label) ", with " } @else { "With " } (brief(&params.join("; "), 1000)) }
            }
            @for flag in run.flags().iter().take(50) { li { code { (brief(&printable(flag), 500)) } } }
        }
    }
}

fn outcomes(summary: &Summary, rule: usize) -> Markup {
    let counts = summary.ranked_outcomes(rule);
    let total = counts.iter().map(|(_, count)| count).sum();
    html! {
        table.outcomes {
            @for (name, count) in counts.into_iter().take(20) {
                tr {
                    td.name { (brief(&name, 20)) }
                    td.number { (grouped(count)) }
                    td.number.muted { (percent(count, total)) }
                    td { .share.bad[name == "error" || name == "limit"] style=(format!("width:{:.1}%", 100.0 * count as f64 / total as f64)) {} }
                }
            }
        }
    }
}

/// Draws the histograms and room-by-room comparisons of the variants that have this measure.
fn spreads(run: &FinishedRun, gallery: &Gallery, labels: &[String], title: &str, measure: &str) -> Markup {
    let rules: Vec<_> = (0..gallery.spreads.len()).filter(|&rule| run.measure(rule) == measure).collect();
    let (histograms, are_shared) =
        charts::histograms(&rules.iter().map(|&rule| &gallery.spreads[rule].counts).collect::<Vec<_>>(), measure);
    html! {
        @if !rules.is_empty() {
            h2 { (title) }
            @if !are_shared { p.muted { "These lie far apart, so each chart has axes of its own." } }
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
                        (brief(&cause.example.without_folders().to_string(), 400)) " (room " (quoted_id(&cause.id)) ")"
                        @if cause.subjects.len() > 1 { br; span.muted { "Among them: " (brief(&listed(cause.subjects.iter().filter_map(|subject| cause.example.clone().about(subject).without_folders().subject)), 300)) } }
                    }
                }
            }
        }
    }
}

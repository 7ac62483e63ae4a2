//! The report's first section: the charts that show which variant is best, and the summary table.

use maud::{Markup, html};

use super::line_chart::{Point, XAxis, YAxis, line_chart};
use super::standings::{Standings, rounded, shown, solved_name};
use crate::base::decimal::Decimal;
use crate::base::text::{brief, counted, grouped, percent};
use crate::io::batch::Job;
use crate::io::results::{SummaryLine, SummaryTable};

/// These limits keep the page small and the charts legible.
const MAX_ROWS: usize = 200;
const MAX_PANELS: usize = 12;
const MAX_LINES: usize = 8;
const MAX_BARS: usize = 30;
const MAX_CHARTS: usize = 3;
const MAX_DOTS: usize = 500;

pub(super) struct SummarySection<'a> {
    pub job: &'a Job,
    pub table: &'a SummaryTable<'a>,
}

impl SummarySection<'_> {
    pub fn markup(&self) -> Markup {
        let Self { job, table } = *self;
        let standings = Standings::new(job, table, MAX_ROWS, true);
        let has_chart = job.variants.all.len() > 1 && table.lines.iter().any(|line| line.mean.is_some());
        let mut params = job.variants.params.iter().enumerate().take(MAX_CHARTS);
        html! {
            h2 { "Summary" }
            p.muted { @for note in standings.notes(job, table) { (note[..1].to_uppercase()) (note[1..]) ". " } }
            @if has_chart {
                @match params.next() {
                    Some((param, _)) => (self.against(param)),
                    None => (self.panels(|lines| self.bars(lines))),
                }
                @for (param, name) in params { details { summary { "The same against " (shown(name)) } (self.against(param)) } }
                @if table.groups.len() > MAX_PANELS { p.muted { "The chart has the first " (MAX_PANELS) " of " (counted(table.groups.len() as u64, "group")) "." } }
            }
            (self.table(&standings))
        }
    }

    fn table(&self, Standings { columns, labels, lines }: &Standings) -> Markup {
        let is_best = |line: &SummaryLine| {
            let rivals = self.table.by_group().nth(line.group).unwrap_or_default();
            let mean = |line: &SummaryLine| self.table.standing(line).0;
            rivals.len() > 1 && line.shared > 0 && rivals.iter().all(|rival| mean(rival) >= mean(line))
        };
        html! {
            .scrolled tabindex="0" { table #summary {
                tr { @for (at, (name, _)) in columns.iter().enumerate() { th.number[at >= *labels] { (name) } } }
                @for (row, line) in lines.iter().enumerate() {
                    tr.opens[row == 0 || lines[row - 1].group != line.group] {
                        @for (at, (name, cells)) in columns.iter().enumerate() {
                            td.number[at >= *labels].best[at >= *labels && name == "shared_mean" && is_best(line)] { (cells[row]) }
                        }
                    }
                }
            } }
        }
    }

    /// Draws a panel for each group of rooms.
    fn panels(&self, draw: impl Fn(&[SummaryLine]) -> Markup) -> Markup {
        let title = |group: usize| {
            let fields = self.table.study.by().zip(&self.table.groups[group]);
            fields
                .map(|(name, field)| format!("{} = {}", shown(name), shown(&field.text)))
                .collect::<Vec<_>>()
                .join(", ")
        };
        html! {
            .panels { @for (group, lines) in self.table.by_group().enumerate().take(MAX_PANELS) {
                section {
                    @if self.table.study.by().count() > 0 { h3 { (brief(&title(group), 200)) } }
                    @match lines[0].shared {
                        0 => p.warning { "No room has a value under every variant, so each mean is over other rooms, and they cannot be compared fairly." },
                        shared => p.muted { "The mean is over " (counted(shared, "shared room")) ", of " (grouped(lines[0].rooms)) "." },
                    }
                    (draw(lines))
                }
            } }
        }
    }

    fn measure(&self) -> String {
        format!("mean {}", brief(&shown(self.table.study.measure_name().unwrap_or_default()), 18))
    }

    /// Draws a bar for each variant. It is used when no param is swept, so that a line chart would have no horizontal
    /// axis.
    fn bars(&self, lines: &[SummaryLine]) -> Markup {
        let longest = lines.iter().filter_map(mean).map(|mean| mean.to_f64().abs()).fold(f64::MIN_POSITIVE, f64::max);
        let bar = |share: f64| html! { .share style=(format!("width:{:.1}%", 100.0 * share)) {} };
        let mut ranked: Vec<_> = lines.iter().collect();
        ranked.sort_by_key(|line| self.table.standing(line));
        html! {
            table.bars {
                tr { th {} th { (self.measure()) } th { (solved_name(self.table)) } }
                @for line in ranked.iter().take(MAX_BARS) { tr {
                    td { (shown(&self.job.variant_label(line.variant))) }
                    td { (rounded(mean(line))) (bar(mean(line).map_or(0.0, |mean| mean.to_f64().abs() / longest))) }
                    td { (percent(line.solved, line.rooms)) (bar(line.solved as f64 / line.rooms as f64)) }
                } }
            }
            @if lines.len() > MAX_BARS { p.muted { "These are the best " (MAX_BARS) " of " (lines.len()) "." } }
        }
    }

    /// Plots the measure and the share of rooms solved against one swept param.
    fn against(&self, param: usize) -> Markup {
        let variants = &self.job.variants;
        let (series, all) = self.series(param);
        let across = XAxis::new(&variants.params[param], variants.all.iter().map(|variant| variant.value(param)));
        let points: usize = series.iter().map(|(_, members)| members.len()).sum();
        let with_dots = 2 * points * self.table.groups.len().min(MAX_PANELS) <= MAX_DOTS;
        let draw = |lines: &[SummaryLine], up: YAxis, figure: &dyn Fn(&SummaryLine) -> (Option<Decimal>, String)| {
            let (YAxis::Number(name) | YAxis::Percent(name)) = up;
            let point = |&variant: &usize| {
                let (value, text) = figure(&lines[variant]);
                let title = format!("{}: {name} {text}", shown(&self.job.variant_label(variant)));
                Point { at: variants.all[variant].value(param), value, title }
            };
            let lines: Vec<_> = series.iter().map(|(_, members)| members.iter().map(point).collect()).collect();
            html! { div { (line_chart(&across, up, &lines, with_dots)) } }
        };
        let solved = |line: &SummaryLine| {
            let share = Decimal::from(100).times(line.solved).0 / i128::from(line.rooms.max(1));
            (Some(Decimal(share)), percent(line.solved, line.rooms))
        };
        let lacks_param = |members: &[usize]| variants.all[members[0]].swept[param].is_none();
        html! {
            p.legend {
                @for (colour, (label, members)) in series.iter().enumerate() {
                    span { svg class={ "line s" (colour) } viewBox="0 0 24 8" stroke-width="3" aria-hidden="true" { path.dashed[lacks_param(members)] d="M1 4h22" {} } (shown(label)) } " "
                }
            }
            @if series.iter().any(|(_, members)| lacks_param(members)) { p.muted { "A dashed line is a rule that has no " (shown(&variants.params[param])) "." } }
            @if series.len() < all { p.muted { "These are the best " (series.len()) " of " (counted(all as u64, "line")) "." } }
            (self.panels(|lines| html! { .pair {
                (draw(lines, YAxis::Number(&self.measure()), &|line| (mean(line), rounded(mean(line)))))
                (draw(lines, YAxis::Percent(solved_name(self.table)), &solved))
            } }))
        }
    }

    /// Returns the lines to draw, each with its label and its variants, and the total number of lines. A line is a rule
    /// with one value of each other swept param. If there are too many, each rule's best is taken before any rule's
    /// second.
    fn series(&self, param: usize) -> (Vec<(String, Vec<usize>)>, usize) {
        let variants = &self.job.variants;
        let mut by_label = std::collections::BTreeMap::<_, Vec<usize>>::new();
        for (at, variant) in variants.all.iter().enumerate() {
            by_label.entry((variant.rule, variants.describe(at, Some(param)))).or_default().push(at);
        }
        let mut all: Vec<_> = by_label.into_iter().collect();
        let count = all.len();
        // Lines are ranked by the sum, over the groups, of the standing of their best variant.
        all.sort_by_cached_key(|(_, members)| {
            let best =
                |lines: &[SummaryLine]| members.iter().map(|&variant| self.table.standing(&lines[variant])).min();
            let bests = self.table.by_group().take(MAX_PANELS).filter_map(best);
            bests.fold((0i128, 0), |(means, losses), (mean, wins)| {
                (means.saturating_add(mean.unwrap_or(0)), losses - i128::from(wins.0))
            })
        });
        let (mut taken, mut ranked) = (vec![0; variants.rules.len()], Vec::new());
        for ((rule, others), members) in all {
            taken[rule] += 1;
            ranked.push((taken[rule], self.job.rules[rule].label.clone() + &others, members));
        }
        ranked.sort_by_key(|(rank, ..)| *rank);
        ranked.truncate(MAX_LINES);
        ranked.sort_by_key(|(.., members)| members[0]);
        (ranked.into_iter().map(|(_, label, members)| (label, members)).collect(), count)
    }
}

/// Returns the mean over the rooms that all variants share, or if there is none, over the variant's own rooms.
fn mean(line: &SummaryLine) -> Option<Decimal> {
    line.shared_mean.or(line.mean)
}

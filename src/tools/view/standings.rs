//! Formats the summary table for people to read, both in the report and in a terminal.

use unicode_width::UnicodeWidthStr;

use crate::base::decimal::Decimal;
use crate::base::text::{abridged, counted, grouped, percent, printable};
use crate::io::batch::Job;
use crate::io::results::{SummaryLine, SummaryTable};

const TERMINAL_LINES: usize = 30;
const MAX_TEXT_LENGTH: usize = 48;

/// The best lines of the summary table, formatted as text.
pub(super) struct Standings<'a> {
    /// Each column's name, and its text in each line.
    pub columns: Vec<(String, Vec<String>)>,
    /// The number of leading columns that identify a line. The rest are figures.
    pub labels: usize,
    pub lines: Vec<&'a SummaryLine>,
}

pub(super) fn shown(text: &str) -> String {
    printable(&abridged(text, MAX_TEXT_LENGTH)).into_owned()
}

/// Formats a number to two decimal places, or in full if it is nonzero and lies between -1 and 1.
pub(super) fn rounded(number: Option<Decimal>) -> String {
    match number {
        None => "–".to_owned(),
        Some(number) if number.to_f64().abs() < 1.0 && number != Decimal::ZERO => number.to_string(),
        Some(Decimal(billionths)) => {
            let hundredths = (billionths.unsigned_abs() + 5_000_000) / 10_000_000;
            format!("{}{}.{:02}", if billionths < 0 { "-" } else { "" }, hundredths / 100, hundredths % 100)
        }
    }
}

pub(super) fn solved_name(table: &SummaryTable) -> &'static str {
    if table.study.has_goals() { "solved" } else { "with a value" }
}

impl<'a> Standings<'a> {
    /// Formats the table's best lines. When variants are compared, the mean, p95 and maximum over each variant's own
    /// rooms are included only if `is_whole` is set.
    pub fn new(job: &Job, table: &'a SummaryTable, max_lines: usize, is_whole: bool) -> Self {
        let (lines, variants, mut columns) = (table.best_lines(max_lines), &job.variants, Vec::new());
        let mut add = |name: &str, text: &dyn Fn(&SummaryLine) -> String| {
            columns.push((shown(name), lines.iter().map(|line| shown(&text(line))).collect()));
        };
        for (at, name) in table.study.by().enumerate() {
            add(name, &|line| table.groups[line.group][at].text.to_string());
        }
        add("rule", &|line| job.rules[variants.all[line.variant].rule].label.clone());
        for (at, name) in variants.params.iter().enumerate() {
            add(name, &|line| variants.all[line.variant].value(at).to_string());
        }
        let labels = table.study.by().count() + 1 + variants.params.len();
        let plain = |number: Option<Decimal>| {
            number.and_then(Decimal::to_whole).map_or_else(|| rounded(number), |whole| whole.to_string())
        };
        let (has_measure, has_rivals) = (table.study.measure_name().is_some(), variants.all.len() > 1);
        add("rooms", &|line| grouped(line.rooms));
        if has_measure || table.study.has_goals() {
            add(solved_name(table), &|line| percent(line.solved, line.rooms));
        }
        if has_measure && has_rivals {
            add("shared", &|line| grouped(line.shared));
            add("shared_mean", &|line| rounded(line.shared_mean));
            add("wins", &|line| grouped(line.wins));
        }
        if has_measure && (is_whole || !has_rivals) {
            add("mean", &|line| rounded(line.mean));
            add("median", &|line| plain(line.median));
            add("p95", &|line| plain(line.p95));
            add("max", &|line| plain(line.max));
        } else if has_measure {
            add("median", &|line| plain(line.median));
        }
        Self { columns, labels, lines }
    }

    /// Returns the notes that explain the table, as sentences without their capitals and full stops.
    pub fn notes(&self, job: &Job, table: &SummaryTable) -> Vec<String> {
        let mut notes = vec![table.study.describe_measure()];
        let is_compared = table.study.measure_name().is_some() && job.variants.all.len() > 1;
        if table.study.measure_name().is_some() && table.lines.iter().all(|line| line.mean.is_none()) {
            notes.push("no room has a value of it; --minimize or --maximize gives another measure".to_owned());
        } else if is_compared {
            let fair = "compare by shared_mean: the shared rooms are those where every variant has a value";
            notes.push(fair.to_owned());
            if table.lines.iter().any(|line| line.shared == 0) {
                notes.push(
                    "where no room is shared, compare by wins, or leave out the variants that solve least".to_owned(),
                );
            }
        }
        if self.lines.len() < table.lines.len() {
            let (shown, all) = (self.lines.len(), counted(table.lines.len() as u64, "row"));
            notes.push(format!("these are the best of each group, {shown} of {all}; --summary writes them all"));
        }
        notes
    }
}

/// Formats the short form of the table, for a terminal.
pub(crate) fn standings(job: &Job, table: &SummaryTable) -> String {
    let standings = Standings::new(job, table, TERMINAL_LINES, false);
    let mut lines = vec![String::new(); 1 + standings.lines.len()];
    for (at, (name, cells)) in standings.columns.iter().enumerate() {
        let cells = || [name].into_iter().chain(cells);
        let width = cells().map(|cell| cell.width()).max().unwrap_or(0);
        for (line, cell) in lines.iter_mut().zip(cells()) {
            let gap = " ".repeat(width - cell.width());
            *line += &if at < standings.labels { format!("  {cell}{gap}") } else { format!("  {gap}{cell}") };
        }
    }
    lines.extend(standings.notes(job, table).iter().map(|note| format!("  {note}")));
    lines.join("\n")
}

//! The counts of a run, gathered piece by piece in input order, and the lines that say them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::columns::{letter, prefix};
use super::layout::Layout;
use super::row::Row;
use crate::base::answer::Answer;
use crate::base::decimal::Decimal;
use crate::base::kernel_name::Kernel;
use crate::base::room_error::RoomError;
use crate::base::text::{counted, grouped, printable, quoted};

const MAX_CAUSES: usize = 100;
const MAX_SUBJECTS: usize = 12;
const MAX_SHOWN: usize = 5;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Summary {
    pub rooms: u64,
    /// Rows.
    pub written: u64,
    states: u64,
    /// For each rule, each outcome and how often.
    pub outcomes: Vec<Vec<(String, u64)>>,
    /// Answers that are `error` or `limit`. Those of one room with one message count once.
    pub unanswered: u64,
    pub causes: Vec<Cause>,
    /// Answers from another kernel than the one that was asked for by name.
    pub declined: u64,
    pub checked: u64,
    pub missed: u64,
    first_misses: Vec<String>,
    /// Each `--expect`, by its place, whose field has had a value.
    filled_expectations: BTreeSet<usize>,
    pub differing: u64,
    /// The size of the difference, and the room's id.
    pub most_different: Vec<(Decimal, String)>,
}

/// The errors of one kind that the same rules had.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Cause {
    pub count: u64,
    /// The first of them, and the id of its room.
    pub example: RoomError,
    pub id: String,
    pub rules: BTreeSet<usize>,
    /// Some of the different things that they are about, such as symbols.
    pub subjects: BTreeSet<String>,
}

/// How far apart the rules' answers are: by cost or cells, and above all where only some have one.
pub(crate) fn difference(answers: &[Answer]) -> Decimal {
    let measures = answers.iter().filter_map(Answer::measure);
    let (least, most) = (measures.clone().min().unwrap_or_default(), measures.max().unwrap_or_default());
    let outcomes_differ = answers.windows(2).any(|pair| pair[0].outcome != pair[1].outcome);
    if outcomes_differ { most.plus(i64::MAX.into()) } else { Decimal(most.0 - least.0) }
}

fn add_count(counts: &mut Vec<(String, u64)>, name: &str, count: u64) {
    match counts.iter_mut().find(|(known, _)| known == name) {
        Some((_, total)) => *total += count,
        None => counts.push((name.to_owned(), count)),
    }
}

impl Summary {
    pub fn add(&mut self, layout: &Layout, row: &Row, is_written: bool) {
        let misses = layout.misses(row);
        self.rooms += 1;
        self.written += u64::from(is_written);
        self.outcomes.resize_with(row.answers.len(), Vec::new);
        row.answers
            .iter()
            .zip(&mut self.outcomes)
            .for_each(|(answer, counts)| add_count(counts, answer.outcome.name(), 1));
        self.checked += u64::from(misses.is_some());
        if let Some(misses) = misses.filter(|misses| !misses.is_empty()) {
            self.missed += 1;
            self.first_misses.extend(
                (self.first_misses.len() < MAX_SHOWN)
                    .then(|| format!("room {}: {}", quoted(&row.id().to_string()), misses.join("; "))),
            );
        }
        let filled = (0..layout.expected_fields.len()).filter(|&nth| layout.has_expectation(row, nth));
        self.filled_expectations.extend(filled);
        self.add_failures(row);
        if layout.is_same(row) == Some(false) {
            self.differing += 1;
            self.add_difference(difference(row.answers), || row.id().to_string());
        }
    }

    pub fn add_state(&mut self, is_written: bool) {
        self.states += 1;
        self.written += u64::from(is_written);
    }

    pub fn add_declined(&mut self, row: &Row, asked: Kernel) {
        let by_others = row.answers.iter().filter(|answer| answer.kernel.is_some_and(|kernel| kernel != asked));
        self.declined += by_others.count() as u64;
    }

    /// Counts the room's errors and limits. One that several rules have counts once.
    fn add_failures(&mut self, row: &Row) {
        let failures = || row.answers.iter().enumerate().filter_map(|(rule, answer)| Some((rule, answer.failure()?)));
        for (rule, error) in failures() {
            let rules: BTreeSet<_> = failures().filter(|(_, other)| *other == error).map(|(rule, _)| rule).collect();
            if rules.first() == Some(&rule) {
                let subjects = error.subject.iter().cloned().collect();
                self.unanswered += 1;
                self.add_cause(Cause { count: 1, example: error.clone(), id: row.id().to_string(), rules, subjects });
            }
        }
    }

    fn add_cause(&mut self, cause: Cause) {
        let is_alike = |known: &&mut Cause| known.example.kind == cause.example.kind && known.rules == cause.rules;
        if let Some(known) = self.causes.iter_mut().find(is_alike) {
            known.count += cause.count;
            known.subjects.extend(cause.subjects);
            // The first in the alphabet stay, so that threads do not decide which.
            while known.subjects.len() > MAX_SUBJECTS {
                known.subjects.pop_last();
            }
        } else if self.causes.len() < MAX_CAUSES {
            self.causes.push(cause);
        }
    }

    fn add_difference(&mut self, size: Decimal, id: impl FnOnce() -> String) {
        let at = self.most_different.partition_point(|(known, _)| *known >= size);
        if at < MAX_SHOWN {
            self.most_different.insert(at, (size, id()));
            self.most_different.truncate(MAX_SHOWN);
        }
    }

    /// Adds the summary of the rooms that come next.
    pub fn merge(&mut self, later: Self) {
        self.rooms += later.rooms;
        self.written += later.written;
        self.states += later.states;
        self.unanswered += later.unanswered;
        self.declined += later.declined;
        self.checked += later.checked;
        self.missed += later.missed;
        self.differing += later.differing;
        self.outcomes.resize_with(self.outcomes.len().max(later.outcomes.len()), Vec::new);
        for (counts, more) in self.outcomes.iter_mut().zip(later.outcomes) {
            more.iter().for_each(|(name, count)| add_count(counts, name, *count));
        }
        later.causes.into_iter().for_each(|cause| self.add_cause(cause));
        self.first_misses.extend(later.first_misses);
        self.first_misses.truncate(MAX_SHOWN);
        later.most_different.into_iter().for_each(|(size, id)| self.add_difference(size, || id));
        self.filled_expectations.extend(later.filled_expectations);
    }

    /// The fields of `--expect` that were blank in every room, so that they checked nothing.
    pub fn blank_expectations<'l>(&self, layout: &'l Layout) -> Vec<&'l String> {
        let is_blank = |(nth, _): &(usize, _)| self.rooms > 0 && !self.filled_expectations.contains(nth);
        layout.expected_fields.iter().enumerate().filter(is_blank).map(|(_, field)| field).collect()
    }

    pub fn is_clean(&self) -> bool {
        self.unanswered == 0 && self.missed == 0
    }

    /// One rule's outcomes, the commonest first.
    pub fn ranked_outcomes(&self, rule: usize) -> Vec<(String, u64)> {
        let mut counts = self.outcomes.get(rule).cloned().unwrap_or_default();
        counts.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        counts
    }

    /// The commonest first.
    pub fn ranked_causes(&self) -> Vec<&Cause> {
        let mut causes: Vec<_> = self.causes.iter().collect();
        causes.sort_by_key(|cause| std::cmp::Reverse(cause.count));
        causes
    }

    /// The lines after the first, which says how long it took. `labels` names the rules, and `symbols` says what the rooms showed.
    pub fn details(&self, labels: &[&str], symbols: Option<String>) -> Vec<String> {
        let mut lines = Vec::new();
        for (rule, label) in labels.iter().enumerate().filter(|_| self.rooms > 0) {
            let counts: Vec<_> =
                self.ranked_outcomes(rule).iter().map(|(name, count)| format!("{} {name}", grouped(*count))).collect();
            let lead = prefix(rule, labels.len()).replace('_', ": ");
            lines.push(format!("{lead}{label}: {}", counts.join(", ")));
        }
        lines.extend(symbols.map(|symbols| format!("symbols: {symbols}")));
        if labels.len() > 1 {
            let ids: Vec<_> = self.most_different.iter().map(|(_, id)| quoted(id)).collect();
            let most = if ids.is_empty() { String::new() } else { format!("; most of all {}", ids.join(", ")) };
            lines.push(format!("the rules differ on {}{most}", counted(self.differing, "room")));
        }
        lines.extend(
            (self.declined > 0).then(|| format!("the kernel asked for declined {}", counted(self.declined, "room"))),
        );
        // In a table of states, a room that has none gets a row for its error.
        let (rows, errors) = if self.states > 0 { (self.states, self.unanswered) } else { (self.rooms, 0) };
        lines.extend((self.states > 0).then(|| counted(self.states, "state")));
        lines.extend(
            (self.written - errors != rows).then(|| format!("{} met --where", counted(self.written - errors, "row"))),
        );
        lines.extend(
            (self.checked > 0)
                .then(|| format!("{} of {} as expected", grouped(self.checked - self.missed), grouped(self.checked))),
        );
        lines.extend(self.first_misses.iter().map(|miss| format!("  {miss}")));
        let causes = self.ranked_causes();
        lines.extend(causes.iter().take(2 * MAX_SHOWN).map(|cause| {
            let letters: Vec<_> = cause.rules.iter().map(|&rule| letter(rule).to_string()).collect();
            let under = if labels.len() > 1 { format!(", under {}", letters.join(", ")) } else { String::new() };
            format!("{} × {} (room {}){under}", grouped(cause.count), cause.example, quoted(&cause.id))
        }));
        let others = self.unanswered - causes.iter().take(2 * MAX_SHOWN).map(|cause| cause.count).sum::<u64>();
        lines.extend((others > 0).then(|| format!("{} × other causes", grouped(others))));
        lines.iter().map(|line| printable(line).into_owned()).collect()
    }
}

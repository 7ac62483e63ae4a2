//! Gathers the counts of a run, chunk by chunk in input order, and formats the summary that is printed at its end.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::columns::letter;
use super::layout::ResultLayout;
use super::row::ResultRow;
use crate::base::answer::Answer;
use crate::base::decimal::Decimal;
use crate::base::kernel_name::Kernel;
use crate::base::outcome::Limit;
use crate::base::room_error::{RoomError, RoomErrorKind};
use crate::base::text::{counted, grouped, printable, quoted_id};

const MAX_CAUSES: usize = 100;
const MAX_SUBJECTS: usize = 12;
const MAX_SHOWN: usize = 5;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Summary {
    pub rooms: u64,
    /// The number of rows written.
    pub written: u64,
    states: u64,
    /// The name and count of each outcome, indexed by rule.
    pub outcomes: Vec<Vec<(String, u64)>>,
    /// The number of answers that are `error` or `limit`. Identical errors in one room count once.
    pub unanswered: u64,
    pub causes: Vec<Cause>,
    /// The number of answers that came from a kernel other than the one asked for by name.
    pub declined: u64,
    pub checked: u64,
    pub missed: u64,
    first_misses: Vec<String>,
    /// The index of each `--expect` whose field has had a value in some room.
    filled_expectations: BTreeSet<usize>,
    pub differing: u64,
    /// The rooms on which the rules differ most, each as the size of the difference and the room's id.
    pub most_different: Vec<(Decimal, String)>,
}

/// The errors of one kind that the same rules had.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Cause {
    pub count: u64,
    /// The first of these errors. `id` is that of its room.
    pub example: RoomError,
    pub id: String,
    pub rules: BTreeSet<usize>,
    /// A sample of the things that the errors are about, such as symbols.
    pub subjects: BTreeSet<String>,
}

/// Scores how far apart the rules' answers are. The score is the range of their difficulties, except that different
/// outcomes outrank any such range.
pub(crate) fn difference(answers: &[Answer]) -> Decimal {
    let measures = answers.iter().filter_map(Answer::difficulty);
    let (least, most) = (measures.clone().min().unwrap_or_default(), measures.max().unwrap_or_default());
    let outcomes_differ = answers.windows(2).any(|pair| pair[0].outcome != pair[1].outcome);
    if outcomes_differ { most.plus(Decimal(i128::MAX / 2)) } else { Decimal(most.0 - least.0) }
}

fn add_count(counts: &mut Vec<(String, u64)>, name: &str, count: u64) {
    match counts.iter_mut().find(|(known, _)| known == name) {
        Some((_, total)) => *total += count,
        None => counts.push((name.to_owned(), count)),
    }
}

impl Summary {
    /// Counts a room that has an answer for each variant.
    pub fn add_room(&mut self, layout: &ResultLayout, room: &ResultRow) {
        self.rooms += 1;
        self.outcomes.resize_with(room.engines.len(), Vec::new);
        for (answer, &rule) in room.answers.iter().zip(&layout.rule_of) {
            add_count(&mut self.outcomes[rule], answer.outcome.name(), 1);
        }
        let filled = (0..layout.options.expect.len()).filter(|&nth| layout.has_expectation(room, nth));
        self.filled_expectations.extend(filled);
        self.add_failures(layout, room);
        if layout.is_same(room) == Some(false) {
            self.differing += 1;
            self.add_difference(difference(room.answers), || room.id().to_string());
        }
    }

    /// Counts one row of a room. `variant` gives the name of the row's variant, in case a message needs it.
    pub fn add_row(
        &mut self,
        layout: &ResultLayout,
        row: &ResultRow,
        is_written: bool,
        variant: impl FnOnce() -> String,
    ) {
        let misses = layout.misses(row);
        self.written += u64::from(is_written);
        self.checked += u64::from(misses.is_some());
        if let Some(misses) = misses.filter(|misses| !misses.is_empty()) {
            self.missed += 1;
            if self.first_misses.len() < MAX_SHOWN {
                let under = if layout.rows_per_room() > 1 { format!(", under {}", variant()) } else { String::new() };
                let id = quoted_id(&row.id().to_string());
                self.first_misses.push(format!("room {id}{under}: {}", misses.join("; ")));
            }
        }
    }

    pub fn add_state(&mut self, is_written: bool) {
        self.states += 1;
        self.written += u64::from(is_written);
    }

    pub fn add_declined(&mut self, row: &ResultRow, asked: Kernel) {
        let by_others = row.answers.iter().filter(|answer| answer.kernel.is_some_and(|kernel| kernel != asked));
        self.declined += by_others.count() as u64;
    }

    /// Counts the room's errors and limits. One that several variants have counts once.
    fn add_failures(&mut self, layout: &ResultLayout, room: &ResultRow) {
        let mut distinct: Vec<(&RoomError, BTreeSet<usize>)> = Vec::new();
        for (answer, &rule) in room.answers.iter().zip(&layout.rule_of) {
            let Some(error) = answer.failure() else { continue };
            match distinct.iter_mut().rfind(|(known, _)| *known == error) {
                Some((_, rules)) => _ = rules.insert(rule),
                None => distinct.push((error, [rule].into())),
            }
        }
        for (error, rules) in distinct {
            let subjects = error.subject.iter().cloned().collect();
            self.unanswered += 1;
            self.add_cause(Cause { count: 1, example: error.clone(), id: room.id().to_string(), rules, subjects });
        }
    }

    fn add_cause(&mut self, cause: Cause) {
        let is_alike = |known: &&mut Cause| known.example.kind == cause.example.kind && known.rules == cause.rules;
        if let Some(known) = self.causes.iter_mut().find(is_alike) {
            known.count += cause.count;
            known.subjects.extend(cause.subjects);
            // The alphabetically first are kept, so that the result does not depend on the threads.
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
            for (name, count) in &more {
                add_count(counts, name, *count);
            }
        }
        for cause in later.causes {
            self.add_cause(cause);
        }
        self.first_misses.extend(later.first_misses);
        self.first_misses.truncate(MAX_SHOWN);
        for (size, id) in later.most_different {
            self.add_difference(size, || id);
        }
        self.filled_expectations.extend(later.filled_expectations);
    }

    /// Returns the fields of `--expect` that were blank in every room, and so checked nothing.
    pub fn blank_expectations<'l>(&self, layout: &'l ResultLayout) -> Vec<&'l String> {
        let is_blank = |(nth, _): &(usize, _)| self.rooms > 0 && !self.filled_expectations.contains(nth);
        layout.options.expect.iter().enumerate().filter(is_blank).map(|(_, (_, field))| field).collect()
    }

    pub fn is_clean(&self) -> bool {
        self.unanswered == 0 && self.missed == 0
    }

    /// Returns one rule's outcomes with their counts, the commonest first.
    pub fn ranked_outcomes(&self, rule: usize) -> Vec<(String, u64)> {
        let mut counts = self.outcomes.get(rule).cloned().unwrap_or_default();
        counts.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        counts
    }

    /// Returns the causes of errors, the commonest first.
    pub fn ranked_causes(&self) -> Vec<&Cause> {
        let mut causes: Vec<_> = self.causes.iter().collect();
        causes.sort_by_key(|cause| std::cmp::Reverse(cause.count));
        causes
    }

    /// Formats the lines of the summary that follow its headline. `labels` names the rules, and `symbols` lists the
    /// symbols seen in the rooms.
    pub fn details(&self, layout: &ResultLayout, labels: &[&str], symbols: Option<String>) -> Vec<String> {
        let mut lines = Vec::new();
        for (rule, label) in labels.iter().enumerate().filter(|_| self.rooms > 0) {
            let counts: Vec<_> =
                self.ranked_outcomes(rule).iter().map(|(name, count)| format!("{} {name}", grouped(*count))).collect();
            let lead = if layout.is_wide { format!("{}: ", letter(rule)) } else { String::new() };
            let variants = layout.rule_of.iter().filter(|&&own| own == rule).count() as u64;
            let variants = if variants > 1 { format!(", in {}", counted(variants, "variant")) } else { String::new() };
            lines.push(format!("{lead}{label}{variants}: {}", counts.join(", ")));
        }
        if let Some(symbols) = symbols {
            lines.push(format!("symbols: {symbols}"));
        }
        if layout.is_wide {
            let ids: Vec<_> = self.most_different.iter().map(|(_, id)| quoted_id(id)).collect();
            let most = if ids.is_empty() { String::new() } else { format!("; most of all {}", ids.join(", ")) };
            lines.push(format!("the rules differ on {}{most}", counted(self.differing, "room")));
        }
        if self.declined > 0 {
            lines.push(format!("the kernel asked for declined {}", counted(self.declined, "room")));
        }
        // In a table of states, a room that fails gets a row for its error, which `--where` does not filter.
        let rows = self.rooms * layout.rows_per_room() as u64;
        let (rows, errors) = if self.states > 0 { (self.states, self.unanswered) } else { (rows, 0) };
        if self.states > 0 {
            lines.push(counted(self.states, if layout.wanted.edges { "edge" } else { "state" }));
        }
        if self.written - errors != rows {
            lines.push(format!("{} met --where", counted(self.written - errors, "row")));
        }
        if self.checked > 0 {
            lines.push(format!("{} of {} as expected", grouped(self.checked - self.missed), grouped(self.checked)));
        }
        lines.extend(self.first_misses.iter().map(|miss| format!("  {miss}")));
        let causes = self.ranked_causes();
        let mut others = self.unanswered;
        for cause in causes.iter().take(2 * MAX_SHOWN) {
            let name = |&rule: &usize| if layout.is_wide { letter(rule) } else { labels[rule].to_owned() };
            let names: Vec<_> = cause.rules.iter().map(name).collect();
            let under = if labels.len() > 1 { format!(", under {}", names.join(", ")) } else { String::new() };
            lines.push(format!("{} × {} (room {}){under}", grouped(cause.count), cause.example, quoted_id(&cause.id)));
            others -= cause.count;
        }
        if others > 0 {
            lines.push(format!("{} × other causes", grouped(others)));
        }
        let is_too_large =
            |cause: &&Cause| matches!(cause.example.kind, RoomErrorKind::Limit(Limit::Memory | Limit::Time));
        if layout.wanted.any_path {
            lines.push(
                "with --any, `steps` and `cost` are those of the path found, and may not be the least".to_owned(),
            );
        } else if layout.seeks_best_paths && causes.iter().any(is_too_large) {
            lines.push("if any path will do, and not only a best one, --any solves much larger puzzles".to_owned());
        }
        lines.iter().map(|line| printable(line).into_owned()).collect()
    }
}

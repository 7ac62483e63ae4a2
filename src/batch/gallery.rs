//! What a report needs of a run, in memory that does not grow with it: the spread of costs, and a few telling rooms.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::dataset::Record;
use crate::decimal::Decimal;
use crate::outcome::Outcome;
use crate::results::{Row, difference};

const PER_SHELF: usize = 3;
/// A room with more text than this is counted but not kept.
const LARGEST_ROOM: usize = 2 << 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Gallery {
    /// For each rule, how many rooms have each cost, to three digits.
    pub spread: Vec<BTreeMap<Decimal, u64>>,
    /// For each rule after the first: the first's cost, then its own, to two digits.
    pub against_first: Vec<BTreeMap<Decimal, BTreeMap<Decimal, u64>>>,
    /// In the order of [`Gallery::SHELVES`], each with its best first.
    pub shelves: [Vec<Exhibit>; 4],
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Exhibit {
    score: Decimal,
    pub id: String,
    pub record: Record<'static>,
    pub folder: PathBuf,
}

fn to_digits(number: Decimal, digits: u32) -> Decimal {
    let unit = 10i128.pow((number.0.max(1).ilog10() + 1).saturating_sub(digits));
    Decimal(number.0 / unit * unit)
}

fn add_counts(counts: &mut BTreeMap<Decimal, u64>, more: BTreeMap<Decimal, u64>) {
    more.into_iter().for_each(|(value, count)| *counts.entry(value).or_default() += count);
}

impl Exhibit {
    fn bytes(record: &Record) -> usize {
        record.fields.iter().map(|field| field.text.len()).sum()
    }
}

impl Gallery {
    pub const SHELVES: [&str; 4] = ["Most different", "Hardest", "Easiest", "Goal not reached"];

    pub fn add(&mut self, row: &Row, is_same: bool, folder: &Path) {
        self.spread.resize_with(row.answers.len(), BTreeMap::new);
        self.against_first.resize_with(row.answers.len() - 1, BTreeMap::new);
        let first = row.answers[0].measure();
        for (rule, measure) in
            row.answers.iter().enumerate().filter_map(|(rule, answer)| Some((rule, answer.measure()?)))
        {
            *self.spread[rule].entry(to_digits(measure, 3)).or_default() += 1;
            if let Some(first) = first.filter(|_| rule > 0) {
                *self.against_first[rule - 1]
                    .entry(to_digits(first, 2))
                    .or_default()
                    .entry(to_digits(measure, 2))
                    .or_default() += 1;
            }
        }
        use Outcome::{Fail, Illegal, Loop, Unfinished, Unreachable, Unreadable};
        let falls_short =
            matches!(row.answers[0].outcome, Unreachable | Loop | Fail | Illegal | Unreadable | Unfinished);
        let ranked = first.filter(|_| !falls_short);
        let scores = [
            (!is_same).then(|| difference(row.answers)),
            ranked,
            ranked.map(|measure| Decimal(-measure.0)),
            falls_short.then_some(Decimal::ZERO),
        ];
        for (shelf, score) in self.shelves.iter_mut().zip(scores) {
            if let Some(score) = score.filter(|_| Exhibit::bytes(row.record) <= LARGEST_ROOM) {
                shelve(shelf, score, || Exhibit {
                    score,
                    id: row.id().to_string(),
                    record: row.record.to_static(),
                    folder: folder.to_owned(),
                });
            }
        }
    }

    /// Adds the gallery of the rooms that come next.
    pub fn merge(&mut self, later: Self) {
        self.spread.resize_with(self.spread.len().max(later.spread.len()), BTreeMap::new);
        self.against_first.resize_with(self.spread.len().saturating_sub(1), BTreeMap::new);
        self.spread.iter_mut().zip(later.spread).for_each(|(counts, more)| add_counts(counts, more));
        for (pairs, more) in self.against_first.iter_mut().zip(later.against_first) {
            more.into_iter().for_each(|(first, counts)| add_counts(pairs.entry(first).or_default(), counts));
        }
        for (shelf, more) in self.shelves.iter_mut().zip(later.shelves) {
            more.into_iter().for_each(|exhibit| shelve(shelf, exhibit.score, || exhibit));
        }
    }

    pub fn bytes(&self) -> usize {
        self.shelves.iter().flatten().map(|exhibit| Exhibit::bytes(&exhibit.record)).sum()
    }
}

/// Among equals the earlier room stays, so the gallery is the same for any number of threads.
fn shelve(shelf: &mut Vec<Exhibit>, score: Decimal, exhibit: impl FnOnce() -> Exhibit) {
    let at = shelf.partition_point(|known| known.score >= score);
    if at < PER_SHELF {
        shelf.insert(at, exhibit());
        shelf.truncate(PER_SHELF);
    }
}

//! Collects what a report needs, in bounded memory: the distribution of the measure, and a few example rooms.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::base::answer::Answer;
use crate::base::decimal::Decimal;
use crate::base::outcome::Outcome;
use crate::io::dataset::{DatasetEntry, OwnedEntry};
use crate::io::results::{ResultRow, difference};

/// The number of rooms kept in each category. It is more than a report shows, since a report shows no room twice.
const MAX_EXAMPLES: usize = 12;
/// The most variants that a report charts one by one. If there are more, it also draws each room under only a few.
pub(crate) const MAX_DRAWN: usize = 6;
/// The most text that a kept room may have. A larger room is only named.
const MAX_ROOM_BYTES: usize = 5 << 20;

/// A two-dimensional histogram, keyed by the first variant's measure and then another's, each truncated to two
/// significant digits. Each bin counts the rooms in which the other variant's measure is less, equal and greater.
pub(crate) type PairHistogram = BTreeMap<Decimal, BTreeMap<Decimal, [u64; 3]>>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Gallery {
    pub rooms: u64,
    /// The distribution for each variant. It is empty if there are more than `MAX_DRAWN` variants.
    pub spreads: Vec<Distribution>,
    /// The example rooms of each category, indexed by `Category`, with the highest score first.
    examples: [Vec<ExampleRoom>; 4],
}

/// The distribution of one variant's measure over the rooms.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Distribution {
    /// The number of rooms with each measure, truncated to three significant digits.
    pub counts: BTreeMap<Decimal, u64>,
    /// The outcomes of the rooms that have a measure.
    pub outcomes: BTreeSet<String>,
    pub against_first: PairHistogram,
}

/// A category of example rooms in the report.
#[derive(Clone, Copy)]
pub(crate) enum Category {
    /// The rules disagree on the room.
    Different,
    /// Some rule does not reach the goal.
    Short,
    Hardest,
    Easiest,
}

impl Category {
    pub const ALL: [Self; 4] = [Self::Different, Self::Short, Self::Hardest, Self::Easiest];
}

/// An example room, with the score that ranks it within its category.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ExampleRoom {
    score: Decimal,
    pub id: String,
    pub position: u64,
    pub cells: usize,
    /// The variants under which the room is drawn.
    pub variants: Vec<usize>,
    /// The room itself, or `None` if it is too large to keep.
    pub entry: Option<OwnedEntry>,
}

/// Truncates a number to `digits` significant digits. A negative number is left as it is.
fn truncate_to_digits(number: Decimal, digits: u32) -> Decimal {
    let unit = 10i128.pow((number.0.max(1).ilog10() + 1).saturating_sub(digits));
    Decimal(number.0 / unit * unit)
}

fn falls_short(answer: &Answer) -> bool {
    use Outcome::{Fail, Illegal, Loop, Unfinished, Unreachable, Unreadable};
    matches!(answer.outcome, Unreachable | Loop | Fail | Illegal | Unreadable | Unfinished)
}

/// Chooses the variants under which to draw a room. If there are too many to draw all, it takes the first, by which
/// rooms are ranked, and the two with the least and the greatest difficulty.
fn variants_to_draw(answers: &[Answer]) -> Vec<usize> {
    let all = 0..answers.len();
    if answers.len() <= MAX_DRAWN {
        return all.collect();
    }
    let size = |&at: &usize| (falls_short(&answers[at]), answers[at].difficulty().unwrap_or(Decimal::NEVER));
    let ends = [Some(0), all.clone().min_by_key(size), all.rev().max_by_key(size)];
    ends.into_iter().flatten().collect::<BTreeSet<_>>().into_iter().collect()
}

impl Distribution {
    fn add(&mut self, answer: &Answer, first: Option<Decimal>) {
        let Some(measure) = answer.measure() else { return };
        *self.counts.entry(truncate_to_digits(measure, 3)).or_default() += 1;
        if !self.outcomes.contains(answer.outcome.name()) {
            self.outcomes.insert(answer.outcome.name().to_owned());
        }
        if let Some(first) = first {
            let row = self.against_first.entry(truncate_to_digits(first, 2)).or_default();
            let counts = row.entry(truncate_to_digits(measure, 2)).or_default();
            counts[(measure.cmp(&first) as isize + 1) as usize] += 1;
        }
    }

    fn merge(&mut self, later: Self) {
        for (measure, count) in later.counts {
            *self.counts.entry(measure).or_default() += count;
        }
        self.outcomes.extend(later.outcomes);
        for (first, others) in later.against_first {
            for (other, more) in others {
                let counts = self.against_first.entry(first).or_default().entry(other).or_default();
                for (count, more) in counts.iter_mut().zip(more) {
                    *count += more;
                }
            }
        }
    }
}

impl Gallery {
    pub fn shelf(&self, category: Category) -> &[ExampleRoom] {
        &self.examples[category as usize]
    }

    pub fn add(&mut self, row: &ResultRow, is_same: Option<bool>, entry: &DatasetEntry) {
        self.rooms += 1;
        self.spreads
            .resize_with(if row.answers.len() <= MAX_DRAWN { row.answers.len() } else { 0 }, Distribution::default);
        let first = row.answers[0].measure();
        for (rule, (spread, answer)) in self.spreads.iter_mut().zip(row.answers).enumerate() {
            spread.add(answer, first.filter(|_| rule > 0));
        }
        let ranked = row.answers[0].difficulty().filter(|_| !falls_short(&row.answers[0]));
        let score = |category| match category {
            Category::Different => (is_same == Some(false)).then(|| difference(row.answers)),
            Category::Hardest => ranked,
            Category::Easiest => ranked.map(|measure| Decimal(-measure.0)),
            Category::Short => row.answers.iter().any(falls_short).then_some(Decimal::ZERO),
        };
        for (kept, score) in self.examples.iter_mut().zip(Category::ALL.map(score)) {
            let Some(score) = score else { continue };
            insert_ranked(kept, score, || ExampleRoom {
                score,
                id: row.id().to_string(),
                position: row.position,
                cells: row.engines[0].loaded.board.size.area() * usize::from(row.engines[0].loaded.has_room),
                variants: variants_to_draw(row.answers),
                entry: (row.record.bytes() <= MAX_ROOM_BYTES).then(|| entry.to_owned()),
            });
        }
    }

    /// Adds the gallery of the rooms that come next.
    pub fn merge(&mut self, later: Self) {
        self.rooms += later.rooms;
        self.spreads.resize_with(self.spreads.len().max(later.spreads.len()), Distribution::default);
        for (spread, later) in self.spreads.iter_mut().zip(later.spreads) {
            spread.merge(later);
        }
        for (kept, more) in self.examples.iter_mut().zip(later.examples) {
            for example in more {
                insert_ranked(kept, example.score, || example);
            }
        }
    }

    pub fn bytes(&self) -> usize {
        let entries = self.examples.iter().flatten().filter_map(|example| example.entry.as_ref());
        entries.map(|entry| entry.record.bytes()).sum()
    }
}

/// Inserts a room if its score is among the highest. Ties go to the earlier room, so the gallery is the same for any
/// number of threads.
fn insert_ranked(kept: &mut Vec<ExampleRoom>, score: Decimal, example: impl FnOnce() -> ExampleRoom) {
    let at = kept.partition_point(|known| known.score >= score);
    if at < MAX_EXAMPLES {
        kept.insert(at, example());
        kept.truncate(MAX_EXAMPLES);
    }
}

//! What a report needs of a run, in memory that does not grow with it: the spread of costs, and a few telling rooms.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::base::answer::Answer;
use crate::base::decimal::Decimal;
use crate::base::outcome::Outcome;
use crate::io::dataset::{Entry, OwnedEntry};
use crate::io::results::{Row, difference};

/// More than a report shows, since it shows no room twice.
const PER_SHELF: usize = 12;
/// With more variants than this, a report has no charts of each, and draws a room under only a few of them.
pub(crate) const MAX_DRAWN: usize = 6;
/// A room with more text than this is named but not kept.
const LARGEST_ROOM: usize = 5 << 20;

/// The first rule's measure and then another's, each to two digits, with how many rooms have less under the other, the
/// same, and more.
pub(crate) type Pairs = BTreeMap<Decimal, BTreeMap<Decimal, [u64; 3]>>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Gallery {
    pub rooms: u64,
    /// For each variant, if there are few.
    pub spreads: Vec<Spread>,
    /// By [`Shelf`], each with its best first.
    shelves: [Vec<Exhibit>; 4],
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Spread {
    /// How many rooms have each measure, to three digits, and the outcomes of those rooms.
    pub counts: BTreeMap<Decimal, u64>,
    pub outcomes: BTreeSet<String>,
    pub against_first: Pairs,
}

#[derive(Clone, Copy)]
pub(crate) enum Shelf {
    Different,
    /// Some rule does not reach the goal.
    Short,
    Hardest,
    Easiest,
}

impl Shelf {
    pub const ALL: [Self; 4] = [Self::Different, Self::Short, Self::Hardest, Self::Easiest];
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Exhibit {
    score: Decimal,
    pub id: String,
    pub position: u64,
    pub cells: usize,
    /// Those to draw it under.
    pub variants: Vec<usize>,
    /// `None` if it is too large to keep.
    pub entry: Option<OwnedEntry>,
}

fn to_digits(number: Decimal, digits: u32) -> Decimal {
    let unit = 10i128.pow((number.0.max(1).ilog10() + 1).saturating_sub(digits));
    Decimal(number.0 / unit * unit)
}

fn falls_short(answer: &Answer) -> bool {
    use Outcome::{Fail, Illegal, Loop, Unfinished, Unreachable, Unreadable};
    matches!(answer.outcome, Unreachable | Loop | Fail | Illegal | Unreadable | Unfinished)
}

/// All of them; or the first, by which rooms are ranked, and those with the least and the greatest answer.
fn variants_to_draw(answers: &[Answer]) -> Vec<usize> {
    let all = 0..answers.len();
    if answers.len() <= MAX_DRAWN {
        return all.collect();
    }
    let size = |&at: &usize| (falls_short(&answers[at]), answers[at].difficulty().unwrap_or(Decimal::NEVER));
    let ends = [Some(0), all.clone().min_by_key(size), all.rev().max_by_key(size)];
    ends.into_iter().flatten().collect::<BTreeSet<_>>().into_iter().collect()
}

impl Spread {
    fn add(&mut self, answer: &Answer, first: Option<Decimal>) {
        let Some(measure) = answer.measure() else { return };
        *self.counts.entry(to_digits(measure, 3)).or_default() += 1;
        if !self.outcomes.contains(answer.outcome.name()) {
            self.outcomes.insert(answer.outcome.name().to_owned());
        }
        if let Some(first) = first {
            let counts =
                self.against_first.entry(to_digits(first, 2)).or_default().entry(to_digits(measure, 2)).or_default();
            counts[(measure.cmp(&first) as isize + 1) as usize] += 1;
        }
    }

    fn merge(&mut self, later: Self) {
        later.counts.into_iter().for_each(|(measure, count)| *self.counts.entry(measure).or_default() += count);
        self.outcomes.extend(later.outcomes);
        for (first, others) in later.against_first {
            for (other, more) in others {
                let counts = self.against_first.entry(first).or_default().entry(other).or_default();
                counts.iter_mut().zip(more).for_each(|(count, more)| *count += more);
            }
        }
    }
}

impl Gallery {
    pub fn shelf(&self, shelf: Shelf) -> &[Exhibit] {
        &self.shelves[shelf as usize]
    }

    pub fn add(&mut self, row: &Row, is_same: Option<bool>, entry: &Entry) {
        self.rooms += 1;
        self.spreads.resize_with(if row.answers.len() <= MAX_DRAWN { row.answers.len() } else { 0 }, Spread::default);
        let first = row.answers[0].measure();
        for (rule, (spread, answer)) in self.spreads.iter_mut().zip(row.answers).enumerate() {
            spread.add(answer, first.filter(|_| rule > 0));
        }
        let ranked = row.answers[0].difficulty().filter(|_| !falls_short(&row.answers[0]));
        let score = |shelf| match shelf {
            Shelf::Different => (is_same == Some(false)).then(|| difference(row.answers)),
            Shelf::Hardest => ranked,
            Shelf::Easiest => ranked.map(|measure| Decimal(-measure.0)),
            Shelf::Short => row.answers.iter().any(falls_short).then_some(Decimal::ZERO),
        };
        for (shelf, score) in
            self.shelves.iter_mut().zip(Shelf::ALL.map(score)).filter_map(|(shelf, score)| Some((shelf, score?)))
        {
            shelve(shelf, score, || Exhibit {
                score,
                id: row.id().to_string(),
                position: row.position,
                cells: row.engines[0].loaded.board.size.area() * usize::from(row.engines[0].loaded.has_room),
                variants: variants_to_draw(row.answers),
                entry: (row.record.bytes() <= LARGEST_ROOM).then(|| entry.to_owned()),
            });
        }
    }

    /// Adds the gallery of the rooms that come next.
    pub fn merge(&mut self, later: Self) {
        self.rooms += later.rooms;
        self.spreads.resize_with(self.spreads.len().max(later.spreads.len()), Spread::default);
        self.spreads.iter_mut().zip(later.spreads).for_each(|(spread, later)| spread.merge(later));
        for (shelf, more) in self.shelves.iter_mut().zip(later.shelves) {
            more.into_iter().for_each(|exhibit| shelve(shelf, exhibit.score, || exhibit));
        }
    }

    pub fn bytes(&self) -> usize {
        self.shelves
            .iter()
            .flatten()
            .filter_map(|exhibit| exhibit.entry.as_ref())
            .map(|entry| entry.record.bytes())
            .sum()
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

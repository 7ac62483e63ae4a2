//! Computes the summary table from a tally. The table has a line of statistics for each group and variant.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::columns::ColumnSource;
use super::names::unique;
use super::study::SummaryPlan;
use super::tally::{Counts, MeasureCounts, TallyGroup};
use crate::base::datum::Datum;
use crate::base::decimal::Decimal;
use crate::base::value::Type;
use crate::io::dataset::Field;

const FIGURES: [(&str, Type); 7] = [
    ("mean", Type::Decimal),
    ("median", Type::Decimal),
    ("p95", Type::Decimal),
    ("max", Type::Decimal),
    ("shared", Type::Whole),
    ("shared_mean", Type::Decimal),
    ("wins", Type::Whole),
];

pub(crate) struct SummaryTable<'a> {
    pub study: &'a SummaryPlan,
    /// The field values of each group. Groups are sorted with numbers first, by size, and then texts.
    pub groups: Vec<Vec<Field<'static>>>,
    /// A line for each group and variant, ordered by group and then by variant.
    pub lines: Vec<SummaryLine>,
    /// The indices of the study's outcomes that have a column.
    outcomes: Vec<usize>,
}

pub(crate) struct SummaryLine {
    pub group: usize,
    pub variant: usize,
    pub rooms: u64,
    outcomes: Vec<u64>,
    /// The number of rooms that ended in `goal` or, if no rule can end so, that have a value.
    pub solved: u64,
    pub mean: Option<Decimal>,
    pub median: Option<Decimal>,
    pub p95: Option<Decimal>,
    pub max: Option<Decimal>,
    /// The number of rooms in which every variant has a value. `shared_mean` is the mean over those rooms.
    pub shared: u64,
    pub shared_mean: Option<Decimal>,
    /// The number of rooms in which this variant had the best value, ties included.
    pub wins: u64,
}

/// Returns the weighted mean to six decimal places, with a half rounded away from zero. Each value is divided before it
/// is added, so that no sum overflows.
fn mean(counted: impl Iterator<Item = (Decimal, u64)> + Clone) -> Option<Decimal> {
    let count = Some(counted.clone().map(|(_, rooms)| i128::from(rooms)).sum()).filter(|&count| count > 0)?;
    let (mut floor, mut rest) = (0, 0);
    for (Decimal(value), rooms) in counted {
        floor += value.div_euclid(count) * i128::from(rooms);
        rest += value.rem_euclid(count) * i128::from(rooms);
    }
    let (floor, is_exact) = (floor + rest / count, rest % count == 0);
    let beyond = floor.rem_euclid(1000);
    let goes_up = beyond > 500 || beyond == 500 && (floor >= 0 || !is_exact);
    Some(Decimal(floor - beyond).plus(Decimal(if goes_up { 1000 } else { 0 })))
}

impl SummaryLine {
    fn new(study: &SummaryPlan, group: usize, variant: usize, counts: &Counts) -> Self {
        let mut values: Vec<_> = counts.values.iter().map(|(&value, &rooms)| (value, rooms)).collect();
        values.sort_unstable_by_key(|(value, _)| *value);
        let valued: u64 = values.iter().map(|(_, rooms)| rooms.all).sum();
        let nearest_rank = |percent: u64| {
            let (rank, mut passed) = ((valued * percent).div_ceil(100), 0);
            values.iter().find_map(|(value, rooms)| {
                passed += rooms.all;
                (passed >= rank).then_some(*value)
            })
        };
        Self {
            group,
            variant,
            rooms: counts.outcomes.iter().sum(),
            outcomes: counts.outcomes.clone(),
            solved: if study.has_goals() { counts.outcomes[0] } else { valued },
            mean: mean(values.iter().map(|(value, rooms)| (*value, rooms.all))),
            median: nearest_rank(50),
            p95: nearest_rank(95),
            max: nearest_rank(100),
            shared: values.iter().map(|(_, rooms)| rooms.shared).sum(),
            shared_mean: mean(values.iter().map(|(value, rooms)| (*value, rooms.shared))),
            wins: counts.wins,
        }
    }
}

impl<'a> SummaryTable<'a> {
    pub fn new(study: &'a SummaryPlan, tally: &MeasureCounts) -> Self {
        let no_rooms = (study.by.is_empty() && tally.groups.is_empty()).then(|| TallyGroup::new(study, Vec::new()));
        let mut groups: Vec<_> = tally.groups.values().chain(&no_rooms).collect();
        let order =
            |Field { text, .. }: &Field| (Decimal::parse_rounded(text).unwrap_or(Decimal::NEVER), text.to_string());
        groups.sort_by_cached_key(|group| group.fields.iter().map(order).collect::<Vec<_>>());
        let mut lines = Vec::new();
        for (at, group) in groups.iter().enumerate() {
            for (variant, counts) in group.counts.iter().enumerate() {
                lines.push(SummaryLine::new(study, at, variant, counts));
            }
        }
        let has_column = |&at: &usize| study.outcomes[at].1 || lines.iter().any(|line| line.outcomes[at] > 0);
        let outcomes = (0..study.outcomes.len()).filter(has_column).collect();
        Self { study, groups: groups.iter().map(|group| group.fields.clone()).collect(), lines, outcomes }
    }

    /// Returns each column's name and type. The type is `None` for text.
    pub fn columns(&self) -> Vec<(String, Option<Type>)> {
        let study = self.study;
        let mut taken: FxHashSet<_> =
            FIGURES.iter().map(|(name, _)| *name).chain(["rooms"]).map(str::to_owned).collect();
        let outcome = |&at: &usize| (unique(study.outcomes[at].0.name(), "own_", &mut taken), Some(Type::Whole));
        let outcomes: Vec<_> = self.outcomes.iter().map(outcome).collect();
        let about = |(name, source): &(String, ColumnSource)| (unique(name, "in_", &mut taken), source.of_type(&[]));
        let about: Vec<_> = study.variant_columns.iter().map(about).collect();
        let by = study.by().map(|name| (unique(name, "in_", &mut taken), None));
        let figures = FIGURES.map(|(name, of_type)| (name.to_owned(), Some(of_type)));
        by.chain(about).chain([("rooms".to_owned(), Some(Type::Whole))]).chain(outcomes).chain(figures).collect()
    }

    /// Returns the line's value for each column.
    pub fn data<'s>(&'s self, line: &'s SummaryLine) -> impl Iterator<Item = Datum<'s>> {
        let by = self.groups[line.group].iter().map(Field::datum);
        let about = self.study.variant_columns.iter().map(|(_, source)| match source {
            ColumnSource::ByVariant(values, _) => values[line.variant].borrowed(),
            _ => Datum::Empty,
        });
        let count = |count: u64| Datum::Whole(count as i64);
        let number = |number: Option<Decimal>| number.map_or(Datum::Empty, Datum::Decimal);
        let counts = [line.rooms].into_iter().chain(self.outcomes.iter().map(|&at| line.outcomes[at])).map(count);
        let own = [line.mean, line.median, line.p95, line.max].map(number);
        by.chain(about).chain(counts).chain(own).chain([count(line.shared), number(line.shared_mean), count(line.wins)])
    }

    /// Returns the lines of each group in turn.
    pub fn by_group(&self) -> impl Iterator<Item = &[SummaryLine]> {
        self.lines.chunks(self.study.variants)
    }

    /// Returns a sort key that puts better lines first. The shared mean decides. Wins break ties, and decide alone if
    /// no room is shared.
    pub fn standing(&self, line: &SummaryLine) -> (Option<i128>, Reverse<u64>) {
        let sign = if self.study.is_maximized() { -1 } else { 1 };
        (line.shared_mean.map(|mean| sign * mean.0), Reverse(line.wins))
    }

    /// Returns up to `most` lines in table order. They are the best of each group, or of as many groups as fit.
    pub fn best_lines(&self, most: usize) -> Vec<&SummaryLine> {
        let each = (most / self.groups.len().max(1)).max(1);
        let best = self.by_group().flat_map(|lines| {
            let mut lines: Vec<_> = lines.iter().collect();
            lines.sort_by_key(|line| self.standing(line));
            lines.truncate(each);
            lines.sort_by_key(|line| line.variant);
            lines
        });
        best.take(most).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mean_is_exact_to_six_places() {
        let of = |values: &[(i128, u64)]| mean(values.iter().map(|&(value, rooms)| (Decimal(value), rooms)));
        assert_eq!(of(&[(0, 1), (Decimal::SCALE, 2)]).unwrap().to_string(), "0.666667");
        assert_eq!(of(&[(-1000, 1), (0, 1)]).unwrap().to_string(), "-0.000001");
        assert_eq!(of(&[(-999, 1), (0, 1)]), Some(Decimal::ZERO));
        assert_eq!(of(&[(999, 1), (0, 1)]), Some(Decimal::ZERO));
        assert_eq!(of(&[(10i128.pow(37), 1 << 40)]), Some(Decimal(10i128.pow(37))));
        assert_eq!(of(&[(5, 0)]), None);
    }
}

//! Accumulates the counts from which a summary table is computed.
//!
//! For each group and variant, a tally holds how many rooms had each distinct value of the measure. Every figure follows
//! from those exactly, and counts add up in any order, so the table is the same however the rooms were divided among
//! threads, runs or machines.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::layout::ResultLayout;
use super::row::ResultRow;
use super::study::SummaryPlan;
use crate::base::budget::Limits;
use crate::base::caller::Caller;
use crate::base::decimal::Decimal;
use crate::base::error::Error;
use crate::io::dataset::Field;

/// The approximate memory that one variant's counts take in a group.
const BYTES_PER_VARIANT: usize = 256;
/// The approximate memory that each distinct value of the measure adds.
const BYTES_PER_VALUE: usize = 64;
/// A tally may take this much, however low the limit for each room is.
const MIN_MEMORY_LIMIT: u64 = 16 << 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct MeasureCounts {
    /// The groups, keyed by the concatenated texts of their fields, each prefixed with its length.
    pub(super) groups: BTreeMap<String, TallyGroup>,
    pub bytes: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct TallyGroup {
    pub fields: Vec<Field<'static>>,
    /// The counts of each variant.
    pub counts: Vec<Counts>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Counts {
    /// The number of rooms with each of the study's outcomes.
    pub outcomes: Vec<u64>,
    pub values: FxHashMap<Decimal, RoomCounts>,
    pub wins: u64,
}

/// The numbers of rooms that have one value of the measure.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct RoomCounts {
    pub all: u64,
    /// The number of these rooms in which every variant has a value.
    pub shared: u64,
}

impl TallyGroup {
    pub fn new(study: &SummaryPlan, fields: Vec<Field<'static>>) -> Self {
        let counts = Counts { outcomes: vec![0; study.outcomes.len()], values: FxHashMap::default(), wins: 0 };
        Self { fields, counts: vec![counts; study.variants] }
    }

    fn bytes(&self) -> usize {
        let values: usize = self.counts.iter().map(|counts| counts.values.len()).sum();
        let text: usize = self.fields.iter().map(|field| 2 * field.text.len()).sum();
        BYTES_PER_VARIANT * (1 + self.counts.len()) + BYTES_PER_VALUE * values + text
    }
}

impl Counts {
    /// Counts more rooms with this value, and returns the bytes of memory that this adds.
    #[inline]
    fn add(&mut self, value: Decimal, more: RoomCounts) -> usize {
        let rooms = self.values.entry(value).or_default();
        let is_new = rooms.all == 0;
        rooms.all += more.all;
        rooms.shared += more.shared;
        if is_new { BYTES_PER_VALUE } else { 0 }
    }
}

impl MeasureCounts {
    /// Adds the tally of other rooms, in the same study.
    pub fn merge(&mut self, other: Self) {
        for (key, more) in other.groups {
            match self.groups.entry(key) {
                Entry::Vacant(place) => self.bytes += place.insert(more).bytes(),
                Entry::Occupied(group) => {
                    for (counts, more) in group.into_mut().counts.iter_mut().zip(more.counts) {
                        for (count, more) in counts.outcomes.iter_mut().zip(more.outcomes) {
                            *count += more;
                        }
                        counts.wins += more.wins;
                        for (value, rooms) in more.values {
                            self.bytes += counts.add(value, rooms);
                        }
                    }
                }
            }
        }
    }

    pub fn check_memory(&self, limits: &Limits, caller: Caller) -> Result<(), Error> {
        if self.bytes as u64 <= limits.memory.max(MIN_MEMORY_LIMIT) {
            return Ok(());
        }
        Err(Error::Option(format!(
            "the summary has so many groups or distinct values that it is past the limit on memory; group by fewer \
             fields, or raise {}",
            caller.words("--max-memory", "max_memory")
        )))
    }

    /// Checks that the tally has the right numbers of fields, variants and outcomes to belong to this study.
    pub fn check_fits(&self, study: &SummaryPlan) -> Result<(), Error> {
        for TallyGroup { fields, counts } in self.groups.values() {
            let has_outcomes = counts.iter().all(|counts| counts.outcomes.len() == study.outcomes.len());
            if fields.len() != study.by.len() || counts.len() != study.variants || !has_outcomes {
                return Err(Error::Option("the tally is of another comparison".to_owned()));
            }
        }
        Ok(())
    }
}

/// Adds rooms to a tally, reusing its buffers.
pub(crate) struct Tallier<'a> {
    study: &'a SummaryPlan,
    layout: &'a ResultLayout,
    key: String,
    values: Vec<Option<Decimal>>,
    pub tally: MeasureCounts,
}

impl<'a> Tallier<'a> {
    pub fn new(study: &'a SummaryPlan, layout: &'a ResultLayout) -> Self {
        Self { study, layout, key: String::new(), values: Vec::new(), tally: MeasureCounts::default() }
    }

    /// Counts a room, which must have an answer for each variant.
    pub fn add(&mut self, room: &ResultRow) {
        let Self { study, layout, key, values, tally: MeasureCounts { groups, bytes } } = self;
        let field = |&(_, field): &(_, usize)| room.finder.position(field).and_then(|at| room.record.fields.get(at));
        key.clear();
        for text in study.by.iter().map(|by| field(by).map_or("", |field| field.text.trim())) {
            key.extend([itoa::Buffer::new().format(text.len()), " ", text]);
        }
        let group = match groups.get_mut(key) {
            Some(group) => group,
            None => {
                let owned = |field: &Field| Field { text: field.text.trim().to_owned().into(), is_json: field.is_json };
                let group = TallyGroup::new(
                    study,
                    study.by.iter().map(|by| field(by).map(owned).unwrap_or_default()).collect(),
                );
                *bytes += group.bytes();
                groups.entry(key.clone()).or_insert(group)
            }
        };
        values.clear();
        values.extend((0..study.variants).map(|variant| study.value(layout, room, variant)));
        let shared = u64::from(values.iter().all(Option::is_some));
        let best = if study.is_maximized() { values.iter().flatten().max() } else { values.iter().flatten().min() };
        for ((counts, answer), value) in group.counts.iter_mut().zip(room.answers).zip(&*values) {
            let outcome = study.outcomes.iter().position(|(outcome, _)| *outcome == answer.outcome);
            counts.outcomes[outcome.expect("a study lists every outcome of its rules")] += 1;
            if let Some(value) = value {
                counts.wins += u64::from(Some(value) == best);
                *bytes += counts.add(*value, RoomCounts { all: 1, shared });
            }
        }
    }
}

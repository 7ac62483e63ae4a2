//! The counts behind a summary table.
//!
//! For each group and variant, a tally holds how many rooms had each distinct value of the measure. Every figure follows
//! from those exactly, and counts add up in any order, so the table is the same however the rooms were divided among
//! threads, runs or machines.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::layout::Layout;
use super::row::Row;
use super::study::Study;
use crate::base::budget::Limits;
use crate::base::caller::Caller;
use crate::base::decimal::Decimal;
use crate::base::error::Error;
use crate::io::dataset::Field;

/// Roughly what one variant's counts take in a group, and each distinct value in them.
const BYTES_A_VARIANT: usize = 256;
const BYTES_A_VALUE: usize = 64;
/// A tally may take this much, however low the limit for each room is.
const LEAST_LIMIT: u64 = 16 << 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tally {
    /// By the texts of their fields, each after its length.
    pub(super) groups: BTreeMap<String, Group>,
    pub bytes: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Group {
    pub fields: Vec<Field<'static>>,
    /// For each variant.
    pub counts: Vec<Counts>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Counts {
    /// For each of the study's outcomes.
    pub outcomes: Vec<u64>,
    pub values: FxHashMap<Decimal, Rooms>,
    pub wins: u64,
}

/// The rooms that have one value.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Rooms {
    pub all: u64,
    /// Those in which every variant has a value.
    pub shared: u64,
}

impl Group {
    pub fn new(study: &Study, fields: Vec<Field<'static>>) -> Self {
        let counts = Counts { outcomes: vec![0; study.outcomes.len()], values: FxHashMap::default(), wins: 0 };
        Self { fields, counts: vec![counts; study.variants] }
    }

    fn bytes(&self) -> usize {
        let values: usize = self.counts.iter().map(|counts| counts.values.len()).sum();
        let text: usize = self.fields.iter().map(|field| 2 * field.text.len()).sum();
        BYTES_A_VARIANT * (1 + self.counts.len()) + BYTES_A_VALUE * values + text
    }
}

impl Counts {
    /// Gives the bytes that this adds.
    #[inline]
    fn add(&mut self, value: Decimal, more: Rooms) -> usize {
        let rooms = self.values.entry(value).or_default();
        let is_new = rooms.all == 0;
        rooms.all += more.all;
        rooms.shared += more.shared;
        if is_new { BYTES_A_VALUE } else { 0 }
    }
}

impl Tally {
    /// Adds the tally of other rooms, in the same study.
    pub fn merge(&mut self, other: Self) {
        for (key, more) in other.groups {
            match self.groups.entry(key) {
                Entry::Vacant(place) => self.bytes += place.insert(more).bytes(),
                Entry::Occupied(group) => {
                    for (counts, more) in group.into_mut().counts.iter_mut().zip(more.counts) {
                        counts.outcomes.iter_mut().zip(more.outcomes).for_each(|(count, more)| *count += more);
                        counts.wins += more.wins;
                        more.values.into_iter().for_each(|(value, rooms)| self.bytes += counts.add(value, rooms));
                    }
                }
            }
        }
    }

    pub fn check_memory(&self, limits: &Limits, caller: Caller) -> Result<(), Error> {
        if self.bytes as u64 <= limits.memory.max(LEAST_LIMIT) {
            return Ok(());
        }
        Err(Error::Option(format!(
            "the summary has so many groups or distinct values that it is past the limit on memory; group by fewer \
             fields, or raise {}",
            caller.words("--max-memory", "max_memory")
        )))
    }

    /// Whether it could be one of this study.
    pub fn fits(&self, study: &Study) -> bool {
        self.groups.values().all(|Group { fields, counts }| {
            let has_outcomes = counts.iter().all(|counts| counts.outcomes.len() == study.outcomes.len());
            fields.len() == study.by.len() && counts.len() == study.variants && has_outcomes
        })
    }
}

/// Adds rooms to a tally, reusing its buffers.
pub(crate) struct Tallier<'a> {
    study: &'a Study,
    layout: &'a Layout,
    key: String,
    values: Vec<Option<Decimal>>,
    pub tally: Tally,
}

impl<'a> Tallier<'a> {
    pub fn new(study: &'a Study, layout: &'a Layout) -> Self {
        Self { study, layout, key: String::new(), values: Vec::new(), tally: Tally::default() }
    }

    /// `room` has an answer for each variant.
    pub fn add(&mut self, room: &Row) {
        let Self { study, layout, key, values, tally: Tally { groups, bytes } } = self;
        let field = |&(_, field): &(_, usize)| room.finder.position(field).and_then(|at| room.record.fields.get(at));
        key.clear();
        for text in study.by.iter().map(|by| field(by).map_or("", |field| field.text.trim())) {
            key.extend([itoa::Buffer::new().format(text.len()), " ", text]);
        }
        let group = match groups.get_mut(key) {
            Some(group) => group,
            None => {
                let owned = |field: &Field| Field { text: field.text.trim().to_owned().into(), is_json: field.is_json };
                let group =
                    Group::new(study, study.by.iter().map(|by| field(by).map(owned).unwrap_or_default()).collect());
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
                *bytes += counts.add(*value, Rooms { all: 1, shared });
            }
        }
    }
}

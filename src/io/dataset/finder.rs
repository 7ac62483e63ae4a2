//! Finds a record's fields by name.

use rustc_hash::FxHashMap;

use super::dialect::Dialect;
use super::record::Record;
use crate::language::room::{FIELDS, field_key};

/// Returns the index of a name in `FIELDS`, at compile time.
const fn field(name: &str) -> usize {
    let mut at = 0;
    while !FIELDS[at].eq_ignore_ascii_case(name) {
        at += 1;
    }
    at
}

pub(crate) const ID: usize = field("id");
pub(super) const GRID: usize = field("grid");
pub(super) const ROWS: usize = field("rows");
pub(super) const COLS: usize = field("cols");
pub(super) const OBSTACLES: usize = field("obstacles");
pub(crate) const MAP: usize = field("map");
pub(super) const HEADING: usize = field("heading");
pub(super) const GOAL_HEADING: usize = field("goal_heading");
/// The fields that can give the start: the cell or cells, then row and column, then y and x. `GOAL` has the same order.
pub(super) const START: [usize; 5] =
    [field("start"), field("start_row"), field("start_col"), field("start_y"), field("start_x")];
pub(super) const GOAL: [usize; 5] =
    [field("goal"), field("goal_row"), field("goal_col"), field("goal_y"), field("goal_x")];

/// Finds fields in records. It matches names again only when they change, which in a CSV file is never.
pub(crate) struct FieldFinder<'a> {
    pub dialect: &'a Dialect,
    /// The keys to look for, beginning with a room's standard fields.
    pub(super) wanted: Vec<String>,
    names: Vec<String>,
    positions: Vec<Option<usize>>,
    /// The reason, if any, that a record with these names cannot be a room.
    pub(super) fault: Option<String>,
}

impl<'a> FieldFinder<'a> {
    /// Creates a finder for the standard fields and the names in `more`. The Nth of those has index `FIELDS.len() + N`.
    pub fn new<'n>(dialect: &'a Dialect, more: impl Iterator<Item = &'n str>) -> Self {
        let wanted: Vec<_> = FIELDS.into_iter().chain(more).map(field_key).collect();
        Self { dialect, positions: vec![None; wanted.len()], wanted, names: Vec::new(), fault: None }
    }

    /// Matches the record's names to the wanted fields, and must be called before `position` or `text`. Returns whether
    /// the names differ from those of the previous record.
    pub fn look_at(&mut self, record: &Record) -> bool {
        if self.names == *record.names {
            return false;
        }
        self.names = record.names.to_vec();
        let mut by_field = FxHashMap::default();
        let mut by_own_name = FxHashMap::default();
        // Going backwards lets the first of two equal names win.
        for (position, name) in self.names.iter().enumerate().rev() {
            by_field.extend(self.dialect.keys(name).into_iter().map(|key| (key, position)));
            by_own_name.insert(field_key(name), position);
        }
        for (at, (wanted, position)) in self.wanted.iter().zip(&mut self.positions).enumerate() {
            *position = by_field.get(wanted).or(by_own_name.get(wanted).filter(|_| at >= FIELDS.len())).copied();
        }
        self.fault = self.dialect.check_names(&self.names).err();
        true
    }

    pub fn position(&self, wanted: usize) -> Option<usize> {
        self.positions[wanted]
    }

    /// Returns a field's untrimmed text, or `None` if it is missing or blank.
    #[inline]
    pub fn text<'r>(&self, record: &'r Record, wanted: usize) -> Option<&'r str> {
        let text = &*record.fields.get(self.positions[wanted]?)?.text;
        // A grid of nothing but spaces is all floor, provided that the room also has a size.
        let is_sized = || self.dialect.options.size.is_some() || self.text(record, ROWS).is_some();
        Some(text)
            .filter(|text| !text.trim_ascii_start().is_empty() || wanted == GRID && !text.is_empty() && is_sized())
    }
}

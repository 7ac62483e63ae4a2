//! What is fixed for the length of a room.

use crate::base::grid::{Direction, Size};
use crate::base::value::Value;

/// What stays the same throughout a room, its cells aside. It is also the key of a move table.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Setting {
    pub params: Vec<Value>,
    /// Zero unless the rule reads `rows` or `cols`, so that rooms of any size share a table.
    pub size: Size,
    pub vars: Vec<VarRange>,
    /// For each class that keeps values.
    pub values: Vec<VarRange>,
    pub goal_heading: Option<Direction>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct VarRange {
    pub low: i64,
    pub high: i64,
    pub start: i64,
}

impl VarRange {
    pub fn contains(self, value: i64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    /// How many bits tell its values apart. It is at least one.
    pub fn bits(self) -> usize {
        (self.high.abs_diff(self.low) | 1).ilog2() as usize + 1
    }
}

impl Setting {
    pub fn start_vars(&self) -> Vec<i64> {
        self.vars.iter().map(|var| var.start).collect()
    }
}

//! The parameters that are fixed while one room is evaluated.

use crate::base::grid::{Direction, Size};
use crate::base::value::Value;

/// Everything that is constant for one room, apart from its cells. It is also the key under which a move table is
/// cached.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Setting {
    pub params: Vec<Value>,
    /// The room's size. It is zero unless the rule reads `rows` or `cols`, so that rooms of any size share a move
    /// table.
    pub size: Size,
    pub vars: Vec<VarRange>,
    /// The range of each class that keeps values.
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

    /// Returns the number of bits needed to store a value of the range, which is at least one.
    pub fn bits(self) -> usize {
        (self.high.abs_diff(self.low) | 1).ilog2() as usize + 1
    }
}

impl Setting {
    pub fn start_vars(&self) -> Vec<i64> {
        self.vars.iter().map(|var| var.start).collect()
    }
}

//! One room under one rule.

use super::kept::KeptDistances;
use super::setting::Setting;
use crate::base::budget::Budget;
use crate::base::outcome::Column;
use crate::language::board::Board;
use crate::language::rule::CheckedRule;

/// All that a kernel sees.
pub(crate) struct Problem<'a> {
    pub rule: &'a CheckedRule,
    pub board: &'a Board,
    pub setting: &'a Setting,
    pub budget: Budget<'a>,
    pub wanted: Wanted,
    pub(super) distances: KeptDistances,
}

/// The results that cost extra work.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Wanted {
    /// `path`, or a column that follows from it.
    pub path: bool,
    pub best_paths: bool,
    /// Only a replay leaves them out otherwise.
    pub reports: bool,
    pub trail: bool,
    pub best_first: bool,
    /// `best_cost` or `first_mistake`.
    pub grade: bool,
    pub remaining: bool,
}

impl Wanted {
    pub fn add(&mut self, column: Column) {
        self.path |= matches!(column, Column::Path | Column::From | Column::Trail | Column::BestFirst);
        self.best_paths |= column == Column::BestPaths;
        self.reports |= matches!(column, Column::Report(_));
        self.trail |= column == Column::Trail;
        self.best_first |= column == Column::BestFirst;
        self.grade |= matches!(column, Column::BestCost | Column::FirstMistake);
        self.remaining |= column == Column::Remaining;
    }

    /// Whether a search must go back over its states once it has the answer.
    pub fn needs_paths(self) -> bool {
        self.path || self.best_paths
    }
}

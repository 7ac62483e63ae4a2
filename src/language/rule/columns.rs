//! The result columns of a rule: the standard columns for its kind of run, and its own reports.

use super::checked::{CheckedRule, Mode};
use super::expr::Uses;
use crate::base::column::{self, Column, Requires, Runs};
use crate::base::outcome::Outcome;
use crate::base::value::Type;

impl CheckedRule {
    fn kind_of_run(&self, is_replay: bool) -> Runs {
        match (self.mode, is_replay) {
            _ if self.has_chance => column::CHANCE,
            (Mode::Search, true) => column::GRADED_REPLAY,
            (_, true) => column::OTHER_REPLAY,
            (Mode::Walk, false) => column::WALK,
            (Mode::Search, false) => column::SEARCH,
            (Mode::Reach, false) => column::REACH,
        }
    }

    /// Returns the columns that a run always has, starting with `outcome`.
    pub fn usual_columns(&self, is_replay: bool) -> Vec<Column> {
        let run = self.kind_of_run(is_replay);
        let standard = Column::ALL.iter().copied().filter(|column| column.definition().always & run != 0);
        let reports = (0..self.reports.len()).filter(|_| !is_replay).map(Column::Report);
        standard.chain(reports).collect()
    }

    /// Returns the columns that a run has on request. A replay follows a single path, so it lacks the reports that read
    /// `reached` or `on_best_path`.
    pub fn extra_columns(&self, is_replay: bool) -> Vec<Column> {
        let run = self.kind_of_run(is_replay);
        let is_hidden = |name: &str| self.reports.iter().any(|(report, _)| report.eq_ignore_ascii_case(name));
        let standard = Column::ALL.iter().copied().filter(|&column| {
            let definition = column.definition();
            let is_ruled_out = column.needs_all_states() && self.deadline.is_some();
            definition.on_request & run != 0 && !is_hidden(definition.name) && !is_ruled_out
        });
        let is_known = |&index: &usize| !self.reports[index].1.uses.intersects(Uses::REACHED | Uses::ON_BEST_PATH);
        let reports = (0..self.reports.len()).filter(|_| is_replay).filter(is_known).map(Column::Report);
        reports.chain(standard).collect()
    }

    pub fn column_name(&self, column: Column) -> &str {
        match column {
            Column::Report(index) => &self.reports[index].0,
            _ => column.definition().name,
        }
    }

    /// Returns the type of a column's values, or `None` if they are text.
    pub fn column_type(&self, column: Column) -> Option<Type> {
        match column {
            Column::Report(index) => Some(self.reports[index].1.of_type).filter(|of_type| of_type.item().is_none()),
            _ => column.definition().of_type,
        }
    }

    /// Returns whether the column has a value when a run ends in this outcome.
    pub fn fills(&self, column: Column, outcome: &Outcome) -> bool {
        let has_path = if self.has_chance {
            *outcome == Outcome::Goal || self.mode == Mode::Walk
        } else {
            *outcome != Outcome::Unreachable
        };
        match column.definition().requires {
            Requires::Nothing => true,
            Requires::Path => has_path,
            Requires::Loop => *outcome == Outcome::Loop,
            Requires::Agent => has_path && self.has_agent,
            Requires::Heading => has_path && self.has_heading(),
        }
    }
}

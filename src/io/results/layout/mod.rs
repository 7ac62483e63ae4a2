//! Defines `ResultLayout`, which holds the columns of one run and reads their values from each row.
//!
//! `build.rs` chooses the columns from the options, and `expectations.rs` checks rows against the dataset's expected
//! values.

mod build;
mod expectations;

use super::columns::{ColumnSource, Expression, NamedColumns, RowOptions, converted};
use super::row::ResultRow;
use super::same::Sameness;
use super::states::StateColumn;
use crate::base::column::Wanted;
use crate::base::datum::Datum;
use crate::base::grid::Direction;
use crate::base::value::{Type, Value};
use crate::io::dataset::{Record, Sample};
use crate::language::room::{FIELDS, field_key};
use crate::language::rule::CheckedRule;

/// The columns of a run, and the checks that are made on each row.
pub(crate) struct ResultLayout {
    pub options: RowOptions,
    pub names: Vec<String>,
    sources: Vec<ColumnSource>,
    /// The dataset fields that are needed beyond a room's own. A `FieldFinder` is built from them.
    pub fields: Vec<String>,
    /// The `FieldFinder` number of the field that holds the plan, if the run replays plans.
    pub plan_field: Option<usize>,
    /// A column's name and source, and the field that it must match. Those that `--expect` names come first.
    expectations: Vec<(String, ColumnSource, usize)>,
    /// The fields that the start of the dataset showed. Any other comes too late to have a column.
    sample: Sample,
    keeps_all: bool,
    /// The direction words that each rule defines.
    directions: Vec<Vec<(String, Direction)>>,
    /// The rule of each variant.
    pub rule_of: Vec<usize>,
    /// Whether a row has the answers of several rules side by side. Otherwise it has that of one variant.
    pub is_wide: bool,
    /// The condition of `--where`.
    pub filter: Option<Expression>,
    sameness: Sameness,
    /// Every column that answers could fill, whether shown or not. Expressions such as `--where` may read any of them.
    available: NamedColumns,
    /// The columns available to a row of one variant, even if the rows that are written are wide.
    of_variant: NamedColumns,
    pub wanted: Wanted,
    /// Whether some rule is a search for a best path, which `--any` could make easier.
    pub seeks_best_paths: bool,
    /// Whether an expression reads a field of the room.
    pub reads_fields: bool,
    pub warnings: Vec<String>,
}

impl ResultLayout {
    /// Asks the engine to compute whatever this column needs.
    fn want(&mut self, source: &ColumnSource) {
        match source {
            ColumnSource::Answer(_, column) => self.wanted.add(*column),
            ColumnSource::ByRule(columns, _) => {
                for column in columns.iter().flatten() {
                    self.wanted.add(*column);
                }
            }
            ColumnSource::IsText(source, _) => self.want(source),
            ColumnSource::State(StateColumn::Value) => self.wanted.value = true,
            _ => {}
        }
    }

    /// Registers a dataset field that `option` names, and returns the number by which a `FieldFinder` will know it.
    pub(super) fn field(&mut self, option: &str, name: &str) -> Result<usize, String> {
        if let Some(warning) = self.sample.lacks(option, name)? {
            self.warnings.push(warning);
        }
        self.fields.push(name.to_owned());
        Ok(FIELDS.len() + self.fields.len() - 1)
    }

    pub fn field_name(&self, field: usize) -> &str {
        &self.fields[field - FIELDS.len()]
    }

    #[inline]
    fn datum<'a>(&self, source: &'a ColumnSource, row: &'a ResultRow) -> Datum<'a> {
        match *source {
            ColumnSource::Id => row.id(),
            ColumnSource::Field(field) => row.finder.position(field).map_or(Datum::Empty, |at| row.kept(at)),
            ColumnSource::Given(ref text) if text.is_empty() => Datum::Empty,
            ColumnSource::Given(ref text) => Datum::Text(text.into()),
            ColumnSource::Answer(rule, column) => column.of(&row.answers[rule], row.notation),
            ColumnSource::ByRule(ref columns, of_type) => match columns[self.rule_of[row.variant]] {
                Some(column) => converted(column.of(&row.answers[0], row.notation), of_type),
                None => Datum::Empty,
            },
            ColumnSource::ByVariant(ref values, _) => values[row.variant].borrowed(),
            ColumnSource::IsText(ref source, ref text) => Datum::Condition(self.is_text(source, text, row)),
            ColumnSource::Is(rule, ref outcome) => Datum::Condition(row.answers[rule].outcome == *outcome),
            ColumnSource::State(column) => {
                row.state.and_then(|state| column.datum(state, row.notation.origin)).unwrap_or(Datum::Empty)
            }
            ColumnSource::Matches => {
                self.misses(row).map_or(Datum::Empty, |misses| Datum::Condition(misses.is_empty()))
            }
            ColumnSource::Same => self.is_same(row).map_or(Datum::Empty, Datum::Condition),
        }
    }

    /// Returns whether the column at this index holds floats, which have more digits than a decimal.
    pub fn holds_floats(&self, place: usize) -> bool {
        self.sources[place] == ColumnSource::State(StateColumn::Probability)
    }

    fn is_text(&self, source: &ColumnSource, text: &str, row: &ResultRow) -> bool {
        match self.datum(source, row) {
            Datum::Text(found) => found.trim() == text.trim(),
            found => found.to_string() == text.trim(),
        }
    }

    /// Splits a room that has an answer for each variant into its rows: one if they are wide, or else one per variant.
    #[inline]
    pub fn rows<'r>(&self, room: &ResultRow<'r>) -> impl Iterator<Item = ResultRow<'r>> {
        (0..self.rows_per_room()).map(|variant| if self.is_wide { *room } else { self.narrowed(room, variant) })
    }

    pub fn rows_per_room(&self) -> usize {
        if self.is_wide { 1 } else { self.rule_of.len() }
    }

    /// Returns the room's row for one variant.
    #[inline]
    pub fn narrowed<'r>(&self, room: &ResultRow<'r>, variant: usize) -> ResultRow<'r> {
        let rule = self.rule_of[variant];
        ResultRow { answers: &room.answers[variant..=variant], engines: &room.engines[rule..=rule], variant, ..*room }
    }

    pub fn data<'a>(&'a self, row: &'a ResultRow) -> impl Iterator<Item = Datum<'a>> {
        self.sources.iter().map(|source| self.datum(source, row))
    }

    /// Returns the type of each column's values, with `None` for text.
    pub fn types(&self, rules: &[&CheckedRule]) -> Vec<Option<Type>> {
        self.sources.iter().map(|source| source.of_type(rules)).collect()
    }

    /// Returns whether a field of this name first appears after the columns were fixed.
    pub fn is_late(&self, name: &str) -> bool {
        self.sample.is_partial && !self.sample.has(name)
    }

    /// Returns the position and name of each field of the record that appears too late for `--keep all` to give it a
    /// column.
    pub fn late_kept<'r>(&'r self, record: &'r Record) -> impl Iterator<Item = (usize, &'r String)> {
        let names = if self.keeps_all && self.sample.is_partial { &record.names[..] } else { &[] };
        let has_column = |name: &str| self.names.iter().any(|column| field_key(column) == field_key(name));
        let is_replaced =
            |name: &str| self.options.replaced.iter().any(|(field, _)| field_key(field) == field_key(name));
        names.iter().enumerate().filter(move |(_, name)| self.is_late(name) && !has_column(name) && !is_replaced(name))
    }

    /// Returns the number of bytes that the id and the kept fields add to each row of the room.
    pub fn kept_bytes(&self, row: &ResultRow) -> usize {
        let kept = self.sources.iter().filter(|source| source.is_field());
        kept.map(|source| self.datum(source, row).to_string().len()).sum()
    }

    /// Returns whether the room's own row is written. In a table of states, it is written only to report a failure.
    pub fn writes(&self, row: &ResultRow) -> bool {
        if self.options.states { !row.answers[0].outcome.is_answer() } else { self.admits(row) }
    }

    /// Returns whether `--where` lets the row be written.
    pub fn admits(&self, row: &ResultRow) -> bool {
        self.filter.as_ref().is_none_or(|filter| self.value(filter, row).is_some_and(|value| value.holds()))
    }

    /// Measures how far the row is from meeting `--where`.
    pub fn shortfall(&self, row: &ResultRow) -> f64 {
        self.filter.as_ref().map_or(0.0, |filter| filter.formula.shortfall(self.variable_lookup(filter, row)))
    }

    /// Evaluates an expression on a row. Returns `None` if it needs a value that the row lacks.
    pub fn value(&self, expression: &Expression, row: &ResultRow) -> Option<Value> {
        expression.formula.value(self.variable_lookup(expression, row))
    }

    fn variable_lookup(
        &self,
        Expression { columns, .. }: &Expression,
        row: &ResultRow,
    ) -> impl Fn(usize) -> Option<Value> {
        |name| self.datum(&columns[name].0, row).value(columns[name].1)
    }

    /// Returns whether all the rules agree on the room, or `None` if there is nothing to compare.
    #[inline]
    pub fn is_same(&self, row: &ResultRow) -> Option<bool> {
        self.sameness.holds(row)
    }
}

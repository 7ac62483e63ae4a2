//! Decides which columns a run can have, what they are called, and where each gets its value.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::states::StateColumn;
use crate::base::caller::Caller;
use crate::base::column::Column;
use crate::base::datum::Datum;
use crate::base::decimal::Decimal;
use crate::base::outcome::Outcome;
use crate::base::text::{quoted, suggestion};
use crate::base::value::Type;
use crate::language::rule::formula::Formula;
use crate::language::rule::{CheckedRule, Mode};

/// The options that decide a run's columns and rows.
#[derive(Clone, Debug, Default)]
pub(crate) struct RowOptions {
    pub with: Vec<String>,
    pub keep: Vec<String>,
    pub ignore: Vec<String>,
    /// Pairs of a result column and the dataset field that holds its expected value.
    pub expect: Vec<(String, String)>,
    pub tolerance: Decimal,
    pub condition: Option<String>,
    /// The columns on which the rules must agree to count as the same on a room.
    pub same_on: Vec<String>,
    /// The field that holds a plan.
    pub replay: Option<String>,
    /// Whether a search may give any path. The job sets this.
    pub any: bool,
    /// Whether there is a row for each variant in each room, in place of one for each room.
    pub long: bool,
    /// Whether there is a row for each state, in place of one for each room.
    pub states: bool,
    /// Whether a table of states has a row for each result of each action, in place of one for each state.
    pub edges: bool,
    /// Whether a row may have members that others lack, as in JSON.
    pub has_free_rows: bool,
    /// The fields that options replace in every room, and the text of each; an empty one is left out of the room.
    pub replaced: Vec<(String, String)>,
    pub caller: Caller,
}

/// The place from which a column takes its value.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum ColumnSource {
    Id,
    /// A field of the dataset, identified by its number in a `FieldFinder`.
    Field(usize),
    /// A kept field that an option replaces in every room.
    Given(String),
    /// A column of the row's answer with this index.
    Answer(usize, Column),
    /// A column that differs among the rules, or that some lack, indexed by rule. It occurs in rows of one variant.
    ByRule(Arc<[Option<Column>]>, Option<Type>),
    /// A constant for each variant: its rule's name, or its value of a swept param. It occurs in rows of one variant.
    ByVariant(Arc<[Datum<'static>]>, Option<Type>),
    /// A test of whether the answer with this index has this outcome. It occurs only in expressions.
    Is(usize, Outcome),
    /// A test of whether another column has this text. It occurs only in expressions.
    IsText(Box<ColumnSource>, String),
    State(StateColumn),
    Matches,
    Same,
}

impl ColumnSource {
    /// Returns whether the value comes from the room as given, and not from an answer.
    pub fn is_field(&self) -> bool {
        matches!(self, Self::Id | Self::Field(_) | Self::Given(_))
    }

    /// Returns the type of the column's values, or `None` for text.
    pub fn of_type(&self, rules: &[&CheckedRule]) -> Option<Type> {
        match *self {
            Self::Id | Self::Field(_) | Self::Given(_) => None,
            Self::Answer(rule, column) => rules[rule].column_type(column),
            Self::ByRule(_, of_type) | Self::ByVariant(_, of_type) => of_type,
            Self::State(column) => column.of_type(),
            Self::Is(..) | Self::IsText(..) | Self::Matches | Self::Same => Some(Type::Condition),
        }
    }
}

/// A formula over the columns of a run.
pub(crate) struct Expression {
    pub(super) formula: Formula,
    /// The source and type of each of the formula's variables, in the formula's order.
    pub(super) columns: Vec<(ColumnSource, Type)>,
}

impl Expression {
    /// Parses `text` as a formula over the `named` columns. If several have the same name, the first counts.
    pub(super) fn new(
        option: &str,
        text: &str,
        named: &[(String, ColumnSource)],
        wanted: Type,
        rules: &[&CheckedRule],
    ) -> Result<Self, String> {
        let (mut names, mut columns, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
        for (name, source) in named {
            let of_type = if source.is_field() { Some(Type::Decimal) } else { source.of_type(rules) };
            if let Some(of_type) = of_type.filter(|_| seen.insert(name)) {
                names.push((name.as_str(), of_type));
                columns.push((source.clone(), of_type));
            }
        }
        let all: Vec<_> = named.iter().map(|(name, _)| name.as_str()).collect();
        let (formula, text_tests) = Formula::new(option, text, &names, &all, wanted)?;
        let test =
            |(at, text): (usize, String)| (ColumnSource::IsText(named[at].1.clone().into(), text), Type::Condition);
        columns.extend(text_tests.into_iter().map(test));
        Ok(Self { formula, columns })
    }
}

/// Returns the type of a column that holds values of all these types. `None` stands for text.
pub(super) fn common_type(types: impl Iterator<Item = Option<Type>>) -> Option<Type> {
    let both = |one: Option<Type>, other: Option<Type>| match (one?, other?) {
        _ if one == other => one,
        (one, other) => (one.is_number() && other.is_number()).then_some(Type::Decimal),
    };
    types.reduce(both)?
}

/// Converts a value to its column's type, as `common_type` gave it.
pub(super) fn converted(datum: Datum, of_type: Option<Type>) -> Datum {
    match (datum, of_type) {
        (Datum::Whole(number), Some(Type::Decimal)) => Datum::Decimal(number.into()),
        (datum @ (Datum::Whole(_) | Datum::Decimal(_) | Datum::Condition(_)), None) => {
            Datum::Text(datum.to_string().into())
        }
        (datum, _) => datum,
    }
}

/// Returns the label of the rule with this index in a comparison: `a` to `z`, then `aa`, `ab` and so on.
pub(crate) fn letter(rule: usize) -> String {
    let first = (rule / 26).checked_sub(1).map_or_else(String::new, letter);
    format!("{first}{}", char::from(b'a' + (rule % 26) as u8))
}

pub(super) type NamedColumns = Vec<(String, ColumnSource)>;

pub(super) fn are_walks(rules: &[&CheckedRule]) -> bool {
    rules.iter().all(|rule| rule.mode == Mode::Walk && rule.has_agent && !rule.has_chance)
}

/// Returns whether a comparison shows the column by default, and requires the rules to agree on it. Walks also compare
/// the last cell, which is often their whole answer.
pub(super) fn is_compared(column: Column, are_walks: bool) -> bool {
    matches!(column, Column::Outcome | Column::Success | Column::Steps | Column::Cost | Column::Cells)
        || are_walks && matches!(column, Column::EndRow | Column::EndCol)
}

/// Finds the column that `--with` names, or explains why the rule has none.
fn asked_column(rule: &CheckedRule, name: &str, options: &RowOptions, is_wide: bool) -> Result<Column, String> {
    let is_replay = options.replay.is_some();
    let mut extra = rule.extra_columns(is_replay);
    if is_wide {
        extra.push(Column::Error);
    }
    let is_named = |own: &str| own.eq_ignore_ascii_case(name.trim());
    let mut all = extra.iter().copied().chain(rule.usual_columns(is_replay));
    if let Some(column) = all.find(|&column| is_named(rule.column_name(column))) {
        return Ok(column);
    }
    if is_replay && rule.reports.iter().any(|(report, _)| is_named(report)) {
        let report = quoted(name);
        return Err(format!("the report {report} reads `reached` or `on_best_path`, which a replay does not know"));
    }
    let kind = match (is_replay, rule.has_chance) {
        (true, _) => "replay",
        (_, true) => "rule with `chance`",
        _ => rule.mode.name(),
    };
    let advice = match Column::ALL.iter().find(|column| is_named(column.definition().name)) {
        Some(_) if rule.has_chance => {
            "a run may go many ways, so there is no one path to describe; `states` gives the best action in each state"
                .to_owned()
        }
        Some(column) if column.needs_all_states() && rule.deadline.is_some() && !is_replay => {
            "a `deadline` makes the way on from a state depend on when it is reached".to_owned()
        }
        Some(Column::Success) => "that is for a rule with `chance`".to_owned(),
        Some(column) if rule.extra_columns(true).contains(column) => {
            format!("it needs {}", options.caller.words("--replay", "replay"))
        }
        _ => suggestion(name, extra.iter().map(|&column| rule.column_name(column))),
    };
    let option = options.caller.words("--with", "columns");
    Err(format!("{option}: a {kind} has no column {}; {advice}", quoted(name)))
}

fn all_columns(rule: &CheckedRule, options: &RowOptions) -> Vec<Column> {
    [rule.usual_columns(options.replay.is_some()), rule.extra_columns(options.replay.is_some())].concat()
}

/// Returns the columns that are shown, and all that are available, for a row that has the rules side by side.
pub(super) fn wide_columns(
    rules: &[&CheckedRule],
    options: &RowOptions,
) -> Result<(NamedColumns, NamedColumns), String> {
    let (mut shown, mut available, are_walks) = (Vec::new(), Vec::new(), are_walks(rules));
    for (at, rule) in rules.iter().enumerate() {
        let mut columns = rule.usual_columns(options.replay.is_some());
        columns.retain(|&column| is_compared(column, are_walks));
        for name in &options.with {
            let column = asked_column(rule, name, options, true)?;
            if !columns.contains(&column) {
                columns.push(column);
            }
        }
        let named = |column| (format!("{}_{}", letter(at), rule.column_name(column)), ColumnSource::Answer(at, column));
        shown.extend(columns.into_iter().map(named));
        available.extend(all_columns(rule, options).into_iter().chain([Column::Error]).map(named));
    }
    Ok((shown, available))
}

/// Returns the columns available to a row of one variant, one for each name that some rule could fill.
pub(super) fn own_columns(rules: &[&CheckedRule], options: &RowOptions) -> NamedColumns {
    let mut by_name: Vec<(&str, Vec<Option<Column>>)> = Vec::new();
    for (at, rule) in rules.iter().enumerate() {
        for column in all_columns(rule, options) {
            let name = rule.column_name(column);
            let place = by_name.iter().position(|(known, _)| *known == name).unwrap_or_else(|| {
                by_name.push((name, vec![None; rules.len()]));
                by_name.len() - 1
            });
            by_name[place].1[at] = Some(column);
        }
    }
    let source = |columns: Vec<Option<Column>>| {
        let types = rules.iter().zip(&columns).filter_map(|(rule, column)| Some(rule.column_type((*column)?)));
        let of_type = common_type(types.clone());
        let are_alike = columns.iter().all(|column| *column == columns[0]) && types.clone().all(|own| own == of_type);
        match columns[0] {
            Some(column) if are_alike => ColumnSource::Answer(0, column),
            _ => ColumnSource::ByRule(columns.into(), of_type),
        }
    };
    by_name.into_iter().map(|(name, columns)| (name.to_owned(), source(columns))).collect()
}

/// Selects the columns of `own` that are shown. A column of `--with` is empty under the rules that lack it.
pub(super) fn shown_among(
    own: &NamedColumns,
    rules: &[&CheckedRule],
    options: &RowOptions,
) -> Result<NamedColumns, String> {
    let mut names = Vec::new();
    for rule in rules {
        names.extend(rule.usual_columns(options.replay.is_some()).into_iter().map(|column| rule.column_name(column)));
    }
    for name in &options.with {
        let asked = rules.iter().map(|rule| Ok(rule.column_name(asked_column(rule, name, options, false)?)));
        names.push(asked.reduce(|found: Result<_, String>, next| found.or(next)).expect("a run has a rule")?);
    }
    let mut seen = FxHashSet::default();
    names.retain(|name| seen.insert(*name));
    Ok(names.into_iter().filter_map(|name| own.iter().find(|(known, _)| known == name).cloned()).collect())
}

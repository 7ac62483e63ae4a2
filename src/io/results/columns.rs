//! Which columns a run can have, what they are called, and where each gets its value.

use rustc_hash::FxHashSet;

use super::states::{self, StateColumn};
use crate::analysis::can_list_states;
use crate::base::caller::Caller;
use crate::base::column::Column;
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
    /// A column and a field.
    pub expect: Vec<(String, String)>,
    pub tolerance: Decimal,
    pub condition: Option<String>,
    /// What must agree for the rules to be the same on a room.
    pub same_on: Vec<String>,
    /// The field that holds a plan.
    pub replay: Option<String>,
    /// A row for each state, in place of one for each room.
    pub states: bool,
    /// Whether a row may have members that others lack, as in JSON.
    pub has_free_rows: bool,
    /// The fields that options replace in every room, and the text of each; an empty one is left out of the room.
    pub replaced: Vec<(String, String)>,
    pub caller: Caller,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Source {
    Id,
    /// By its number in a `Finder`.
    Field(usize),
    /// A kept field that an option replaces in every room.
    Given(String),
    /// Of the rule with this index.
    Answer(usize, Column),
    /// Whether that rule's outcome is this one; only `--where` has these.
    Is(usize, Outcome),
    State(StateColumn),
    Matches,
    Same,
}

impl Source {
    /// `None` for text.
    pub fn of_type(&self, rules: &[&CheckedRule]) -> Option<Type> {
        match *self {
            Self::Id | Self::Field(_) | Self::Given(_) => None,
            Self::Answer(rule, column) => rules[rule].column_type(column),
            Self::State(column) => column.of_type(),
            Self::Is(..) | Self::Matches | Self::Same => Some(Type::Condition),
        }
    }
}

/// A formula over the columns of a run.
pub(crate) struct Expression {
    pub(super) formula: Formula,
    /// By the formula's names.
    pub(super) columns: Vec<(Source, Type)>,
}

impl Expression {
    /// Of several columns with one name, the first counts.
    pub(super) fn new(
        option: &str,
        text: &str,
        named: &[(String, Source)],
        wanted: Type,
        rules: &[&CheckedRule],
    ) -> Result<Self, String> {
        let (mut names, mut columns, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
        for (name, source) in named {
            let is_field = matches!(source, Source::Id | Source::Field(_) | Source::Given(_));
            let of_type = if is_field { Some(Type::Decimal) } else { source.of_type(rules) };
            if let Some(of_type) = of_type.filter(|_| seen.insert(name)) {
                names.push((name.as_str(), of_type));
                columns.push((source.clone(), of_type));
            }
        }
        Ok(Self { formula: Formula::new(option, text, &names, wanted)?, columns })
    }
}

/// What the rule with this index is called in a comparison.
pub(crate) fn letter(rule: usize) -> char {
    char::from(b'a' + rule as u8)
}

/// `a_`, `b_` and so on, where there are rules to tell apart.
pub(super) fn prefix(rule: usize, rules: usize) -> String {
    if rules > 1 { format!("{}_", letter(rule)) } else { String::new() }
}

pub(super) type Named = Vec<(String, Source)>;

pub(super) fn state_columns(rule: &CheckedRule) -> Result<(Named, Named), String> {
    can_list_states(rule)?;
    Ok((states::columns(rule).into_iter().map(|(name, column)| (name, Source::State(column))).collect(), Vec::new()))
}

pub(super) fn are_walks(rules: &[&CheckedRule]) -> bool {
    rules.iter().all(|rule| rule.mode == Mode::Walk && rule.has_agent)
}

/// Whether a comparison shows the column unasked, and holds it to be the same. Where a walk ends is often its whole
/// answer.
pub(super) fn is_compared(column: Column, are_walks: bool) -> bool {
    matches!(column, Column::Outcome | Column::Steps | Column::Cost | Column::Cells)
        || are_walks && matches!(column, Column::EndRow | Column::EndCol)
}

/// The columns that answers fill in this run, and all that they could.
pub(super) fn answer_columns(rules: &[&CheckedRule], options: &RowOptions) -> Result<(Named, Named), String> {
    let (mut shown, mut available) = (Vec::new(), Vec::new());
    let is_replay = options.replay.is_some();
    let are_walks = are_walks(rules);
    for (at, rule) in rules.iter().enumerate() {
        let (usual, mut extra) = (rule.usual_columns(is_replay), rule.extra_columns(is_replay));
        let mut columns = usual.clone();
        if rules.len() > 1 {
            columns.retain(|&column| is_compared(column, are_walks));
            extra.push(Column::Error);
        }
        for name in &options.with {
            let Some(&column) =
                extra.iter().chain(&usual).find(|&&column| rule.column_name(column).eq_ignore_ascii_case(name.trim()))
            else {
                if is_replay && rule.reports.iter().any(|(report, _)| report.eq_ignore_ascii_case(name.trim())) {
                    return Err(format!(
                        "the report {} reads `reached` or `on_best_path`, which a replay does not know",
                        quoted(name)
                    ));
                }
                let kind = if is_replay { "replay" } else { rule.mode.name() };
                let advice = match rule.extra_columns(true).into_iter().any(|column| rule.column_name(column) == name) {
                    true => format!("it needs {}", options.caller.words("--replay", "replay")),
                    false => suggestion(name, extra.iter().map(|&column| rule.column_name(column))),
                };
                let option = options.caller.words("--with", "columns");
                return Err(format!("{option}: a {kind} has no column {}; {advice}", quoted(name)));
            };
            if !columns.contains(&column) {
                columns.push(column);
            }
        }
        let named = |&column: &Column| {
            (format!("{}{}", prefix(at, rules.len()), rule.column_name(column)), Source::Answer(at, column))
        };
        shown.extend(columns.iter().map(named));
        available.extend(usual.iter().chain(&extra).map(named));
    }
    Ok((shown, available))
}

//! Reads the templates under a judge's `print`.

use super::checked::{CheckedRule, Mode};
use super::diagnostic::{RuleDiagnostic, Span};
use super::formula::Formula;
use super::judge_layout::{JudgeLayout, Segment, TemplateName};
use super::lex::locate;
use super::reader::{Checked, Reader, all};
use crate::base::column::Column;
use crate::base::grid::Direction;
use crate::base::outcome::Outcome;
use crate::base::text::{quoted, suggestion};
use crate::base::value::{Type, Value};
use crate::base::yaml::{Node, Yaml};

pub(super) struct Templates<'r> {
    rule: &'r CheckedRule,
    is_replay: bool,
    columns: Vec<Column>,
    /// The names that a formula may use. An earlier entry shadows a later one of the same name.
    names: Vec<(String, Type, TemplateName)>,
}

impl<'r> Templates<'r> {
    pub fn new(rule: &'r CheckedRule, is_replay: bool) -> Self {
        // A param or an outcome takes precedence over an unreserved column of the same name.
        let is_taken = |name: &str| {
            let is_param = rule.params.iter().any(|param| param.name.eq_ignore_ascii_case(name));
            is_param || rule.outcomes().iter().any(|outcome| outcome.name().eq_ignore_ascii_case(name))
        };
        let mut columns = [rule.usual_columns(is_replay), rule.extra_columns(is_replay)].concat();
        columns.retain(|&column| match column {
            Column::Report(_) => true,
            _ if column == Column::Success || column.needs_all_states() => !is_taken(rule.column_name(column)),
            _ => column.definition().is_reserved,
        });
        let mut names = Vec::new();
        for &column in &columns {
            if let Some(of_type) = rule.column_type(column) {
                names.push((rule.column_name(column).to_owned(), of_type, TemplateName::Column(column, of_type)));
            }
        }
        for outcome in rule.outcomes() {
            names.push((outcome.name().to_owned(), Type::Condition, TemplateName::Outcome(outcome)));
        }
        for (index, param) in rule.params.iter().enumerate() {
            names.push((param.name.clone(), param.of_type, TemplateName::Param(index)));
        }
        names.push(("case".to_owned(), Type::Whole, TemplateName::Case));
        Self { rule, is_replay, columns, names }
    }

    pub fn meanings(&self) -> Vec<TemplateName> {
        self.names.iter().map(|(.., named)| named.clone()).collect()
    }

    pub fn read<'a>(&self, reader: &mut Reader<'a>, node: &'a Node) -> Checked<Vec<(Option<Outcome>, Vec<Segment>)>> {
        if !matches!(node.value, Yaml::Map(_)) {
            return Ok(vec![(None, self.template(reader, node)?)]);
        }
        let outcomes: Vec<_> = self.rule.outcomes().into_iter().filter(Outcome::is_answer).collect();
        all(reader.entries(Some(node), "outcomes and their templates").into_iter().map(|entry| {
            let outcome = outcomes.iter().find(|outcome| outcome.name() == entry.name).cloned();
            if outcome.is_none() && entry.name != "else" {
                let help = match entry.value.value {
                    Yaml::Null => "quote a template that starts with a brace: \"{steps}\"".to_owned(),
                    _ => suggestion(entry.name, outcomes.iter().map(Outcome::name).chain(["else"])),
                };
                return Err(reader.error_with_help(
                    entry.span,
                    format!("{} is not an outcome that can be printed", quoted(entry.name)),
                    help,
                ));
            }
            Ok((outcome, self.template(reader, entry.value)?))
        }))
    }

    fn template<'a>(&self, reader: &mut Reader<'a>, node: &'a Node) -> Checked<Vec<Segment>> {
        let mut rest = reader.text(node, "a quoted template, such as \"{steps}\"")?;
        let mut segments = Vec::new();
        while let Some(at) = rest.find(['{', '}']) {
            let (text, from_brace) = rest.split_at(at);
            if from_brace.starts_with("{{") || from_brace.starts_with("}}") {
                segments.push(Segment::Text(rest[..=at].to_owned()));
                rest = &from_brace[2..];
                continue;
            }
            let Some((inside, after)) = from_brace.strip_prefix('{').and_then(|inside| inside.split_once('}')) else {
                return Err(reader.error_with_help(
                    reader.span(node),
                    "a brace has no partner",
                    "write `{{` or `}}` to print one",
                ));
            };
            let span = locate(reader.source, node.at, inside);
            let segment = self.braces(inside).map_err(|error| reader.report(RuleDiagnostic { span, ..error }))?;
            segments.extend([Segment::Text(text.to_owned()), segment]);
            rest = after;
        }
        segments.push(Segment::Text(rest.to_owned()));
        Ok(segments)
    }

    fn braces(&self, inside: &str) -> Result<Segment, RuleDiagnostic> {
        if let Some(&column) =
            self.columns.iter().find(|&&column| self.rule.column_name(column).eq_ignore_ascii_case(inside.trim()))
        {
            return Ok(Segment::Column(column));
        }
        let names: Vec<_> = self.names.iter().map(|(name, of_type, _)| (name.as_str(), *of_type)).collect();
        Formula::check(inside, &names).map(Segment::Formula).map_err(|mut errors| errors.remove(0))
    }

    /// Returns a warning for each outcome whose template has a placeholder that would print nothing.
    pub fn empty_placeholder_warnings(&self, layout: &JudgeLayout, span: Span) -> Vec<RuleDiagnostic> {
        let mut warnings = Vec::new();
        for outcome in self.possible_outcomes() {
            let segments = layout.template(&outcome).unwrap_or_default();
            if let Some(column) = segments.iter().find_map(|segment| self.lacking(segment, &outcome)) {
                let (outcome, column) = (outcome.name(), self.rule.column_name(column));
                let message =
                    format!("for the outcome `{outcome}` there is no `{column}`, so these braces print nothing");
                let help = "give each outcome a template, as in `{goal: \"{steps}\", else: \"-1\"}`";
                warnings.push(RuleDiagnostic::new(span, message).help(help));
            }
        }
        warnings
    }

    fn possible_outcomes(&self) -> Vec<Outcome> {
        let mut outcomes = match self.rule.mode {
            _ if self.rule.has_chance => return vec![Outcome::Goal, Outcome::maybe(), Outcome::Unreachable],
            _ if self.is_replay => vec![Outcome::Unfinished],
            Mode::Search => return vec![Outcome::Goal, Outcome::Unreachable],
            Mode::Reach => return vec![Outcome::Done],
            Mode::Walk => vec![Outcome::Loop, Outcome::Stuck],
        };
        for outcome in self.rule.stops().cloned().chain(self.rule.own_until.then_some(Outcome::Goal)) {
            if !outcomes.contains(&outcome) {
                outcomes.push(outcome);
            }
        }
        outcomes
    }

    /// Returns the first column that the segment needs and the outcome lacks. A formula is evaluated on sample values,
    /// so that a column in a branch that is not taken does not count.
    fn lacking(&self, segment: &Segment, outcome: &Outcome) -> Option<Column> {
        let is_absent = |column| !self.rule.fills(column, outcome);
        let formula = match segment {
            Segment::Text(_) => return None,
            Segment::Column(column) => return is_absent(*column).then_some(*column),
            Segment::Formula(formula) => formula,
        };
        let mut lacked = None;
        formula.value(|name| match self.names[name].2 {
            TemplateName::Column(column, _) if is_absent(column) => {
                lacked = Some(column);
                None
            }
            TemplateName::Outcome(ref other) => Some(Value::Condition(other == outcome)),
            TemplateName::Param(index) => Some(self.rule.params[index].default.clone()),
            TemplateName::Column(_, Type::Condition) => Some(Value::Condition(true)),
            TemplateName::Column(_, Type::Offset) => Some(Value::Offset(Direction::NORTH.offset())),
            TemplateName::Column(_, Type::Decimal) => Some(Value::Decimal(1.into())),
            TemplateName::Column(..) | TemplateName::Case => Some(Value::Whole(1)),
        });
        lacked
    }
}

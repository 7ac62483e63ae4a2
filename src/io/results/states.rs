//! The columns of a table of states.

use super::names::unique;
use crate::analysis::Listed;
use crate::base::datum::Datum;
use crate::base::value::Type;
use crate::language::room::field_key;
use crate::language::rule::{CheckedRule, Mode};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum StateColumn {
    Row,
    Col,
    Heading,
    Var(usize),
    /// By its place among the rule's layers.
    Layer(usize),
    Cost,
    ToGoal,
    Best,
}

/// The rule's, with their names. A var or class that has the name of another column gets `own_` before it.
pub(super) fn columns(rule: &CheckedRule) -> Vec<(String, StateColumn)> {
    use StateColumn::*;
    let named = |&(name, column, has): &(&str, _, bool)| has.then(|| (name.to_owned(), column));
    let is_search = rule.mode == Mode::Search;
    let pose = [("row", Row, rule.has_agent), ("col", Col, rule.has_agent), ("heading", Heading, rule.has_heading())];
    let distances = [("cost", Cost, true), ("to_goal", ToGoal, is_search), ("best", Best, is_search)];
    let [mut columns, distances] = [pose, distances].map(|all| all.iter().filter_map(named).collect::<Vec<_>>());

    let mut layers: Vec<_> =
        rule.layers.iter().map(|&class| &rule.tiles.classes[class].name).zip((0..).map(Layer)).collect();
    layers.sort_by_key(|(name, _)| *name);
    let others = columns.iter().chain(&distances).map(|(other, _)| other.as_str()).chain(["id", "error"]);
    let mut taken = others.map(field_key).collect();
    for (name, column) in rule.vars.iter().map(|var| &var.name).zip((0..).map(Var)).chain(layers) {
        columns.push((unique(name, "own_", &mut taken), column));
    }
    columns.into_iter().chain(distances).collect()
}

impl StateColumn {
    /// `None` for text.
    pub fn of_type(self) -> Option<Type> {
        match self {
            Self::Row | Self::Col | Self::Var(_) => Some(Type::Whole),
            Self::Heading => Some(Type::Offset),
            Self::Cost | Self::ToGoal => Some(Type::Decimal),
            Self::Layer(_) | Self::Best => None,
        }
    }

    pub fn datum(self, listed: &Listed, origin: i64) -> Datum<'static> {
        let agent = &listed.state.agent;
        let text = |text: String| if text.is_empty() { Datum::Empty } else { Datum::Text(text.into()) };
        match self {
            Self::Row => Datum::Whole(agent.cell.row + origin),
            Self::Col => Datum::Whole(agent.cell.col + origin),
            Self::Heading => Datum::Text(agent.heading.name().into()),
            Self::Var(var) => Datum::Whole(agent.vars[var]),
            Self::Layer(layer) => {
                let cells = listed.cells(layer).map(|(cell, value)| match value {
                    Some(value) => format!("{}={value}", cell.shown(origin)),
                    None => cell.shown(origin),
                });
                text(cells.collect::<Vec<_>>().join("; "))
            }
            Self::Cost => Datum::Decimal(listed.cost()),
            Self::ToGoal => listed.to_goal().map_or(Datum::Empty, Datum::Decimal),
            Self::Best => text(listed.best()),
        }
    }
}

//! Defines the columns of a table of states, and of a table of edges.

use super::names::unique;
use crate::analysis::{ListedState, can_list_states};
use crate::base::caller::Caller;
use crate::base::datum::Datum;
use crate::base::text::{quoted, suggestion};
use crate::base::value::Type;
use crate::language::room::field_key;
use crate::language::rule::{CheckedRule, Mode};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum StateColumn {
    Row,
    Col,
    Heading,
    Var(usize),
    /// The cells of the class at this place among the rule's layers.
    Layer(usize),
    Cost,
    Success,
    ToGoal,
    Best,
    Value,
    Number,
    /// The action of an edge. This column and those after it occur only in a table of edges.
    Action,
    Probability,
    Next,
    Stop,
    EdgeCost,
    Reward,
}

use StateColumn::*;

const ON_REQUEST: [(&str, StateColumn); 2] = [("value", Value), ("state", Number)];
const OF_EDGES: [(&str, StateColumn); 7] = [
    ("state", Number),
    ("action", Action),
    ("probability", Probability),
    ("next", Next),
    ("stop", Stop),
    ("cost", EdgeCost),
    ("reward", Reward),
];

/// Returns the columns with their names, or explains why the rule has no such table. `with` names the extra columns
/// that are asked for.
///
/// A var or class that has the name of another column gets `own_` before it.
pub(super) fn columns(
    rule: &CheckedRule,
    with: &[String],
    of_edges: bool,
    caller: Caller,
) -> Result<Vec<(String, StateColumn)>, String> {
    can_list_states(rule)?;
    let (option, is_search) = (caller.words("--with", "columns"), rule.mode == Mode::Search);
    let is_plain = with.is_empty() && !of_edges;
    if rule.mode == Mode::Reach && !is_plain {
        return Err("a reach has no numbered states, edges or value; a search or a walk has".to_owned());
    } else if rule.mode == Mode::Walk && !rule.has_chance && is_plain {
        let asked = caller.words("`--with state`", "the column `state`");
        return Err(format!(
            "a walk has one way to go, and its `trail` column lists its cells; to list its states, ask for {asked}"
        ));
    }
    let present = |all: &[(&'static str, StateColumn, bool)]| -> Vec<_> {
        all.iter().filter(|(.., is_present)| *is_present).map(|&(name, column, _)| (name, column)).collect()
    };
    let pose = present(&[
        ("row", Row, rule.has_agent),
        ("col", Col, rule.has_agent),
        ("heading", Heading, rule.has_heading()),
    ]);
    let mut figures = present(&[
        ("cost", Cost, !rule.has_chance),
        ("success", Success, rule.has_chance),
        ("to_goal", ToGoal, is_search || rule.has_chance),
        ("best", Best, is_search),
    ]);
    if of_edges {
        figures = OF_EDGES.to_vec();
    }
    for name in with {
        let asked =
            ON_REQUEST.into_iter().chain(figures.clone()).find(|(own, _)| own.eq_ignore_ascii_case(name.trim()));
        let asked = asked.ok_or_else(|| {
            let advice = suggestion(name, ON_REQUEST.map(|(own, _)| own));
            format!("{option}: a table of states has no column {}; {advice}", quoted(name))
        })?;
        if !figures.contains(&asked) {
            figures.push(asked);
        }
    }
    let owned = |(name, column): &(&str, StateColumn)| (name.to_string(), *column);
    if of_edges {
        return Ok(figures.iter().map(owned).collect());
    }

    let mut layers: Vec<_> =
        rule.layers.iter().map(|&class| &rule.tiles.classes[class].name).zip((0..).map(Layer)).collect();
    layers.sort_by_key(|(name, _)| *name);
    let mut taken = pose.iter().chain(&figures).map(|(name, _)| *name).chain(["id", "error"]).map(field_key).collect();
    let own = rule.vars.iter().map(|var| &var.name).zip((0..).map(Var)).chain(layers);
    let own = own.map(|(name, column)| (unique(name, "own_", &mut taken), column));
    Ok(pose.iter().map(owned).chain(own).chain(figures.iter().map(owned)).collect())
}

impl StateColumn {
    /// Returns the type of the column's values, or `None` for text.
    pub fn of_type(self) -> Option<Type> {
        match self {
            Row | Col | Var(_) | Number | Next => Some(Type::Whole),
            Heading => Some(Type::Offset),
            Cost | Success | ToGoal | Value | Probability | EdgeCost | Reward => Some(Type::Decimal),
            Layer(_) | Best | Action | Stop => None,
        }
    }

    pub fn datum(self, listed: &ListedState, origin: i64) -> Option<Datum<'static>> {
        let (agent, edge) = (&listed.state.agent, listed.edge.as_ref());
        let text = |text: String| (!text.is_empty()).then(|| Datum::Text(text.into()));
        match self {
            Row => Some(Datum::Whole(agent.cell.row + origin)),
            Col => Some(Datum::Whole(agent.cell.col + origin)),
            Heading => Some(Datum::Text(agent.heading.name().into())),
            Var(var) => Some(Datum::Whole(agent.vars[var])),
            Layer(layer) => {
                let cells = listed.cells(layer).map(|(cell, value)| match value {
                    Some(value) => format!("{}={value}", cell.shown(origin)),
                    None => cell.shown(origin),
                });
                text(cells.collect::<Vec<_>>().join("; "))
            }
            Cost => listed.cost().map(Datum::Decimal),
            Success => listed.success().map(Datum::Decimal),
            ToGoal => listed.to_goal().map(Datum::Decimal),
            Best => text(listed.labels(&listed.best())),
            Value => listed.value().map(Datum::Decimal),
            Number => Some(Datum::Whole(listed.number as i64)),
            Action => text(listed.labels(&[edge?.action])),
            Probability => Some(Datum::Float(edge?.probability.to_bits())),
            Next => Some(Datum::Whole(edge?.next? as i64)),
            Stop => text(edge?.stop?.name().to_owned()),
            EdgeCost => Some(Datum::Decimal(edge?.cost)),
            Reward => Some(Datum::Decimal(edge?.reward)),
        }
    }
}

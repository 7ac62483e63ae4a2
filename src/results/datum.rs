//! One value of a result row.

use std::borrow::Cow;
use std::fmt;

use crate::decimal::Decimal;
use crate::kernel::Answer;
use crate::outcome::Column;
use crate::rule::CheckedRule;
use crate::value::{Type, Value};

#[derive(Clone, Debug, PartialEq, Hash)]
pub(crate) enum Datum<'a> {
    Empty,
    Whole(i64),
    Decimal(Decimal),
    Condition(bool),
    Text(Cow<'a, str>),
    /// A kept field that was a list, a map or a number.
    Json(&'a str),
}

impl<'a> Datum<'a> {
    #[inline]
    pub fn of(answer: &'a Answer, column: Column, origin: i64) -> Self {
        let count = |count: Option<u64>| count.map(|count| Self::Whole(count as i64));
        let text = |text: Option<&'a str>| text.map(|text| Self::Text(text.into()));
        let datum = match column {
            Column::Outcome => text(Some(answer.outcome.name())),
            Column::Steps => count(answer.steps),
            Column::Cost => answer.cost.map(Self::Decimal),
            Column::EndRow => answer.end.map(|end| Self::Whole(end.cell.row + origin)),
            Column::EndCol => answer.end.map(|end| Self::Whole(end.cell.col + origin)),
            Column::EndHeading => text(answer.end.and_then(|end| end.heading).map(|heading| heading.name())),
            Column::Visited => count(answer.visited),
            Column::Period => count(answer.period),
            Column::Cells => count(answer.reached.map(|reached| reached.cells)),
            Column::Goals => count(answer.reached.map(|reached| reached.goals)),
            Column::Farthest => answer.reached.map(|reached| Self::Decimal(reached.farthest)),
            Column::BestPaths => count(answer.best_paths),
            Column::Path => text(answer.path.as_deref()),
            Column::From => answer.from.map(|from| Self::Text(from.shown(origin).into())),
            Column::Unused => count(answer.unused),
            Column::Error => text(answer.error.as_deref()),
            Column::Report(index) => answer.reports.get(index).map(|value| match *value {
                Value::Whole(number) => Self::Whole(number),
                Value::Decimal(number) => Self::Decimal(number),
                Value::Condition(holds) => Self::Condition(holds),
                _ => Self::Text(value.to_string().into()),
            }),
        };
        datum.unwrap_or(Self::Empty)
    }

    /// The type of a column's values in the rule language; `None` for text.
    pub fn type_of(rule: &CheckedRule, column: Column) -> Option<Type> {
        match column {
            Column::Outcome | Column::Path | Column::From | Column::Error => None,
            Column::Cost | Column::Farthest => Some(Type::Decimal),
            Column::EndHeading => Some(Type::Offset),
            Column::Report(index) => Some(rule.reports[index].1.of_type).filter(|of_type| of_type.item().is_none()),
            _ => Some(Type::Whole),
        }
    }

    pub fn number(&self) -> Option<Decimal> {
        match self {
            Self::Whole(number) => Some((*number).into()),
            Self::Decimal(number) => Some(*number),
            _ => None,
        }
    }
}

impl fmt::Display for Datum<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => Ok(()),
            Self::Whole(number) => number.fmt(out),
            Self::Decimal(number) => number.fmt(out),
            Self::Condition(holds) => holds.fmt(out),
            Self::Text(text) => out.write_str(text),
            Self::Json(json) => out.write_str(json),
        }
    }
}

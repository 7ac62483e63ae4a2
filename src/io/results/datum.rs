//! One value of a result row.

use std::borrow::Cow;
use std::fmt;

use crate::base::decimal::Decimal;
use crate::base::grid::Direction;
use crate::base::outcome::Column;
use crate::base::value::{Type, Value};
use crate::engine::kernel::Answer;
use crate::language::room::spell;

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
        let extras = answer.extras.as_deref();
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
            Column::Trail => text(extras.and_then(|extras| extras.trail.as_deref())),
            Column::BestFirst => text(extras.and_then(|extras| extras.best_first.as_deref())),
            Column::BestCost => extras.and_then(|extras| extras.best_cost).map(Self::Decimal),
            Column::Remaining => extras.and_then(|extras| extras.remaining).map(Self::Decimal),
            Column::FirstMistake => count(extras.and_then(|extras| extras.first_mistake)),
            Column::Report(index) => answer.reports.get(index).map(Self::from),
        };
        datum.unwrap_or(Self::Empty)
    }

    /// As a value of the rule language. Text is read as a direction or a number.
    pub fn value(&self, of_type: Type) -> Option<Value> {
        match *self {
            Self::Whole(number) => Some(Value::Whole(number)),
            Self::Decimal(number) => Some(Value::Decimal(number)),
            Self::Condition(holds) => Some(Value::Condition(holds)),
            Self::Empty => None,
            _ if of_type == Type::Offset => {
                Direction::named(&self.to_string()).map(|direction| Value::Offset(direction.offset()))
            }
            _ => Decimal::parse_rounded(&spell::with_decimal_point(&self.to_string())).map(Value::Decimal),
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

impl From<&Value> for Datum<'_> {
    fn from(value: &Value) -> Self {
        match *value {
            Value::Whole(number) => Self::Whole(number),
            Value::Decimal(number) => Self::Decimal(number),
            Value::Condition(holds) => Self::Condition(holds),
            _ => Self::Text(value.to_string().into()),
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

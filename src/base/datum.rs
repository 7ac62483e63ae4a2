//! One value of a result row.

use std::borrow::Cow;
use std::fmt;

use crate::base::decimal::{Decimal, with_decimal_point};
use crate::base::grid::Direction;
use crate::base::value::{Type, Value};

#[derive(Clone, Debug, PartialEq, Hash)]
pub(crate) enum Datum<'a> {
    Empty,
    Whole(i64),
    Decimal(Decimal),
    /// The bits of a 64-bit float, for a probability that is written with all its digits.
    Float(u64),
    Condition(bool),
    Text(Cow<'a, str>),
    /// The JSON text of a field that was copied from the dataset, where it was a list, a map or a number.
    Json(&'a str),
}

fn read(text: &str, of_type: Type) -> Option<Value> {
    match of_type {
        Type::Offset => Direction::named(text).map(|direction| Value::Offset(direction.offset())),
        _ => Decimal::parse_rounded(&with_decimal_point(text)).map(Value::Decimal),
    }
}

impl Datum<'_> {
    /// Converts the datum to a value of the rule language. Text is parsed as a direction or a number.
    #[inline(always)]
    pub fn value(&self, of_type: Type) -> Option<Value> {
        match *self {
            Self::Whole(number) => Some(Value::Whole(number)),
            Self::Decimal(number) => Some(Value::Decimal(number)),
            Self::Float(bits) => Some(Value::Decimal(Decimal((f64::from_bits(bits) * 1e9).round() as i128))),
            Self::Condition(holds) => Some(Value::Condition(holds)),
            Self::Empty => None,
            _ => read(&self.to_string(), of_type),
        }
    }

    /// Returns a copy that borrows this datum's text.
    pub fn borrowed(&self) -> Datum<'_> {
        if let Self::Text(text) = self { Datum::Text(Cow::Borrowed(text)) } else { self.clone() }
    }

    pub fn into_owned(self) -> Datum<'static> {
        match self {
            Self::Empty => Datum::Empty,
            Self::Whole(number) => Datum::Whole(number),
            Self::Decimal(number) => Datum::Decimal(number),
            Self::Float(bits) => Datum::Float(bits),
            Self::Condition(holds) => Datum::Condition(holds),
            Self::Text(text) => Datum::Text(text.into_owned().into()),
            Self::Json(json) => Datum::Text(json.to_owned().into()),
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
            Self::Float(bits) => f64::from_bits(*bits).fmt(out),
            Self::Condition(holds) => holds.fmt(out),
            Self::Text(text) => out.write_str(text),
            Self::Json(json) => out.write_str(json),
        }
    }
}

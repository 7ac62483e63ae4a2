use std::fmt;
use std::sync::Arc;

use super::decimal::Decimal;
use crate::base::datum::Datum;
use crate::base::value::Type;
use crate::io::batch::Job;
use crate::io::results::ResultLayout;

/// One value of a result.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// A count, a row or a column.
    Whole(i64),
    /// A cost.
    Decimal(Decimal),
    /// A report that is a condition.
    Bool(bool),
    /// An id, an outcome, a direction, a path or a message.
    Text(String),
    /// The probability of an edge.
    Float(f64),
}

// Equality is reflexive because no result is NaN.
impl Eq for Value {}

/// The kind of [`Value`] that a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ValueType {
    /// The column holds [`Value::Whole`].
    Whole,
    /// The column holds [`Value::Decimal`].
    Decimal,
    /// The column holds [`Value::Bool`].
    Bool,
    /// The column holds [`Value::Text`].
    Text,
    /// The column holds [`Value::Float`].
    Float,
}

/// A column of the results.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Column {
    /// The name, as in the header of a results file.
    pub name: String,
    /// The type of its values.
    pub value_type: ValueType,
}

impl Column {
    pub(super) fn new((name, of_type): (String, Option<Type>)) -> Self {
        Self {
            name,
            value_type: match of_type {
                Some(Type::Whole) => ValueType::Whole,
                Some(Type::Decimal) => ValueType::Decimal,
                Some(Type::Condition) => ValueType::Bool,
                _ => ValueType::Text,
            },
        }
    }

    pub(super) fn all(job: &Job, layout: &ResultLayout) -> Vec<Self> {
        let mut columns: Vec<_> = layout.names.iter().cloned().zip(layout.types(&job.rules())).map(Self::new).collect();
        for (place, column) in columns.iter_mut().enumerate() {
            if layout.holds_floats(place) {
                column.value_type = ValueType::Float;
            }
        }
        columns
    }
}

/// The results for one room: the same columns and values as the command line writes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub(super) columns: Arc<[Column]>,
    pub(super) values: Vec<Option<Value>>,
}

impl Row {
    /// Returns the outcome, such as `goal`, `unreachable`, `stuck` or `error`.
    pub fn outcome(&self) -> &str {
        if let Some(Value::Text(outcome)) = self.get("outcome") {
            outcome
        } else {
            unreachable!("every row has an outcome")
        }
    }

    /// Returns the value in a column, or `None` if the value does not apply or there is no such column.
    pub fn get(&self, column: &str) -> Option<&Value> {
        self.values[self.columns.iter().position(|known| known.name == column)?].as_ref()
    }

    /// Returns the values in the order of [`Evaluator::columns`](crate::Evaluator::columns).
    pub fn values(&self) -> &[Option<Value>] {
        &self.values
    }
}

impl Value {
    pub(super) fn datum(&self) -> Datum<'_> {
        match self {
            Self::Whole(number) => Datum::Whole(*number),
            Self::Decimal(number) => Datum::Decimal(number.0),
            Self::Float(number) => Datum::Float(number.to_bits()),
            Self::Bool(holds) => Datum::Condition(*holds),
            Self::Text(text) => Datum::Text(text.into()),
        }
    }

    pub(super) fn of(datum: Datum) -> Option<Self> {
        match datum {
            Datum::Empty => None,
            Datum::Whole(number) => Some(Self::Whole(number)),
            Datum::Decimal(number) => Some(Self::Decimal(Decimal(number))),
            Datum::Float(bits) => Some(Self::Float(f64::from_bits(bits))),
            Datum::Condition(holds) => Some(Self::Bool(holds)),
            Datum::Text(text) => Some(Self::Text(text.into_owned())),
            Datum::Json(json) => Some(Self::Text(json.to_owned())),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            // A `Datum` would ignore the width and alignment of text.
            Self::Text(text) => text.fmt(out),
            _ => self.datum().fmt(out),
        }
    }
}

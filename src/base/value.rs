//! The values of the rule language, and the arithmetic on them.

use std::fmt;
use std::sync::Arc;

use crate::base::decimal::Decimal;
use crate::base::grid::{Direction, Offset};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Whole,
    Decimal,
    Condition,
    Offset,
    Wholes,
    Offsets,
}

impl Type {
    pub fn is_number(self) -> bool {
        matches!(self, Self::Whole | Self::Decimal)
    }

    /// Returns the type of the items, if this is a list type.
    pub fn item(self) -> Option<Self> {
        match self {
            Self::Wholes => Some(Self::Whole),
            Self::Offsets => Some(Self::Offset),
            _ => None,
        }
    }

    /// Returns the type of a list of this type, if the language has one.
    pub fn list(self) -> Option<Self> {
        [Self::Wholes, Self::Offsets].into_iter().find(|list| list.item() == Some(self))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Whole => "a whole number",
            Self::Decimal => "a decimal",
            Self::Condition => "a condition",
            Self::Offset => "an offset",
            Self::Wholes => "a list of whole numbers",
            Self::Offsets => "a list of offsets",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Value {
    Whole(i64),
    Decimal(Decimal),
    Condition(bool),
    Offset(Offset),
    List(Arc<[Value]>),
}

/// Rules are type-checked when they are loaded, so each accessor is called only on a value of the right type.
impl Value {
    pub fn whole(&self) -> i64 {
        match self {
            Self::Whole(number) => *number,
            _ => unreachable!("checked to be a whole number"),
        }
    }

    pub fn decimal(&self) -> Decimal {
        match self {
            Self::Decimal(number) => *number,
            _ => self.whole().into(),
        }
    }

    pub fn holds(&self) -> bool {
        *self == Self::Condition(true)
    }

    pub fn offset(&self) -> Offset {
        match self {
            Self::Offset(offset) => *offset,
            _ => unreachable!("checked to be an offset"),
        }
    }

    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            _ => unreachable!("checked to be a list"),
        }
    }

    pub fn offsets(offsets: impl Iterator<Item = Offset>) -> Self {
        Self::List(offsets.map(Self::Offset).collect())
    }

    pub fn of_type(&self) -> Type {
        match self {
            Self::Whole(_) => Type::Whole,
            Self::Decimal(_) => Type::Decimal,
            Self::Condition(_) => Type::Condition,
            Self::Offset(_) => Type::Offset,
            Self::List(items) => items.first().and_then(|item| item.of_type().list()).unwrap_or(Type::Wholes),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Whole(number) => number.fmt(out),
            Self::Decimal(number) => number.fmt(out),
            Self::Condition(holds) => holds.fmt(out),
            Self::Offset(offset) => offset.fmt(out),
            Self::List(items) => write!(out, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Operator {
    pub fn compares(self) -> bool {
        !matches!(self, Self::Add | Self::Subtract | Self::Multiply | Self::Divide | Self::Remainder)
    }

    /// Returns the type of `left OPERATOR right`, or `None` if the operands' types are not allowed.
    pub fn result(self, left: Type, right: Type) -> Option<Type> {
        let numbers = left.is_number() && right.is_number();
        match (self, left, right) {
            (Self::Equal | Self::NotEqual, ..) if left == right && left.item().is_none() => Some(Type::Condition),
            _ if self.compares() => numbers.then_some(Type::Condition),
            (_, Type::Whole, Type::Whole) => Some(Type::Whole),
            (Self::Add | Self::Subtract, Type::Offset, Type::Offset) => Some(Type::Offset),
            (Self::Add | Self::Subtract, ..) => numbers.then_some(Type::Decimal),
            (Self::Multiply, Type::Whole, other) | (Self::Multiply, other, Type::Whole) => {
                matches!(other, Type::Decimal | Type::Offset).then_some(other)
            }
            _ => None,
        }
    }

    /// Applies the operator to whole numbers. Division rounds down, and a comparison gives 1 or 0. Returns `None` on
    /// overflow or division by zero.
    #[inline(always)]
    pub fn on_wholes(self, a: i64, b: i64) -> Option<i64> {
        let rounded_up = |remainder: i64| remainder != 0 && (remainder < 0) != (b < 0);
        match self {
            Self::Add => a.checked_add(b),
            Self::Subtract => a.checked_sub(b),
            Self::Multiply => a.checked_mul(b),
            Self::Divide => Some(a.checked_div(b)? - i64::from(rounded_up(a % b))),
            Self::Remainder => {
                (b != 0).then(|| a.wrapping_rem(b)).map(|rest| if rounded_up(rest) { rest + b } else { rest })
            }
            _ => Some(self.accepts(a.cmp(&b)).into()),
        }
    }

    #[inline(always)]
    fn accepts(self, order: std::cmp::Ordering) -> bool {
        match self {
            Self::Equal => order.is_eq(),
            Self::NotEqual => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Greater => order.is_gt(),
            _ => order.is_ge(),
        }
    }

    /// Applies the operator. The error is the message of the fault.
    pub fn apply(self, left: &Value, right: &Value) -> Result<Value, String> {
        use Value::{Condition, Decimal as Dec, Offset as Off, Whole};
        let decimal = |billionths: Option<i128>| billionths.and_then(Decimal::checked).map(Dec);
        let result = match (self, left, right) {
            (Self::Divide | Self::Remainder, _, Whole(0)) => return Err("division by zero".to_owned()),
            (Self::Equal | Self::NotEqual, Off(_) | Condition(_), _) => {
                Some(Condition((left == right) == (self == Self::Equal)))
            }
            _ if self.compares() => Some(Condition(self.accepts(left.decimal().cmp(&right.decimal())))),
            (_, Whole(a), Whole(b)) => self.on_wholes(*a, *b).map(Whole),
            (Self::Add, Off(a), Off(b)) => a.checked_add(*b).map(Off),
            (Self::Subtract, Off(a), Off(b)) => a.checked_sub(*b).map(Off),
            (_, Off(offset), Whole(factor)) | (_, Whole(factor), Off(offset)) => offset.checked_mul(*factor).map(Off),
            (Self::Add, ..) => decimal(left.decimal().0.checked_add(right.decimal().0)),
            (Self::Subtract, ..) => decimal(left.decimal().0.checked_sub(right.decimal().0)),
            (_, number, Whole(factor)) | (_, Whole(factor), number) => {
                decimal(number.decimal().0.checked_mul((*factor).into()))
            }
            _ => unreachable!("checked by `Operator::result`"),
        };
        result.ok_or_else(overflow)
    }
}

pub(crate) fn overflow() -> String {
    "a number overflows 64 bits".to_owned()
}

/// The pure functions of the rule language, which depend only on their arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BuiltInFunction {
    Rotate,
    Dy,
    Dx,
    Has,
    With,
    Without,
    Min,
    Max,
    Abs,
    Len,
    /// The indexing expression `list[index]`.
    Index,
    /// The conversion of a whole number to a decimal.
    Widen,
}

impl BuiltInFunction {
    /// Applies the function. One that takes a single argument ignores `b`. The error is the message of the fault.
    pub fn apply(self, a: &Value, b: &Value) -> Result<Value, String> {
        let bit = || match b.whole() {
            bit @ 0..=62 => Ok(1i64 << bit),
            bit => Err(format!("bit {bit} is outside 0..62")),
        };
        Ok(match self {
            Self::Rotate => {
                let direction =
                    Direction::of(a.offset()).ok_or_else(|| format!("`rotate` needs a direction, not {a}"))?;
                Value::Offset(direction.rotated(b.whole()).offset())
            }
            Self::Dy => Value::Whole(a.offset().dy),
            Self::Dx => Value::Whole(a.offset().dx),
            Self::Has => Value::Condition(a.whole() & bit()? != 0),
            Self::With => Value::Whole(a.whole() | bit()?),
            Self::Without => Value::Whole(a.whole() & !bit()?),
            Self::Min => std::cmp::min_by_key(a, b, |value| value.decimal()).clone(),
            Self::Max => std::cmp::max_by_key(a, b, |value| value.decimal()).clone(),
            Self::Abs => Value::Whole(a.whole().checked_abs().ok_or_else(overflow)?),
            Self::Len => Value::Whole(a.items().len() as i64),
            Self::Index => {
                let item = usize::try_from(b.whole()).ok().and_then(|index| a.items().get(index));
                item.cloned().ok_or_else(|| format!("index {b} is outside a list of {}", a.items().len()))?
            }
            Self::Widen => Value::Decimal(a.decimal()),
        })
    }
}

//! Values as single words, and the ways in which compiled code can stop.

use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::grid::Offset;
use crate::base::outcome::Limit;
use crate::base::value::Value;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Trap {
    /// The action does not apply.
    Fails,
    /// A fault, or a number too large for this kernel.
    Unsure,
    Limit(Limit),
}

impl Trap {
    /// Where a missing value is a fault.
    pub fn strictly(self) -> Self {
        if self == Self::Fails { Self::Unsure } else { self }
    }
}

impl From<Trap> for Abort {
    fn from(trap: Trap) -> Self {
        match trap {
            Trap::Limit(limit) => limit.into(),
            Trap::Fails | Trap::Unsure => Self::Declined("the room has a fault, or a very large number"),
        }
    }
}

/// A value in one word: a condition as 0 or 1, a decimal in billionths, an offset as two halves.
pub(super) fn encode(value: &Value) -> Result<i64, Trap> {
    match value {
        Value::Whole(number) => Ok(*number),
        Value::Decimal(number) => i64::try_from(number.0).map_err(|_| Trap::Unsure),
        Value::Condition(holds) => Ok((*holds).into()),
        Value::Offset(offset) => encode_offset(Some(*offset)),
        Value::List(_) => Err(Trap::Unsure),
    }
}

#[inline]
pub(super) fn encode_offset(offset: Option<Offset>) -> Result<i64, Trap> {
    let halves = offset.and_then(|offset| i32::try_from(offset.dy).ok().zip(i32::try_from(offset.dx).ok()));
    halves.map(|(dy, dx)| i64::from(dy) << 32 | i64::from(dx as u32)).ok_or(Trap::Unsure)
}

#[inline]
pub(super) fn decode_offset(word: i64) -> Offset {
    Offset { dy: word >> 32, dx: (word as i32).into() }
}

pub(super) fn widen(whole: i64) -> Result<i64, Trap> {
    whole.checked_mul(Decimal::SCALE as i64).ok_or(Trap::Unsure)
}

pub(super) fn unless_missing<T>(result: Result<T, Trap>) -> Result<Option<T>, Trap> {
    match result {
        Err(Trap::Fails) => Ok(None),
        other => other.map(Some),
    }
}

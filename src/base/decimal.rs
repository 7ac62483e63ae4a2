//! Exact decimals with nine places, as a count of billionths.

use std::fmt;

use serde::{Deserialize, Serialize};

const PLACES: i32 = 9;

/// An exact number with nine decimal places. It prints without trailing zeros.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Decimal(pub(crate) i128);

impl Decimal {
    pub(crate) const SCALE: i128 = 1_000_000_000;
    pub(crate) const ZERO: Self = Self(0);
    /// The value that stands for having no deadline.
    pub(crate) const NEVER: Self = Self(i128::MAX);

    /// Converts the number to a float, which may round it.
    pub fn to_f64(self) -> f64 {
        self.0 as f64 / Self::SCALE as f64
    }

    /// Rounds an expected value to the six places that results show. Returns `None` if it is too large.
    pub(crate) fn approximately(number: f64) -> Option<Self> {
        Self::checked(((number * 1e6).round() as i128).checked_mul(1000)?)
    }

    /// Returns the error allowed in an expected value of this size: a millionth, or one part in a million if that is
    /// larger.
    pub(crate) fn precision(self) -> Self {
        Self(self.0.abs().max(Self::SCALE) / 1_000_000)
    }

    /// Builds a decimal from billionths. Returns `None` if the whole part does not fit in 64 bits, which the rule
    /// language treats as overflow.
    pub(crate) fn checked(billionths: i128) -> Option<Self> {
        let range = i128::from(i64::MIN) * Self::SCALE..=i128::from(i64::MAX) * Self::SCALE;
        range.contains(&billionths).then_some(Self(billionths))
    }

    /// Adds without the 64-bit range check, because a run's total may grow past what one action can cost.
    pub(crate) fn plus(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }

    pub(crate) fn times(self, count: u64) -> Self {
        Self(self.0.saturating_mul(count.into()))
    }

    pub(crate) fn to_whole(self) -> Option<i64> {
        // 64-bit division is several times faster, and this runs for every row written.
        if let Ok(small) = i64::try_from(self.0) {
            return (small % Self::SCALE as i64 == 0).then_some(small / Self::SCALE as i64);
        }
        i64::try_from(self.0 / Self::SCALE).ok().filter(|_| self.0 % Self::SCALE == 0)
    }

    /// Reads a number that nine places hold exactly, such as `0.35` or `1e-05`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        Self::read(text).and_then(|(number, exact)| exact.then_some(number))
    }

    /// Reads a number, rounding it to nine places.
    pub(crate) fn parse_rounded(text: &str) -> Option<Self> {
        Self::read(text).map(|(number, _)| number)
    }

    /// Parses a number, and also returns whether it needed no rounding.
    fn read(text: &str) -> Option<(Self, bool)> {
        let (mantissa, exponent) = match text.split_once(['e', 'E']) {
            Some((mantissa, exponent)) => (mantissa, i32::from(exponent.parse::<i8>().ok()?)),
            None => (text, 0),
        };
        let unsigned = mantissa.strip_prefix(['-', '+']).unwrap_or(mantissa);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        if whole.is_empty() && fraction.is_empty() {
            return None;
        }
        let fraction = fraction.trim_end_matches('0');
        let digits = whole
            .chars()
            .chain(fraction.chars())
            .try_fold(0i128, |number, digit| number.checked_mul(10)?.checked_add(digit.to_digit(10)?.into()))?;
        let shift = PLACES + exponent - i32::try_from(fraction.len()).ok()?;
        let power = 10i128.checked_pow(shift.unsigned_abs())?;
        let (size, exact) = if shift >= 0 {
            (digits.checked_mul(power)?, true)
        } else {
            (digits.checked_add(power / 2)? / power, digits % power == 0)
        };
        Some((Self::checked(if text.starts_with('-') { -size } else { size })?, exact))
    }
}

impl From<i64> for Decimal {
    fn from(whole: i64) -> Self {
        Self(i128::from(whole) * Self::SCALE)
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.0 < 0 { "-" } else { "" };
        let (whole, fraction) = ((self.0 / Self::SCALE).abs(), (self.0 % Self::SCALE).abs());
        if fraction == 0 {
            return write!(out, "{sign}{whole}");
        }
        write!(out, "{sign}{whole}.{}", format!("{fraction:09}").trim_end_matches('0'))
    }
}

/// Trims the text and replaces a decimal comma with a point, unless the comma could be a thousands separator.
pub(crate) fn with_decimal_point(text: &str) -> String {
    match text.trim().split_once(',') {
        Some((whole, places)) if places.len() != 3 || whole == "0" => format!("{whole}.{places}"),
        _ => text.trim().to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_and_prints_exactly() {
        for (text, printed) in [("7", "7"), ("3.0", "3"), ("-0.50", "-0.5"), ("1e-05", "0.00001"), ("1E+3", "1000")] {
            assert_eq!(Decimal::parse(text).unwrap().to_string(), printed);
        }
    }

    #[test]
    fn refuses_what_it_cannot_hold() {
        for text in ["", ".", "-", "1.2.3", "0.0000000001", "1e30", "nan", "1,5"] {
            assert_eq!(Decimal::parse(text), None, "{text}");
        }
        assert_eq!(Decimal::parse_rounded("1.4142135623731").unwrap().to_string(), "1.414213562");
    }
}

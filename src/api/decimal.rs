use std::fmt;

use crate::base::decimal;

/// An exact number with nine decimal places. It prints without trailing zeros.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Decimal(pub(super) decimal::Decimal);

impl Decimal {
    /// Returns the exact number of billionths.
    pub fn billionths(self) -> i128 {
        self.0.0
    }

    /// Returns the decimal nearest to a float, or `None` if the float is not finite or its whole part does not fit in
    /// 64 bits.
    pub fn from_f64(number: f64) -> Option<Self> {
        decimal::Decimal::parse_rounded(&format!("{number:.9}")).map(Self)
    }

    /// Converts the number to a float, which may round it.
    pub fn to_f64(self) -> f64 {
        self.0.to_f64()
    }
}

impl From<i64> for Decimal {
    fn from(whole: i64) -> Self {
        Self(whole.into())
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, out)
    }
}

impl fmt::Debug for Decimal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

//! Double-double arithmetic: a number as the sum of two 64-bit floats, which gives about 106 significant bits.
//!
//! The algorithms are those of Joldes, Muller and Popescu (2017), whose relative errors are below 2^-102. They are many
//! times as fast as floats of arbitrary length, and enough for most rooms that need more than one float.

use std::ops::{Add, Div, Mul, Neg, Sub};

/// The number `high + low`. `high` is the nearest float to it, so comparing the parts in order compares the numbers.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct DoubleDouble {
    pub high: f64,
    pub low: f64,
}

/// Returns the exact sum of two floats.
#[inline]
fn two_sum(one: f64, other: f64) -> DoubleDouble {
    let high = one + other;
    let from_other = high - one;
    DoubleDouble { high, low: (one - (high - from_other)) + (other - from_other) }
}

/// Returns the exact sum of two floats more cheaply, given that the first is at least as large in magnitude.
#[inline]
fn ordered_two_sum(large: f64, small: f64) -> DoubleDouble {
    let high = large + small;
    DoubleDouble { high, low: small - (high - large) }
}

impl From<f64> for DoubleDouble {
    #[inline]
    fn from(high: f64) -> Self {
        Self { high, low: 0.0 }
    }
}

impl Add for DoubleDouble {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        let (highs, lows) = (two_sum(self.high, other.high), two_sum(self.low, other.low));
        let sum = ordered_two_sum(highs.high, highs.low + lows.high);
        ordered_two_sum(sum.high, sum.low + lows.low)
    }
}

impl Neg for DoubleDouble {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self { high: -self.high, low: -self.low }
    }
}

impl Sub for DoubleDouble {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for DoubleDouble {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        let high = self.high * other.high;
        let error = self.high.mul_add(other.high, -high);
        ordered_two_sum(high, error + (self.high * other.low + self.low * other.high))
    }
}

impl Div for DoubleDouble {
    type Output = Self;

    #[inline]
    fn div(self, other: Self) -> Self {
        let first = self.high / other.high;
        let remainder = self - other * first.into();
        ordered_two_sum(first, remainder.high / other.high)
    }
}

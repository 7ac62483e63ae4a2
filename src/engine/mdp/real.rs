//! The number types in which a component is solved: `f64`, double-double, and floats of arbitrary precision.

use std::ops::{Add, Div, Mul, Neg, Sub};

use dashu_float::FBig;
use dashu_float::round::mode::HalfEven;

use super::double::DoubleDouble;

/// The bound on a figure's magnitude, which keeps sums over figures finite. It is far beyond what results can show.
pub(super) const HUGE: f64 = 1e250;

pub(super) type BigFloat = FBig<HalfEven>;

pub(super) trait Real:
    Clone
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// Converts a finite number to `bits` significant bits.
    fn new(number: f64, bits: usize) -> Self;
    /// Returns twice the greatest relative error of one operation.
    fn epsilon(bits: usize) -> Self;
    fn is_finite(&self) -> bool;
    fn magnitude(self) -> Self;
    fn to_f64(&self) -> f64;

    #[inline]
    fn greater(self, other: Self) -> Self {
        if other > self { other } else { self }
    }
}

impl Real for f64 {
    #[inline]
    fn new(number: f64, _: usize) -> Self {
        number
    }

    #[inline]
    fn epsilon(_: usize) -> Self {
        Self::EPSILON
    }

    #[inline]
    fn is_finite(&self) -> bool {
        self.abs() <= HUGE
    }

    #[inline]
    fn magnitude(self) -> Self {
        self.abs()
    }

    #[inline]
    fn to_f64(&self) -> f64 {
        *self
    }
}

impl Real for DoubleDouble {
    #[inline]
    fn new(number: f64, _: usize) -> Self {
        number.into()
    }

    #[inline]
    fn epsilon(_: usize) -> Self {
        (16.0 * f64::EPSILON * f64::EPSILON).into()
    }

    #[inline]
    fn is_finite(&self) -> bool {
        self.high.abs() <= HUGE
    }

    #[inline]
    fn magnitude(self) -> Self {
        if self.high < 0.0 { -self } else { self }
    }

    #[inline]
    fn to_f64(&self) -> f64 {
        self.high
    }
}

impl Real for BigFloat {
    fn new(number: f64, bits: usize) -> Self {
        Self::try_from(number).expect("the number is finite").with_precision(bits).value()
    }

    fn epsilon(bits: usize) -> Self {
        <Self as Real>::new(2.0, bits) >> bits as isize
    }

    fn is_finite(&self) -> bool {
        true
    }

    fn magnitude(self) -> Self {
        if self < Self::ZERO { -self } else { self }
    }

    fn to_f64(&self) -> f64 {
        FBig::to_f64(self).value().clamp(-HUGE, HUGE)
    }
}

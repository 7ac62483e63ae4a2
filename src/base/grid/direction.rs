//! Offsets, and the eight compass directions among them.

use std::fmt;

const OFFSETS: [(i64, i64); 8] = [(-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1)];

/// A displacement: rows down and columns right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Offset {
    pub dy: i64,
    pub dx: i64,
}

impl Offset {
    pub const HERE: Self = Self { dy: 0, dx: 0 };

    pub fn checked_add(self, other: Self) -> Option<Self> {
        Some(Self { dy: self.dy.checked_add(other.dy)?, dx: self.dx.checked_add(other.dx)? })
    }

    pub fn checked_sub(self, other: Self) -> Option<Self> {
        Some(Self { dy: self.dy.checked_sub(other.dy)?, dx: self.dx.checked_sub(other.dx)? })
    }

    pub fn checked_mul(self, factor: i64) -> Option<Self> {
        Some(Self { dy: self.dy.checked_mul(factor)?, dx: self.dx.checked_mul(factor)? })
    }

    /// Returns the Chebyshev length, which is the greater of the distances in rows and in columns.
    pub fn length(self) -> u64 {
        self.dy.unsigned_abs().max(self.dx.unsigned_abs())
    }

    /// Splits the offset into a unit step and a number of steps, if it lies along a row, column or diagonal.
    pub fn as_line(self) -> Option<(Self, u64)> {
        let straight = self.dy == 0 || self.dx == 0 || self.dy.unsigned_abs() == self.dx.unsigned_abs();
        straight.then(|| (Self { dy: self.dy.signum(), dx: self.dx.signum() }, self.length()))
    }
}

impl std::ops::Sub for Offset {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { dy: self.dy - other.dy, dx: self.dx - other.dx }
    }
}

impl fmt::Display for Offset {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match Direction::of(*self) {
            Some(direction) => out.write_str(direction.name()),
            None => write!(out, "{}:{}", self.dy, self.dx),
        }
    }
}

/// A rectangle of offsets.
#[derive(Clone, Copy)]
pub(crate) struct OffsetRect {
    min: Offset,
    max: Offset,
}

impl OffsetRect {
    pub fn between(a: Offset, b: Offset) -> Self {
        Self {
            min: Offset { dy: a.dy.min(b.dy), dx: a.dx.min(b.dx) },
            max: Offset { dy: a.dy.max(b.dy), dx: a.dx.max(b.dx) },
        }
    }

    /// Returns the number of offsets in the rectangle, saturating on overflow.
    pub fn area(self) -> u64 {
        let side = |min: i64, max: i64| max.abs_diff(min).saturating_add(1);
        side(self.min.dy, self.max.dy).saturating_mul(side(self.min.dx, self.max.dx))
    }

    /// Yields the offsets row by row.
    pub fn offsets(self) -> impl Iterator<Item = Offset> {
        (self.min.dy..=self.max.dy).flat_map(move |dy| (self.min.dx..=self.max.dx).map(move |dx| Offset { dy, dx }))
    }
}

/// A compass direction, stored as eighths of a turn clockwise from north, which is up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Direction(u8);

impl Direction {
    pub const NAMES: [&str; 8] = ["north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"];
    pub const NORTH: Self = Self(0);

    /// Yields the 4 or 8 headings, clockwise from north.
    pub fn all(headings: u8) -> impl Iterator<Item = Self> {
        (0..8).step_by(usize::from(8 / headings)).map(Self)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all(8).find(|direction| direction.name() == name)
    }

    pub fn of(offset: Offset) -> Option<Self> {
        const BY_OFFSET: [Option<u8>; 9] =
            [Some(7), Some(0), Some(1), Some(6), None, Some(2), Some(5), Some(4), Some(3)];
        if offset.length() > 1 {
            return None;
        }
        BY_OFFSET[(offset.dy * 3 + offset.dx + 4) as usize].map(Self)
    }

    /// Returns the direction that a character stands for in an alphabet such as `NESW` or `^>v<`.
    pub fn in_alphabet(alphabet: &str, character: char) -> Option<Self> {
        alphabet.bytes().position(|letter| char::from(letter) == character).map(|quarters| Self(2 * quarters as u8))
    }

    pub fn eighths(self) -> usize {
        usize::from(self.0 & 7)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self.eighths()]
    }

    pub fn offset(self) -> Offset {
        let (dy, dx) = OFFSETS[self.eighths()];
        Offset { dy, dx }
    }

    pub fn rotated(self, eighths: i64) -> Self {
        Self((self.0 + eighths.rem_euclid(8) as u8) % 8)
    }

    /// Returns whether an agent can face this way under a rule with 4 or 8 `headings`.
    pub fn is_among(self, headings: u8) -> bool {
        headings == 8 || self.0.is_multiple_of(2)
    }
}

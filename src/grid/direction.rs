//! The eight compass directions.

use super::Offset;

const OFFSETS: [(i64, i64); 8] = [(-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1)];

/// Eighths of a turn clockwise from north, which is up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Direction(u8);

impl Direction {
    pub const NAMES: [&str; 8] = ["north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"];
    pub const NORTH: Self = Self(0);

    /// The 4 or 8 headings, clockwise from north.
    pub fn all(headings: u8) -> impl Iterator<Item = Self> {
        (0..8).step_by(usize::from(8 / headings)).map(Self)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all(8).find(|direction| direction.name() == name)
    }

    pub fn of(offset: Offset) -> Option<Self> {
        const BY_OFFSET: [Option<u8>; 9] =
            [Some(7), Some(0), Some(1), Some(6), None, Some(2), Some(5), Some(4), Some(3)];
        if offset.reach() > 1 {
            return None;
        }
        BY_OFFSET[(offset.dy * 3 + offset.dx + 4) as usize].map(Self)
    }

    /// The direction that a character stands for in an alphabet such as `NESW` or `^>v<`.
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

    /// Whether a rule with 4 or 8 `headings` can face this way.
    pub fn is_among(self, headings: u8) -> bool {
        headings == 8 || self.0.is_multiple_of(2)
    }
}

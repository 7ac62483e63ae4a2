//! Counts the neighbours of all cells at once. Each offset gives a shifted plane, and a bit-sliced adder sums the
//! planes.

use super::cells::NEAR;
use super::lowerer::{CellWords, Displacement, Lowerer};
use crate::base::grid::{Offset, OffsetRect};
use crate::base::value::{Operator, Value};
use crate::engine::program::memory::Helper;
use crate::language::rule::expr::{Expr, Read, Term};

/// A comparison of `count(CONDITION, OFFSETS)` with a constant.
pub(super) struct Neighbours<'a> {
    count: &'a Expr,
    pub counted: &'a Expr,
    offsets: Vec<Offset>,
    /// Whether the comparison holds for a count of 0.
    holds_for_none: bool,
    /// The counts at which the comparison's result differs from that for the count before.
    thresholds: Vec<usize>,
}

impl<'a> Neighbours<'a> {
    /// Recognises a condition of this form whose offsets are constant and short.
    pub fn of(condition: &'a Expr) -> Option<Self> {
        let Term::Chain(count, links) = &*condition.term else { return None };
        let (Term::Read(Read::CountAmong { condition: counted, offsets }), [(operator, limit)]) =
            (&*count.term, &links[..])
        else {
            return None;
        };
        let (offsets, &Value::Whole(limit)) = offsets.as_constant().zip(limit.as_constant())? else { return None };
        let offsets: Vec<_> = offsets.items().iter().map(Value::offset).collect();
        let holds = |count: usize| Operator::on_wholes(*operator, count as i64, limit) == Some(1);
        let thresholds = (1..=offsets.len()).filter(|&count| holds(count) != holds(count - 1)).collect();
        let is_near = offsets.iter().all(|by| by.length() <= NEAR as u64);
        (operator.compares() && is_near).then(|| Self { count, counted, offsets, holds_for_none: holds(0), thresholds })
    }

    /// Returns the first and the last offset, if the offsets form a `block`.
    fn corners(&self) -> Option<(Offset, Offset)> {
        let (&first, &last) = self.offsets.first().zip(self.offsets.last())?;
        let block = OffsetRect::between(first, last);
        (block.area() == self.offsets.len() as u64 && block.offsets().eq(self.offsets.iter().copied()))
            .then_some((first, last))
    }
}

impl Lowerer<'_> {
    /// Returns all the cells for which the comparison holds. The result flips at each threshold, so it is the exclusive
    /// or of the planes of cells that reach each one.
    pub fn compare_neighbours(&mut self, neighbours: &Neighbours) -> CellWords {
        self.spend(neighbours.offsets.len() * self.layout.plane_words());
        let mut passing = neighbours.holds_for_none.then(|| self.room());
        for &least in &neighbours.thresholds {
            let enough = match least {
                1 => self.any_or_all(neighbours, Helper::Or),
                _ if least == neighbours.offsets.len() => self.any_or_all(neighbours, Helper::And),
                _ => self.at_least(neighbours, least),
            };
            passing = Some(self.join(Helper::Xor, passing, enough));
        }
        passing.unwrap_or_else(|| self.no_cells())
    }

    /// Combines `next` with the plane so far, if there is one.
    pub fn join(&mut self, how: Helper, so_far: Option<CellWords>, next: CellWords) -> CellWords {
        so_far.map_or(next.clone(), |so_far| self.combine(how, &so_far, &next))
    }

    fn join_shifted(&mut self, how: Helper, so_far: Option<CellWords>, plane: &CellWords, by: Offset) -> CellWords {
        let next = self.leading_to(plane, Displacement::new(by.dy, by.dx));
        self.join(how, so_far, next)
    }

    /// Returns the cells for which any neighbour (`Or`) or every neighbour (`And`) meets the condition. A rectangle is
    /// done by rows and then by columns, which takes a few shifts for each side instead of one for each cell.
    fn any_or_all(&mut self, neighbours: &Neighbours, how: Helper) -> CellWords {
        let members = self.filter(neighbours.counted, None);
        if let Some((first, last)) = neighbours.corners() {
            let rows = self.along_line(how, &members, |dx| Offset { dy: 0, dx }, (first.dx, last.dx));
            return self.along_line(how, &rows, |dy| Offset { dy, dx: 0 }, (first.dy, last.dy));
        }
        let mut result = None;
        for &by in &neighbours.offsets {
            result = Some(self.join_shifted(how, result, &members, by));
        }
        result.expect("a threshold is at most the number of offsets")
    }

    /// Combines the shifts of `members` by the offsets `low..=high` along one line, by doubling. The two sides of the
    /// cell are done separately and outwards, so that a stretch which begins outside the room lies wholly outside it.
    fn along_line(
        &mut self,
        how: Helper,
        members: &CellWords,
        offset: fn(i64) -> Offset,
        (low, high): (i64, i64),
    ) -> CellWords {
        let mut result = None;
        for (sign, near, far) in [(1, low.max(0), high), (-1, (-high).max(1), -low)] {
            if near > far {
                continue;
            }
            let (mut stretch, mut length) = (members.clone(), 1);
            while length <= far - near {
                let more = length.min(far - near + 1 - length);
                stretch = self.join_shifted(how, Some(stretch.clone()), &stretch, offset(sign * more));
                length += more;
            }
            result = Some(self.join_shifted(how, result, &stretch, offset(sign * near)));
        }
        result.expect("a line has a cell")
    }

    /// Returns the cells whose count is at least `least`, by comparing binary digits from the least significant up.
    fn at_least(&mut self, neighbours: &Neighbours, least: usize) -> CellWords {
        let mut enough = None;
        for (place, digit) in self.add_up(neighbours).into_iter().enumerate().skip(least.trailing_zeros() as usize) {
            enough = Some(self.join(if least >> place & 1 == 1 { Helper::And } else { Helper::Or }, enough, digit));
        }
        enough.expect("a threshold is at most the number of offsets")
    }

    /// Returns each cell's count in binary, as a plane for each digit, the least significant first.
    fn add_up(&mut self, neighbours: &Neighbours) -> Vec<CellWords> {
        if let Some((_, digits)) = self.sums.iter().find(|(count, _)| count == neighbours.count) {
            return digits.clone();
        }
        let members = self.filter(neighbours.counted, None);
        let mut digits: Vec<CellWords> = Vec::new();
        for (added, by) in (1usize..).zip(&neighbours.offsets) {
            let mut carry = self.leading_to(&members, Displacement::new(by.dy, by.dx));
            for place in 0..digits.len() {
                let sum = self.combine(Helper::Xor, &digits[place], &carry);
                if place + 1 < digits.len() || added.is_power_of_two() {
                    carry = self.combine(Helper::And, &digits[place], &carry);
                }
                digits[place] = sum;
            }
            if added.is_power_of_two() {
                digits.push(carry);
            }
        }
        self.sums.push((neighbours.count.clone(), digits.clone()));
        digits
    }
}

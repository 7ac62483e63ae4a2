//! Counts the neighbours of all cells at once: each offset is a shifted plane, and planes are added like digits.

use super::compiler::{Sieve, sieve};
use super::machine::Machine;
use super::planes::{Plane, combine};
use crate::base::grid::{Block, Offset};
use crate::base::value::{Operator, Value};
use crate::language::rule::expr::{Expr, Read, Term};

/// `count(CONDITION, OFFSETS)` compared with a number.
pub(super) struct Neighbours {
    offsets: Vec<Offset>,
    /// For each count, whether the comparison holds.
    accepts: Vec<bool>,
    /// If the offsets are a `block`: its first and last.
    corners: Option<(Offset, Offset)>,
}

impl Neighbours {
    /// With the condition that is counted.
    pub fn of(condition: &Expr) -> Option<(Self, &Expr)> {
        let Term::Chain(count, links) = &*condition.term else { return None };
        let (Term::Read(Read::CountAmong { condition: counted, offsets }), [(operator, limit)]) =
            (&*count.term, &links[..])
        else {
            return None;
        };
        let (offsets, &Value::Whole(limit)) = offsets.as_constant().zip(limit.as_constant())? else { return None };
        let offsets: Vec<_> = offsets.items().iter().map(Value::offset).collect();
        let accepts =
            (0..=offsets.len() as i64).map(|count| Operator::on_wholes(*operator, count, limit) == Some(1)).collect();
        let block = offsets.first().zip(offsets.last()).map(|(&first, &last)| (first, last));
        let corners = block.filter(|&(first, last)| Block::between(first, last).offsets().eq(offsets.iter().copied()));
        let is_near = offsets.iter().all(|by| by.length() < 1 << 31);
        (operator.compares() && is_near).then_some((Self { offsets, accepts, corners }, counted))
    }

    /// `counted` is put to every cell.
    pub fn sieve(self, counted: Sieve) -> Sieve {
        // The counts at which the answer changes.
        let thresholds: Vec<_> =
            (1..self.accepts.len()).filter(|&count| self.accepts[count] != self.accepts[count - 1]).collect();
        sieve(move |machine, cells| {
            machine.spend((self.offsets.len() * cells.len()) as u64)?;
            let mut members = machine.scratch.full();
            counted(machine, &mut members)?;
            let mut passing = if self.accepts[0] { machine.scratch.full() } else { machine.scratch.empty() };
            let needs_sums = thresholds.iter().any(|&least| least != 1 && least != self.offsets.len());
            let digits = if needs_sums { self.add_up(machine, &members) } else { Vec::new() };
            for &least in &thresholds {
                let enough = if needs_sums {
                    at_least(machine, &digits, least)
                } else {
                    self.any_or_all(machine, &members, least == 1)
                };
                combine(&mut passing, &enough, |passes, enough| passes ^ enough);
                machine.scratch.recycle(enough);
            }
            combine(cells, &passing, |cell, passes| cell & passes);
            digits.into_iter().chain([members, passing]).for_each(|plane| machine.scratch.recycle(plane));
            Ok(())
        })
    }

    /// A rectangle takes a few shifts for each of its sides, not one for each of its cells.
    fn any_or_all(&self, machine: &mut Machine, members: &[u64], is_any: bool) -> Plane {
        let Some((first, last)) = self.corners else {
            let mut result = if is_any { machine.scratch.empty() } else { machine.scratch.full() };
            self.offsets.iter().for_each(|&by| join(machine, &mut result, members, by, is_any));
            return result;
        };
        let rows = along(machine, members, |dx| Offset { dy: 0, dx }, (first.dx, last.dx), is_any);
        let result = along(machine, &rows, |dy| Offset { dy, dx: 0 }, (first.dy, last.dy), is_any);
        machine.scratch.recycle(rows);
        result
    }

    /// Each cell's count in binary: a plane for each digit, the lowest first.
    fn add_up(&self, machine: &mut Machine, members: &[u64]) -> Vec<Plane> {
        let mut digits: Vec<Plane> = Vec::new();
        for (added, &by) in (1usize..).zip(&self.offsets) {
            let mut carry = machine.scratch.leading_to(members, by);
            for digit in &mut digits {
                for (digit, carry) in digit.iter_mut().zip(&mut carry) {
                    (*digit, *carry) = (*digit ^ *carry, *digit & *carry);
                }
            }
            if added.is_power_of_two() { digits.push(carry) } else { machine.scratch.recycle(carry) }
        }
        digits
    }
}

/// Joins to each cell of `result` whether the one `by` away is a member.
fn join(machine: &mut Machine, result: &mut [u64], members: &[u64], by: Offset, is_any: bool) {
    let next = machine.scratch.leading_to(members, by);
    combine(result, &next, |result, next| if is_any { result | next } else { result & next });
    machine.scratch.recycle(next);
}

/// For the offsets of one line, by doubling. Each side of the cell is taken outwards, so that a stretch which begins
/// outside the room is all outside.
fn along(
    machine: &mut Machine,
    members: &[u64],
    offset: fn(i64) -> Offset,
    (low, high): (i64, i64),
    is_any: bool,
) -> Plane {
    let mut result = if is_any { machine.scratch.empty() } else { machine.scratch.full() };
    for (sign, near, far) in
        [(1, low.max(0), high), (-1, (-high).max(1), -low)].into_iter().filter(|side| side.1 <= side.2)
    {
        let (mut stretch, mut length) = (machine.scratch.copy(members), 1);
        while length <= far - near {
            let (more, shorter) = (length.min(far - near + 1 - length), machine.scratch.copy(&stretch));
            join(machine, &mut stretch, &shorter, offset(sign * more), is_any);
            machine.scratch.recycle(shorter);
            length += more;
        }
        join(machine, &mut result, &stretch, offset(sign * near), is_any);
        machine.scratch.recycle(stretch);
    }
    result
}

fn at_least(machine: &mut Machine, digits: &[Plane], least: usize) -> Plane {
    let mut enough = machine.scratch.full();
    for (place, digit) in digits.iter().enumerate() {
        match least >> place & 1 {
            1 => combine(&mut enough, digit, |lower, digit| lower & digit),
            _ => combine(&mut enough, digit, |lower, digit| lower | digit),
        }
    }
    enough
}

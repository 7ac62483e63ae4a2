//! Counts the neighbours of all cells at once: each offset is a shifted plane, and planes are added like digits.

use super::compiler::{Sieve, sieve};
use super::machine::Machine;
use super::planes::{Plane, combine};
use crate::grid::{Block, Offset};
use crate::rule::expr::{Expr, Read, Term};
use crate::value::{Operator, Value};

/// `count(CONDITION, OFFSETS)` compared with a number.
pub(super) struct Neighbours {
    offsets: Vec<Offset>,
    /// For each count, whether the comparison holds.
    accepts: Vec<bool>,
    /// If the offsets are a `block`: a row of it, and a column.
    sides: Option<[Vec<Offset>; 2]>,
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
        let sides = block
            .filter(|&(first, last)| Block::between(first, last).offsets().eq(offsets.iter().copied()))
            .map(|(first, last)| {
                [
                    (first.dx..=last.dx).map(|dx| Offset { dy: 0, dx }).collect(),
                    (first.dy..=last.dy).map(|dy| Offset { dy, dx: 0 }).collect(),
                ]
            });
        let is_near = offsets.iter().all(|by| by.length() < 1 << 31);
        (operator.compares() && is_near).then_some((Self { offsets, accepts, sides }, counted))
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

    /// A rectangle takes a shift for each of its rows and columns, not for each of its cells.
    fn any_or_all(&self, machine: &mut Machine, members: &[u64], is_any: bool) -> Plane {
        let Some([across, down]) = &self.sides else { return Self::join(machine, members, &self.offsets, is_any) };
        let rows = Self::join(machine, members, across, is_any);
        let result = Self::join(machine, &rows, down, is_any);
        machine.scratch.recycle(rows);
        result
    }

    fn join(machine: &mut Machine, members: &[u64], offsets: &[Offset], is_any: bool) -> Plane {
        let mut result = if is_any { machine.scratch.empty() } else { machine.scratch.full() };
        for &by in offsets {
            let next = machine.scratch.leading_to(members, by);
            combine(&mut result, &next, |result, next| if is_any { result | next } else { result & next });
            machine.scratch.recycle(next);
        }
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

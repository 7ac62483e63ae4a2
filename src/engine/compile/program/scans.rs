//! Compiles the functions that look at many cells.

use super::compiler::{Code, Compiler, ListCode, Sieve, code, list_code};
use super::machine::Machine;
use super::planes::{Plane, population};
use super::sieves::is_by_words;
use super::word::{Trap, decode_offset, encode_offset};
use crate::base::grid::{Bits, Distances};
use crate::base::value::Value;
use crate::language::rule::expr::{Distance, Expr, Read, Term};

/// The cells of the room that pass. A sieve does not test them in order, so it cannot tell which trap would come first.
pub(super) fn scan(machine: &mut Machine, sieve: &Sieve) -> Result<Plane, Trap> {
    machine.spend(machine.size.area() as u64)?;
    let mut cells = machine.scratch.full();
    sieve(machine, &mut cells).map_err(Trap::strictly)?;
    Ok(cells)
}

impl Compiler {
    pub fn count(&mut self, condition: &Expr) -> Code {
        let sieve = self.sieve(condition);
        code(move |machine, _| {
            let cells = scan(machine, &sieve)?;
            let count = population(&cells);
            machine.scratch.recycle(cells);
            Ok(count as i64)
        })
    }

    pub fn sum(&mut self, number: &Expr, condition: &Expr) -> Code {
        let (number, sieve) = (self.value(number), self.sieve(condition));
        code(move |machine, _| {
            let cells = scan(machine, &sieve)?;
            let sum = machine.cells(&cells).try_fold(0i64, |sum, cell| {
                sum.checked_add(number(machine, cell).map_err(Trap::strictly)?).ok_or(Trap::Unsure)
            });
            machine.scratch.recycle(cells);
            sum
        })
    }

    pub fn every(&mut self, condition: &Expr) -> ListCode {
        let sieve = self.sieve(condition);
        list_code(move |machine, from| {
            let cells = scan(machine, &sieve)?;
            machine.hold(2 * size_of::<Value>() * population(&cells))?;
            for cell in machine.cells(&cells) {
                machine.stack.push(encode_offset(Some(from.offset_to(cell)))?);
            }
            machine.scratch.recycle(cells);
            Ok(())
        })
    }

    /// It stops at the first, so only the part of the condition that cannot trap is put to every cell.
    pub fn find(&mut self, condition: &Expr, skip_here: bool) -> Code {
        if let Term::Read(Read::Agent) = *condition.term {
            return code(move |machine, from| match skip_here && from == machine.cell {
                true => Err(Trap::Fails),
                false => encode_offset(Some(from.offset_to(machine.cell))),
            });
        }
        let parts = if let Term::All(parts) = &*condition.term { &parts[..] } else { std::slice::from_ref(condition) };
        let sieves: Vec<_> = parts.iter().take_while(|part| is_by_words(part)).map(|part| self.sieve(part)).collect();
        let test = self.test(condition);
        code(move |machine, from| {
            let mut possible = machine.scratch.full();
            sieves.iter().try_for_each(|sieve| sieve(machine, &mut possible))?;
            let mut cells = machine.cells(&possible).filter(|&cell| !(skip_here && cell == from));
            let found = cells
                .find_map(|cell| test.holds(machine, cell).map(|holds| holds.then_some(cell)).transpose())
                .transpose()?;
            drop(cells);
            machine.scratch.recycle(possible);
            machine.spend(found.map_or(machine.size.area(), |cell| machine.size.index(cell) + 1) as u64)?;
            encode_offset(Some(from.offset_to(found.ok_or(Trap::Fails)?)))
        })
    }

    pub fn count_among(&mut self, condition: &Expr, offsets: &Expr) -> Code {
        let (test, offsets) = (self.test(condition), self.list(offsets));
        code(move |machine, from| {
            let base = machine.stack.len();
            let count = offsets(machine, from).and_then(|()| {
                machine.spend((machine.stack.len() - base) as u64)?;
                (base..machine.stack.len()).try_fold(0, |count, at| match machine.cell_at(from, machine.stack[at]) {
                    Some(cell) => Ok(count + i64::from(test.holds(machine, cell).map_err(Trap::strictly)?)),
                    None => Ok(count),
                })
            });
            machine.stack.truncate(base);
            count
        })
    }

    pub fn distance(&mut self, query: &Distance) -> Code {
        let (to, through, steps) = (self.sieve(&query.to), self.sieve(&query.through), self.list(&query.steps));
        let (slot, uses, gives_offset) = (self.slot(), query.uses(), query.gives_offset);
        let measure = move |machine: &mut Machine, from| {
            let base = machine.stack.len();
            let listed = steps(machine, from);
            let steps: Vec<_> = machine.stack.drain(base..).map(decode_offset).collect();
            listed?;
            machine.spend(Distances::work(machine.size, steps.len()))?;
            machine.hold(Distances::BYTES_A_CELL * machine.size.area())?;
            let cells = [scan(machine, &to)?, scan(machine, &through)?].map(|words| Bits { words });
            Ok::<_, Trap>(Distances::new(machine.size, machine.stride, machine.wrap, &steps, cells, gives_offset))
        };
        code(move |machine, from| {
            if !machine.is_unchanged(slot, uses) || machine.slots[slot].distances.is_none() {
                machine.slots[slot].distances = None;
                machine.slots[slot].distances = Some(measure(machine, from)?);
            }
            let distances = machine.slots[slot].distances.as_mut().expect("they were just made");
            match gives_offset {
                true => encode_offset(Some(from.offset_to(distances.nearest(from).ok_or(Trap::Fails)?))),
                false => Ok(distances.of(from)),
            }
        })
    }
}

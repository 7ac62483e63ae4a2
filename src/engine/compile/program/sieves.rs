//! Compiles conditions for many cells at once.
//!
//! A sieve is given a plane, and keeps the cells for which its condition holds. `and` is one sieve after another, so
//! each part sees just the cells that the interpreter would evaluate it for. Classes are a word at a time, another cell
//! is a shift, and a `count` of neighbours is a column of adders. Anything else is tested cell by cell.
//!
//! What depends only on the untouched room is worked out once for each cell, and kept.

use std::sync::{Mutex, PoisonError};

use super::compiler::{Code, Compiler, Condition, Sieve, code, sieve};
use super::expressions::constant_offset;
use super::machine::Machine;
use super::neighbours::Neighbours;
use super::planes::{Plane, combine, is_empty};
use super::word::{Trap, decode_offset};
use crate::base::grid::{Cell, Size, ones};
use crate::base::value::{Type, Value};
use crate::language::rule::expr::{Expr, Read, Term, Uses};
use crate::language::rule::tiles::GOAL;

/// A condition of more terms than this takes longer to evaluate than to look up.
const LIGHT: usize = 8;

/// Whether its sieve works on whole words and cannot trap, so that it may as well be put to every cell.
pub(super) fn is_by_words(condition: &Expr) -> bool {
    match &*condition.term {
        Term::Constant(_) | Term::Read(Read::Class(_) | Read::Agent | Read::Arrived) => true,
        Term::Not(_) | Term::All(_) | Term::Any(_) | Term::If(_) | Term::Read(Read::Free(_)) => {
            condition.term.children().into_iter().all(is_by_words)
        }
        Term::Read(Read::Is { offset, condition }) => constant_offset(offset).is_some() && is_by_words(condition),
        Term::Read(Read::Outside(offset)) => constant_offset(offset).is_some(),
        _ => Neighbours::of(condition).is_some_and(|(_, counted)| is_by_words(counted)),
    }
}

/// Whether it is a condition on the cell that no state can change.
fn is_fixed(expr: &Expr) -> bool {
    expr.of_type == Type::Condition && expr.uses.without(Uses::TILES | Uses::WHOLE_ROOM) == Uses::CELL
}

impl Compiler {
    pub fn condition(&mut self, condition: &Expr) -> Condition {
        Condition { test: self.test(condition), sieve: self.sieve(condition) }
    }

    pub fn sieve(&mut self, condition: &Expr) -> Sieve {
        let is_slow = || condition.uses.intersects(Uses::WHOLE_ROOM) || !is_by_words(condition);
        let is_compound = matches!(
            *condition.term,
            Term::All(_) | Term::Any(_) | Term::Not(_) | Term::If(_) | Term::Read(Read::Is { .. } | Read::Free(_))
        );
        // The parts of a compound are kept apart, since one that knows no tile can then serve the next room too.
        if !self.is_kept && !is_compound && is_fixed(condition) && is_slow() {
            return self.kept_sieve(condition);
        }
        match &*condition.term {
            _ if !condition.uses.intersects(Uses::CELL) => {
                let test = self.test(condition);
                sieve(move |machine, cells| {
                    if !is_empty(cells) && !test.holds(machine, Cell::default())? {
                        cells.fill(0);
                    }
                    Ok(())
                })
            }
            &Term::Read(Read::Class(class)) => sieve(move |machine, cells| {
                combine(cells, machine.plane(class), |cell, member| cell & member);
                Ok(())
            }),
            Term::Read(Read::Arrived) => sieve(|machine, cells| {
                let faces_goal = if machine.faces_goal() { u64::MAX } else { 0 };
                combine(cells, machine.plane(GOAL), |cell, goal| cell & goal & faces_goal);
                Ok(())
            }),
            Term::Read(Read::Agent) => sieve(|machine, cells| {
                let index = machine.index(machine.cell);
                let kept = cells[index / 64] & 1 << (index % 64);
                cells.fill(0);
                cells[index / 64] = kept;
                Ok(())
            }),
            Term::Not(inner) => not(self.sieve(inner)),
            Term::Read(Read::Free(_)) => {
                let blocked = self.blocked();
                not(sieve(move |machine, cells| (blocked.sieve)(machine, cells).map_err(Trap::strictly)))
            }
            Term::All(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| self.sieve(part)).collect();
                sieve(move |machine, cells| parts.iter().try_for_each(|part| part(machine, cells)))
            }
            Term::Any(parts) => {
                let failing: Vec<_> = parts.iter().map(|part| not(self.sieve(part))).collect();
                not(sieve(move |machine, cells| failing.iter().try_for_each(|part| part(machine, cells))))
            }
            Term::If([condition, yes, no]) => either(self.sieve(condition), self.sieve(yes), self.sieve(no)),
            Term::Read(Read::Is { offset, condition: there }) if !offset.uses.intersects(Uses::CELL) => {
                self.at_offset(offset, there)
            }
            Term::Read(Read::Outside(offset)) if !offset.uses.intersects(Uses::CELL) => {
                not(self.at_offset(offset, &Expr::constant(Value::Condition(true), offset.span)))
            }
            Term::Read(Read::Is { offset, condition: there })
                if there.size <= LIGHT && matches!(*offset.term, Term::If(_)) =>
            {
                let [choice, yes, no] = offset.term.children()[..] else { unreachable!("an `if` has three") };
                let [yes, no] = [yes, no].map(|offset| {
                    let read = Read::Is { offset: offset.clone(), condition: there.clone() };
                    self.sieve(&Expr::new(Term::Read(read), Type::Condition, offset.span, Uses::CELL))
                });
                either(self.sieve(choice), yes, no)
            }
            _ => match Neighbours::of(condition).filter(|(_, counted)| is_by_words(counted)) {
                Some((neighbours, counted)) => neighbours.sieve(self.sieve(counted)),
                None => self.cell_by_cell(condition),
            },
        }
    }

    fn at_offset(&mut self, offset: &Expr, condition: &Expr) -> Sieve {
        let (offset, is_safe, there) = (self.value(offset), is_by_words(condition), self.sieve(condition));
        sieve(move |machine, cells| {
            if is_empty(cells) {
                return Ok(());
            }
            let by = decode_offset(offset(machine, Cell::default())?);
            let mut targets = if is_safe { machine.scratch.full() } else { machine.scratch.moved(cells, by) };
            there(machine, &mut targets)?;
            let passing = machine.scratch.leading_to(&targets, by);
            combine(cells, &passing, |cell, passes| cell & passes);
            [targets, passing].into_iter().for_each(|plane| machine.scratch.recycle(plane));
            Ok(())
        })
    }

    fn cell_by_cell(&mut self, condition: &Expr) -> Sieve {
        let test = self.test(condition);
        sieve(move |machine, cells| {
            for (at, word) in cells.iter_mut().enumerate() {
                for bit in ones(*word) {
                    let cell = machine.problem.board.cell(64 * at + bit);
                    *word ^= u64::from(!test.holds(machine, cell)?) << bit;
                }
                machine.problem.budget.tick(64).map_err(Trap::Limit)?;
            }
            Ok(())
        })
    }

    fn kept<T>(&mut self, compile: impl FnOnce(&mut Self) -> T) -> (usize, T) {
        self.is_kept = true;
        let compiled = compile(self);
        self.is_kept = false;
        (self.slot(), compiled)
    }

    fn kept_sieve(&mut self, condition: &Expr) -> Sieve {
        let (slot, inner) = self.kept(|compiler| compiler.sieve(condition));
        // One that knows only rows and columns has the same cells in every room of a size.
        let last_room = (condition.uses == Uses::CELL).then(LastRoom::default);
        let is_safe = is_by_words(condition);
        sieve(move |machine, cells| {
            if prepare(machine, slot) && (is_safe || last_room.is_some()) {
                fill(machine, slot, &inner, last_room.as_ref());
            }
            let mut new = machine.scratch.copy(cells);
            combine(&mut new, &machine.slots[slot].known, |cell, known| cell & !known);
            if !is_empty(&new) {
                inner(machine, &mut new)?;
                combine(&mut machine.slots[slot].holds, &new, |holds, new| holds | new);
                combine(&mut machine.slots[slot].known, cells, |known, cell| known | cell);
            }
            combine(cells, &machine.slots[slot].holds, |cell, holds| cell & holds);
            machine.scratch.recycle(new);
            Ok(())
        })
    }

    /// `None` unless the condition is worth keeping.
    pub fn kept_test(&mut self, condition: &Expr) -> Option<Code> {
        let is_heavy = condition.size > LIGHT || condition.uses.intersects(Uses::WHOLE_ROOM);
        if self.is_kept || !is_heavy || !is_fixed(condition) {
            return None;
        }
        let (slot, (test, whole)) =
            self.kept(|compiler| (compiler.test(condition), is_by_words(condition).then(|| compiler.sieve(condition))));
        Some(code(move |machine, cell| {
            if prepare(machine, slot)
                && let Some(whole) = &whole
            {
                fill(machine, slot, whole, None);
            }
            let (word, bit) = (machine.index(cell) / 64, machine.index(cell) % 64);
            if machine.slots[slot].known[word] >> bit & 1 == 0 {
                machine.slots[slot].holds[word] |= u64::from(test.holds(machine, cell)?) << bit;
                machine.slots[slot].known[word] |= 1 << bit;
            }
            Ok((machine.slots[slot].holds[word] >> bit & 1) as i64)
        }))
    }
}

/// The size and stride of a room, and the cells for which a condition held there.
type LastRoom = Mutex<((Size, usize), Plane)>;

/// Whether this is the slot's first use.
#[inline]
fn prepare(machine: &mut Machine, slot: usize) -> bool {
    let is_first = machine.slots[slot].known.is_empty();
    if is_first {
        machine.slots[slot].known = machine.scratch.empty();
        machine.slots[slot].holds = machine.scratch.empty();
    }
    is_first
}

/// Works a condition out for every cell, unless it traps for one.
fn fill(machine: &mut Machine, slot: usize, sieve: &Sieve, last_room: Option<&LastRoom>) {
    let shape = (machine.size, machine.stride);
    let last = || last_room.map(|last| last.lock().unwrap_or_else(PoisonError::into_inner));
    let known = last().filter(|last| last.0 == shape).map(|last| last.1.clone());
    machine.slots[slot].holds = match known {
        Some(holds) => holds,
        None => {
            let mut holds = machine.scratch.full();
            let Ok(()) = sieve(machine, &mut holds) else { return };
            last().iter_mut().for_each(|last| **last = (shape, holds.clone()));
            holds
        }
    };
    machine.slots[slot].known = machine.scratch.full();
}

fn not(inner: Sieve) -> Sieve {
    sieve(move |machine, cells| {
        let mut passing = machine.scratch.copy(cells);
        inner(machine, &mut passing)?;
        combine(cells, &passing, |cell, passes| cell & !passes);
        machine.scratch.recycle(passing);
        Ok(())
    })
}

fn either(condition: Sieve, yes: Sieve, no: Sieve) -> Sieve {
    sieve(move |machine, cells| {
        let mut chosen = machine.scratch.copy(cells);
        condition(machine, &mut chosen)?;
        combine(cells, &chosen, |cell, chosen| cell & !chosen);
        yes(machine, &mut chosen)?;
        no(machine, cells)?;
        combine(cells, &chosen, |cell, chosen| cell | chosen);
        machine.scratch.recycle(chosen);
        Ok(())
    })
}

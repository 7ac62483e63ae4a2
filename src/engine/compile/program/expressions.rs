//! Compiles expressions for one cell at a time.

use super::compiler::{Argument, Classes, Code, Compiler, ListCode, Test, code, list_code};
use super::word::{Trap, decode_offset, encode, encode_offset};
use crate::base::grid::{Block, Offset};
use crate::base::value::Value;
use crate::language::rule::expr::{Expr, Read, Term};
use crate::language::rule::tiles::{GOAL, WALL};

impl Compiler {
    pub fn test(&mut self, condition: &Expr) -> Test {
        if let Term::Read(Read::Is { offset, condition }) = &*condition.term
            && let Some((by, classes)) = constant_offset(offset).zip(as_classes(condition))
        {
            return Test::ClassesAt(by, classes);
        }
        as_classes(condition).map_or_else(|| Test::Code(self.value(condition)), Test::Classes)
    }

    pub fn argument(&mut self, expr: &Expr) -> Argument {
        match (&*expr.term, expr.as_constant().map(encode)) {
            (_, Some(Ok(word))) => Argument::Constant(word),
            (&Term::Read(Read::Var(var)), _) => Argument::Var(var),
            (&Term::Read(Read::Local(local)), _) => Argument::Local(local),
            (Term::Read(Read::Find { condition, skip_here: false }), _)
                if matches!(*condition.term, Term::Read(Read::Agent)) =>
            {
                Argument::ToAgent
            }
            _ => Argument::Code(self.value(expr)),
        }
    }

    /// For anything but a list.
    pub fn value(&mut self, expr: &Expr) -> Code {
        if let Some(kept) = self.kept_test(expr) {
            return kept;
        }
        match &*expr.term {
            Term::List(_) => unreachable!("a list is compiled by `list`"),
            Term::Constant(value) => {
                let word = encode(value);
                code(move |_, _| word)
            }
            Term::Not(inner) => {
                let inner = self.test(inner);
                code(move |machine, cell| Ok((!inner.holds(machine, cell)?).into()))
            }
            Term::All(parts) | Term::Any(parts) => {
                let decisive = matches!(*expr.term, Term::Any(_));
                let parts: Vec<_> = parts.iter().map(|part| self.test(part)).collect();
                code(move |machine, cell| {
                    for part in &parts {
                        if part.holds(machine, cell)? == decisive {
                            return Ok(decisive.into());
                        }
                    }
                    Ok((!decisive).into())
                })
            }
            Term::If([condition, yes, no]) => {
                let (condition, yes, no) = (self.test(condition), self.argument(yes), self.argument(no));
                code(move |machine, cell| if condition.holds(machine, cell)? { &yes } else { &no }.get(machine, cell))
            }
            Term::Chain(first, rest) => self.chain(first, rest),
            Term::Call(function, arguments) => self.call(*function, arguments),
            Term::Read(read) => self.read(read),
        }
    }

    pub fn list(&mut self, expr: &Expr) -> ListCode {
        match &*expr.term {
            Term::Constant(list) => {
                let items: Result<Vec<_>, _> = list.items().iter().map(encode).collect();
                list_code(move |machine, _| {
                    items.as_ref().map(|items| machine.stack.extend(items)).map_err(|trap| *trap)
                })
            }
            &Term::Read(Read::Local(local)) => list_code(move |machine, _| {
                machine.stack.extend(&machine.lists[local]);
                Ok(())
            }),
            Term::List(items) => {
                let items: Vec<_> = items.iter().map(|item| self.value(item)).collect();
                list_code(move |machine, cell| {
                    items.iter().try_for_each(|item| item(machine, cell).map(|word| machine.stack.push(word)))
                })
            }
            Term::If([condition, yes, no]) => {
                let (condition, yes, no) = (self.test(condition), self.list(yes), self.list(no));
                list_code(
                    move |machine, cell| {
                        if condition.holds(machine, cell)? { yes(machine, cell) } else { no(machine, cell) }
                    },
                )
            }
            Term::Read(Read::At { offset, value }) => {
                let (offset, list) = (self.value(offset), self.list(value));
                list_code(move |machine, cell| {
                    let by = offset(machine, cell)?;
                    list(machine, machine.cell_at(cell, by).ok_or(Trap::Fails)?)
                })
            }
            Term::Read(Read::Block(first, second)) => {
                let (first, second) = (self.value(first), self.value(second));
                list_code(move |machine, cell| {
                    let block =
                        Block::between(decode_offset(first(machine, cell)?), decode_offset(second(machine, cell)?));
                    machine.spend(block.area())?;
                    machine.hold(2 * size_of::<Value>() * block.area() as usize)?;
                    block.offsets().try_for_each(|by| encode_offset(Some(by)).map(|word| machine.stack.push(word)))
                })
            }
            Term::Read(Read::Every(condition)) => self.every(condition),
            _ => unreachable!("nothing else gives a list"),
        }
    }

    fn read(&mut self, read: &Read) -> Code {
        match *read {
            Read::Param(_) | Read::Rows | Read::Cols => unreachable!("a specialised rule has constants for these"),
            Read::Found | Read::Block(..) | Read::Every(_) => unreachable!("these are lists, or only in reports"),
            Read::Region(_) | Read::Joined => unreachable!("such a rule is left to the reference interpreter"),
            Read::Var(var) => code(move |machine, _| Ok(machine.vars[var])),
            Read::Local(local) => code(move |machine, _| Ok(machine.locals[local])),
            Read::Facing(eighths) => {
                code(move |machine, _| encode_offset(Some(machine.heading.rotated(eighths).offset())))
            }
            Read::Row => code(|_, cell| Ok(cell.row)),
            Read::Col => code(|_, cell| Ok(cell.col)),
            Read::Agent => code(|machine, cell| Ok((cell == machine.cell).into())),
            Read::Class(class) => code(move |machine, cell| Ok(machine.has(class, cell).into())),
            Read::Free(_) => {
                let blocked = self.blocked();
                code(move |machine, cell| Ok((!blocked.test.holds(machine, cell).map_err(Trap::strictly)?).into()))
            }
            Read::Arrived => code(|machine, cell| Ok((machine.faces_goal() && machine.has(GOAL, cell)).into())),
            Read::Is { ref offset, ref condition } => {
                let (offset, condition) = (self.argument(offset), self.test(condition));
                code(move |machine, cell| {
                    let by = offset.get(machine, cell)?;
                    machine.cell_at(cell, by).map_or(Ok(0), |cell| condition.holds(machine, cell).map(i64::from))
                })
            }
            Read::At { ref offset, ref value } => {
                let (offset, value) = (self.value(offset), self.value(value));
                code(move |machine, cell| {
                    let by = offset(machine, cell)?;
                    value(machine, machine.cell_at(cell, by).ok_or(Trap::Fails)?)
                })
            }
            Read::Outside(ref offset) => {
                let offset = self.value(offset);
                code(move |machine, cell| offset(machine, cell).map(|by| machine.cell_at(cell, by).is_none().into()))
            }
            Read::ValueOf { class, ref offset } => {
                let offset = self.value(offset);
                code(move |machine, cell| {
                    let (by, board) = (offset(machine, cell)?, machine.problem.board);
                    let cell = machine.cell_at(cell, by).filter(|&cell| !machine.has(WALL, cell)).ok_or(Trap::Fails)?;
                    let value = board.legend.value(board.kind(cell), class).filter(|_| machine.has(class, cell));
                    encode(value.ok_or(Trap::Unsure)?)
                })
            }
            Read::Count(ref condition) => self.count(condition),
            Read::Find { ref condition, skip_here } => self.find(condition, skip_here),
            Read::CountAmong { ref condition, ref offsets } => self.count_among(condition, offsets),
            Read::Sum { ref number, ref condition } => self.sum(number, condition),
            Read::Distance(ref query) => self.distance(query),
        }
    }
}

/// If it fits a word.
pub(super) fn constant_offset(expr: &Expr) -> Option<Offset> {
    encode(expr.as_constant()?).ok().map(decode_offset)
}

fn as_classes(condition: &Expr) -> Option<Classes> {
    match &*condition.term {
        &Term::Read(Read::Class(class)) => Some(Classes { any_of: vec![class], ..Classes::default() }),
        Term::Read(Read::Agent) => Some(Classes { or_agent: true, ..Classes::default() }),
        Term::Not(inner) | Term::Read(Read::Free(inner)) => {
            as_classes(inner).map(|inner| Classes { is_negated: !inner.is_negated, ..inner })
        }
        Term::All(parts) | Term::Any(parts) => {
            let is_negated = matches!(*condition.term, Term::All(_));
            parts.iter().try_fold(Classes { is_negated, ..Classes::default() }, |mut all, part| {
                let part = as_classes(part).filter(|part| part.is_negated == is_negated)?;
                all.any_of.extend(part.any_of);
                all.or_agent |= part.or_agent;
                Some(all)
            })
        }
        _ => None,
    }
}

//! Compiles expressions to closures.

use std::sync::Arc;

use super::machine::{Machine, Trap, decode_offset, encode, encode_offset};
use crate::decimal::Decimal;
use crate::grid::{Cell, Direction, ones};
use crate::rule::expr::{Expr, Read, Term};
use crate::rule::tiles::{GOAL, WALL};
use crate::value::{Function, Operator, Type};

pub(super) type Code = Box<dyn Fn(&mut Machine) -> Result<i64, Trap> + Send + Sync>;
/// Pushes a list's items on the machine's stack.
pub(super) type ListCode = Box<dyn Fn(&mut Machine) -> Result<(), Trap> + Send + Sync>;
/// A condition for 64 cells at once.
type WordCode = Box<dyn Fn(&Machine, usize) -> u64 + Send + Sync>;

/// `None` from any method means a list held in a `let`, which this kernel does not take.
#[derive(Default)]
pub(super) struct Compiler {
    /// Set once `blocked` itself is compiled; it cannot read `free`.
    pub blocked: Option<Arc<Code>>,
}

pub(super) fn code(closure: impl Fn(&mut Machine) -> Result<i64, Trap> + Send + Sync + 'static) -> Option<Code> {
    Some(Box::new(closure))
}

#[inline]
pub(super) fn holds_at(machine: &mut Machine, cell: Cell, condition: &Code) -> Result<bool, Trap> {
    let outer = std::mem::replace(&mut machine.cell, cell);
    let result = condition(machine);
    machine.cell = outer;
    Ok(result? != 0)
}

fn widen(whole: i64) -> Result<i64, Trap> {
    whole.checked_mul(Decimal::SCALE as i64).ok_or(Trap::Unsure)
}

impl Compiler {
    fn all(&self, exprs: &[Expr]) -> Option<Vec<Code>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    pub fn value(&self, expr: &Expr) -> Option<Code> {
        match &*expr.term {
            _ if expr.of_type.item().is_some() => None,
            Term::List(_) => None,
            Term::Constant(value) => {
                let word = encode(value);
                code(move |_| word)
            }
            Term::Not(inner) => {
                let inner = self.value(inner)?;
                code(move |machine| Ok(inner(machine)? ^ 1))
            }
            Term::All(parts) | Term::Any(parts) => {
                let (decisive, parts) = (i64::from(matches!(*expr.term, Term::Any(_))), self.all(parts)?);
                code(move |machine| {
                    for part in &parts {
                        if part(machine)? == decisive {
                            return Ok(decisive);
                        }
                    }
                    Ok(decisive ^ 1)
                })
            }
            Term::If([condition, yes, no]) => {
                let (condition, yes, no) = (self.value(condition)?, self.value(yes)?, self.value(no)?);
                code(move |machine| if condition(machine)? != 0 { yes(machine) } else { no(machine) })
            }
            Term::Chain(first, rest) => self.chain(first, rest),
            Term::Call(function, arguments) => self.call(*function, arguments),
            Term::Read(read) => self.read(read),
        }
    }

    pub fn list(&self, expr: &Expr) -> Option<ListCode> {
        Some(match &*expr.term {
            Term::Constant(list) => {
                let items: Result<Vec<_>, _> = list.items().iter().map(encode).collect();
                Box::new(move |machine| items.as_ref().map(|items| machine.stack.extend(items)).map_err(|trap| *trap))
            }
            &Term::Read(Read::Param(param)) => Box::new(move |machine| {
                machine.stack.extend(&machine.params[param]);
                Ok(())
            }),
            Term::List(items) => {
                let items = self.all(items)?;
                Box::new(move |machine| {
                    items.iter().try_for_each(|item| item(machine).map(|word| machine.stack.push(word)))
                })
            }
            Term::If([condition, yes, no]) => {
                let (condition, yes, no) = (self.value(condition)?, self.list(yes)?, self.list(no)?);
                Box::new(move |machine| if condition(machine)? != 0 { yes(machine) } else { no(machine) })
            }
            _ => return None,
        })
    }

    fn chain(&self, first: &Expr, rest: &[(Operator, Expr)]) -> Option<Code> {
        let (mut left, mut links) = (first.of_type, Vec::new());
        for (operator, operand) in rest {
            links.push((Link { operator: *operator, left, right: operand.of_type }, self.value(operand)?));
            left = operator.result(left, operand.of_type)?;
        }
        let first = self.value(first)?;
        code(move |machine| {
            links.iter().try_fold(first(machine)?, |left, (link, right)| link.apply(left, right(machine)?))
        })
    }

    fn call(&self, function: Function, arguments: &[Expr]) -> Option<Code> {
        if let Function::Len | Function::Index = function {
            let (list, index) = (self.list(&arguments[0])?, self.all(&arguments[1..])?.pop());
            return code(move |machine| {
                let base = machine.stack.len();
                let result = list(machine).and_then(|()| match &index {
                    Some(index) => {
                        let index = index(machine)?;
                        machine.stack[base..].get(index as usize).copied().ok_or(Trap::Unsure)
                    }
                    None => Ok((machine.stack.len() - base) as i64),
                });
                machine.stack.truncate(base);
                result
            });
        }
        let (first, second) = (self.value(&arguments[0])?, self.all(&arguments[1..])?.pop());
        code(move |machine| {
            let a = first(machine)?;
            let b = second.as_ref().map_or(Ok(0), |second| second(machine))?;
            let bit = || if (0..=62).contains(&b) { Ok(1 << b) } else { Err(Trap::Unsure) };
            Ok(match function {
                Function::Rotate => {
                    encode_offset(Direction::of(decode_offset(a)).map(|direction| direction.rotated(b).offset()))?
                }
                Function::Dy => decode_offset(a).dy,
                Function::Dx => decode_offset(a).dx,
                Function::Has => (a & bit()? != 0).into(),
                Function::With => a | bit()?,
                Function::Without => a & !bit()?,
                Function::Min => a.min(b),
                Function::Max => a.max(b),
                Function::Abs => a.checked_abs().ok_or(Trap::Unsure)?,
                Function::Widen => widen(a)?,
                Function::Len | Function::Index => unreachable!("compiled above"),
            })
        })
    }

    fn read(&self, read: &Read) -> Option<Code> {
        match *read {
            Read::Param(param) => code(move |machine| Ok(machine.params[param][0])),
            Read::Var(var) => code(move |machine| Ok(machine.vars[var])),
            Read::Local(local) => code(move |machine| Ok(machine.locals[local])),
            Read::Facing(eighths) => {
                code(move |machine| encode_offset(Some(machine.heading.rotated(eighths).offset())))
            }
            Read::Row => code(|machine| Ok(machine.cell.row)),
            Read::Col => code(|machine| Ok(machine.cell.col)),
            Read::Rows => code(|machine| Ok(machine.problem.board.size.rows as i64)),
            Read::Cols => code(|machine| Ok(machine.problem.board.size.cols as i64)),
            Read::Class(class) => code(move |machine| Ok(machine.has(class, machine.cell).into())),
            Read::Free => {
                let blocked = self.blocked.clone()?;
                code(move |machine| Ok(blocked(machine).map_err(Trap::strictly)? ^ 1))
            }
            Read::Arrived => code(|machine| {
                let faces_goal = machine.problem.setting.goal_heading.is_none_or(|wanted| wanted == machine.heading);
                Ok((faces_goal && machine.has(GOAL, machine.cell)).into())
            }),
            Read::Is { ref offset, ref condition } => {
                let (offset, condition) = (self.value(offset)?, self.value(condition)?);
                code(move |machine| {
                    let by = offset(machine)?;
                    machine.cell_at(by).map_or(Ok(0), |cell| holds_at(machine, cell, &condition).map(i64::from))
                })
            }
            Read::Outside(ref offset) => {
                let offset = self.value(offset)?;
                code(move |machine| offset(machine).map(|by| machine.cell_at(by).is_none().into()))
            }
            Read::ValueOf { class, ref offset } => {
                let offset = self.value(offset)?;
                code(move |machine| {
                    let (by, board) = (offset(machine)?, machine.problem.board);
                    let cell = machine.cell_at(by).filter(|&cell| !machine.has(WALL, cell)).ok_or(Trap::Fails)?;
                    let value = board.legend.value(board.kind(cell), class).filter(|_| machine.has(class, cell));
                    encode(value.ok_or(Trap::Unsure)?)
                })
            }
            Read::Count(ref condition) => self.count(condition),
            Read::Find { ref condition, skip_here } => self.find(condition, skip_here),
        }
    }

    fn count(&self, condition: &Expr) -> Option<Code> {
        let (possible, test) = (possible_cells(condition), self.value(condition)?);
        let is_exact = by_words(condition).is_some();
        code(move |machine| {
            machine.spend(machine.problem.board.size.area() as u64)?;
            let mut count = 0;
            for word in 0..machine.plane_words {
                let cells = possible(machine, word);
                if is_exact {
                    count += i64::from(cells.count_ones());
                    continue;
                }
                for bit in ones(cells) {
                    count += i64::from(holds_at(machine, machine.problem.board.cell(word * 64 + bit), &test)?);
                }
            }
            Ok(count)
        })
    }

    fn find(&self, condition: &Expr, skip_here: bool) -> Option<Code> {
        let (possible, test) = (possible_cells(condition), self.value(condition)?);
        code(move |machine| {
            let board = machine.problem.board;
            for word in 0..machine.plane_words {
                for cell in ones(possible(machine, word)).map(|bit| board.cell(word * 64 + bit)) {
                    if !(skip_here && cell == machine.cell) && holds_at(machine, cell, &test)? {
                        machine.spend(board.size.index(cell) as u64 + 1)?;
                        return encode_offset(Some(machine.cell.offset_to(cell)));
                    }
                }
            }
            machine.spend(board.size.area() as u64)?;
            Err(Trap::Fails)
        })
    }
}

/// One operator of a chain, with the types that it joins.
struct Link {
    operator: Operator,
    left: Type,
    right: Type,
}

impl Link {
    #[inline]
    fn apply(&self, a: i64, b: i64) -> Result<i64, Trap> {
        let (a, b) = match (self.operator, self.left, self.right) {
            (_, Type::Whole, Type::Whole) => (a, b),
            (Operator::Multiply, Type::Offset, _) => return encode_offset(decode_offset(a).checked_mul(b)),
            (Operator::Multiply, _, Type::Offset) => return encode_offset(decode_offset(b).checked_mul(a)),
            (Operator::Add, Type::Offset, _) => return encode_offset(decode_offset(a).checked_add(decode_offset(b))),
            (Operator::Subtract, Type::Offset, _) => {
                return encode_offset(decode_offset(a).checked_sub(decode_offset(b)));
            }
            (Operator::Multiply, ..) => (a, b),
            (_, Type::Whole, Type::Decimal) => (widen(a)?, b),
            (_, Type::Decimal, Type::Whole) => (a, widen(b)?),
            _ => (a, b),
        };
        self.operator.on_wholes(a, b).ok_or(Trap::Unsure)
    }
}

/// The cells that a condition can hold for, as far as classes alone say, and without skipping a test that could fault.
fn possible_cells(condition: &Expr) -> WordCode {
    let first = if let Term::All(parts) = &*condition.term { &parts[0] } else { condition };
    match by_words(condition).or_else(|| by_words(first)) {
        Some(cells) => Box::new(move |machine, word| cells(machine, word) & machine.word(None, word)),
        None => Box::new(|machine, word| machine.word(None, word)),
    }
}

fn by_words(condition: &Expr) -> Option<WordCode> {
    let parts = |parts: &[Expr]| parts.iter().map(by_words).collect::<Option<Vec<_>>>();
    Some(match &*condition.term {
        &Term::Read(Read::Class(class)) => Box::new(move |machine, word| machine.word(Some(class), word)),
        Term::Not(inner) => {
            let inner = by_words(inner)?;
            Box::new(move |machine, word| !inner(machine, word))
        }
        Term::All(all) => {
            let all = parts(all)?;
            Box::new(move |machine, word| all.iter().fold(!0, |cells, part| cells & part(machine, word)))
        }
        Term::Any(any) => {
            let any = parts(any)?;
            Box::new(move |machine, word| any.iter().fold(0, |cells, part| cells | part(machine, word)))
        }
        _ => return None,
    })
}

//! Compiles operators and functions.

use super::compiler::{Argument, Code, Compiler, code};
use super::word::{Trap, decode_offset, encode, encode_offset, widen};
use crate::base::grid::Direction;
use crate::base::value::{Function, Operator, Type};
use crate::language::rule::expr::Expr;

impl Compiler {
    pub fn chain(&mut self, first: &Expr, rest: &[(Operator, Expr)]) -> Code {
        if let [(operator, second)] = rest {
            let link = Link { operator: *operator, left: first.of_type, right: second.of_type };
            return link.between(self.argument(first), self.argument(second));
        }
        let (mut left, mut links) = (first.of_type, Vec::new());
        for (operator, operand) in rest {
            links.push((Link { operator: *operator, left, right: operand.of_type }, self.argument(operand)));
            left = operator.result(left, operand.of_type).expect("the rule is checked");
        }
        let first = self.argument(first);
        code(move |machine, cell| {
            let first = first.get(machine, cell)?;
            links.iter().try_fold(first, |left, (link, right)| link.apply(left, right.get(machine, cell)?))
        })
    }

    pub fn call(&mut self, function: Function, arguments: &[Expr]) -> Code {
        if let Function::Len | Function::Index = function {
            let index = arguments.get(1).map(|index| self.value(index));
            return self.of_list(&arguments[0], index);
        }
        let first = self.argument(&arguments[0]);
        let second = arguments.get(1).map_or(Argument::Constant(0), |second| self.argument(second));
        let bit = |place: i64| if (0..=62).contains(&place) { Ok(1 << place) } else { Err(Trap::Unsure) };
        match function {
            Function::Rotate => binary(first, second, |offset, eighths| {
                encode_offset(Direction::of(decode_offset(offset)).map(|direction| direction.rotated(eighths).offset()))
            }),
            Function::Dy => unary(first, |offset| Ok(decode_offset(offset).dy)),
            Function::Dx => unary(first, |offset| Ok(decode_offset(offset).dx)),
            Function::Has => binary(first, second, move |set, place| Ok((set & bit(place)? != 0).into())),
            Function::With => binary(first, second, move |set, place| Ok(set | bit(place)?)),
            Function::Without => binary(first, second, move |set, place| Ok(set & !bit(place)?)),
            Function::Min => binary(first, second, |a, b| Ok(a.min(b))),
            Function::Max => binary(first, second, |a, b| Ok(a.max(b))),
            Function::Abs => unary(first, |number| number.checked_abs().ok_or(Trap::Unsure)),
            Function::Widen => unary(first, widen),
            Function::Len | Function::Index => unreachable!("compiled above"),
        }
    }

    /// The item at an index, or with none, the length.
    fn of_list(&mut self, list: &Expr, index: Option<Code>) -> Code {
        let index = match (list.as_constant().cloned(), index) {
            (Some(list), Some(index)) => {
                return code(move |machine, cell| {
                    encode(list.items().get(index(machine, cell)? as usize).ok_or(Trap::Unsure)?)
                });
            }
            (_, index) => index,
        };
        let list = self.list(list);
        code(move |machine, cell| {
            let base = machine.stack.len();
            let result = list(machine, cell).and_then(|()| match &index {
                Some(index) => {
                    let index = index(machine, cell)?;
                    machine.stack[base..].get(index as usize).copied().ok_or(Trap::Unsure)
                }
                None => Ok((machine.stack.len() - base) as i64),
            });
            machine.stack.truncate(base);
            result
        })
    }
}

fn unary(only: Argument, function: impl Fn(i64) -> Result<i64, Trap> + Send + Sync + 'static) -> Code {
    code(move |machine, cell| function(only.get(machine, cell)?))
}

/// Each function gets closures of its own, so that none has to choose what to do.
fn binary(a: Argument, b: Argument, function: impl Fn(i64, i64) -> Result<i64, Trap> + Send + Sync + 'static) -> Code {
    match (a, b) {
        (Argument::Constant(a), Argument::Code(b)) => code(move |machine, cell| function(a, b(machine, cell)?)),
        (a, Argument::Constant(b)) => code(move |machine, cell| function(a.get(machine, cell)?, b)),
        (a, b) => code(move |machine, cell| function(a.get(machine, cell)?, b.get(machine, cell)?)),
    }
}

/// One operator of a chain, with the types that it joins.
struct Link {
    operator: Operator,
    left: Type,
    right: Type,
}

impl Link {
    fn between(self, left: Argument, right: Argument) -> Code {
        match (self.operator, self.left, self.right) {
            (Operator::Equal, ..) if self.left == self.right => binary(left, right, |a, b| Ok((a == b).into())),
            (Operator::NotEqual, ..) if self.left == self.right => binary(left, right, |a, b| Ok((a != b).into())),
            (operator, Type::Whole, Type::Whole) => {
                binary(left, right, move |a, b| operator.on_wholes(a, b).ok_or(Trap::Unsure))
            }
            (Operator::Multiply, Type::Offset, _) => {
                binary(left, right, |offset, times| encode_offset(decode_offset(offset).checked_mul(times)))
            }
            _ => binary(left, right, move |a, b| self.apply(a, b)),
        }
    }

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

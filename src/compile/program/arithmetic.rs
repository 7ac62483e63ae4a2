//! Compiles operators and functions.

use super::compiler::{Code, Compiler, code};
use super::word::{Trap, decode_offset, encode, encode_offset, widen};
use crate::grid::Direction;
use crate::rule::expr::Expr;
use crate::value::{Function, Operator, Type, Value};

impl Compiler {
    pub fn chain(&mut self, first: &Expr, rest: &[(Operator, Expr)]) -> Code {
        if let ([(operator, right)], Type::Whole) = (rest, first.of_type)
            && let Some(&Value::Whole(right)) = right.as_constant()
        {
            let (operator, left) = (*operator, self.value(first));
            return code(move |machine, cell| operator.on_wholes(left(machine, cell)?, right).ok_or(Trap::Unsure));
        }
        let (mut left, mut links) = (first.of_type, Vec::new());
        for (operator, operand) in rest {
            links.push((Link { operator: *operator, left, right: operand.of_type }, self.value(operand)));
            left = operator.result(left, operand.of_type).expect("the rule is checked");
        }
        let first = self.value(first);
        code(move |machine, cell| {
            links.iter().try_fold(first(machine, cell)?, |left, (link, right)| link.apply(left, right(machine, cell)?))
        })
    }

    pub fn call(&mut self, function: Function, arguments: &[Expr]) -> Code {
        let second = arguments.get(1).map(|second| self.value(second));
        if let Function::Len | Function::Index = function {
            return self.of_list(&arguments[0], second);
        }
        let first = self.value(&arguments[0]);
        code(move |machine, cell| {
            let a = first(machine, cell)?;
            let b = second.as_ref().map_or(Ok(0), |second| second(machine, cell))?;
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

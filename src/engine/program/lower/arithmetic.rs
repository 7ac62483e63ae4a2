//! Lowers operators, and the functions that depend only on their arguments.

use super::cells::NEAR;
use super::lowerer::{Displacement, Lowered, Lowerer};
use crate::base::decimal::Decimal;
use crate::base::value::{BuiltInFunction, Operator, Type};
use crate::engine::ir::Word;

impl Lowerer<'_> {
    /// Lowers a binary operator. Each operand comes with its type.
    pub fn operate(&self, operator: Operator, left: (Lowered, Type), right: (Lowered, Type)) -> Lowered {
        let ir = self.ir;
        let (a, b) = match (&left.0, &right.0) {
            (&Lowered::Offset(a), &Lowered::Offset(b)) => return self.operate_on_offsets(operator, a, b),
            (Lowered::Offset(offset), &Lowered::Number(factor))
            | (&Lowered::Number(factor), Lowered::Offset(offset)) => {
                if factor.constant() == Some(-1)
                    && let Some(direction) = offset.direction
                {
                    return Lowered::Offset(self.facing(ir.add(direction, 4)));
                }
                let [dy, dx] = [offset.dy, offset.dx].map(|part| ir.checked_mul(part, factor, self.bailout));
                return Lowered::Offset(Displacement::new(dy, dx));
            }
            _ if operator == Operator::Multiply => (left.0.parts()[0], right.0.parts()[0]),
            _ => self.in_same_unit(left, right),
        };
        Lowered::Number(match operator {
            Operator::Add => ir.checked_add(a, b, self.bailout),
            Operator::Subtract => ir.checked_sub(a, b, self.bailout),
            Operator::Multiply => ir.checked_mul(a, b, self.bailout),
            Operator::Divide => self.divide(a, b).0,
            Operator::Remainder => self.divide(a, b).1,
            Operator::Equal => ir.eq(a, b),
            Operator::NotEqual => ir.ne(a, b),
            Operator::Less => ir.lt(a, b),
            Operator::Greater => ir.lt(b, a),
            Operator::AtMost => ir.not(ir.lt(b, a)),
            Operator::AtLeast => ir.not(ir.lt(a, b)),
        })
    }

    /// Returns two numbers in the same unit, by widening a whole number if the other is a decimal.
    fn in_same_unit(&self, left: (Lowered, Type), right: (Lowered, Type)) -> (Word, Word) {
        let convert = |(number, own): &(Lowered, Type), other: Type| match (own, other) {
            (Type::Whole, Type::Decimal) => self.widen(number.parts()[0]),
            _ => number.parts()[0],
        };
        (convert(&left, right.1), convert(&right, left.1))
    }

    fn widen(&self, whole: Word) -> Word {
        self.ir.checked_mul(whole, Decimal::SCALE as i64, self.bailout)
    }

    fn operate_on_offsets(&self, operator: Operator, a: Displacement, b: Displacement) -> Lowered {
        let ir = self.ir;
        let (dy, dx, sign) = match operator {
            Operator::Add => (ir.checked_add(a.dy, b.dy, self.bailout), ir.checked_add(a.dx, b.dx, self.bailout), 1),
            Operator::Subtract => {
                (ir.checked_sub(a.dy, b.dy, self.bailout), ir.checked_sub(a.dx, b.dx, self.bailout), -1)
            }
            _ => {
                let differences = match a.direction.zip(b.direction) {
                    Some((a, b)) => ir.xor(a, b),
                    None => ir.or(ir.xor(a.dy, b.dy), ir.xor(a.dx, b.dx)),
                };
                let holds = if operator == Operator::Equal { ir.eq(differences, 0) } else { ir.ne(differences, 0) };
                return Lowered::Number(holds);
            }
        };
        let near = b.constant().filter(|parts| parts.iter().all(|part| (-NEAR..=NEAR).contains(part)));
        let anchor =
            a.anchor.zip(near).map(|((from, to, rest), more)| (from, to, [0, 1].map(|at| rest[at] + sign * more[at])));
        Lowered::Offset(Displacement { anchor, ..Displacement::new(dy, dx) })
    }

    pub fn abs(&self, number: Word) -> Word {
        if number.is_non_negative() {
            return number;
        }
        self.ir.max(self.ir.max(number, self.ir.checked_sub(0, number, self.bailout)), 0)
    }

    /// Returns the quotient, rounded down, and the remainder. Division by zero and overflow bail out.
    pub fn divide(&self, a: Word, b: Word) -> (Word, Word) {
        let ir = self.ir;
        ir.branch(ir.eq(b, 0), true, self.bailout);
        if a.is_non_negative() && b.is_non_negative() {
            return (ir.div(a, b), ir.rem(a, b));
        }
        // The magnitudes are treated as unsigned, so that the magnitude of `i64::MIN` fits too.
        let size = |number: Word| ir.select(ir.lt(number, 0), ir.sub(0, number), number);
        let is_negative = ir.xor(ir.lt(a, 0), ir.lt(b, 0));
        let rounded = ir.div(ir.add(size(a), ir.select(is_negative, ir.sub(size(b), 1), 0)), size(b));
        ir.branch(ir.and(ir.eq(a, i64::MIN), ir.eq(b, -1)), true, self.bailout);
        let quotient = ir.select(is_negative, ir.sub(0, rounded), rounded);
        let remainder = ir.sub(a, ir.mul(quotient, b));
        (quotient, if b.is_non_negative() { ir.clamp(remainder, (0, b.range().1)) } else { remainder })
    }

    /// Lowers a call of a built-in function. A function of one argument ignores `second`.
    pub fn apply(&mut self, function: BuiltInFunction, first: (Lowered, Type), second: (Lowered, Type)) -> Lowered {
        let ir = self.ir;
        let (a, b) = (&first.0, &second.0);
        let number = |value: &Lowered| value.parts()[0];
        let bit = || ir.below(number(b), 63, self.bailout);
        Lowered::Number(match (function, a) {
            (BuiltInFunction::Rotate, &Lowered::Offset(offset)) => {
                return Lowered::Offset(self.facing(ir.add(self.direction_of(offset), number(b))));
            }
            (BuiltInFunction::Index, Lowered::List(list)) => return self.item(list, number(b), first.1),
            (BuiltInFunction::Len, Lowered::List(list)) => self.length(list),
            (BuiltInFunction::Rotate | BuiltInFunction::Index | BuiltInFunction::Len, _) => {
                unreachable!("the argument's type is checked")
            }
            (BuiltInFunction::Dy, _) => a.parts()[0],
            (BuiltInFunction::Dx, _) => a.parts()[1],
            (BuiltInFunction::Has, _) => ir.and(ir.shr(number(a), bit()), 1),
            (BuiltInFunction::With, _) => ir.or(number(a), ir.shl(1, bit())),
            (BuiltInFunction::Without, _) => ir.and(number(a), ir.xor(ir.shl(1, bit()), -1)),
            (BuiltInFunction::Abs, _) => self.abs(number(a)),
            (BuiltInFunction::Widen, _) if first.1 == Type::Decimal => number(a),
            (BuiltInFunction::Widen, _) => self.widen(number(a)),
            (BuiltInFunction::Min | BuiltInFunction::Max, _) => {
                let (a, b) = self.in_same_unit(first, second);
                if function == BuiltInFunction::Min { ir.min(a, b) } else { ir.max(a, b) }
            }
        })
    }
}

//! The values that the builder works with, each with the range that it is known to lie in.
//!
//! The ranges are an interval analysis. They let the builder drop overflow checks and decided comparisons, and they
//! bound every address, which is what makes the machine code safe to run. So a range must hold whatever the memory
//! contains.

use super::code::{IrOp, Operand};

/// A register or a constant, with an inclusive range that contains its value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Word {
    pub(super) operand: Operand,
    low: i64,
    high: i64,
}

/// The range of a word of which nothing is known.
pub(crate) const ANY: (i64, i64) = (i64::MIN, i64::MAX);

impl From<i64> for Word {
    fn from(number: i64) -> Self {
        Self { operand: Operand::Constant(number), low: number, high: number }
    }
}

impl From<usize> for Word {
    fn from(number: usize) -> Self {
        (number as i64).into()
    }
}

impl From<i32> for Word {
    fn from(number: i32) -> Self {
        i64::from(number).into()
    }
}

/// Two words are equal if they are the same register or constant, whatever is known of their ranges.
impl PartialEq for Word {
    fn eq(&self, other: &Self) -> bool {
        self.operand == other.operand
    }
}

impl Word {
    pub(super) fn new(operand: Operand, (low, high): (i64, i64)) -> Self {
        if low == high { low.into() } else { Self { operand, low, high } }
    }

    pub fn range(self) -> (i64, i64) {
        (self.low, self.high)
    }

    pub fn constant(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn is_within(self, low: i64, high: i64) -> bool {
        low <= self.low && self.high <= high
    }

    /// Returns whether the word is known not to be negative.
    pub fn is_non_negative(self) -> bool {
        self.low >= 0
    }
}

/// Returns the range of a sum, difference or product, or `None` if it may overflow.
pub(super) fn exact_range(op: IrOp, a: Word, b: Word) -> Option<(i64, i64)> {
    match op {
        IrOp::Add | IrOp::AddOverflows => a.low.checked_add(b.low).zip(a.high.checked_add(b.high)),
        IrOp::Subtract | IrOp::SubtractOverflows => a.low.checked_sub(b.high).zip(a.high.checked_sub(b.low)),
        _ => {
            let times = i64::checked_mul;
            let corners = [times(a.low, b.low)?, times(a.low, b.high)?, times(a.high, b.low)?, times(a.high, b.high)?];
            corners.into_iter().min().zip(corners.into_iter().max())
        }
    }
}

/// Returns the range of an operation's result.
pub(super) fn range_of(op: IrOp, a: Word, b: Word) -> (i64, i64) {
    let are_non_negative = a.is_non_negative() && b.is_non_negative();
    let decided = |is_true: bool, is_false: bool| (i64::from(is_true), i64::from(!is_false));
    let are_apart = a.high < b.low || b.high < a.low;
    match op {
        IrOp::Add | IrOp::Subtract | IrOp::Multiply => exact_range(op, a, b).unwrap_or(ANY),
        IrOp::Divide if are_non_negative => (a.low / b.high.max(1), a.high / b.low.max(1)),
        IrOp::Remainder if b.is_non_negative() => (0, b.high.max(1) - 1),
        IrOp::And if are_non_negative => (0, a.high.min(b.high)),
        IrOp::And if a.is_non_negative() => (0, a.high),
        IrOp::And if b.is_non_negative() => (0, b.high),
        IrOp::Or | IrOp::Xor if are_non_negative => (0, i64::MAX >> ((a.high | b.high).leading_zeros() - 1)),
        IrOp::ShiftLeft if are_non_negative && b.high < a.high.leading_zeros().into() => {
            (a.low << b.low, a.high << b.high)
        }
        IrOp::ShiftRight if are_non_negative && b.high < 64 => (a.low >> b.high, a.high >> b.low),
        IrOp::ShiftRight if b.is_within(1, 63) => (0, (u64::MAX >> b.low) as i64),
        IrOp::Divide | IrOp::Remainder | IrOp::And | IrOp::Or | IrOp::Xor | IrOp::ShiftLeft | IrOp::ShiftRight => ANY,
        IrOp::Min => (a.low.min(b.low), a.high.min(b.high)),
        IrOp::Max => (a.low.max(b.low), a.high.max(b.high)),
        IrOp::Equal => decided(a == b, are_apart),
        IrOp::NotEqual => decided(are_apart, a == b),
        IrOp::Below if !are_non_negative => (0, 1),
        IrOp::Less | IrOp::Below => decided(a.high < b.low, a.low >= b.high || a == b),
        IrOp::AddOverflows | IrOp::SubtractOverflows | IrOp::MultiplyOverflows => {
            decided(false, exact_range(op, a, b).is_some())
        }
        IrOp::CountOnes | IrOp::TrailingZeros => (0, 64),
        IrOp::Select => (a.low.min(b.low), a.high.max(b.high)),
    }
}

/// Returns the operand that an operation leaves unchanged, as in `x + 0`, if there is one.
pub(super) fn identity(op: IrOp, a: Word, b: Word) -> Option<Word> {
    let is_mask_over = |mask: i64| mask == -1 || mask & mask.wrapping_add(1) == 0 && a.is_within(0, mask);
    match (op, a.constant(), b.constant()) {
        (IrOp::Add | IrOp::Subtract | IrOp::Or | IrOp::Xor | IrOp::ShiftLeft | IrOp::ShiftRight, _, Some(0)) => Some(a),
        (IrOp::Multiply | IrOp::Divide, _, Some(1)) => Some(a),
        (IrOp::Add | IrOp::Or | IrOp::Xor, Some(0), _) | (IrOp::Multiply, Some(1), _) => Some(b),
        (IrOp::And, _, Some(mask)) if is_mask_over(mask) => Some(a),
        (IrOp::And, Some(1), _) if b.is_within(0, 1) => Some(b),
        (IrOp::NotEqual, _, Some(0)) if a.is_within(0, 1) => Some(a),
        (IrOp::And | IrOp::Or | IrOp::Select, ..) if a == b => Some(Word::new(a.operand, range_of(IrOp::Select, a, b))),
        (IrOp::Min, ..) if a.high <= b.low => Some(a),
        (IrOp::Min, ..) if b.high <= a.low => Some(b),
        (IrOp::Max, ..) if a.low >= b.high => Some(a),
        (IrOp::Max, ..) if b.low >= a.high => Some(b),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_result_lies_in_its_range_and_every_identity_holds() {
        use IrOp::*;
        let ops = [Add, Subtract, Multiply, Divide, Remainder, And, Or, Xor, ShiftLeft, ShiftRight, Min, Max, Equal];
        let more =
            [NotEqual, Less, Below, AddOverflows, SubtractOverflows, MultiplyOverflows, CountOnes, TrailingZeros];
        let ends = [i64::MIN, -65, -1, 0, 1, 2, 7, 63, 64, 1 << 32, 1 << 62, i64::MAX];
        let ranges: Vec<_> =
            ends.iter().flat_map(|&low| ends.map(|high| (low, high))).filter(|(a, b)| a <= b).collect();
        let inside = |(low, high): (i64, i64)| ends.into_iter().filter(move |end| (low..=high).contains(end));
        for op in ops.into_iter().chain(more).chain([Select]) {
            for (&first, &second) in ranges.iter().flat_map(|first| ranges.iter().map(move |second| (first, second))) {
                let (a, b) = (Word::new(Operand::Register(0), first), Word::new(Operand::Register(1), second));
                let (low, high) = range_of(op, a, b);
                for (x, y) in inside(first).flat_map(|x| inside(second).map(move |y| (x, y))) {
                    let result = op.apply(x, y, x & 1);
                    assert!((low..=high).contains(&result), "{op:?} of {x} in {first:?} and {y} in {second:?}");
                    if let Some(same) = identity(op, a, b) {
                        assert_eq!(result, if same == a { x } else { y }, "{op:?} of {first:?} and {second:?}");
                    }
                }
            }
        }
    }
}

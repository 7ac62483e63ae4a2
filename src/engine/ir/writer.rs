//! The builder's interface for the lowering: named operations, structured control flow, and calls that can be nested.

use std::cell::RefCell;

use super::builder::{FunctionBuilder, Label, Variable};
use super::code::IrOp;
use super::function::Function;
use super::word::Word;

/// A function that is being written. Its methods take `&self`, so that one call can be an argument of another.
pub(crate) struct Ir(RefCell<FunctionBuilder>);

macro_rules! operations {
    ($($name:ident: $op:ident),*) => {$(
        pub fn $name(&self, a: impl Into<Word>, b: impl Into<Word>) -> Word {
            self.0.borrow_mut().op(IrOp::$op, a, b)
        }
    )*};
}

macro_rules! checked_operations {
    ($($name:ident: $op:ident),*) => {$(
        pub fn $name(&self, a: impl Into<Word>, b: impl Into<Word>, overflow: Label) -> Word {
            self.0.borrow_mut().checked(IrOp::$op, a, b, overflow)
        }
    )*};
}

/// Defines methods that forward to the builder's methods of the same names, which are documented there.
macro_rules! forwarded {
    ($(fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {$(
        pub fn $name(&self, $($argument: $type),*) $(-> $result)? {
            self.0.borrow_mut().$name($($argument),*)
        }
    )*};
}

impl Ir {
    operations!(add: Add, sub: Subtract, mul: Multiply, div: Divide, rem: Remainder, min: Min, max: Max);
    operations!(and: And, or: Or, xor: Xor, shl: ShiftLeft, shr: ShiftRight);
    operations!(eq: Equal, ne: NotEqual, lt: Less, lt_unsigned: Below);
    checked_operations!(checked_add: Add, checked_sub: Subtract, checked_mul: Multiply);

    forwarded! {
        fn size() -> usize;
        fn is_reachable() -> bool;
        fn select(condition: Word, yes: impl Into<Word>, no: impl Into<Word>) -> Word;
        fn clamp(word: Word, range: (i64, i64)) -> Word;
        fn below(word: Word, bound: impl Into<Word>, otherwise: Label) -> Word;
        fn load(base: usize, index: impl Into<Word>) -> Word;
        fn load_fixed(base: usize, index: impl Into<Word>) -> Word;
        fn store(base: usize, index: impl Into<Word>, value: impl Into<Word>);
        fn call(helper: usize, arguments: &[Word]) -> Word;
        fn variable(value: impl Into<Word>, range: (i64, i64)) -> Variable;
        fn release(variable: Variable) -> Word;
        fn get(variable: Variable) -> Word;
        fn set(variable: Variable, value: impl Into<Word>);
        fn snapshot() -> Vec<Word>;
        fn restore(snapshot: &[Word]);
        fn label() -> Label;
        fn is_used(label: Label) -> bool;
        fn jump(to: Label);
        fn branch(condition: Word, when: bool, to: Label);
        fn ret(result: impl Into<Word>);
        fn mark_cold();
        fn bind(label: Label);
    }

    pub fn new(max_size: usize) -> Self {
        Self(RefCell::new(FunctionBuilder::new(max_size)))
    }

    /// Returns the finished function, or `None` if it is too large.
    pub fn finish(self) -> Option<Function> {
        self.0.into_inner().finish()
    }

    pub fn not(&self, condition: Word) -> Word {
        self.eq(condition, 0)
    }

    pub fn count_ones(&self, word: Word) -> Word {
        self.0.borrow_mut().op(IrOp::CountOnes, word, 0)
    }

    pub fn trailing_zeros(&self, word: Word) -> Word {
        self.0.borrow_mut().op(IrOp::TrailingZeros, word, 0)
    }

    /// Stores words at consecutive addresses, the first at `base + index`.
    pub fn store_all(&self, base: usize, index: impl Into<Word> + Copy, words: &[Word]) {
        for (place, &word) in words.iter().enumerate() {
            self.store(base + place, index, word);
        }
    }

    /// Writes code that runs only if `condition` holds.
    pub fn when(&self, condition: Word, body: impl FnOnce()) {
        let skip = self.label();
        self.branch(condition, false, skip);
        body();
        self.bind(skip);
    }

    /// Writes code that runs only if `condition` holds, and marks it as cold.
    pub fn when_rarely(&self, condition: Word, body: impl FnOnce()) {
        self.when(condition, || {
            if condition.constant().is_none() {
                self.mark_cold();
            }
            body();
        });
    }

    /// Writes a loop, which `body` leaves by jumping to the label that it is given. `carried` must list every variable
    /// that one iteration may change for the next.
    pub fn repeat(&self, carried: &[Variable], body: impl FnOnce(Label)) {
        let exit = self.label();
        let open = self.0.borrow_mut().begin_loop(carried.to_vec());
        body(exit);
        self.0.borrow_mut().end_loop(open);
        self.bind(exit);
    }

    /// Writes a loop over the numbers from 0 up to, but not including, `count`.
    pub fn count_up(&self, count: Word, carried: &[Variable], body: impl FnOnce(Word)) {
        if count.range().1 <= 1 {
            return self.when(self.lt(0, count), || body(0.into()));
        }
        let counter = self.variable(0, (0, count.range().1));
        self.repeat(&[carried, &[counter]].concat(), |exit| {
            let number = self.below(self.get(counter), count, exit);
            body(number);
            self.set(counter, self.add(number, 1));
        });
        self.release(counter);
    }
}

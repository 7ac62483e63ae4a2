//! What the lowering keeps track of, and the values that it passes around.

use std::ops::Range;
use std::rc::Rc;

use crate::base::value::{Type, Value};
use crate::engine::ir::{Function, Ir, Label, Variable, Word};
use crate::engine::program::layout::StateLayout;
use crate::engine::program::memory::{Helper, MemoryMap, WORK_ALLOWED, WORK_BETWEEN_POLLS, WORK_LEFT};
use crate::engine::program::shape::Shape;
use crate::language::rule::CheckedRule;
use crate::language::rule::expr::Expr;
use crate::language::rule::tiles::ClassId;

/// The current cell.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Cell(Word),
    /// Every cell of the lane that is being traced.
    Lane,
}

/// An offset, with what is known of where it came from.
#[derive(Clone, Copy)]
pub(super) struct Displacement {
    pub dy: Word,
    pub dx: Word,
    /// If it is a direction: its eighths of a turn from north.
    pub direction: Option<Word>,
    /// If it was made from two cells: from the first, it leads to the second and then by this many rows and columns.
    pub anchor: Option<(Word, Word, [i64; 2])>,
}

impl Displacement {
    pub fn new(dy: impl Into<Word>, dx: impl Into<Word>) -> Self {
        Self { dy: dy.into(), dx: dx.into(), direction: None, anchor: None }
    }

    pub fn constant(self) -> Option<[i64; 2]> {
        Some([self.dy.constant()?, self.dx.constant()?])
    }
}

/// A place in memory. A temporary one is handed out again once nothing refers to it.
pub(super) type Buffer = Rc<Range<usize>>;

/// A plane, or an array of values. In a room of up to 64 cells, a plane is always one word.
#[derive(Clone)]
pub(super) enum Words {
    One(Word),
    Many(Buffer),
}

/// The same, where it can be written.
#[derive(Clone)]
pub(super) enum Store {
    Variable(Variable),
    Memory(Buffer),
}

#[derive(Clone)]
pub(super) enum CellSet {
    /// They are in order, and any of them may be the index that stands for no cell.
    Few(Vec<Word>),
    Plane(Words),
}

#[derive(Clone)]
pub(super) enum List {
    Constant(Value),
    Items(Vec<Lowered>),
    /// The offsets from a cell to those of a set.
    Cells(Word, CellSet),
    /// One of the host's lists, by number.
    Held(usize),
}

/// A value at run time. A condition is 0 or 1, and a decimal is its billionths.
#[derive(Clone)]
pub(super) enum Lowered {
    Number(Word),
    Offset(Displacement),
    List(List),
}

impl Lowered {
    pub fn from_parts([first, second]: [Word; 2], of_type: Type) -> Self {
        if of_type == Type::Offset { Self::Offset(Displacement::new(first, second)) } else { Self::Number(first) }
    }

    pub fn parts(&self) -> [Word; 2] {
        match *self {
            Self::Number(number) => [number, 0.into()],
            Self::Offset(offset) => [offset.dy, offset.dx],
            Self::List(_) => unreachable!("checked to be a single value"),
        }
    }
}

#[derive(Clone)]
pub(super) enum Local {
    Known(Value),
    Computed(Lowered),
}

pub(super) enum LayerStore {
    Pieces(Vec<Variable>),
    Plane(Store),
}

/// The state, as a function holds it.
pub(super) struct StateVariables {
    pub cell: Variable,
    /// In eighths of a turn.
    pub heading: Variable,
    pub vars: Vec<Variable>,
    pub layers: Vec<LayerStore>,
    /// For each class that keeps values, the array of each digit.
    pub values: Vec<Vec<Store>>,
    /// Every variable above, with the value that it had when the state was unpacked.
    pub unpacked: Vec<(Variable, Word)>,
    /// The words that it was unpacked from.
    pub words: Vec<Word>,
    /// What the action has cost and earned so far, and the `stop` that has ended it.
    pub cost: Variable,
    pub earned: Variable,
    pub stop: Variable,
}

/// What an `each` is moving.
#[derive(Clone)]
pub(super) struct Mover {
    pub cell: Variable,
    /// Each class of the `each`, with whether the piece is in it.
    pub classes: Vec<(ClassId, Word)>,
    /// For a group: its cells, and if it has several classes, those of each.
    pub group: Option<(Store, Vec<Store>)>,
}

/// What is worked out once for each room.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Hoisted {
    /// The cells that meet a condition, and the first two of them.
    Plane,
    FirstTwo,
    Number,
}

/// What all the functions of one program share while they are lowered.
pub(super) struct Shared {
    pub map: MemoryMap,
    pub buffers: Vec<Buffer>,
    /// Each has its address, or `None` if it cannot be hoisted.
    pub hoisted: Vec<(Expr, Hoisted, Option<usize>)>,
    /// The expression of each query in the map.
    pub queries: Vec<Expr>,
    /// The cost of each action, where it is a constant.
    pub costs: Vec<Option<i64>>,
    /// How many the functions so far have had, with those that were not kept.
    pub instructions: usize,
}

/// Writes one function.
pub(super) struct Lowerer<'a> {
    pub ir: &'a Ir,
    pub rule: &'a CheckedRule,
    pub shape: &'a Shape,
    pub layout: &'a StateLayout,
    pub shared: &'a mut Shared,
    pub state: StateVariables,
    pub locals: Vec<Local>,
    pub mover: Option<Mover>,
    /// Where to go on a fault, where to go if a step fails or a value is missing, and where an action ends.
    pub unsure: Label,
    pub failure: Label,
    pub action_end: Label,
    pub purpose: Purpose,
    /// How many copies of the present code unrolling may still make.
    pub copies: usize,
    /// How many writes to memory have been lowered so far, which tells whether some code has anything to undo.
    pub writes: usize,
    /// The counts of neighbours that the present filter has added up, each as binary digits.
    pub sums: Vec<(Expr, Vec<Words>)>,
    /// Where the actions of a state keep the planes that `after` begins by setting. A flag comes first.
    pub kept_sets: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Expand,
    Walk,
    Trace,
    /// It works out something that is hoisted.
    Prepare,
    /// It is lowered only to see whether it can fault.
    Trial,
}

/// Unrolling may make the rule as large as this many terms and steps.
const MAX_UNROLLED: usize = 8000;
/// All the functions of a program may have this many instructions, which take a few tenths of a second to lower.
const MAX_INSTRUCTIONS: usize = 1 << 18;
const ROUNDS_BETWEEN_POLLS: i64 = 256;

/// What the functions of one program are lowered from.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub rule: &'a CheckedRule,
    pub shape: &'a Shape,
    pub layout: &'a StateLayout,
}

impl Source<'_> {
    /// Makes a function that returns 0 after `body`, and 1 if it is unsure. It comes with whether that can happen.
    pub fn function(
        self,
        shared: &mut Shared,
        purpose: Purpose,
        body: impl FnOnce(&mut Lowerer),
    ) -> Option<(Function, bool)> {
        let Self { rule, shape, layout } = self;
        let ir = Ir::new(MAX_INSTRUCTIONS.saturating_sub(shared.instructions));
        let unsure = ir.label();
        let mut lowerer = Lowerer {
            ir: &ir,
            rule,
            shape,
            layout,
            state: StateVariables::new(&ir, layout, shared.map.at.state),
            shared,
            locals: Vec::new(),
            mover: None,
            unsure,
            failure: unsure,
            action_end: unsure,
            purpose,
            copies: (MAX_UNROLLED / (rule.terms + rule.code.len())).max(1),
            writes: 0,
            sums: Vec::new(),
            kept_sets: None,
        };
        body(&mut lowerer);
        ir.leave(0);
        let may_be_unsure = ir.is_used(unsure);
        ir.bind(unsure);
        ir.mark_cold();
        ir.leave(1);
        lowerer.shared.instructions += ir.size();
        Some((ir.finish()?, may_be_unsure))
    }
}

impl<'a> Lowerer<'a> {
    pub fn source(&self) -> Source<'a> {
        Source { rule: self.rule, shape: self.shape, layout: self.layout }
    }

    pub fn call(&self, helper: Helper, arguments: &[Word]) -> Word {
        self.ir.call(helper as usize, arguments)
    }

    /// Lowers `body` with failures and missing values going to `failure`.
    pub fn failing_to<T>(&mut self, failure: Label, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.failure, failure);
        let result = body(self);
        self.failure = outer;
        result
    }

    /// Lowers code in which a missing value is a fault.
    pub fn strictly<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        self.failing_to(self.unsure, body)
    }

    /// For a step that cannot be traced. The cells of the lane are then expanded one at a time.
    pub fn give_up_lane(&self) {
        self.cell(self.focus());
    }

    /// A lane has no one cell, so it is given up here.
    pub fn cell(&self, at: Place) -> Word {
        match at {
            Place::Cell(cell) => cell,
            Place::Lane => {
                self.ir.jump(self.unsure);
                0.into()
            }
        }
    }

    /// The current cell of the steps.
    pub fn focus(&self) -> Place {
        match &self.mover {
            Some(mover) => Place::Cell(self.ir.get(mover.cell)),
            None if self.purpose == Purpose::Trace => Place::Lane,
            None => Place::Cell(self.ir.get(self.state.cell)),
        }
    }

    /// Memory that is free until the buffer is dropped.
    pub fn buffer(&mut self, words: usize) -> Buffer {
        let Shared { buffers, map, .. } = self.shared;
        if let Some(free) = buffers.iter().find(|buffer| buffer.len() == words && Rc::strong_count(buffer) == 1) {
            return free.clone();
        }
        let start = map.allocate(words);
        map.temporaries.push(start..start + words);
        buffers.push(Rc::new(start..start + words));
        buffers[buffers.len() - 1].clone()
    }

    /// Stores some words side by side.
    pub fn spill(&mut self, words: &[Word]) -> Buffer {
        let buffer = self.buffer(words.len());
        for (place, &word) in words.iter().enumerate() {
            self.ir.store(buffer.start, place, word);
        }
        buffer
    }

    pub fn begin_state(&self) {
        self.ir.store(WORK_LEFT, 0, self.ir.load_fixed(WORK_ALLOWED, 0));
    }

    /// Looks at the clock now and then, in a loop whose work was counted before it began. `round` counts from 0.
    pub fn watch_clock(&self, round: Word) {
        let ir = self.ir;
        if round.range().1 >= ROUNDS_BETWEEN_POLLS {
            let is_due = ir.eq(ir.and(round, ROUNDS_BETWEEN_POLLS - 1), ROUNDS_BETWEEN_POLLS - 1);
            ir.when_rarely(is_due, || _ = self.call(Helper::Poll, &[]));
        }
    }

    /// Counts work towards the limit on one state. The amount must not be negative.
    pub fn spend(&self, work: impl Into<Word>) {
        let ir = self.ir;
        let before = ir.load(WORK_LEFT, 0);
        let after = ir.sub(before, work);
        ir.store(WORK_LEFT, 0, after);
        ir.when_rarely(ir.lt_unsigned(WORK_BETWEEN_POLLS - 1, ir.xor(before, after)), || {
            self.call(Helper::Poll, &[]);
        });
    }
}

//! The context of the lowering, and the values that it passes around.

use std::ops::Range;
use std::rc::Rc;

use crate::base::value::{Type, Value};
use crate::engine::ir::{Function, Ir, Label, Variable, Word};
use crate::engine::program::layout::{BitField, StateLayout};
use crate::engine::program::memory::{Helper, MemoryMap, WORK_ALLOWED, WORK_BETWEEN_POLLS, WORK_LEFT};
use crate::engine::program::shape::Shape;
use crate::language::rule::CheckedRule;
use crate::language::rule::expr::Expr;
use crate::language::rule::tiles::ClassId;

/// The cell at which an expression or a step is evaluated.
#[derive(Clone, Copy)]
pub(super) enum Focus {
    Cell(Word),
    /// Every cell of the lane that is being traced.
    Lane,
}

/// An offset at run time, with what is known of its origin.
#[derive(Clone, Copy)]
pub(super) struct Displacement {
    pub dy: Word,
    pub dx: Word,
    /// The offset in eighths of a turn from north, if it is known to be a direction.
    pub direction: Option<Word>,
    /// The origin of an offset that was computed from two cells, as `(from, to, extra)`. Applied at `from`, the offset
    /// leads to `to` and then `extra` rows and columns farther, so the target can be found without the subtraction.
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

/// A range of memory. A temporary one is reused once nothing refers to it.
pub(super) type Buffer = Rc<Range<usize>>;

/// The contents of a plane or of an array of values. One that fits in a word is an IR value, and any other is in
/// memory.
#[derive(Clone)]
pub(super) enum CellWords {
    One(Word),
    Many(Buffer),
}

/// A plane or an array of values that can be written.
#[derive(Clone)]
pub(super) enum CellStore {
    Variable(Variable),
    Memory(Buffer),
}

#[derive(Clone)]
pub(super) enum CellSet {
    /// A short list of cells in order. Any of them may be the index that stands for no cell.
    Few(Vec<Word>),
    Plane(CellWords),
}

#[derive(Clone)]
pub(super) enum List {
    Constant(Value),
    Items(Vec<Lowered>),
    /// The offsets from one cell to each cell of a set.
    Cells(Word, CellSet),
    /// One of the host's lists, by number.
    Host(usize),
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

/// The value of a local name, which is either known while lowering or computed at run time.
#[derive(Clone)]
pub(super) enum Local {
    Known(Value),
    Computed(Lowered),
}

pub(super) enum LayerStore {
    Pieces(Vec<Variable>),
    Plane(CellStore),
}

/// The IR variables and the memory that hold the state while a function runs.
pub(super) struct StateVariables {
    pub cell: Variable,
    /// The heading, in eighths of a turn.
    pub heading: Variable,
    pub vars: Vec<Variable>,
    pub layers: Vec<LayerStore>,
    /// The array of each digit, for each class that keeps values.
    pub values: Vec<Vec<CellStore>>,
    /// Every variable above, with the value that it had when the state was unpacked.
    pub unpacked: Vec<(Variable, Word)>,
    /// The `(field, low, shift)` of each of those variables. The field holds `(value - low) >> shift`.
    pub fields: Vec<(BitField, i64, u32)>,
    /// The scalar words that the state was unpacked from. The list is empty if a loop may have changed it since.
    pub words: Vec<Word>,
    /// The cost of the action so far.
    pub cost: Variable,
    pub earned: Variable,
    /// One more than the number of the `stop` step that has ended the action, or 0 if none has.
    pub stop: Variable,
}

/// The piece or group that an `each` is moving.
#[derive(Clone)]
pub(super) struct MovingPiece {
    pub cell: Variable,
    /// Each class of the `each`, with whether the piece is in it.
    pub classes: Vec<(ClassId, Word)>,
    /// The cells of the group, if a group is moving, and the cells of each of its classes if it has several.
    pub group: Option<(CellStore, Vec<CellStore>)>,
}

/// The kind of result that a hoisted expression has.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Hoisted {
    /// The plane of the cells that meet a condition.
    Plane,
    /// The first two cells that meet a condition. The second serves a search that skips the current cell.
    FirstTwo,
    Number,
}

/// The data that all the functions of one program share while they are lowered.
#[derive(Default)]
pub(super) struct ProgramContext {
    pub map: MemoryMap,
    pub buffers: Vec<Buffer>,
    /// The expressions considered for hoisting, each with its address, or `None` if it cannot be hoisted.
    pub hoisted: Vec<(Expr, Hoisted, Option<usize>)>,
    /// The expression of each query in the map.
    pub queries: Vec<Expr>,
    /// The cost of each action, where it is a constant.
    pub costs: Vec<Option<i64>>,
    /// The number of instructions in the functions so far, including functions that were discarded.
    pub instructions: usize,
}

/// The context for lowering one function. Its methods emit IR, so a `Word` that one returns is a value at run time.
pub(super) struct Lowerer<'a> {
    pub ir: &'a Ir,
    pub rule: &'a CheckedRule,
    pub shape: &'a Shape,
    pub layout: &'a StateLayout,
    pub shared: &'a mut ProgramContext,
    pub state: StateVariables,
    pub locals: Vec<Local>,
    pub mover: Option<MovingPiece>,
    /// The label to jump to on a fault or an overflow. It leaves the room to the reference interpreter, or in a traced
    /// action it abandons the lane.
    pub bailout: Label,
    /// The label to jump to if a step fails or a value is missing.
    pub failure: Label,
    /// The label at the end of the current action, which `stop` jumps to.
    pub action_end: Label,
    pub purpose: Purpose,
    /// The number of copies of the current code that unrolling may still make.
    pub copies: usize,
    /// The number of logged writes lowered so far, which tells whether a stretch of code has anything to undo.
    pub writes: usize,
    /// The neighbour counts that the current filter has computed, each as a plane for each binary digit.
    pub sums: Vec<(Expr, Vec<CellWords>)>,
    /// The address at which a state's actions cache the planes that `after` begins by setting. Its first word is a flag
    /// that says whether the planes after it are valid.
    pub cached_sets: Option<usize>,
}

/// The kind of function that is being lowered.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Expand,
    Walk,
    Trace,
    /// The function computes a hoisted expression.
    Prepare,
    /// The function is lowered only to see whether it can fault, and is then discarded.
    Trial,
}

/// Unrolling may grow the rule to this many terms and steps.
const MAX_UNROLLED: usize = 8000;
/// All the functions of a program may have this many instructions, which take a few tenths of a second to lower.
const MAX_INSTRUCTIONS: usize = 1 << 18;
const ROUNDS_BETWEEN_POLLS: i64 = 256;

impl Lowerer<'_> {
    /// Builds a function that returns 0 after `body`, or 1 if it bails out. Returns the function and whether it can
    /// bail out, or `None` if it is too large.
    pub fn function(
        rule: &CheckedRule,
        shape: &Shape,
        layout: &StateLayout,
        shared: &mut ProgramContext,
        purpose: Purpose,
        body: impl FnOnce(&mut Lowerer),
    ) -> Option<(Function, bool)> {
        let ir = Ir::new(MAX_INSTRUCTIONS.saturating_sub(shared.instructions));
        let bailout = ir.label();
        let mut lowerer = Lowerer {
            ir: &ir,
            rule,
            shape,
            layout,
            state: StateVariables::new(&ir, layout, shared.map.at.state),
            shared,
            locals: Vec::new(),
            mover: None,
            bailout,
            failure: bailout,
            action_end: bailout,
            purpose,
            copies: (MAX_UNROLLED / (rule.terms + rule.code.len())).max(1),
            writes: 0,
            sums: Vec::new(),
            cached_sets: None,
        };
        body(&mut lowerer);
        ir.ret(0);
        let may_bail_out = ir.is_used(bailout);
        ir.bind(bailout);
        ir.mark_cold();
        ir.ret(1);
        lowerer.shared.instructions += ir.size();
        Some((ir.finish()?, may_bail_out))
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
        self.failing_to(self.bailout, body)
    }

    /// Abandons the lane, if one is being traced, at a step that cannot be traced. Its cells are then expanded one at a
    /// time.
    pub fn give_up_lane(&self) {
        self.cell(self.focus());
    }

    /// Returns the index of the current cell. A lane has no single cell, so asking for one abandons it.
    pub fn cell(&self, at: Focus) -> Word {
        match at {
            Focus::Cell(cell) => cell,
            Focus::Lane => {
                self.ir.jump(self.bailout);
                0.into()
            }
        }
    }

    /// Returns the cell that steps act on, which is the moving piece's inside an `each` and otherwise the agent's or
    /// the lane.
    pub fn focus(&self) -> Focus {
        match &self.mover {
            Some(mover) => Focus::Cell(self.ir.get(mover.cell)),
            None if self.purpose == Purpose::Trace => Focus::Lane,
            None => Focus::Cell(self.ir.get(self.state.cell)),
        }
    }

    /// Returns temporary memory, which is reserved until the buffer is dropped.
    pub fn buffer(&mut self, words: usize) -> Buffer {
        let ProgramContext { buffers, map, .. } = self.shared;
        if let Some(free) = buffers.iter().find(|buffer| buffer.len() == words && Rc::strong_count(buffer) == 1) {
            return free.clone();
        }
        let start = map.allocate(words);
        map.temporaries.push(start..start + words);
        buffers.push(Rc::new(start..start + words));
        buffers[buffers.len() - 1].clone()
    }

    /// Stores words consecutively in a temporary buffer.
    pub fn spill(&mut self, words: &[Word]) -> Buffer {
        let buffer = self.buffer(words.len());
        self.ir.store_all(buffer.start, 0, words);
        buffer
    }

    /// Resets the allowance of work for a new state.
    pub fn begin_state(&self) {
        self.ir.store(WORK_LEFT, 0, self.ir.load_fixed(WORK_ALLOWED, 0));
    }

    /// Polls the clock periodically in a loop whose work was counted before it began. `round` counts from 0.
    pub fn poll_periodically(&self, round: Word) {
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

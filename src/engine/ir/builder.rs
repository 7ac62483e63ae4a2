//! Builds a function from structured code, and optimises it as it goes.
//!
//! The caller works with mutable variables, jumps forward to labels and opens loops. The builder turns that into static
//! single assignment form: where paths meet, a variable that differs among them becomes a block parameter. It also
//! folds constants, reuses a value that a dominating block has computed, and drops a branch whose outcome is known.
//! Instructions added at an unreachable point are ignored, so the caller need not check for reachability.

use rustc_hash::FxHashMap;

use super::code::{
    BasicBlock, BlockEdge, BlockId, Code, Instruction, InstructionKind, IrOp, Operand, Register, Terminator,
};
use super::function::Function;
use super::word::{ANY, Word, exact_range, identity, range_of};

/// The dominance test walks up at most this many blocks, so a value computed farther up is not reused.
const MAX_DOMINATORS: usize = 64;

/// A mutable variable, which the builder converts to static single assignment form.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Variable(usize);

/// The target of forward jumps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Label(usize);

/// A jump to a label that is not bound yet, with the values that the variables had.
struct Jump {
    from: BlockId,
    edge: usize,
    values: Vec<Word>,
}

/// A loop whose body is still being built, with the values that the variables had at its head.
pub(super) struct Loop {
    head: BlockId,
    carried: Vec<Variable>,
    values: Vec<Word>,
}

pub(super) struct FunctionBuilder {
    code: Code,
    /// The immediate dominator of each block.
    dominators: Vec<BlockId>,
    /// The block that is being filled, or `None` if the current point is unreachable.
    current: Option<BlockId>,
    /// The current value of each variable.
    values: Vec<Word>,
    /// The range that each variable has at the head of a loop.
    ranges: Vec<(i64, i64)>,
    /// Each label's pending jumps, with the number of variables that existed when the label was made.
    labels: Vec<(usize, Vec<Jump>)>,
    /// The pure instructions so far, with their results and blocks, for common subexpression elimination.
    computed: FxHashMap<(InstructionKind, [Operand; 4]), (Register, BlockId)>,
    /// The conditions that branches have tested. Each has its outcome in the given block and all that it dominates.
    tested: FxHashMap<Operand, (bool, BlockId)>,
    /// The number of instructions and block arguments so far. The function is abandoned if this exceeds `max_size`.
    size: usize,
    max_size: usize,
}

impl FunctionBuilder {
    pub fn new(max_size: usize) -> Self {
        let mut builder = Self {
            code: Code::default(),
            dominators: Vec::new(),
            current: None,
            values: Vec::new(),
            ranges: Vec::new(),
            labels: Vec::new(),
            computed: FxHashMap::default(),
            tested: FxHashMap::default(),
            size: 0,
            max_size,
        };
        builder.begin_block(0);
        builder
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// Removes dead code and returns the function, or `None` if it is too large.
    pub fn finish(mut self) -> Option<Function> {
        if self.size > self.max_size {
            return None;
        }
        assert!(self.current.is_none() && self.labels.iter().all(|(_, jumps)| jumps.is_empty()), "a path has no end");
        self.code.remove_dead_code();
        Some(Function::new(self.code))
    }

    pub fn is_reachable(&self) -> bool {
        self.current.is_some()
    }

    fn begin_block(&mut self, dominator: BlockId) -> BlockId {
        let is_cold = self.code.blocks.get(dominator).is_some_and(|block| block.is_cold);
        let exit = Terminator::Return(Operand::Constant(0));
        self.code.blocks.push(BasicBlock { parameters: Vec::new(), instructions: Vec::new(), exit, is_cold });
        self.dominators.push(dominator);
        self.current = (self.size <= self.max_size).then_some(self.code.blocks.len() - 1);
        self.code.blocks.len() - 1
    }

    fn dominates(&self, earlier: BlockId, block: BlockId) -> bool {
        let chain = std::iter::successors(Some(block), |&block| Some(self.dominators[block]));
        chain.take(MAX_DOMINATORS).find(|&block| block <= earlier) == Some(earlier)
    }

    fn register(&mut self) -> Register {
        self.size += 1;
        self.code.registers += 1;
        self.code.registers - 1
    }

    /// Adds an instruction, unless its range shows it to be constant. If `is_pure` is set, the result of an identical
    /// instruction in a dominating block is reused instead.
    fn add(&mut self, kind: InstructionKind, words: &[Word], range: (i64, i64), is_pure: bool) -> Word {
        let block = match self.current {
            Some(block) if range.0 != range.1 => block,
            _ => return range.0.into(),
        };
        let operands = std::array::from_fn(|at| words.get(at).map_or(Operand::Constant(0), |word| word.operand));
        if let Some(&(register, earlier)) = self.computed.get(&(kind, operands))
            && is_pure
            && self.dominates(earlier, block)
        {
            return Word::new(Operand::Register(register), range);
        }
        let result = self.register();
        self.code.blocks[block].instructions.push(Instruction { kind, result, operands });
        if is_pure {
            self.computed.insert((kind, operands), (result, block));
        }
        Word::new(Operand::Register(result), range)
    }

    pub fn op(&mut self, op: IrOp, a: impl Into<Word>, b: impl Into<Word>) -> Word {
        let (a, b) = (a.into(), b.into());
        if let Some((a, b)) = a.constant().zip(b.constant()) {
            return op.apply(a, b, 0).into();
        }
        identity(op, a, b).unwrap_or_else(|| self.add(InstructionKind::Compute(op), &[a, b], range_of(op, a, b), true))
    }

    pub fn select(&mut self, condition: Word, yes: impl Into<Word>, no: impl Into<Word>) -> Word {
        let (yes, no) = (yes.into(), no.into());
        match condition.constant() {
            Some(0) => no,
            Some(_) => yes,
            None if let Some(same) = identity(IrOp::Select, yes, no) => same,
            None => {
                let range = range_of(IrOp::Select, yes, no);
                self.add(InstructionKind::Compute(IrOp::Select), &[yes, no, condition], range, true)
            }
        }
    }

    pub fn clamp(&mut self, word: Word, (low, high): (i64, i64)) -> Word {
        let word = self.op(IrOp::Min, word, high);
        self.op(IrOp::Max, word, low)
    }

    /// Adds, subtracts or multiplies, and jumps to `overflow` if the result does not fit.
    pub fn checked(&mut self, op: IrOp, a: impl Into<Word>, b: impl Into<Word>, overflow: Label) -> Word {
        let (a, b) = (a.into(), b.into());
        if exact_range(op, a, b).is_none() {
            let test = match op {
                IrOp::Add => IrOp::AddOverflows,
                IrOp::Subtract => IrOp::SubtractOverflows,
                _ => IrOp::MultiplyOverflows,
            };
            let overflows = self.op(test, a, b);
            self.branch(overflows, true, overflow);
        }
        self.op(op, a, b)
    }

    /// Jumps to `otherwise` unless `0 <= word < bound`, and returns the word with its range narrowed to that. The
    /// caller must use the result only in code that this test dominates, or an address could be out of its bounds.
    pub fn below(&mut self, word: Word, bound: impl Into<Word>, otherwise: Label) -> Word {
        let bound = self.op(IrOp::Max, bound, 0);
        let (low, high) = (word.range().0.max(0), word.range().1.min(bound.range().1 - 1));
        let is_below = if low <= high { self.op(IrOp::Below, word, bound) } else { 0.into() };
        self.branch(is_below, false, otherwise);
        Word::new(word.operand, (low, high.max(low)))
    }

    /// Extends the function's extent to cover an access, and returns the index, raised to 0 if it might be negative.
    fn index(&mut self, base: usize, index: Word) -> Word {
        let index = self.op(IrOp::Max, index, 0);
        if self.is_reachable() {
            self.code.extent = self.code.extent.max(base.saturating_add(index.range().1 as usize).saturating_add(1));
        }
        index
    }

    pub fn load(&mut self, base: usize, index: impl Into<Word>) -> Word {
        let index = self.index(base, index.into());
        self.add(InstructionKind::Load(base), &[index], ANY, false)
    }

    /// Loads a word that does not change while the function runs, so that repeated loads can be merged.
    pub fn load_fixed(&mut self, base: usize, index: impl Into<Word>) -> Word {
        let index = self.index(base, index.into());
        self.add(InstructionKind::Load(base), &[index], ANY, true)
    }

    pub fn store(&mut self, base: usize, index: impl Into<Word>, value: impl Into<Word>) {
        let index = self.index(base, index.into());
        self.add(InstructionKind::Store(base), &[index, value.into()], ANY, false);
    }

    /// Calls a helper with up to four arguments.
    pub fn call(&mut self, helper: usize, arguments: &[Word]) -> Word {
        self.add(InstructionKind::Call(helper), arguments, ANY, false)
    }

    /// Makes a variable that never leaves `range`. Variables are released in the opposite order.
    pub fn variable(&mut self, value: impl Into<Word>, range: (i64, i64)) -> Variable {
        self.values.push(value.into());
        self.ranges.push(range);
        Variable(self.values.len() - 1)
    }

    /// Releases the newest variable, and returns its value.
    pub fn release(&mut self, variable: Variable) -> Word {
        assert_eq!(variable.0 + 1, self.values.len());
        self.ranges.pop();
        self.values.remove(variable.0)
    }

    pub fn get(&self, variable: Variable) -> Word {
        self.values[variable.0]
    }

    pub fn set(&mut self, variable: Variable, value: impl Into<Word>) {
        self.values[variable.0] = value.into();
    }

    /// Returns the values of all variables.
    pub fn snapshot(&self) -> Vec<Word> {
        self.values.clone()
    }

    pub fn restore(&mut self, snapshot: &[Word]) {
        self.values[..snapshot.len()].copy_from_slice(snapshot);
    }

    /// Returns whether any jump leads to a label that is not bound yet.
    pub fn is_used(&self, label: Label) -> bool {
        !self.labels[label.0].1.is_empty()
    }

    pub fn label(&mut self) -> Label {
        self.labels.push((self.values.len(), Vec::new()));
        Label(self.labels.len() - 1)
    }

    fn note_jump(&mut self, from: BlockId, edge: usize, to: Label) {
        let (variables, jumps) = &mut self.labels[to.0];
        self.size += *variables;
        jumps.push(Jump { from, edge, values: self.values[..*variables].to_vec() });
    }

    pub fn jump(&mut self, to: Label) {
        if let Some(block) = self.current.take() {
            self.code.blocks[block].exit = Terminator::Jump(BlockEdge::default());
            self.note_jump(block, 0, to);
        }
    }

    /// Jumps to `to` if the truth of `condition` equals `when`. Any nonzero word is true.
    pub fn branch(&mut self, condition: Word, when: bool, to: Label) {
        let Some(block) = self.current else { return };
        let tested = self.tested.get(&condition.operand).filter(|(_, from)| self.dominates(*from, block));
        match condition.constant().map(|number| number != 0).or(tested.map(|(truth, _)| *truth)) {
            Some(truth) if truth == when => self.jump(to),
            Some(_) => {}
            None => {
                let next = self.begin_block(block);
                let onward = BlockEdge { to: next, arguments: Vec::new() };
                self.code.blocks[block].exit = Terminator::Branch(condition.operand, [onward.clone(), onward]);
                self.note_jump(block, when.into(), to);
                self.tested.insert(condition.operand, (!when, next));
            }
        }
    }

    /// Ends the current block by returning `result` from the function.
    pub fn ret(&mut self, result: impl Into<Word>) {
        if let Some(block) = self.current.take() {
            self.code.blocks[block].exit = Terminator::Return(result.into().operand);
        }
    }

    /// Marks the code from here to the next join as rarely run. The call must directly follow a branch or a label.
    pub fn mark_cold(&mut self) {
        if let Some(block) = self.current.filter(|&block| block > 0) {
            self.code.blocks[block].is_cold |= self.code.blocks[block].instructions.is_empty();
        }
    }

    /// Places a label here, after every jump to it has been made.
    ///
    /// The new block's immediate dominator is the nearest common dominator of the jumps. Each variable whose value
    /// differs among the jumps becomes a parameter of the block.
    pub fn bind(&mut self, label: Label) {
        if self.labels[label.0].1.is_empty() {
            return;
        }
        self.jump(label);
        let jumps = std::mem::take(&mut self.labels[label.0].1);
        let mut dominator = jumps[0].from;
        for jump in &jumps {
            let mut other = jump.from;
            while other != dominator {
                let later = if other > dominator { &mut other } else { &mut dominator };
                *later = self.dominators[*later];
            }
        }
        let block = self.begin_block(dominator);
        self.code.blocks[block].is_cold = jumps.iter().all(|jump| self.code.blocks[jump.from].is_cold);
        let mut differing = Vec::new();
        for (variable, &first) in jumps[0].values.iter().enumerate() {
            let ranges = jumps.iter().map(|jump| jump.values[variable].range());
            let range = ranges.fold(first.range(), |(low, high), next| (low.min(next.0), high.max(next.1)));
            let mut operand = first.operand;
            if jumps.iter().any(|jump| jump.values[variable] != first) {
                operand = self.parameter(block);
                differing.push(variable);
            }
            self.values[variable] = Word::new(operand, range);
        }
        for Jump { from, edge, values } in jumps {
            let arguments = differing.iter().map(|&variable| values[variable].operand).collect();
            self.code.blocks[from].exit.edges_mut()[edge] = BlockEdge { to: block, arguments };
        }
    }

    fn parameter(&mut self, block: BlockId) -> Operand {
        let register = self.register();
        self.code.blocks[block].parameters.push(register);
        Operand::Register(register)
    }

    /// Ends the current block with a jump to the head of a loop. A value that cannot be shown to lie in its variable's
    /// range is clamped to it, so the range holds even if the caller was wrong about it.
    fn enter(&mut self, head: BlockId, carried: &[Variable]) {
        let arguments = carried.iter().map(|&variable| self.clamp(self.get(variable), self.ranges[variable.0]).operand);
        let edge = BlockEdge { to: head, arguments: arguments.collect() };
        if let Some(block) = self.current.take() {
            self.code.blocks[block].exit = Terminator::Jump(edge);
        }
    }

    /// Opens a loop. `carried` must list every variable that one iteration may change for the next.
    pub fn begin_loop(&mut self, carried: Vec<Variable>) -> Loop {
        let head = self.code.blocks.len();
        if let Some(before) = self.current {
            self.enter(head, &carried);
            self.begin_block(before);
            for variable in &carried {
                self.values[variable.0] = Word::new(self.parameter(head), self.ranges[variable.0]);
            }
        }
        Loop { head, carried, values: self.values.clone() }
    }

    /// Jumps back to the head of the loop.
    pub fn end_loop(&mut self, Loop { head, carried, values }: Loop) {
        let is_kept = |at: usize| values[at] == self.values[at] || carried.contains(&Variable(at));
        assert!(
            !self.is_reachable() || (0..values.len()).all(is_kept),
            "a loop changes a variable that it does not carry"
        );
        self.enter(head, &carried);
    }
}

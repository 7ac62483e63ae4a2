//! Runs the IR as a register machine.
//!
//! The blocks are laid out as one list of steps. Constants get registers of their own, so that every operand is a
//! register. Block arguments become moves, and a comparison that only a branch uses becomes part of that branch. Two
//! other common pairs of steps are fused likewise.

use rustc_hash::FxHashMap;

use super::code::{BasicBlock, BlockEdge, BlockId, Code, Host, InstructionKind, IrOp, Operand, STOP, Terminator};

/// Defines the opcodes. Each operation has its own, so that a step takes a single dispatch.
macro_rules! opcodes {
    ($($op:ident)*; $($rest:tt)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        enum Opcode { $($op,)* Select, $($rest)* }

        impl Opcode {
            fn of(op: IrOp) -> Self {
                match op { $(IrOp::$op => Self::$op,)* IrOp::Select => Self::Select }
            }

            #[inline(always)]
            fn apply(self, a: i64, b: i64) -> i64 {
                match self { $(Self::$op => IrOp::$op.apply(a, b, 0),)* _ => unreachable!("not an operation") }
            }
        }
    };
}

opcodes! {
    Add Subtract Multiply Divide Remainder And Or Xor ShiftLeft ShiftRight Min Max Equal NotEqual Less Below
    AddOverflows SubtractOverflows MultiplyOverflows CountOnes TrailingZeros;
    ShiftRightThenAnd,
    EqualThenOr,
    Move,
    Load,
    Store,
    /// Calls a helper. It takes two steps, of which the second only holds the third and fourth arguments.
    Call,
    Jump,
    JumpIfEqual,
    JumpUnlessEqual,
    JumpIfLess,
    JumpUnlessLess,
    JumpIfBelow,
    JumpUnlessBelow,
    Return,
}

#[derive(Clone, Copy, Debug)]
struct BytecodeStep {
    opcode: Opcode,
    /// The register for the result, or the step that a jump leads to.
    to: u32,
    a: u32,
    b: u32,
    /// A third register, the base of an address, or the number of a helper.
    c: u32,
}

pub(super) struct Bytecode {
    steps: Vec<BytecodeStep>,
    /// The constants, which are loaded into the first registers.
    constants: Vec<i64>,
    registers: usize,
}

/// The registers and program counter of one run. After a helper has stopped the run, it or a copy can be resumed.
#[derive(Clone, Default)]
pub(crate) struct Activation {
    registers: Vec<i64>,
    next: usize,
}

impl Bytecode {
    pub fn new(code: &Code) -> Self {
        let mut uses = vec![0; code.registers];
        let mut numbers = FxHashMap::from_iter([(Operand::Constant(0), 0)]);
        let mut constants = vec![0];
        for operand in code.blocks.iter().flat_map(operands) {
            match operand {
                Operand::Register(register) => uses[register] += 1,
                Operand::Constant(constant) => {
                    numbers.entry(operand).or_insert_with(|| {
                        constants.push(constant);
                        constants.len() as u32 - 1
                    });
                }
            }
        }
        let mut assembler = Assembler { code, uses, numbers, steps: Vec::new(), jumps: Vec::new() };
        let mut order: Vec<_> = (0..code.blocks.len()).collect();
        order.sort_by_key(|&block| code.blocks[block].is_cold);
        let mut starts = vec![0; order.len()];
        for (place, &block) in order.iter().enumerate() {
            starts[block] = assembler.steps.len() as u32;
            assembler.block(&code.blocks[block], order.get(place + 1).copied());
        }
        for (step, block) in assembler.jumps {
            assembler.steps[step].to = starts[block];
        }
        Self { steps: assembler.steps, constants, registers: assembler.numbers.len() }
    }

    pub fn len(&self) -> usize {
        self.steps.len()
    }

    pub fn begin(&self, activation: &mut Activation) {
        if activation.registers.len() < self.registers {
            activation.registers.resize(self.registers, 0);
        }
        activation.registers[..self.constants.len()].copy_from_slice(&self.constants);
        activation.next = 0;
    }

    /// Supplies the result of the call that stopped the function.
    pub fn finish_call(&self, activation: &mut Activation, result: i64) {
        activation.registers[self.steps[activation.next - 2].to as usize] = result;
    }

    /// Returns the function's result, and the number of steps that it took.
    pub fn run(&self, activation: &mut Activation, memory: &mut [u64], host: &mut dyn Host) -> (i64, usize) {
        let (registers, steps) = (&mut activation.registers[..], &self.steps[..]);
        let (mut next, mut taken) = (activation.next, 0);
        loop {
            let step = &steps[next];
            next += 1;
            taken += 1;
            let (a, b, to) = (registers[step.a as usize], registers[step.b as usize], step.to as usize);
            let mut jump_if = |condition: bool| {
                // A conditional move would make every later step wait for the condition.
                if condition {
                    next = std::hint::black_box(to);
                }
            };
            match step.opcode {
                Opcode::Select => registers[to] = IrOp::Select.apply(a, b, registers[step.c as usize]),
                Opcode::ShiftRightThenAnd => {
                    registers[to] = IrOp::ShiftRight.apply(a, b, 0) & registers[step.c as usize]
                }
                Opcode::EqualThenOr => registers[to] = i64::from(a == b) | registers[step.c as usize],
                Opcode::Move => registers[to] = a,
                Opcode::Load => registers[to] = memory[step.c as usize + a as usize] as i64,
                Opcode::Store => memory[step.c as usize + a as usize] = b as u64,
                Opcode::Call => {
                    let more = &steps[next];
                    next += 1;
                    let arguments = [a, b, registers[more.a as usize], registers[more.b as usize]];
                    registers[to] = host.call(step.c as usize, arguments, memory);
                    if registers[to] == STOP {
                        activation.next = next;
                        return (STOP, taken);
                    }
                }
                Opcode::Jump => next = to,
                Opcode::JumpIfEqual => jump_if(a == b),
                Opcode::JumpUnlessEqual => jump_if(a != b),
                Opcode::JumpIfLess => jump_if(a < b),
                Opcode::JumpUnlessLess => jump_if(a >= b),
                Opcode::JumpIfBelow => jump_if((a as u64) < b as u64),
                Opcode::JumpUnlessBelow => jump_if(a as u64 >= b as u64),
                Opcode::Return => return (a, taken),
                operation => registers[to] = operation.apply(a, b),
            }
        }
    }
}

/// Returns every operand that a block reads.
fn operands(block: &BasicBlock) -> impl Iterator<Item = Operand> {
    let of_exit = match block.exit {
        Terminator::Branch(operand, _) | Terminator::Return(operand) => Some(operand),
        Terminator::Jump(_) => None,
    };
    let arguments = block.exit.edges().iter().flat_map(|edge| edge.arguments.iter().copied());
    block.instructions.iter().flat_map(|instruction| instruction.operands).chain(of_exit).chain(arguments)
}

struct Assembler<'a> {
    code: &'a Code,
    /// The number of times that each of the IR's registers is read.
    uses: Vec<u32>,
    /// The bytecode register of each operand.
    numbers: FxHashMap<Operand, u32>,
    steps: Vec<BytecodeStep>,
    /// The jumps whose targets are patched once the start of every block is known.
    jumps: Vec<(usize, BlockId)>,
}

impl Assembler<'_> {
    fn number(&mut self, operand: Operand) -> u32 {
        let next = self.numbers.len() as u32;
        *self.numbers.entry(operand).or_insert(next)
    }

    fn push(&mut self, opcode: Opcode, to: u32, [a, b, c]: [u32; 3]) {
        self.steps.push(BytecodeStep { opcode, to, a, b, c });
    }

    /// Assembles a block. `following` is the block that is laid out next, which needs no jump.
    fn block(&mut self, block: &BasicBlock, following: Option<BlockId>) {
        let mut may_fuse = false;
        for instruction in &block.instructions {
            let to = self.number(Operand::Register(instruction.result));
            let [a, b, c, d] = instruction.operands.map(|operand| self.number(operand));
            match instruction.kind {
                InstructionKind::Compute(op) if may_fuse && self.fuse(op, to, [a, b]) => {}
                InstructionKind::Compute(op) => self.push(Opcode::of(op), to, [a, b, c]),
                InstructionKind::Load(base) => self.push(Opcode::Load, to, [a, 0, base as u32]),
                InstructionKind::Store(base) => self.push(Opcode::Store, 0, [a, b, base as u32]),
                InstructionKind::Call(helper) => {
                    self.push(Opcode::Call, to, [a, b, helper as u32]);
                    self.push(Opcode::Call, 0, [c, d, 0]);
                }
            }
            may_fuse = self.uses[instruction.result] == 1;
        }
        match &block.exit {
            Terminator::Return(result) => {
                let result = self.number(*result);
                self.push(Opcode::Return, 0, [result, 0, 0]);
            }
            Terminator::Jump(edge) => self.edge(edge, following),
            Terminator::Branch(condition, edges) => {
                let (opcodes, operands) = self.comparison(block, *condition);
                // The conditional jump takes an edge that needs no moves, if there is one. Otherwise it jumps over the
                // moves of the other edge to reach its own.
                let is_direct = |edge: &BlockEdge| edge.arguments.is_empty() && Some(edge.to) != following;
                let taken =
                    edges.iter().position(is_direct).or(edges.iter().position(|edge| Some(edge.to) == following));
                let (taken, jump) = (taken.unwrap_or(0), self.steps.len());
                self.push(opcodes[taken], 0, operands);
                if edges[taken].arguments.is_empty() {
                    self.jumps.push((jump, edges[taken].to));
                    self.edge(&edges[1 - taken], following.filter(|&block| block != edges[taken].to));
                } else {
                    self.edge(&edges[1 - taken], None);
                    self.steps[jump].to = self.steps.len() as u32;
                    self.edge(&edges[taken], following);
                }
            }
        }
    }

    /// Fuses an operation into the previous step if possible, and returns whether it did. The caller must ensure that
    /// only one instruction reads that step's result.
    fn fuse(&mut self, op: IrOp, to: u32, [a, b]: [u32; 2]) -> bool {
        let Some(last) = self.steps.last_mut().filter(|last| last.to == a || last.to == b) else { return false };
        let opcode = match (last.opcode, op) {
            (Opcode::ShiftRight, IrOp::And) => Opcode::ShiftRightThenAnd,
            (Opcode::Equal, IrOp::Or) => Opcode::EqualThenOr,
            _ => return false,
        };
        *last = BytecodeStep { opcode, to, c: if last.to == a { b } else { a }, ..*last };
        true
    }

    /// Returns the opcodes that jump if a block's condition is false and if it is true, and their operands. A final
    /// comparison that only the branch uses is removed and folded into them.
    fn comparison(&mut self, block: &BasicBlock, condition: Operand) -> ([Opcode; 2], [u32; 3]) {
        let last = block.instructions.last();
        let last = last.filter(|last| Operand::Register(last.result) == condition && self.uses[last.result] == 1);
        let opcodes = match last.map(|last| last.kind) {
            Some(InstructionKind::Compute(IrOp::Equal)) => [Opcode::JumpUnlessEqual, Opcode::JumpIfEqual],
            Some(InstructionKind::Compute(IrOp::NotEqual)) => [Opcode::JumpIfEqual, Opcode::JumpUnlessEqual],
            Some(InstructionKind::Compute(IrOp::Less)) => [Opcode::JumpUnlessLess, Opcode::JumpIfLess],
            Some(InstructionKind::Compute(IrOp::Below)) => [Opcode::JumpUnlessBelow, Opcode::JumpIfBelow],
            _ => return ([Opcode::JumpIfEqual, Opcode::JumpUnlessEqual], [self.number(condition), 0, 0]),
        };
        let compare = self.steps.remove(self.steps.len() - 1);
        (opcodes, [compare.a, compare.b, 0])
    }

    /// Passes the edge's arguments and jumps. The moves take effect together, so a parameter that is also an argument
    /// is copied to a spare register first.
    fn edge(&mut self, edge: &BlockEdge, following: Option<BlockId>) {
        let parameters = &self.code.blocks[edge.to].parameters;
        let mut moves = Vec::new();
        for (place, (&parameter, &argument)) in parameters.iter().zip(&edge.arguments).enumerate() {
            let (to, mut from) = (self.number(Operand::Register(parameter)), self.number(argument));
            if moves.iter().any(|&(overwritten, _)| overwritten == from) {
                let spare = self.number(Operand::Register(self.code.registers + place));
                self.push(Opcode::Move, spare, [from, 0, 0]);
                from = spare;
            }
            if to != from {
                moves.push((to, from));
            }
        }
        for (to, from) in moves {
            self.push(Opcode::Move, to, [from, 0, 0]);
        }
        if following != Some(edge.to) {
            self.jumps.push((self.steps.len(), edge.to));
            self.push(Opcode::Jump, 0, [0; 3]);
        }
    }
}

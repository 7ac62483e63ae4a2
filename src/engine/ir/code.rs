//! The IR itself: basic blocks in static single assignment form, where blocks take parameters in place of phi nodes.

/// The value that a helper returns to end the function at once. The function then returns it too.
pub(crate) const STOP: i64 = i64::MIN;

/// Provides the helpers that a function calls.
pub(crate) trait Host {
    fn call(&mut self, helper: usize, arguments: [i64; 4], memory: &mut [u64]) -> i64;
}

/// An operation without side effects. Each has a result for all operands, so none can trap. Arithmetic wraps, a shift
/// takes its count modulo 64, and a comparison gives 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum IrOp {
    Add,
    Subtract,
    Multiply,
    /// This and `Remainder` are unsigned, and treat a divisor of 0 as 1.
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    /// A logical shift, which brings in zeros.
    ShiftRight,
    Min,
    Max,
    Equal,
    NotEqual,
    Less,
    /// The unsigned form of `Less`.
    Below,
    AddOverflows,
    SubtractOverflows,
    MultiplyOverflows,
    CountOnes,
    TrailingZeros,
    /// Gives the second operand if the third is 0, and otherwise the first.
    Select,
}

impl IrOp {
    #[inline(always)]
    pub(super) fn apply(self, a: i64, b: i64, c: i64) -> i64 {
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::Divide => (a as u64 / (b as u64).max(1)) as i64,
            Self::Remainder => (a as u64 % (b as u64).max(1)) as i64,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::ShiftLeft => a.wrapping_shl(b as u32),
            Self::ShiftRight => (a as u64).wrapping_shr(b as u32) as i64,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Equal => (a == b).into(),
            Self::NotEqual => (a != b).into(),
            Self::Less => (a < b).into(),
            Self::Below => ((a as u64) < b as u64).into(),
            Self::AddOverflows => a.checked_add(b).is_none().into(),
            Self::SubtractOverflows => a.checked_sub(b).is_none().into(),
            Self::MultiplyOverflows => a.checked_mul(b).is_none().into(),
            Self::CountOnes => a.count_ones().into(),
            Self::TrailingZeros => a.trailing_zeros().into(),
            Self::Select => std::hint::select_unpredictable(c != 0, a, b),
        }
    }
}

pub(super) type Register = usize;
pub(super) type BlockId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Operand {
    Register(Register),
    Constant(i64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum InstructionKind {
    Compute(IrOp),
    /// Reads the word of memory at this base plus the first operand.
    Load(usize),
    /// Writes the second operand to the word at this base plus the first.
    Store(usize),
    /// Calls the helper with this number, passing all four operands.
    Call(usize),
}

#[derive(Clone, Debug)]
pub(super) struct Instruction {
    pub kind: InstructionKind,
    pub result: Register,
    /// The operands. Unused ones are the constant 0.
    pub operands: [Operand; 4],
}

/// A control-flow edge, which passes arguments to the block that it leads to.
#[derive(Clone, Debug, Default)]
pub(super) struct BlockEdge {
    pub to: BlockId,
    /// The value of each parameter of the target block.
    pub arguments: Vec<Operand>,
}

#[derive(Clone, Debug)]
pub(super) enum Terminator {
    Jump(BlockEdge),
    /// Takes the first edge if the operand is 0, and otherwise the second.
    Branch(Operand, [BlockEdge; 2]),
    Return(Operand),
}

impl Terminator {
    pub fn edges(&self) -> &[BlockEdge] {
        match self {
            Self::Jump(edge) => std::slice::from_ref(edge),
            Self::Branch(_, edges) => edges,
            Self::Return(_) => &[],
        }
    }

    pub fn edges_mut(&mut self) -> &mut [BlockEdge] {
        match self {
            Self::Jump(edge) => std::slice::from_mut(edge),
            Self::Branch(_, edges) => edges,
            Self::Return(_) => &mut [],
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct BasicBlock {
    pub parameters: Vec<Register>,
    pub instructions: Vec<Instruction>,
    pub exit: Terminator,
    /// A cold block seldom runs, so it is placed after all the others.
    pub is_cold: bool,
}

/// The body of a function. It begins in the first block, and every block comes after those that dominate it.
#[derive(Debug, Default)]
pub(super) struct Code {
    pub blocks: Vec<BasicBlock>,
    pub registers: usize,
    /// The number of words of memory that the function can reach. Every load and store is below this address.
    pub extent: usize,
}

impl Code {
    /// Removes the instructions and block parameters whose values no store, call, branch or return depends on.
    pub fn remove_dead_code(&mut self) {
        let mut depends_on = vec![Vec::new(); self.registers];
        let mut needed = Vec::new();
        for block in &self.blocks {
            for instruction in &block.instructions {
                depends_on[instruction.result].extend(instruction.operands);
                if matches!(instruction.kind, InstructionKind::Store(_) | InstructionKind::Call(_)) {
                    needed.push(Operand::Register(instruction.result));
                }
            }
            if let Terminator::Branch(operand, _) | Terminator::Return(operand) = block.exit {
                needed.push(operand);
            }
            for edge in block.exit.edges() {
                for (&parameter, &argument) in self.blocks[edge.to].parameters.iter().zip(&edge.arguments) {
                    depends_on[parameter].push(argument);
                }
            }
        }
        let mut is_live = vec![false; self.registers];
        while let Some(operand) = needed.pop() {
            if let Operand::Register(register) = operand {
                is_live[register] = true;
                needed.append(&mut depends_on[register]);
            }
        }
        let parameters: Vec<_> = self.blocks.iter().map(|block| block.parameters.clone()).collect();
        for block in &mut self.blocks {
            block.parameters.retain(|&parameter| is_live[parameter]);
            block.instructions.retain(|instruction| is_live[instruction.result]);
            for edge in block.exit.edges_mut() {
                let mut parameters = parameters[edge.to].iter();
                edge.arguments.retain(|_| parameters.next().is_some_and(|&parameter| is_live[parameter]));
            }
        }
    }
}

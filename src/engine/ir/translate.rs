//! Translates the IR to Cranelift's, one instruction at a time, and has Cranelift compile that.

use std::sync::LazyLock;

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, AbiParam, BlockArg, InstBuilder, MemFlagsData, Signature};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};

use super::code::{BlockEdge, Code, Instruction, InstructionKind, IrOp, Operand, STOP, Terminator};

/// Cranelift's description of this processor, or `None` if it is unsupported or its pointers are not 64 bits wide.
static TARGET: LazyLock<Option<OwnedTargetIsa>> = LazyLock::new(|| {
    let mut flags = settings::builder();
    let verifies = if cfg!(debug_assertions) { "true" } else { "false" };
    for (name, value) in [
        ("opt_level", "speed"),
        ("enable_verifier", verifies),
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ] {
        flags.set(name, value).expect("Cranelift has this setting");
    }
    let target = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
    (target.pointer_type() == I64).then_some(target)
});

/// Compiles a C function that takes the address of the memory and a context. For each helper it calls the C function at
/// `call_helper`, with the context, the helper's number and four arguments.
pub(super) fn machine_code(code: &Code, call_helper: usize) -> Option<Vec<u8>> {
    let target = TARGET.as_ref()?;
    let signature = |parameters: usize| Signature {
        params: vec![AbiParam::new(I64); parameters],
        returns: vec![AbiParam::new(I64)],
        call_conv: target.default_call_conv(),
    };
    let mut function = ir::Function::with_name_signature(Default::default(), signature(2));
    let helper_signature = function.import_signature(signature(6));
    let blocks: Vec<_> = code.blocks.iter().map(|_| function.dfg.make_block()).collect();
    let stopped = function.dfg.make_block();
    let [memory, context] = [(); 2].map(|()| function.dfg.append_block_param(blocks[0], I64));
    let mut translator = Translator {
        cursor: FuncCursor::new(&mut function),
        values: vec![memory; code.registers],
        blocks,
        stopped,
        memory,
        context,
        helper: (helper_signature, call_helper),
    };
    translator.function(code);
    let mut compiler = cranelift_codegen::Context::for_function(function);
    let compiled = compiler.compile(&**target, &mut Default::default());
    debug_assert!(compiled.is_ok(), "{compiled:?}");
    // Code that needs relocating would call a library function, and nothing here links one.
    compiled.ok().filter(|compiled| compiled.buffer.relocs().is_empty()).map(|compiled| compiled.code_buffer().to_vec())
}

struct Translator<'a> {
    cursor: FuncCursor<'a>,
    /// Cranelift's value for each register.
    values: Vec<ir::Value>,
    blocks: Vec<ir::Block>,
    /// The block that returns `STOP` after a helper has returned it.
    stopped: ir::Block,
    memory: ir::Value,
    context: ir::Value,
    /// The signature and the address of the C function that calls helpers.
    helper: (ir::SigRef, usize),
}

impl Translator<'_> {
    fn function(&mut self, code: &Code) {
        for (number, block) in code.blocks.iter().enumerate() {
            self.begin_block(self.blocks[number], block.is_cold);
            for &parameter in &block.parameters {
                self.values[parameter] = self.cursor.func.dfg.append_block_param(self.blocks[number], I64);
            }
            for instruction in &block.instructions {
                self.instruction(instruction, block.is_cold);
            }
            match &block.exit {
                Terminator::Jump(edge) => {
                    let arguments = self.arguments(edge);
                    self.cursor.ins().jump(self.blocks[edge.to], &arguments);
                }
                Terminator::Branch(condition, [no, yes]) => {
                    let (condition, if_yes, if_no) = (self.value(*condition), self.arguments(yes), self.arguments(no));
                    self.cursor.ins().brif(condition, self.blocks[yes.to], &if_yes, self.blocks[no.to], &if_no);
                }
                Terminator::Return(result) => self.ret(*result),
            }
        }
        self.begin_block(self.stopped, true);
        self.ret(Operand::Constant(STOP));
    }

    fn begin_block(&mut self, block: ir::Block, is_cold: bool) {
        self.cursor.func.layout.append_block(block);
        if is_cold {
            self.cursor.func.layout.set_cold(block);
        }
        self.cursor.goto_bottom(block);
    }

    fn ret(&mut self, result: Operand) {
        let result = self.value(result);
        self.cursor.ins().return_(&[result]);
    }

    fn constant(&mut self, number: i64) -> ir::Value {
        self.cursor.ins().iconst(I64, number)
    }

    fn value(&mut self, operand: Operand) -> ir::Value {
        match operand {
            Operand::Register(register) => self.values[register],
            Operand::Constant(number) => self.constant(number),
        }
    }

    fn arguments(&mut self, edge: &BlockEdge) -> Vec<BlockArg> {
        edge.arguments.iter().map(|&argument| self.value(argument).into()).collect()
    }

    /// Returns the address of a word of memory, as a value and a displacement in bytes.
    fn address(&mut self, base: usize, index: Operand) -> (ir::Value, i32) {
        let (address, words) = match index {
            Operand::Constant(index) => (self.memory, base as i64 + index),
            Operand::Register(index) => {
                let three = self.constant(3);
                let bytes = self.cursor.ins().ishl(self.values[index], three);
                (self.cursor.ins().iadd(self.memory, bytes), base as i64)
            }
        };
        match i32::try_from(8 * words) {
            Ok(displacement) => (address, displacement),
            Err(_) => {
                let bytes = self.constant(8 * words);
                (self.cursor.ins().iadd(address, bytes), 0)
            }
        }
    }

    fn instruction(&mut self, &Instruction { kind, result, operands }: &Instruction, is_cold: bool) {
        self.values[result] = match kind {
            InstructionKind::Compute(op) => self.compute(op, operands),
            InstructionKind::Load(base) => {
                let (address, displacement) = self.address(base, operands[0]);
                self.cursor.ins().load(I64, MemFlagsData::trusted(), address, displacement)
            }
            InstructionKind::Store(base) => {
                let ((address, displacement), value) = (self.address(base, operands[0]), self.value(operands[1]));
                self.cursor.ins().store(MemFlagsData::trusted(), value, address, displacement);
                value
            }
            InstructionKind::Call(helper) => {
                let mut arguments = vec![self.context, self.constant(helper as i64)];
                arguments.extend(operands.map(|operand| self.value(operand)));
                let callee = self.constant(self.helper.1 as i64);
                let call = self.cursor.ins().call_indirect(self.helper.0, callee, &arguments);
                let (value, stop) = (self.cursor.func.dfg.first_result(call), self.constant(STOP));
                let (stops, onward) =
                    (self.cursor.ins().icmp(IntCC::Equal, value, stop), self.cursor.func.dfg.make_block());
                self.cursor.ins().brif(stops, self.stopped, &[], onward, &[]);
                self.begin_block(onward, is_cold);
                value
            }
        };
    }

    fn compute(&mut self, op: IrOp, [a, b, c, _]: [Operand; 4]) -> ir::Value {
        let (a, mut b) = (self.value(a), self.value(b));
        if let IrOp::Divide | IrOp::Remainder = op {
            let one = self.constant(1);
            b = self.cursor.ins().umax(b, one);
        }
        let condition = if op == IrOp::Select { self.value(c) } else { a };
        let add = self.cursor.ins();
        let flag = match op {
            IrOp::Add => return add.iadd(a, b),
            IrOp::Subtract => return add.isub(a, b),
            IrOp::Multiply => return add.imul(a, b),
            IrOp::Divide => return add.udiv(a, b),
            IrOp::Remainder => return add.urem(a, b),
            IrOp::And => return add.band(a, b),
            IrOp::Or => return add.bor(a, b),
            IrOp::Xor => return add.bxor(a, b),
            IrOp::ShiftLeft => return add.ishl(a, b),
            IrOp::ShiftRight => return add.ushr(a, b),
            IrOp::Min => return add.smin(a, b),
            IrOp::Max => return add.smax(a, b),
            IrOp::CountOnes => return add.popcnt(a),
            IrOp::TrailingZeros => return add.ctz(a),
            IrOp::Select => return add.select(condition, a, b),
            IrOp::Equal => add.icmp(IntCC::Equal, a, b),
            IrOp::NotEqual => add.icmp(IntCC::NotEqual, a, b),
            IrOp::Less => add.icmp(IntCC::SignedLessThan, a, b),
            IrOp::Below => add.icmp(IntCC::UnsignedLessThan, a, b),
            IrOp::AddOverflows => add.sadd_overflow(a, b).1,
            IrOp::SubtractOverflows => add.ssub_overflow(a, b).1,
            IrOp::MultiplyOverflows => add.smul_overflow(a, b).1,
        };
        self.cursor.ins().uextend(I64, flag)
    }
}

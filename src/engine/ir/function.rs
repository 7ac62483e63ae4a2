//! A finished function, which is interpreted until compiling it is worth the time.

#[cfg(feature = "jit")]
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::code::{Block, Code, Host};
#[cfg(feature = "jit")]
use super::executable::Executable;
use super::interpreter::{Activation, Bytecode};

/// Compiling takes about as long as interpreting this many steps for each step of the function, plus a fixed part.
#[cfg(feature = "jit")]
const COMPILE_COST_PER_STEP: usize = 1500;
#[cfg(feature = "jit")]
const COMPILE_COST_FIXED: usize = 100_000;
/// A longer function is never compiled, since that could take more than a few tenths of a second.
#[cfg(feature = "jit")]
const MAX_COMPILED_STEPS: usize = 30_000;

/// What runs a function. The results are the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Backend {
    /// The interpreter at first, and machine code once the function is hot.
    #[default]
    Tiered,
    Interpreter,
    /// Machine code from the first call on, if it can be had.
    MachineCode,
}

/// All threads share one. Its machine code is freed with it.
pub(crate) struct Function {
    code: Code,
    bytecode: Bytecode,
    steps_taken: AtomicUsize,
    /// It holds `None` if compiling was tried and failed.
    #[cfg(feature = "jit")]
    executable: OnceLock<Option<Executable>>,
}

impl Function {
    pub(super) fn new(code: Code) -> Self {
        Self {
            bytecode: Bytecode::new(&code),
            code,
            steps_taken: AtomicUsize::new(0),
            #[cfg(feature = "jit")]
            executable: OnceLock::new(),
        }
    }

    /// The number of words that its memory must have.
    pub fn extent(&self) -> usize {
        self.code.extent
    }

    pub fn size(&self) -> usize {
        self.bytecode.len()
    }

    /// Says that in the next call any loop will take about so many rounds. A call cannot change to machine code once it
    /// has begun, so a long one has to be foreseen.
    pub fn expect_rounds(&self, rounds: usize) {
        let leads_back = |(number, block): (usize, &Block)| block.exit.edges().iter().any(|edge| edge.to <= number);
        if self.code.blocks.iter().enumerate().any(leads_back) {
            self.steps_taken.fetch_max(rounds * self.size() / 2, Ordering::Relaxed);
        }
    }

    #[cfg(test)]
    pub fn has_machine_code(&self) -> bool {
        #[cfg(feature = "jit")]
        return matches!(self.executable.get(), Some(Some(_)));
        #[cfg(not(feature = "jit"))]
        false
    }

    #[inline]
    pub fn call(&self, backend: Backend, activation: &mut Activation, memory: &mut [u64], host: &mut impl Host) -> i64 {
        #[cfg(feature = "jit")]
        if let Some(executable) = self.executable(backend) {
            return executable.call(memory, host);
        }
        self.bytecode.begin(activation);
        let (result, steps) = self.bytecode.run(activation, memory, host);
        if backend == Backend::Tiered {
            self.steps_taken.fetch_add(steps, Ordering::Relaxed);
        }
        result
    }

    /// Goes on with an interpreted run that a helper has stopped, as if that helper had returned `result`.
    pub fn resume(&self, result: i64, activation: &mut Activation, memory: &mut [u64], host: &mut impl Host) -> i64 {
        self.bytecode.finish_call(activation, result);
        self.bytecode.run(activation, memory, host).0
    }

    #[cfg(feature = "jit")]
    #[inline]
    fn executable(&self, backend: Backend) -> Option<&Executable> {
        let is_due = match backend {
            Backend::Interpreter => false,
            Backend::MachineCode => true,
            Backend::Tiered => {
                self.steps_taken.load(Ordering::Relaxed) > COMPILE_COST_FIXED + COMPILE_COST_PER_STEP * self.size()
            }
        };
        if !is_due || self.size() > MAX_COMPILED_STEPS {
            return None;
        }
        self.executable.get_or_init(|| Executable::compile(&self.code)).as_ref()
    }
}

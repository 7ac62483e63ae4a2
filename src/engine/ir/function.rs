//! A finished function, which is interpreted until compiling it is worth the time.

#[cfg(feature = "jit")]
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::code::{BasicBlock, Code, Host};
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

/// The way in which a function is run. All backends give the same results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Backend {
    /// Interprets the function at first, and compiles it once it is hot.
    #[default]
    Tiered,
    Interpreter,
    /// Uses machine code from the first call on, if the function can be compiled.
    MachineCode,
}

/// A function that is ready to run. It is shared by all threads, and owns its machine code.
pub(crate) struct Function {
    code: Code,
    bytecode: Bytecode,
    /// The steps interpreted so far by all threads, which decide when the function is hot.
    steps_taken: AtomicUsize,
    /// The machine code, or `None` inside the lock if compiling was tried and failed.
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

    /// Returns the number of words that the function's memory must have.
    pub fn extent(&self) -> usize {
        self.code.extent
    }

    /// Returns the number of bytecode steps in the function.
    pub fn size(&self) -> usize {
        self.bytecode.len()
    }

    /// Announces that a loop in the next call will run about `rounds` times, so that the function can be compiled
    /// first. A call cannot switch to machine code once it has begun.
    pub fn expect_rounds(&self, rounds: usize) {
        let leads_back =
            |(number, block): (usize, &BasicBlock)| block.exit.edges().iter().any(|edge| edge.to <= number);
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

    /// Resumes an interpreted run that a helper has stopped, as if that helper had returned `result`.
    pub fn resume(&self, result: i64, activation: &mut Activation, memory: &mut [u64], host: &mut impl Host) -> i64 {
        self.bytecode.finish_call(activation, result);
        self.bytecode.run(activation, memory, host).0
    }

    /// Returns the machine code if the backend calls for it, compiling it on first use.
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

//! Maps machine code into memory and calls it.
//!
//! This is `unsafe` because Rust cannot check generated code. `docs/performance.md` gives the gain, in the rows that
//! run `minotaur` and `ricochet` with and without machine code.

#![allow(unsafe_code)]

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use memmap2::{Mmap, MmapMut};

use super::code::{Code, Host, STOP};
use super::translate::machine_code;

pub(super) struct Executable {
    mapping: Mmap,
    extent: usize,
}

/// What the machine code passes back to [`call_helper`].
struct Context<'a> {
    memory: *mut [u64],
    host: &'a mut dyn Host,
    /// A helper's panic. It must not unwind through machine code, so it is kept here until that code has returned.
    panic: Option<Box<dyn Any + Send>>,
}

extern "C" fn call_helper(context: &mut Context, helper: usize, a: i64, b: i64, c: i64, d: i64) -> i64 {
    // SAFETY: the pointer comes from the slice that `Executable::call` borrows for the whole call. Its only other user
    // is the machine code, which is suspended until this function returns.
    let memory = unsafe { &mut *context.memory };
    catch_unwind(AssertUnwindSafe(|| context.host.call(helper, [a, b, c, d], memory))).unwrap_or_else(|panic| {
        context.panic = Some(panic);
        STOP
    })
}

impl Executable {
    /// Compiles and maps a function. Returns `None` if Cranelift does not support this processor, or if the system
    /// refuses executable memory.
    pub fn compile(code: &Code) -> Option<Self> {
        let bytes = machine_code(code, call_helper as *const () as usize)?;
        let mut mapping = MmapMut::map_anon(bytes.len()).ok()?;
        mapping.copy_from_slice(&bytes);
        // SAFETY: the range is a live mapping of our own. Processors such as ARM's need the caches cleared for new
        // code.
        unsafe { wasmtime_internal_jit_icache_coherence::clear_cache(mapping.as_ptr().cast(), mapping.len()) }.ok()?;
        let mapping = mapping.make_exec().ok()?;
        wasmtime_internal_jit_icache_coherence::pipeline_flush_mt().ok()?;
        Some(Self { mapping, extent: code.extent })
    }

    #[inline]
    pub fn call(&self, memory: &mut [u64], host: &mut dyn Host) -> i64 {
        assert!(memory.len() >= self.extent);
        let mut context = Context { memory, host, panic: None };
        // SAFETY: the mapping holds a function with this signature, and lives as long as `self`. The function has no
        // instruction that can trap, and calls nothing but `call_helper`. The builder has bounded each of its addresses
        // by `extent`, whatever the memory holds, and the memory has just been checked to be that long. That bound
        // relies on the lowering to use each value only where it is defined, which Cranelift's verifier checks in the
        // tests.
        let result = unsafe {
            let function: extern "C" fn(*mut u64, &mut Context) -> i64 = std::mem::transmute(self.mapping.as_ptr());
            function(context.memory.cast(), &mut context)
        };
        if let Some(panic) = context.panic {
            resume_unwind(panic);
        }
        result
    }
}

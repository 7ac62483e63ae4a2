//! A small intermediate representation (IR) of integers, loads, stores, branches and calls, and two ways to run it.
//!
//! Nothing here knows about rules or grids. A function works on one array of 64-bit words, its *memory*, and leaves
//! large jobs to numbered *helpers*, which a [`Host`] written in Rust provides.
//!
//! A function is interpreted at first. Once it has run for about as long as compiling would take, Cranelift turns it
//! into machine code. Without the feature `jit`, or where the system refuses executable memory, it stays interpreted.

mod builder;
mod code;
#[cfg(feature = "jit")]
mod executable;
mod function;
mod interpreter;
#[cfg(feature = "jit")]
mod translate;
mod word;
mod writer;

pub(crate) use builder::{Label, Variable};
pub(crate) use code::{Host, STOP};
pub(crate) use function::{Backend, Function};
pub(crate) use interpreter::Activation;
pub(crate) use word::{ANY, Word};
pub(crate) use writer::Ir;

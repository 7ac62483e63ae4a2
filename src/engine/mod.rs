//! Fast evaluation of rooms: the search drivers, the compiled forms of a rule, the kernels, and the choice among them.

pub(crate) mod compile;
mod evaluate;
mod ir;
pub(crate) mod kernel;
pub(crate) mod mdp;
mod program;
pub(crate) mod search;
#[cfg(test)]
mod tests;

pub(crate) use evaluate::{Engine, PlanOptions, Request};

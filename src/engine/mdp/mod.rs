//! A room as a Markov decision process (MDP), and its probabilities and expectations.
//!
//! In each *state* the agent picks a *choice*, which is an action that applies, and one of the choice's *edges* is then
//! drawn. Success, expected cost and value are each the greatest expected total of some reward, which the code calls a
//! state's *figure*. One method finds all three:
//!
//! 1. What is impossible or certain is decided on the graph, without arithmetic (`structure.rs`). That says which
//!    choices a policy may use for each purpose (`solver.rs`).
//! 2. An *end component* is a set of states that some policy never leaves. Where staying in one is free, it is
//!    collapsed to a single state, and the Bellman equations then have only one solution. The strongly connected
//!    components are solved one at a time, those that lead nowhere else first (`maximize.rs`).
//! 3. A component (`equations.rs`) is solved by iteration if that settles soon, and otherwise by policy iteration with
//!    Gaussian elimination (`methods.rs`, `elimination.rs`).
//! 4. Neither method is trusted. An answer is accepted only with a proof that it is within the tolerance
//!    (`certificate.rs`). If 64-bit floats are too coarse for one, it is tried with states of equal value merged
//!    (`plateaus.rs`), and then in higher precision (`real.rs`).

mod certificate;
mod double;
mod elimination;
mod equations;
mod lists;
mod maximize;
mod methods;
mod model;
mod plateaus;
mod real;
mod scc;
mod solver;
mod structure;

pub(crate) use maximize::Solution;
pub(crate) use model::{Branching, Edge, Mdp};
pub(crate) use solver::{Solver, rounded};

//! Tests of the engine as a whole, on random rules and rooms.
//!
//! `ROOMWALK_RULES=100000 cargo test --release --lib tests::` tries more rules.

mod any;
mod chance;
mod compiled;
mod drivers;
mod graphs;
mod harness;
mod kernels;
mod memory;
mod random;

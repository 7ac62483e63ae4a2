//! The shift search, which runs search and reach for rules with no move table, on up to 64 states at a time.
//!
//! A state is split into its *configuration* (the layers, the heading and the vars), which is hashed and stored once,
//! and the agent's cell, which is one bit in a plane beside that configuration. So a space of a single configuration is
//! never hashed, and an action that only moves the agent sets a bit.
//!
//! A new configuration is expanded one state at a time. Once it has had enough states to repay the work, its actions
//! are run for all cells at once, and become a few *shifts* (`program/run/trace.rs`). A word of states, which is
//! a bitboard of 8×8 cells, then takes an action in a handful of instructions (`moves.rs`). In one row:
//!
//! ```text
//!   states at this distance    . x x . . x . .
//!   may step east              x x . x x x x .     and
//!                              . . x . . . x .     shift by one, then drop those seen before
//! ```
//!
//! That is how rooms that wrap, conditions on `row` and `col`, and a robot's footprint cost nothing for each state, and
//! how a world that moves by itself is moved once for each step, not once for each state.
//!
//! **Order.** The search is Dijkstra's algorithm on words of states. All the states at one distance form a *level*.
//! Levels are taken in order of distance, and a state belongs to the first that contains it (`search/levels.rs`). With
//! equal costs this is a breadth-first search.
//!
//! It declines a room with a fault, and one in which configurations have so few states that their planes are a waste.
//! Where states are a few words, the general kernel is faster at taking them one at a time, so it also declines a room
//! in which many cannot be traced.

mod configurations;
mod moves;
mod search;

pub(super) use search::{run, suits};

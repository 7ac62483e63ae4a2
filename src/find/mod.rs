//! The search over rooms: for the best by some measure, the smallest that meets a condition, or one that breaks a program.
//!
//! A *design* is a room as the search holds it, and the *scope* is what may change in one. A *judge* scores a design,
//! and is all that the search knows of a rule. A *line* is one search, by simulated annealing, and gives one room.

mod design;
mod lines;
mod program;
mod replica;
mod rules;
mod scope;
mod seeds;
mod shrink;
mod stress;
mod strikes;

pub(crate) use lines::Search;
pub(crate) use program::Program;
pub(crate) use rules::Rules;
pub(crate) use scope::{Scope, Wishes};
pub(crate) use seeds::read_seeds;
pub(crate) use stress::Stress;

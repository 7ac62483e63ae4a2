//! The search over rooms: for the best by some measure, the smallest that meets a condition, or one that breaks a program.
//!
//! A *design* is a room as the search holds it, and the *scope* is what may change in one. A *scorer* holds a
//! design to the *criteria*, and is all that annealing and shrinking know of a rule. A *line* is one search, by simulated
//! annealing, and gives one room.

mod criteria;
mod design;
mod elites;
mod given;
mod lines;
mod passed_over;
mod program;
mod replica;
mod scope;
mod shrink;
mod sketch;
mod stress;
mod strikes;

pub(crate) use criteria::{Aim, Criteria};
pub(crate) use design::Design;
pub(crate) use given::read_given;
pub(crate) use lines::Search;
pub(crate) use program::Program;
pub(crate) use scope::{Scope, Wishes};
pub(crate) use sketch::read_sketch;
pub(crate) use stress::Stress;

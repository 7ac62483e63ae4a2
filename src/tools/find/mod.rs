//! Searches for rooms: the best by some measure, the smallest that meets a condition, or one that breaks a program.
//!
//! A *design* is the search's representation of a room, and the *scope* says what may change in it. A *scorer* rates a
//! design against the *criteria*, and is all that annealing and shrinking know of a rule. Each run of simulated
//! annealing yields one room.

mod annealing;
mod criteria;
mod design;
mod elites;
mod given;
mod judge_defaults;
mod options;
mod passed_over;
mod program;
mod replica;
mod scope;
mod shrink;
mod sketch;
mod stress;
mod strikes;

pub(crate) use annealing::RoomSearch;
pub(crate) use criteria::{Criteria, Requirements};
pub(crate) use design::Design;
pub(crate) use given::read_given;
pub(crate) use options::RoomOptions;
pub(crate) use program::UserProgram;
pub(crate) use scope::SearchScope;
pub(crate) use sketch::read_sketch;
pub(crate) use stress::Stress;

//! Lowers a checked rule to functions in the IR.
//!
//! While a function runs, the scalars of a state are variables of the IR, and its arrays are changed in place. An
//! action that fails, or whose successor has been written out, is undone: the variables go back to their earlier
//! values, which costs nothing, and the arrays are restored from a log.
//!
//! | file | lowers |
//! |---|---|
//! | `entries.rs` | the functions themselves |
//! | `actions.rs`, `choices.rs` | the actions of a state, and their `for` values |
//! | `steps.rs`, `pieces.rs` | each step, and the steps that move things |
//! | `fold.rs`, `expressions.rs`, `arithmetic.rs`, `lists.rs` | expressions about one cell |
//! | `planes.rs`, `filters.rs`, `neighbours.rs`, `scans.rs` | sets of cells, and expressions about many |
//! | `cells.rs`, `state.rs` | offsets from a cell, and reading and writing the state |
//! | `hoisting.rs` | expressions that are computed once for each room |

mod actions;
mod arithmetic;
mod cells;
mod choices;
mod entries;
mod expressions;
mod filters;
mod fold;
mod hoisting;
mod lists;
mod lowerer;
mod neighbours;
mod pieces;
mod planes;
mod scans;
mod state;
mod steps;

pub(crate) use entries::Program;
pub(super) use steps::ROUNDS_BETWEEN_CHECKS;

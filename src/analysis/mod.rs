//! Tools for inspecting a run or a rule: replays, stepping by hand, episodes, tables of states, traces, `--explain` and
//! warnings.

pub(crate) mod editing;
pub(crate) mod episode;
mod explain;
mod extras;
mod lint;
mod loose_plan;
mod plan;
mod policy;
mod replay;
mod sample;
mod states;
mod stepper;
mod take;
mod trace;
mod traps;

pub(crate) use explain::explain;
pub(crate) use extras::evaluate;
pub(crate) use lint::warnings;
pub(crate) use replay::replay;
pub(crate) use states::{ListedState, can_list_states, list_loaded_states, list_states};
pub(crate) use stepper::ManualRun;
pub(crate) use trace::{Appearance, Trace, TraceStep, snapshot, trace};

//! Looking into a run or a rule, on the plain interpreter: replays, stepping by hand, traces, `--explain` and warnings.

mod explain;
mod lint;
mod plan;
mod replay;
mod sample;
mod stepper;
mod trace;
mod traps;

pub(crate) use explain::explain;
pub(crate) use lint::warnings;
pub(crate) use replay::replay;
pub(crate) use stepper::Stepper;
pub(crate) use trace::{Appearance, Moment, Trace, trace};

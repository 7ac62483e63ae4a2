//! What a rule means: rules from YAML to their checked form, rooms, boards, and the reference interpreter.

pub(crate) mod board;
pub(crate) mod room;
pub(crate) mod rule;
pub(crate) mod semantics;
pub(crate) mod transitions;

//! What a rule means: the plain interpreter, its state, and the candidates of a `for`.

pub(crate) mod candidates;
pub(crate) mod interpret;
mod kept;
mod loaded;
mod problem;
mod reads;
mod reference;
mod setting;
mod state;
pub(crate) mod world;

pub(crate) use loaded::Loaded;
pub(crate) use problem::Problem;
pub(crate) use reference::Reference;
pub(crate) use setting::{Setting, VarRange};
pub(crate) use state::State;

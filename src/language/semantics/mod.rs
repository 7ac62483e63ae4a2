//! What a rule means: the plain interpreter, its state, and the candidates of a `for`.

pub(crate) mod candidates;
mod choices;
mod contents;
pub(crate) mod draws;
pub(crate) mod interpret;
mod loaded;
mod pieces;
mod problem;
mod query_cache;
mod reads;
mod real_world;
mod reference;
mod rounds;
mod setting;
mod state;
pub(crate) mod world;

pub(crate) use contents::{Agent, Contents, held_number, held_value};
pub(crate) use loaded::LoadedRoom;
pub(crate) use problem::Problem;
pub(crate) use reference::Reference;
pub(crate) use setting::Setting;
pub(crate) use state::State;

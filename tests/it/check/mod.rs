//! Writing a rule: `check`, `rules` and `schema`, the built-in rules' samples, and rules that misbehave.

mod command;
mod mutated;
mod samples;
mod schema;
mod unbounded;

//! Writing a rule: `check` and `rules`, the built-in rules' samples, and rules that misbehave.

mod command;
mod mutated;
mod samples;
mod unbounded;

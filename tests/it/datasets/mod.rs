//! Reading rooms.

mod formats;
mod found;
pub mod numpy;
mod options;
mod properties;
mod remedies;
mod saved;
mod shapes;
mod streaming;
mod yaml;

use crate::support::{Done, Scratch};

/// Runs `four-way` on one file.
fn run(name: &str, content: impl AsRef<[u8]>, options: &[&str]) -> Done {
    run_rule("four-way", name, content, options)
}

fn run_rule(rule: &str, name: &str, content: impl AsRef<[u8]>, options: &[&str]) -> Done {
    Scratch::new().write(name, content).run(&[&["run", rule, name], options].concat())
}

/// Each room as `ID=STEPS`, from a run in which all went well.
#[track_caller]
fn answers(done: &Done) -> String {
    assert_eq!(done.code, 0, "{done:?}");
    done.rows().iter().map(|row| format!("{}={}", row["id"], row["steps"])).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_fails(done: &Done, code: i32, message: &str) {
    assert!(done.code == code && done.stderr.contains(message), "expected {code} and {message:?}: {done:?}");
}

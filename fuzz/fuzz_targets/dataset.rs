//! Any bytes are rooms or an error, in every format. The first byte picks the format.

#![no_main]

use std::sync::LazyLock;

use roomwalk::{Evaluator, Options, Rule};

const EXTENSIONS: [&str; 16] =
    ["csv", "yaml", "json", "jsonl", "txt", "xsb", "scen", "maze", "in", "sheet", "map", "png", "pgm", "bmp", "npy", "npz"];

static RULE: LazyLock<Rule> = LazyLock::new(|| Rule::load("turn-and-advance").unwrap());

/// A new one for each input, since an evaluator reads a map only once.
fn evaluator() -> Evaluator {
    let mut options = Options::default();
    (options.max_memory, options.replay) = (Some(1 << 20), Some("plan".into()));
    Evaluator::new(&RULE, &options).unwrap()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((format, content)) = bytes.split_first() else { return };
    let name = format!("roomwalk-fuzz-{}.{}", std::process::id(), EXTENSIONS[usize::from(*format) % EXTENSIONS.len()]);
    let path = std::env::temp_dir().join(name);
    std::fs::write(&path, content).unwrap();
    let evaluator = evaluator();
    for room in evaluator.read(&path).into_iter().flatten().flatten().take(20) {
        evaluator.evaluate(&room.with("start", "0 0").with("goal", "0 0"));
    }
    std::fs::remove_file(path).unwrap();
});

//! Any bytes are rooms or an error, in every format. The first byte picks the format.

#![no_main]

use std::sync::LazyLock;

use roomwalk::{Evaluator, Options, Rule};

const EXTENSIONS: [&str; 9] = ["csv", "yaml", "json", "jsonl", "txt", "xsb", "scen", "maze", "in"];

static EVALUATOR: LazyLock<Evaluator> = LazyLock::new(|| {
    let mut options = Options::default();
    (options.max_memory, options.replay) = (Some(1 << 20), Some("plan".into()));
    Evaluator::new(&Rule::load("turn-and-advance").unwrap(), &options).unwrap()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((format, content)) = bytes.split_first() else { return };
    let name = format!("roomwalk-fuzz-{}.{}", std::process::id(), EXTENSIONS[usize::from(*format) % EXTENSIONS.len()]);
    let path = std::env::temp_dir().join(name);
    std::fs::write(&path, content).unwrap();
    for room in EVALUATOR.read(&path).into_iter().flatten().flatten().take(20) {
        EVALUATOR.evaluate(&room);
    }
    std::fs::remove_file(path).unwrap();
});

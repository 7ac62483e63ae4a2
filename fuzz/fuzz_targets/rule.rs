//! Any text is a rule or an error, and any rule runs. The files of `rules/` make a good corpus.

#![no_main]

use roomwalk::{Evaluator, Options, Room, Rule};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(rule) = Rule::from_yaml(text) else { return };
    let mut options = Options::default();
    (options.max_steps, options.max_memory) = (Some(200), Some(1 << 20));
    options.timeout = Some(std::time::Duration::from_millis(20));
    let room = Room::new().with("start", "0 0").with("goal", "1 2").with("heading", "east");
    let evaluator = Evaluator::new(&rule, &options).expect("the options fit any rule");
    evaluator.evaluate(&room.clone().with("grid", "..#/1a."));
    evaluator.evaluate(&room.with("rows", "3").with("cols", "9").with("obstacles", "1 1"));
});

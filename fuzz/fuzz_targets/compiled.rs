//! Compiled rules give the same rows as the reference interpreter, faults included.
//!
//! The input is a rule, and its rooms are the grids of its own examples, so the files of `rules/` make a good corpus.

#![no_main]

use roomwalk::{Evaluator, Options, Room, Rule};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(rule) = Rule::from_yaml(text) else { return };
    let mut options = Options::default();
    (options.max_steps, options.max_memory) = (Some(200), Some(1 << 19));
    options.timeout = Some(std::time::Duration::from_millis(100));
    options.columns.extend((text.len() % 2 == 0).then(|| "path".to_owned()));
    let Ok(evaluators) = Evaluator::on_each_kernel(&rule, &options) else { return };
    let lists = text.split("grid: [").skip(1).filter_map(|rest| Some(rest.split_once(']')?.0));
    for grid in lists.take(3).map(|list| list.split('"').skip(1).step_by(2).collect::<Vec<_>>().join("/")) {
        let room = Room::new().with("grid", grid.as_str());
        let rows: Vec<_> = evaluators.iter().map(|evaluator| evaluator.evaluate(&room)).collect();
        // Kernels differ in the time and the memory that they need.
        for row in rows.iter().filter(|row| row.outcome() != "limit" && rows[0].outcome() != "limit") {
            assert_eq!(*row, rows[0], "{grid}");
        }
    }
});

//! What a sweep saves against separate runs, and what a summary adds to a run.

use std::path::Path;

use crate::data;
use crate::measure::{Program, median};

const RULE: &str = "turn-and-advance";
const VARIANTS: usize = 8;
const ROUNDS: usize = 9;

pub fn report(folder: &Path) {
    println!("\n| rooms | a sweep of eight, with its summary ÷ eight runs | one run with a summary ÷ without |");
    println!("|---|--:|--:|");
    for (count, side) in [(30_000, 16), (600, 100)] {
        let dataset = data::write(folder, count, &data::posed(move |dice| data::scatter(side, 20, dice)));
        let run = |options: &[&str]| Program::roomwalk(RULE, &dataset, &[&["-j", "1"], options].concat());
        let summary = folder.join("summary.csv");
        let summary = ["--summary", summary.to_str().unwrap(), "--by", "heading"];
        let values = format!("longest=1..{VARIANTS}");
        let sweep = ["--sweep", &values];
        let separate: Vec<_> = (1..=VARIANTS).map(|longest| run(&["--set", &format!("longest={longest}")])).collect();
        check(&run(&sweep), &separate);

        // Each ratio is of runs next to each other, so that a slow spell of the machine falls on both.
        let round = |_| {
            let apart: f64 = separate.iter().map(Program::seconds).sum();
            let [swept, plain, summed] =
                [&[&sweep[..], &summary].concat()[..], &[], &summary].map(|options| run(options).seconds());
            [swept / apart, summed / plain]
        };
        let rounds: Vec<_> = (0..ROUNDS).map(round).collect();
        let ratios = [0, 1].map(|at| format!("{:.2}", median(rounds.iter().map(|round| round[at]).collect())));
        println!("| {side}×{side} | {} |", ratios.join(" | "));
    }
}

/// The sweep must give each separate run's rows.
fn check(sweep: &Program, separate: &[Program]) {
    sweep.seconds();
    let long = sweep.answers();
    for (variant, alone) in separate.iter().enumerate() {
        alone.seconds();
        let alone = alone.answers();
        assert_eq!(long.len(), alone.len() * separate.len());
        for (ours, theirs) in long.iter().skip(variant).step_by(separate.len()).zip(&alone) {
            assert!(theirs.iter().all(|(name, value)| ours[name] == *value), "{ours:?} is not {theirs:?}");
        }
    }
}

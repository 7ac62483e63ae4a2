//! How many hard puzzles `--any` solves in three seconds each, beside the search for a best path. Every path is replayed.

use std::path::Path;
use std::time::Instant;

use crate::data;
use crate::measure::Program;

pub fn report(folder: &Path) {
    println!("\n| puzzles | rooms | solved with `--any` | seconds in all | solved without |\n|---|--:|--:|--:|--:|");
    let microban = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/real/microban/microban1.xsb");
    let copy = folder.join("microban.xsb");
    match std::fs::copy(microban, &copy) {
        Ok(_) => row("Microban", "sokoban", &copy),
        Err(error) => eprintln!("Microban is left out: {error}"),
    }
    row("random 15-puzzles", "sliding-tiles", &data::write(folder, 20, &data::fifteen_puzzles()));
    row("English peg solitaire", "peg-solitaire", &data::write(folder, 1, &data::english_board()));
}

fn row(title: &str, rule: &str, dataset: &Path) {
    let run = |dataset: &Path, options: &[&str]| {
        let program = Program::roomwalk(rule, dataset, &[&["-j", "1", "--timeout", "3"], options].concat());
        program.command().status().unwrap();
        program.answers()
    };
    let solved_without = run(dataset, &["--where", "goal"]).len();
    let began = Instant::now();
    let found = run(dataset, &["--any", "--with", "path", "--keep", "grid"]);
    let seconds = began.elapsed().as_secs_f64();
    let paths = dataset.with_file_name("paths.csv");
    std::fs::rename(dataset.with_file_name("results.csv"), &paths).unwrap();
    let solved = found.iter().filter(|row| row["outcome"] == "goal").count();
    assert_eq!(run(&paths, &["--replay", "path", "--where", "goal and unused == 0"]).len(), solved);
    println!("| {title} | {} | {solved} | {seconds:.1} | {solved_without} |", found.len());
}

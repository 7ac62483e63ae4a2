//! `--any`, and the columns that count states.

use crate::support::{Scratch, repository};

/// A search for its best path needs far more memory than the tests give it.
const FIFTEEN: &str = "grid\n5 7 2 12/9 1 4 11/13 3 6 14/8 10 15 0\n";

#[test]
fn a_puzzle_that_is_too_large_for_a_best_path_gets_some_path() {
    let scratch = Scratch::new();
    scratch.write("puzzle.csv", FIFTEEN);
    let run = |options: &str| scratch.sh(&format!("roomwalk run sliding-tiles puzzle.csv --max-memory 16M {options}"));
    let best = run("");
    assert!(best.column("outcome") == ["limit"] && best.stderr.contains("--any"), "{best:?}");
    let found = run("--any --with path --keep grid");
    assert!(found.column("outcome") == ["goal"] && found.stderr.contains("may not be the least"), "{found:?}");
    let again = scratch.pipe(&["run", "sliding-tiles", "-", "--replay", "path"], &found.stdout);
    again.assert_column("outcome", &["goal"]);
    assert_eq!(again.column("steps"), found.column("steps"));
}

#[test]
fn english_peg_solitaire_is_solved_with_no_estimate() {
    let board = "grid\n##ooo##/##ooo##/ooooooo/ooo.ooo/ooooooo/##ooo##/##ooo##\n";
    let rule = repository("benches/rules/peg-solitaire.yaml");
    Scratch::new().pipe(&["run", &rule, "-", "--any"], board).assert_column("steps", &["31"]);
}

#[test]
fn unreachable_means_that_every_state_was_tried() {
    let rooms = "grid\n123/456/870\n123/456/708\n";
    let run = |memory| Scratch::new().pipe(&["run", "sliding-tiles", "-", "--any", "--max-memory", memory], rooms);
    run("1G").assert_column("outcome", &["unreachable", "goal"]);
    assert_eq!(run("1M").column("outcome"), ["limit", "goal"]);
}

#[test]
fn the_path_is_the_same_on_any_threads_and_kernel() {
    let scratch = Scratch::new();
    scratch
        .sh("roomwalk generate scatter --rule sokoban --marks '$$..' --size 6x6 --walls 0.1 --count 300 -o levels.csv");
    let run = |options: &str| scratch.sh(&format!("roomwalk run sokoban levels.csv --with path {options}"));
    let found = run("--any -j 1");
    assert!(found.column("outcome").iter().filter(|outcome| *outcome == "goal").count() > 10, "{found:?}");
    assert_eq!(found.column("outcome"), run("").column("outcome"));
    assert_eq!(found.stdout, run("--any -j 3 --kernel interpreted").stdout);
}

#[test]
fn the_other_commands_take_it() {
    let scratch = Scratch::new();
    scratch.write("puzzle.csv", FIFTEEN);
    for (command, expected) in [
        ("show sliding-tiles puzzle.csv", "room 1: goal"),
        ("compare sliding-tiles sliding-tiles --on puzzle.csv", "1,goal"),
        ("find sokoban --marks '$.' --size 4x4 --where goal", ",goal,"),
    ] {
        let done = scratch.sh(&format!("roomwalk {command} --any --max-memory 16M"));
        assert!(done.code == 0 && done.stdout.contains(expected), "{command}: {done:?}");
    }
}

#[test]
fn what_needs_a_best_path_is_refused() {
    for (arguments, cause) in [
        ("sokoban --with best_paths", "`best_paths`"),
        ("sokoban --with best_first", "`best_first`"),
        ("sokoban --where best_paths==1", "`best_paths`"),
        ("sokoban --replay plan", "a replay"),
        ("slippery-lake", "`chance`"),
        ("cycle-on-block", "a walk"),
    ] {
        let done = Scratch::new()
            .write("rooms.csv", "grid,plan\n@$.,r\n")
            .sh(&format!("roomwalk run {arguments} rooms.csv --any"));
        done.assert_refused(&["--any cannot be used", cause]);
    }
}

#[test]
fn states_and_dead_states_are_those_of_the_table_of_states() {
    let (scratch, level) = (Scratch::new(), "grid\n----/-@$-/--.-/----\n");
    let to_goal = scratch.pipe(&["states", "sokoban", "-"], level).column("to_goal");
    let dead = to_goal.iter().filter(|cost| cost.is_empty()).count();
    assert!(dead > 0 && dead < to_goal.len());
    let counts = scratch.pipe(&["run", "sokoban", "-", "--with", "states,dead_states"], level);
    counts.assert_column("states", &[&to_goal.len().to_string()]);
    counts.assert_column("dead_states", &[&dead.to_string()]);
    let shut = scratch.pipe(&["run", "four-way", "-", "--with", "states,dead_states"], "grid\nS.#G\n");
    assert_eq!([shut.column("states"), shut.column("dead_states")], [["2"]; 2]);
    let most = scratch.sh("roomwalk find four-way --size 3x3 --maximize dead_states --with dead_states --tries 3000");
    most.assert_column("dead_states", &["6"]);
}

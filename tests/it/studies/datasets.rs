//! One dataset for rules that know different symbols, and the fields that group its rooms.

use super::study;
use crate::support::Scratch;

#[test]
fn unknown_symbols_join_a_class_however_the_grid_is_written() {
    let scratch = Scratch::new();
    let grids =
        ["S~./a#./..G", "S:.\n;#.\n..G", "S,~,./é,#,./.,.,G", "S ice ./42 # ./. . G", "S~.|a#.|..G", "S:./é#./..G"];
    scratch.write("rooms.csv", grids.iter().fold("grid\n".to_owned(), |rows, grid| rows + &format!("\"{grid}\"\n")));
    for kernel in ["auto", "reference", "general"] {
        let run = |rule, class| scratch.run(&["run", rule, "rooms.csv", "--unknown", class, "--kernel", kernel]);
        run("flood", "floor").assert_column("cells", &["8"; 6]);
        run("four-way", "floor").assert_column("steps", &["4"; 6]);
        run("four-way", "wall").assert_column("outcome", &["unreachable"; 6]);
    }
    scratch.run(&["run", "four-way", "rooms.csv"]).assert_refused(&["`--unknown floor`"]);
    scratch.run(&["run", "four-way", "rooms.csv", "--unknown", "flor"]).assert_refused(&["did you mean `floor`"]);
    assert!(scratch.run(&["show", "four-way", "rooms.csv", "--unknown", "wall"]).stdout.contains("unreachable"));
}

#[test]
fn a_contests_test_has_the_walls_that_unknown_symbols_made() {
    let scratch = Scratch::new();
    scratch.write("rooms.csv", "grid\nS.~/...\n");
    let done = scratch.sh("roomwalk run cycle-on-block rooms.csv --unknown wall --to judge -o tests && cat tests/1.in");
    assert!(done.stdout.starts_with("2 3\n1\n0 2\n"), "{done:?}");
}

#[test]
fn each_rule_keeps_the_symbols_that_it_knows() {
    let scratch = Scratch::new();
    scratch.write("rooms.csv", "grid\nS.A.G\n");
    let done = scratch.sh("roomwalk compare four-way keys-and-doors --on rooms.csv --long --unknown floor");
    done.assert_column("outcome", &["goal", "unreachable"]);
}

#[test]
fn every_format_has_its_file_when_asked() {
    let scratch = Scratch::new();
    scratch.write("a.csv", "grid,note\nSG\n").write("b.yaml", "- grid: SG").write("c.json", r#"[{"grid": "SG"}]"#);
    scratch.write("d.csv", "grid,File\nSG,own\n").write("e.txt", "SG\n").sh("mkdir new; cp a.csv e.txt new");
    let run = |files: &str, keep: &str| scratch.sh(&format!("roomwalk run four-way {files} --keep {keep}"));
    run("a.csv b.yaml c.json d.csv e.txt", "file")
        .assert_column("file", &["a.csv", "b.yaml", "c.json", "own", "e.txt"]);
    run("a.csv e.txt new", "file").assert_column("file", &["a.csv", "e.txt", "new/a.csv", "new/e.txt"]);
    assert!(run("a.csv", "all").stdout.starts_with("id,grid,note,outcome"));
}

#[test]
fn the_share_of_walls_varies() {
    let scratch = study();
    let rooms = scratch.sh("roomwalk generate scatter --count 40 --size 60x60 --vary walls=0..1").rows();
    let shares: Vec<f64> = rooms.iter().map(|room| room["walls"].parse().unwrap()).collect();
    assert!(shares.iter().any(|&share| share < 0.2) && shares.iter().any(|&share| share > 0.8));
    for (room, share) in rooms.iter().zip(shares) {
        assert!((room["grid"].matches('#').count() as f64 / 3600.0 - share).abs() < 0.04, "{share}");
    }
    let generate = |options: &str| scratch.sh(&format!("roomwalk generate {options}"));
    assert_eq!(generate("maze --vary loops=0.5..0.5").column("grid"), generate("maze --loops 0.5").column("grid"));
    generate("scatter --vary walls=10..40").assert_refused(&["share from 0 to 1"]);
    generate("scatter --vary walls=0..1 --walls 0.2").assert_refused(&["leave one out"]);
    generate("maze --vary walls=0..1").assert_refused(&["--loops"]);
    assert!(!scratch.sh("roomwalk run four-way floors/open.csv").stderr.contains("warning"));
}

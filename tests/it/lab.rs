//! `--replay`, `compare`, `generate`, `--watch` and help.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::{Scratch, repository};

fn replay(rule: &str, grid: &str, plans: &[&str]) -> Vec<String> {
    let rooms: String = plans.iter().map(|plan| format!("{grid},\"{}\"\n", plan.replace('"', "\"\""))).collect();
    let done = Scratch::new().pipe(&["run", rule, "-", "--replay", "plan"], format!("grid,plan\n{rooms}"));
    assert_eq!(done.code, 0, "{done:?}");
    done.rows().iter().map(|row| format!("{} {} {}", row["outcome"], row["steps"], row["unused"])).collect()
}

#[test]
fn a_plan_is_read_in_every_spelling() {
    let plans = [
        "step(east) step(south)",
        "STEP(EAST),Step( south )",
        "RD",
        "es",
        "> v",
        "right, down",
        r#"["step(east)", "down"]"#,
    ];
    assert_eq!(replay("four-way", "S./#G", &plans), ["goal 2 0"; 7]);
    let scratch = Scratch::new();
    scratch.write("rule.yaml", "mode: search\nactions: {L: turn left, R: turn right, F: advance 1}\n");
    assert_eq!(
        replay(&scratch.path("rule.yaml").display().to_string(), ">./#G", &["frf", "F R FLL"]),
        ["goal 3 0", "goal 3 2"]
    );
}

#[test]
fn a_plan_ends_in_each_way() {
    assert_eq!(
        replay(
            "turn-and-advance",
            ">.#/..G",
            &["", "go(1) go(1) left", "go(1) hop left", "go(9)", "up", "right go(1) left go(2) left"]
        ),
        ["unfinished 0 0", "illegal 1 2", "unreadable 1 2", "unreadable 0 1", "unreadable 0 1", "goal 4 1"]
    );
    assert_eq!(replay("frozen-lake", "SHG", &["RR"]), ["fail 1 1"]);
}

#[test]
fn compare_puts_rules_side_by_side() {
    let rooms = "id,grid\nnear,>G....\nfar,>....G\nwalled,>.#..G\n";
    let done = Scratch::new().pipe(&["compare", "turn-and-advance", "turn-and-advance:longest=1", "--on", "-"], rooms);
    let expected = "id,a_outcome,a_steps,a_cost,b_outcome,b_steps,b_cost,same\nnear,goal,1,1,goal,1,1,true\n\
        far,goal,2,2,goal,5,5,false\nwalled,unreachable,,,unreachable,,,true\n";
    assert_eq!(done.stdout, expected);
    assert!(done.stderr.contains("b: turn-and-advance:longest=1: 2 goal, 1 unreachable"), "{}", done.stderr);
    assert!(done.stderr.contains("the rules differ on 1 room; most of all `far`"), "{}", done.stderr);
}

#[test]
fn compare_takes_lists_as_params_and_reach_beside_walks() {
    let arguments = ["compare", "cycle-on-block:order=east,south", "flood", "--on", "-"];
    assert_eq!(
        Scratch::new().pipe(&arguments, "grid\nS./..\n").stdout,
        "id,a_outcome,a_steps,a_cost,b_outcome,b_cells,same\n1,stuck,2,2,done,4,false\n"
    );
}

#[test]
fn generated_rooms_never_change() {
    let second = |shape| {
        Scratch::new()
            .run(&["generate", shape, "--count", "2", "--size", "5x7", "--seed", "42"])
            .stdout
            .lines()
            .nth(2)
            .unwrap()
            .to_owned()
    };
    assert_eq!(
        ["scatter", "maze", "cave"].map(second),
        [
            "2,...#..S/......#/.#...G./..#..../.##....,west",
            "2,.#...../G#####./.....#./####S#./.......,west",
            "2,.....S./......./.G...../###..../####...,west"
        ]
    );
}

#[test]
fn a_generated_room_depends_on_neither_count_nor_threads() {
    let generate = |count, threads| Scratch::new().run(&["generate", "cave", "--count", count, "-j", threads]).stdout;
    let fewer = generate("300", "1");
    assert_eq!(fewer.lines().count(), 301);
    assert!(generate("600", "3").starts_with(&fewer));
}

#[test]
fn mazes_and_caves_are_connected_and_a_maze_has_one_way_until_it_has_loops() {
    let scratch = Scratch::new();
    let solve = |options: &[&str]| {
        let rooms = scratch.run(&[&["generate", "--count", "60", "--size", "20x21"], options].concat()).stdout;
        let paths = scratch.pipe(&["run", "four-way", "-", "--with", "best_paths"], rooms).column("best_paths");
        assert!(paths.len() == 60 && !paths.contains(&String::new()), "{options:?}: {paths:?}");
        paths
    };
    assert_eq!(solve(&["maze"]), ["1"; 60]);
    assert!(solve(&["maze", "--loops", "0.5"]).iter().any(|paths| paths != "1"));
    assert!(solve(&["cave"]).iter().all(|paths| paths != "0"));
    assert!(solve(&["scatter", "--walls", "1"]).contains(&"0".to_owned()));
}

#[test]
fn watch_survives_a_broken_rule_and_a_save_by_renaming() {
    let scratch = Scratch::new();
    let rule = |cells| format!("mode: search\nactions:\n  go:\n    for: {{n: 1..{cells}}}\n    do: move east * n\n");
    scratch.write("rule.yaml", rule("1")).write("rooms.csv", "grid\nSG\nS.G\nS..G\n");
    let mut child = scratch
        .command(&["run", "rule.yaml", "rooms.csv", "--watch", "-o", "out.csv"])
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let mut round = || lines.by_ref().take_while(|line| !line.starts_with("watching")).collect::<Vec<_>>().join("\n");
    let first = round();
    scratch.write("rule.yaml", rule("several"));
    let broken = round();
    std::fs::rename(scratch.write("draft", rule("20")).path("draft"), scratch.path("rule.yaml")).unwrap();
    let mended = round();
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(first.contains("3 goal") && broken.contains("nothing is called `several`"), "{first}{broken}");
    assert!(mended.contains("2 rooms changed"), "{mended}");
    assert!(scratch.read("out.csv").ends_with("3,goal,1,1,\n"));
}

#[test]
fn the_example_in_each_commands_help_works() {
    let scratch = Scratch::new();
    scratch.write("datasets/rooms.csv", std::fs::read(repository("datasets/rooms.csv")).unwrap());
    for command in
        ["run", "compare", "states", "find", "show", "judge", "check", "rules", "generate", "schema", "completions"]
    {
        let help = scratch.run(&[command, "--help"]).stdout;
        let example = help.split("Example:").nth(1).unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
        let (input, example) =
            example.strip_prefix("echo ").and_then(|rest| rest.split_once(" | ")).unwrap_or(("", &example));
        let done = scratch.pipe(&example.split(' ').skip(1).take_while(|word| *word != ">").collect::<Vec<_>>(), input);
        assert_eq!(done.code, 0, "{example}: {done:?}");
    }
}

//! Input that has one right reading gets it, and a check that has checked nothing does not pass.

use crate::support::Scratch;

/// Rooms enough to fill the first block of a file, and then one that has more fields.
fn with_late(fields: &str) -> String {
    format!("{}{{\"grid\": \">...G\", {fields}}}\n", "{\"grid\": \">G\"}\n".repeat(20_000))
}

#[test]
fn walks_are_compared_by_where_they_end_and_a_missing_answer_is_not_compared() {
    let scratch = Scratch::new();
    scratch.write("rooms.csv", "grid\n.S.\n");
    let done = scratch.sh("roomwalk compare cycle-on-block cycle-on-block:order=ENWS --on rooms.csv");
    done.assert_column("same", &["false"]);
    assert_ne!(done.column("a_end_col"), done.column("b_end_col"));
    let done = scratch.sh("roomwalk compare cycle-on-block cycle-on-block --on rooms.csv --max-steps 0");
    assert_eq!((done.column("a_outcome"), done.column("same")), (vec!["limit".to_owned()], vec![String::new()]));
}

#[test]
fn an_error_keeps_its_id_and_its_rule() {
    let scratch = Scratch::new();
    scratch.write("levels/rooms.csv", "id,grid\nWorld 1 / Level 2,SaG\nsecond,S?G\n");
    let done = scratch.sh("roomwalk compare four-way keys-and-doors --on levels/rooms.csv --report page.html");
    assert!(done.stderr.contains("(room `World 1 / Level 2`), under a\n"), "{done:?}");
    assert!(done.stderr.contains("(room `second`), under a, b\n"), "{done:?}");
    let page = scratch.read("page.html");
    assert!(page.contains("World 1 / Level 2") && page.contains("rooms.csv:2") && !page.contains("levels/"));
}

#[test]
fn two_letters_are_a_diagonal_where_the_rule_has_diagonal_actions() {
    let scratch = Scratch::new();
    scratch.write("rooms.csv", "grid,plan\nS../.../..G,SE SE\nS../.../..G,2SE\n");
    scratch.sh("roomwalk run octile rooms.csv --replay plan").assert_column("steps", &["2", "2"]);
    assert_eq!(scratch.sh("roomwalk run four-way rooms.csv --replay plan").column("steps")[0], "4");
    scratch.write("rule.yaml", "mode: search\nparams: {ways: [north]}\nactions: {go: {for: {d: ways}, do: jump d}}");
    scratch.sh("roomwalk run rule.yaml rooms.csv --set ways=SE,NE").assert_column("steps", &["2", "2"]);
}

#[test]
fn words_after_the_goal_must_be_readable() {
    let scratch = Scratch::new();
    let room = |plan: &str| format!("S.../..../...G,\"{plan}\"\n");
    let plans = ["RRDRD is wrong, the answer is DDD", "RRDRD UU", "RRDRD."];
    scratch.write("rooms.csv", format!("grid,plan\n{}", plans.map(room).concat()));
    scratch
        .sh("roomwalk run four-way rooms.csv --replay plan")
        .assert_column("outcome", &["unreadable", "goal", "goal"]);
}

#[test]
fn a_symbol_that_is_in_its_class_already_keeps_its_value() {
    let scratch = Scratch::new();
    scratch.write("rooms.csv", "grid\nSbAG\nSbBG\n");
    scratch.sh("roomwalk run keys-and-doors rooms.csv --tile key=b").assert_column("outcome", &["unreachable", "goal"]);
}

#[test]
fn trail_and_from_follow_xy_and_replay() {
    let scratch = Scratch::new();
    scratch.write("rooms.csv", "grid\n.S./##G\n");
    let done = scratch.sh("roomwalk run four-way rooms.csv --xy --with trail,from --keep all | tee out.csv");
    done.assert_column("trail", &["1 0; 2 0; 2 1"]);
    done.assert_column("from", &["1 0"]);
    scratch.sh("roomwalk run four-way out.csv --xy --replay trail").assert_column("outcome", &["goal"]);
}

#[test]
fn all_that_is_kept_gives_the_same_answers_without_the_options() {
    let scratch = Scratch::new();
    scratch.write("rooms.yaml", "- grid: '>.....G'\n- {grid: '>.....G', longest: 1, goal_row: 0, goal_col: 5}\n");
    for options in ["", "--set longest=2", "--goal '0 3'", "--start '0 2' --heading W"] {
        for kept in ["kept.csv", "kept.jsonl"] {
            let first = scratch.sh(&format!("roomwalk run turn-and-advance rooms.yaml {options}"));
            scratch.sh(&format!("roomwalk run turn-and-advance rooms.yaml {options} --keep all -o {kept}"));
            assert_eq!(scratch.run(&["run", "turn-and-advance", kept]).stdout, first.stdout, "{options}");
        }
    }
}

#[test]
fn a_late_field_is_kept_where_the_format_can_and_stops_the_run_where_it_matters() {
    let scratch = Scratch::new();
    scratch.write("late.jsonl", with_late("\"longest\": 1")).write("note.jsonl", with_late("\"note\": 1"));
    scratch.sh("roomwalk run turn-and-advance late.jsonl --keep all -o out.csv").assert_refused(&["`longest`"]);
    assert!(!scratch.path("out.csv").exists());
    assert_eq!(scratch.sh("roomwalk run turn-and-advance note.jsonl --keep all -o out.csv").code, 0);
    scratch.sh("roomwalk run turn-and-advance late.jsonl --keep all -o out.jsonl");
    assert_eq!(scratch.sh("roomwalk run turn-and-advance out.jsonl").column("steps").last().unwrap(), "4");
}

#[test]
fn an_expectation_that_is_not_checked_does_not_pass() {
    let scratch = Scratch::new();
    scratch.write("blank.csv", "grid,best\nSG,\nSG,NA\n").write("late.jsonl", with_late("\"expect_steps\": 2"));
    scratch.sh("roomwalk run four-way blank.csv --expect steps=best -q").assert_refused(&["blank in every room"]);
    scratch.sh("roomwalk run turn-and-advance late.jsonl").assert_refused(&["--expect steps=expect_steps"]);
    assert_eq!(scratch.sh("roomwalk run turn-and-advance late.jsonl --expect steps=expect_steps").code, 0);
    scratch
        .write("typo.csv", "grid,expect_stpes\nSG,7\n")
        .sh("roomwalk run four-way typo.csv")
        .assert_refused(&["`steps`"]);
}

#[test]
fn a_mismatch_fails_although_nobody_reads_of_it() {
    let scratch = Scratch::new();
    scratch.write("tests/1.in", "1 1  0  0 0  1 2 3 4").write("tests/1.out", "7 7");
    scratch.write("rooms.csv", format!("grid,expect_steps\n{}", "SG,7\n".repeat(50_000)));
    for arguments in [&["judge", "cycle-on-block", "tests", "--check"][..], &["run", "four-way", "rooms.csv"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(scratch.command(arguments).stdout(writer).output().unwrap().status.code(), Some(1), "{arguments:?}");
    }
}

#[test]
fn every_command_shows_the_warnings_about_its_rule() {
    let scratch = Scratch::new();
    let rule = "mode: search\nactions: {go: {for: {d: sides}, do: move d}, never: {when: false, do: move east}}
judge: {read: [rows, cols, lines], print: '{steps}'}";
    scratch.write("rule.yaml", rule).write("rooms.csv", "grid\nSG\n").write("1.in", "1 2 SG");
    for command in [
        "check rule.yaml",
        "run rule.yaml rooms.csv -q",
        "compare four-way rule.yaml --on rooms.csv",
        "states rule.yaml rooms.csv",
        "show rule.yaml rooms.csv",
        "judge rule.yaml 1.in",
        "find rule.yaml --tries 10",
        "stress rule.yaml --tries 1 -- true",
        "generate maze --rule rule.yaml",
    ] {
        let done = scratch.sh(&format!("roomwalk {command} 2>&1"));
        assert!(done.stdout.starts_with("warning: the action `never` can never apply"), "{command}: {done:?}");
    }
}

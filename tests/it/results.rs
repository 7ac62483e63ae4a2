//! Result files, the options that shape them, the summary and the exit code.

use crate::support::{Done, Scratch};

const ROOMS: &str = "id,grid,best,note\n007,S.G,2,\"a, b\"\nno,S#G,,\nfar,S#G/...,4.01,x\n";

fn run(rooms: &str, options: &[&str]) -> Done {
    Scratch::new().write("r.csv", rooms).run(&[&["run", "four-way", "r.csv"], options].concat())
}

#[test]
fn four_formats_by_extension_or_by_name() {
    let scratch = Scratch::new();
    scratch.write("r.csv", "id,grid\n007,S.G\nno,S#G\n");
    for (format, expected) in [
        ("csv", "id,outcome,steps,cost,error\n007,goal,2,2,\nno,unreachable,,,\n"),
        ("tsv", "id\toutcome\tsteps\tcost\terror\n007\tgoal\t2\t2\t\nno\tunreachable\t\t\t\n"),
        (
            "jsonl",
            "{\"id\":\"007\",\"outcome\":\"goal\",\"steps\":2,\"cost\":2,\"error\":null}\n\
             {\"id\":\"no\",\"outcome\":\"unreachable\",\"steps\":null,\"cost\":null,\"error\":null}\n",
        ),
        (
            "yaml",
            "- id: \"007\"\n  outcome: goal\n  steps: 2\n  cost: 2\n  error: null\n\
             - id: \"no\"\n  outcome: unreachable\n  steps: null\n  cost: null\n  error: null\n",
        ),
    ] {
        let name = format!("out.{format}");
        let done = scratch.run(&["run", "four-way", "r.csv", "-q", "-o", &name]);
        assert_eq!((done.code, done.stdout + &done.stderr, &*scratch.read(&name)), (0, String::new(), expected));
        assert_eq!(scratch.run(&["run", "four-way", "r.csv", "--to", format]).stdout, expected);
    }
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 5, "no partial file or journal is left");
}

#[test]
fn columns_come_in_a_fixed_order() {
    let done = run(
        "id,grid,steps,Note\n1,SG,1,x\n",
        &["--keep", "Note,steps", "--with", "best_paths,path", "--expect", "steps=steps"],
    );
    assert_eq!(done.stdout.lines().next(), Some("id,Note,in_steps,outcome,steps,cost,best_paths,path,matches,error"));
    assert_eq!(done.column("Note"), ["x"]);
}

#[test]
fn results_with_all_fields_kept_are_a_dataset_again() {
    let scratch = Scratch::new();
    scratch.write("r.csv", ROOMS);
    for name in ["o.csv", "o.tsv", "o.jsonl", "o.yaml"] {
        scratch.run(&["run", "four-way", "r.csv", "--keep", "all", "-o", name]);
        let again = scratch.run(&["run", "four-way", name, "--keep", "note", "--expect", "steps=steps"]);
        assert_eq!(again.column("id"), ["007", "no", "far"]);
        assert_eq!(again.column("note"), ["a, b", "", "x"]);
        assert_eq!(again.column("matches"), ["true", "", "true"]);
    }
}

#[test]
fn expectations_match_within_the_tolerance() {
    let exact = run(ROOMS, &["--expect", "cost=best"]);
    assert_eq!(exact.column("matches"), ["true", "", "false"]);
    assert!(exact.code == 1 && exact.stderr.contains("room `far`: cost: expected `4.01`, found `4`"), "{exact:?}");
    assert_eq!(run(ROOMS, &["--expect", "cost=best", "--tolerance", "0.009"]).code, 1);
    assert_eq!(run(ROOMS, &["--expect", "cost=best", "--tolerance", "0.01"]).code, 0);
    assert_eq!(run("grid,expect_outcome\nSG,Goal\nS#G,goal\n", &[]).column("matches"), ["true", "false"]);
}

#[test]
fn where_picks_rows_and_an_empty_column_fails() {
    for (condition, ids) in [
        ("goal and steps >= 3", &["far"][..]),
        ("unreachable", &["no"]),
        ("steps != 2", &["far"]),
        ("best_paths == 1", &["007", "far"]),
    ] {
        assert_eq!(run(ROOMS, &["--where", condition]).column("id"), ids, "{condition}");
    }
    assert_eq!(run(ROOMS, &["--where", "steps > 9", "--to", "yaml"]).stdout, "[]\n");
}

#[test]
fn text_that_a_spreadsheet_would_run_stays_text() {
    let rooms = "id,grid\n=1+1,SG\n@a,SG\n-5,SG\n-a,SG\n'+b,SG\n";
    assert_eq!(run(rooms, &[]).column("id"), ["'=1+1", "'@a", "-5", "'-a", "'+b"]);
    assert_eq!(run(rooms, &["--raw-text"]).column("id"), ["=1+1", "@a", "-5", "-a", "'+b"]);
    assert!(run(rooms, &["--to", "jsonl"]).stdout.contains("\"id\":\"+b\""));
    let listed = "{\"grid\": \"SG\", \"=x\": -2}";
    let done = Scratch::new().write("r.json", listed).run(&["run", "four-way", "r.json", "--keep", "all"]);
    assert_eq!(done.column("'=x"), ["-2"]);
}

#[test]
fn equal_errors_are_one_line_of_the_summary() {
    let done = run(&format!("grid\n{}S.\n", "S?G\nS.!G\n".repeat(5000)), &[]);
    assert_eq!((done.code, done.rows().len(), done.stderr.lines().count()), (1, 10_001, 5), "{}", done.stderr);
    assert!(done.stderr.contains("10,000 × r.csv:2: the symbol `?`") && done.stderr.contains("1 × r.csv:10002: "));
}

#[test]
fn a_rooms_text_cannot_steer_the_terminal() {
    let done = run("id,grid\n\x1b[2J,S\x1bG\n", &[]);
    assert!(done.code == 1 && !done.stderr.contains('\x1b'), "{done:?}");
}

#[test]
fn a_limit_is_exit_code_one_and_a_bad_option_two() {
    let scratch = Scratch::new();
    scratch.write("r.csv", "grid,heading\nS....,east\n");
    let done = scratch.run(&["run", "guard-patrol", "r.csv", "--max-steps", "2"]);
    assert_eq!((done.code, done.column("outcome")), (1, vec!["limit".to_owned()]));
    for (options, message) in [
        (["--keep", "notes"], "did you mean `note`"),
        (["--expect", "step=best"], "did you mean `steps`"),
        (["--where", "stps > 1"], "steps"),
        (["--with", "pth"], "path"),
        (["-o", "out.xlsx"], "--to"),
        (["-o", "missing/out.csv"], "missing/out.csv"),
    ] {
        let done = run(ROOMS, &options);
        assert!(done.code == 2 && done.stdout.is_empty() && done.stderr.contains(message), "{done:?}");
    }
}

#[test]
fn compare_has_columns_for_each_rule() {
    let scratch = Scratch::new();
    let done = scratch.write("r.csv", "grid\nS.G\nS#G\n").run(&["compare", "four-way", "break-walls", "--on", "r.csv"]);
    let header = "id,a_outcome,a_steps,a_cost,b_outcome,b_steps,b_cost,same";
    assert_eq!(done.stdout, format!("{header}\n1,goal,2,2,goal,2,2,true\n2,unreachable,,,goal,2,2,false\n"));
}

//! Plans in every spelling, and their grades.

use crate::support::{Row, Scratch};

const STEPS: &str = "mode: search\ndirections: {1: east, 2: west, 3: south, 4: north}\nactions: {step: {for: {d: sides}, do: move d}}\n";

fn replayed(rule: &str, grid: &str, plans: &[&str], options: &[&str]) -> Vec<Row> {
    let rooms = plans.iter().map(|plan| serde_json::json!({"grid": grid, "plan": plan}).to_string() + "\n");
    let scratch = Scratch::new();
    scratch.write("rooms.jsonl", rooms.collect::<String>()).write("steps.yaml", STEPS);
    let done = scratch.run(&[&["run", rule, "rooms.jsonl", "--replay", "plan"], options].concat());
    assert_eq!(done.rows().len(), plans.len(), "{done:?}");
    done.rows()
}

fn columns(row: &Row, names: &str) -> String {
    names.split(' ').map(|name| &*row[name]).collect::<Vec<_>>().join("|")
}

#[test]
fn every_spelling_of_one_plan_is_that_plan() {
    let plans = [
        "RRD",
        "right, right, down.",
        "R; R; D;",
        "R -> R -> D",
        "right->right->down",
        "Right → Right → Down",
        "1. right\n2. right\n3. down",
        "1) R 2) R 3) D.",
        "1. **Right**.\n2. **Right**.\n3. **Down**.",
        "- right\n- right\n- down",
        "→→↓",
        "→, →, ↓",
        "➡️➡️⬇️",
        "2→ ↓",
        "**RRD**",
        "**RRD**.",
        "`R R D`",
        "2RD",
        "2r1d",
        "R2 D1",
        "R2D1",
        "R2, D",
        "right2 down1",
        "Right. Right. Down.",
        "R-R-D",
        "“RRD”",
        "```json\n[\"right\", \"right\", \"down\"]\n```",
        "Step 1: right\nStep 2: right\nStep 3: down",
        "Right x2, Down",
        "step(right) step(E) step(down)",
        "2(r)d",
        "2step(east) step(south)",
        "step(east); step(east); step(south).",
        "(0,0) (0,1) (0,2) (1,2)",
        "(0, 0) -> (0, 1) -> (0, 2) -> (1, 2).",
        "[(0, 0), (0, 1), (0, 2), (1, 2)]",
        "[[0, 0], [0, 1], [0, 2], [1, 2]]",
        "0 0; 0 1; 0 2; 1 2",
    ];
    let numbers = ["1 1 3", "113", "1, 1, 3.", "[1.0, 1.0, 3.0]", "1 -> 1 -> 3", "1. 1\n2. 1\n3. 3"];
    for (rule, plans) in [
        ("four-way", [&plans[..], &["(0,1) (0,2) (1,2)", "right 2, down 1", "2 right, 1 down"]].concat()),
        ("steps.yaml", [&plans[..], &numbers].concat()),
    ] {
        for (row, plan) in replayed(rule, "S../..G", &plans, &["--with", "trail"]).iter().zip(plans) {
            assert_eq!(
                columns(row, "outcome unused trail"),
                "goal|0|0 0; 0 1; 0 2; 1 2",
                "{plan:?} under {rule}: {row:?}"
            );
        }
    }
}

#[test]
fn a_number_may_be_a_value_and_a_diagonal_two() {
    let ends = |rule, grid, plans: &[&str]| -> Vec<_> {
        replayed(rule, grid, plans, &[]).iter().map(|row| columns(row, "outcome steps")).collect()
    };
    assert_eq!(ends("turn-and-advance", ">../..G", &["go 2, right, go 1"]), ["goal|3"]);
    assert_eq!(ends("octile", "S.G/...", &["southeast northeast", "↘↗"]), ["goal|2"; 2]);
    assert_eq!(ends("four-way", "S../..G", &["RD 2", "south-east"]), ["unreadable|2", "unreadable|0"]);
}

#[test]
fn run_lengths_are_sokobans() {
    let rows = replayed("four-way", "S.../..../...G", &["r2d2r", "2(rd)r", "r2(dr)", "3R2D"], &[]);
    assert!(rows.iter().all(|row| columns(row, "outcome steps") == "goal|5"), "{rows:?}");
}

#[test]
fn cells_are_counted_as_the_rooms_are() {
    let rows = replayed("four-way", "S./#G", &["(1,1) (2,1) (2,2)"], &["--origin", "1", "--xy", "--with", "trail"]);
    assert_eq!(columns(&rows[0], "outcome trail"), "goal|1 1; 2 1; 2 2");
    let rows = replayed("four-way", "S./#G", &["(0,0) (1,1)"], &[]);
    assert!(rows[0]["outcome"] == "illegal" && rows[0]["error"].contains("no action leads there from row 0, column 0"));
}

#[test]
fn prose_and_what_could_be_taken_two_ways_stay_unreadable() {
    let plans = [
        "go right twice, then down",
        "1 right 2 right 3 down",
        "R*2 D",
        "2R D1",
        "99999999999999999999999R",
        "((((",
        "R?",
    ];
    let rows = replayed("four-way", "S../..G", &plans, &[]);
    assert!(rows.iter().all(|row| row["outcome"] == "unreadable"), "{rows:?}");
    assert!(rows[0]["error"].contains("`step(north) step(east)`") && rows[0]["error"].contains("`RRD`"), "{rows:?}");
    assert!(rows[4]["error"].contains("more than 1,000,000 steps"));
    let rows = replayed("turn-and-advance", ">./.G", &["(0,0) (0,1) (0,1) (1,1)", "(0,0) (0,1) (1,1)", "→↓"], &[]);
    assert!(rows.iter().all(|row| row["outcome"] == "unreadable"), "{rows:?}");
}

#[test]
fn a_plan_that_is_read_plainly_is_read_no_other_way() {
    let rows = replayed("four-way", "S../..G", &["R R D and done.", "R R D .", "U 2R"], &[]);
    let found: Vec<_> = rows.iter().map(|row| columns(row, "outcome steps unused")).collect();
    assert_eq!(found, ["unreadable|3|2", "goal|3|0", "illegal|0|2"]);
}

#[test]
fn grades_say_where_a_plan_went_wrong_and_how_far_it_got() {
    let plans = ["RRD", "R", "RLRRD", "RDR", "R oops", ""];
    let grade = |options: &[&str]| -> Vec<_> {
        let rows = replayed(
            "four-way",
            "S../.#G",
            &plans,
            &[&["--with", "best_cost,remaining,first_mistake"], options].concat(),
        );
        rows.iter().map(|row| columns(row, "outcome cost best_cost remaining first_mistake")).collect()
    };
    let stopping = [
        "goal|3|3|0|",
        "unfinished|1|3|2|",
        "goal|5|3|0|2",
        "illegal|1|3|2|2",
        "unreadable|1|3|2|2",
        "unfinished|0|3|3|",
    ];
    assert_eq!(grade(&[]), stopping);
    assert_eq!(grade(&["--illegal", "stay"])[3..5], ["unfinished|3|3|1|2", stopping[4]]);
}

#[test]
fn time_that_a_plan_wastes_counts_against_a_deadline() {
    let rows =
        replayed("escape-fire", "#####/*.@../#####", &["", "UUUU"], &["--illegal", "stay", "--with", "remaining"]);
    assert_eq!([&rows[0]["remaining"], &rows[1]["remaining"]], ["2", ""]);
}

#[test]
fn a_plan_is_extracted_from_the_last_match() {
    let answers =
        "grid,answer\nS.G,\"Is it <a>left</a>?\nNo: <a>right right</a>. Done.\"\nS.G,I give up.\nS.G,<a></a>\n";
    let run =
        |pattern| Scratch::new().pipe(&["run", "four-way", "-", "--replay", "answer", "--extract", pattern], answers);
    let done = run("<a>(.*?)</a>");
    done.assert_column("outcome", &["goal", "unreadable", "unfinished"]);
    assert!(done.column("error")[1].contains("match"), "{done:?}");
    run("(?:right ?)+").assert_column("outcome", &["goal", "unreadable", "unreadable"]);
    run("<a>(.*").assert_refused(&["--extract"]);
    Scratch::new().pipe(&["run", "four-way", "-", "--extract", "x"], answers).assert_refused(&["--replay"]);
}

//! Rules with chance and rewards, as the commands show them.

use crate::conformance::are_close;
use crate::support::{Done, Scratch, repository};

const LAKE: &str = "SFFF/FHFH/FFFH/HFFG";

fn on(grid: &str, arguments: &[&str]) -> Done {
    Scratch::new().pipe(&[arguments, &["-"]].concat(), format!("id,grid,plan\nr,{grid},RR\n"))
}

fn with_rule(rule: &str, grid: &str, arguments: &[&str]) -> Done {
    let (command, options) = arguments.split_first().unwrap();
    let arguments = [&[*command, "rule.yaml", "-"], options].concat();
    Scratch::new().write("rule.yaml", rule).pipe(&arguments, format!("grid\n{grid}\n"))
}

#[track_caller]
fn assert_close(done: &Done, column: &str, exact: f64) {
    assert!(are_close(&done.column(column)[0], &exact.to_string()), "{column} is not {exact}: {done:?}");
}

#[test]
fn a_room_has_three_columns_and_its_value_on_request() {
    let done = on(LAKE, &["run", "slippery-lake", "--with", "value"]);
    assert_eq!(done.stdout, "id,outcome,success,cost,value,error\nr,maybe,0.823529,,0.542026,\n");
}

#[test]
fn what_describes_one_path_is_refused_with_the_reason() {
    on(LAKE, &["run", "slippery-lake", "--with", "path"]).assert_refused(&["no one path"]);
    on(LAKE, &["run", "slippery-lake", "--replay", "plan"]).assert_refused(&["replayed", "chance"]);
    on(LAKE, &["show", "slippery-lake", "--heat", "cost"]).assert_refused(&["`success`"]);
    on("SG", &["run", "flood", "--with", "value"]).assert_refused(&["value"]);
    on("@.*", &["run", "escape-fire", "--with", "value"]).assert_refused(&["`deadline`"]);
}

#[test]
fn a_reward_that_can_be_taken_for_ever_needs_a_discount() {
    let rule = repository("tests/conformance/corners/no-bound.yaml");
    on("S+G", &["run", &rule, "--with", "value"]).assert_refused(&["no bound", "discount"]);
    on("S+G", &["run", &rule]).assert_column("cost", &["2"]);
}

#[test]
fn states_and_edges_share_their_numbers() {
    let states = on("SG/H.", &["states", "slippery-lake", "--with", "state"]);
    let table = "id,row,col,success,to_goal,best,state,error\nr,0,0,1,3,step(north),0,\nr,0,1,1,0,,1,\n";
    assert_eq!(states.stdout, table);
    let edges = on("SG/H.", &["states", "slippery-lake", "--edges", "--where", "action == 'step(east)'"]);
    let rows: Vec<_> = edges.stdout.lines().collect();
    assert_eq!(rows[0], "id,state,action,probability,next,stop,cost,reward,error");
    let results = ["0,,1,0,", "1,,1,1,", ",fail,1,0,"].map(|end| format!("r,0,step(east),0.3333333333333333,{end}"));
    assert_eq!(rows[1..], results);
}

#[test]
fn best_leaves_out_an_action_that_only_waits() {
    let rule = repository("tests/conformance/corners/free-loops.yaml");
    on("S#G", &["states", &rule]).assert_column("best", &["gamble"]);
}

/// Each step either goes on or starts again, so the walk is certain to arrive, after 2^(n + 1) - 2 steps on average.
#[test]
fn a_run_of_astronomical_length_is_solved_to_the_same_precision() {
    let rule = "mode: walk\nactions: {toss: {chance: {heads: 0..1}, do: {if: heads == 1, do: move east, else: jump west * col}}}";
    let done = with_rule(rule, &format!("S{}G", ".".repeat(59)), &["run"]);
    assert_close(&done, "cost", 2f64.powi(61) - 2.0);
    with_rule(rule, &format!("S{}G", ".".repeat(99)), &["run"]).assert_refused(&["2^63"]);
}

/// The walk is drawn to the middle from both sides, so it takes about 9^150 steps to reach either end. The
/// goal is one cell nearer than the other end, which makes it nine times as likely.
#[test]
fn success_is_right_where_iteration_would_never_settle() {
    let toward = "if((dx(d) > 0) == (2 * col < cols), 9, 1)";
    let toss = format!("chance: {{d: [west, east]}}, weight: '{toward}', do: move d");
    let after = "after: {if: col == 0, do: stop fail}";
    let rule = format!("mode: search\nactions: {{toss: {{{toss}}}, wait: {{}}}}\n{after}");
    let grid = format!("{0}.S{0}G", ".".repeat(150));
    assert_close(&with_rule(&rule, &grid, &["run"]), "success", 0.9);
}

/// Nearly all of this lake is almost perfectly safe. Unless its states are merged, the proof needs numbers that are too long
/// for this much memory.
#[test]
fn a_large_and_nearly_safe_lake_needs_no_long_numbers() {
    let rooms = repository("tests/conformance/nearly-safe-lake.txt");
    let done = Scratch::new().run(&["run", "slippery-lake", &rooms, "--max-memory", "28M"]);
    assert_eq!(done.stdout, "id,outcome,success,cost,error\n1,maybe,1,,\n");
}

#[test]
fn the_limits_hold_in_the_draws_and_in_the_solver() {
    let many_draws = "mode: search\nactions: {go: {every: {i: 1..60}, do: {chance: {k: 0..1}, do: pay k}}}";
    with_rule(many_draws, "SG", &["run", "--max-memory", "8M"]).assert_refused(&["limit", "--max-memory"]);
    with_rule(many_draws, "SG", &["run", "--timeout", "0.05"]).assert_refused(&["limit", "--timeout"]);
    let open = format!("S{}G", vec![".".repeat(300); 300].join("/").split_off(1)).replace(".G", "G");
    on(&open, &["run", "random-walk", "--max-memory", "4M"]).assert_refused(&["limit", "--max-memory"]);
    on(&open, &["run", "random-walk", "--timeout", "0.05"]).assert_refused(&["limit", "--timeout"]);
}

#[test]
fn a_picture_has_an_arrow_for_the_best_action_of_each_cell() {
    let shown = on(LAKE, &["show", "slippery-lake"]).stdout;
    assert!(shown.contains("\n↑ ↓ ← H\n") && shown.contains("→ best action"), "{shown}");
    let shaded = on(LAKE, &["show", "slippery-lake", "--heat", "value"]).stdout;
    assert!(shaded.contains("0.54S←") && shaded.contains("value, 0 to 0.862837"), "{shaded}");
    let rule = repository("tests/conformance/ghost.yaml");
    assert!(!on("S.M/..G", &["show", &rule]).stdout.contains("best action"));
}

#[test]
fn the_report_charts_success_and_the_other_commands_use_the_columns() {
    let (scratch, ponds) = (Scratch::new(), repository("datasets/ponds.csv"));
    assert_eq!(scratch.run(&["run", "slippery-lake", &ponds, "--report", "report.html"]).code, 0);
    let report = scratch.read("report.html");
    assert!(report.contains("<h2>Success</h2>") && report.contains("best action") && !report.contains("<h2>Cost"));
    let found = scratch.sh("roomwalk find slippery-lake --size 4x4 --marks SGHH --tries 500 --where maybe");
    found.assert_column("outcome", &["maybe"]);
    scratch.pipe(&["compare", "random-walk", "four-way", "--on", "-"], "grid\nS.G\n").assert_column("a_cost", &["4"]);
}

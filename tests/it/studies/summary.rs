//! The summary table.

use std::collections::BTreeMap;

use super::{SWEEPS, study};
use crate::support::{Row, rows};

type Measure<'a> = &'a dyn Fn(&Row) -> Option<f64>;

/// Works out each figure in the plainest way, from the long rows of one group, and compares it.
fn assert_figures(lines: &[&Row], long: &[&Row], measure: Measure, sign: f64) {
    let rooms: Vec<Vec<_>> =
        long.chunks(lines.len()).map(|room| room.iter().map(|row| measure(row)).collect()).collect();
    let mean = |values: &[f64]| {
        (!values.is_empty()).then(|| (1e6 * values.iter().sum::<f64>() / values.len() as f64).round() / 1e6)
    };
    for (at, line) in lines.iter().enumerate() {
        let own: Vec<_> = long.iter().skip(at).step_by(lines.len()).collect();
        assert!(["rule", "turn_cost", "charge"].iter().all(|name| own[0][*name] == line[*name]));
        let mut values: Vec<_> = rooms.iter().filter_map(|room| room[at]).collect();
        values.sort_by(f64::total_cmp);
        let rank = |percent: usize| values.get((percent * values.len()).div_ceil(100).saturating_sub(1)).copied();
        let shared: Vec<_> =
            rooms.iter().filter(|room| room.iter().all(Option::is_some)).filter_map(|room| room[at]).collect();
        let is_won = |room: &&Vec<Option<f64>>| {
            room[at].is_some_and(|own| room.iter().flatten().all(|other| sign * own <= sign * other))
        };
        let count = |count: usize| Some(count as f64);
        let mut figures = BTreeMap::from([
            ("rooms", count(rooms.len())),
            ("mean", mean(&values)),
            ("median", rank(50)),
            ("p95", rank(95)),
            ("max", rank(100)),
            ("shared", count(shared.len())),
            ("shared_mean", mean(&shared)),
            ("wins", count(rooms.iter().filter(is_won).count())),
        ]);
        for outcome in ["goal", "stuck", "loop", "unreachable", "limit", "error"] {
            figures.insert(outcome, count(own.iter().filter(|row| row["outcome"] == outcome).count()));
        }
        assert_eq!(line.len(), 4 + figures.len(), "{line:?}");
        for (name, figure) in figures {
            assert_eq!(line[name].parse().ok(), figure, "{name} of {line:?}");
        }
    }
}

#[test]
fn the_summary_equals_one_worked_out_from_the_rows() {
    let scratch = study();
    let number = |row: &Row, name: &str| row[name].parse::<f64>().ok();
    let cost_at_goal = |row: &Row| number(row, "cost").filter(|_| row["outcome"] == "goal");
    let gain = |row: &Row| Some(number(row, "steps")? - number(row, "cost")?);
    let measures: [(_, Measure, _); 2] = [("", &cost_at_goal, 1.0), ("--maximize 'steps - cost'", &gain, -1.0)];
    for (option, measure, sign) in measures {
        let options = format!("{SWEEPS} {option} --keep file --by file --summary s.csv");
        let long =
            scratch.sh(&format!("roomwalk compare turns.yaml battery.yaml greedy.yaml --on floors {options}")).rows();
        let summary = rows(&scratch.read("s.csv"));
        assert!(summary.len() == 26 && summary.iter().all(|line| line["shared"] != "0"), "{summary:?}");
        for file in ["maze.jsonl", "open.csv"] {
            let [lines, long] =
                [&summary, &long].map(|rows| rows.iter().filter(|row| row["file"] == file).collect::<Vec<_>>());
            assert_figures(&lines, &long, measure, sign);
        }
    }
}

#[test]
fn it_is_the_same_for_any_threads_form_of_rows_or_condition() {
    let scratch = study();
    let summary = |options: &str| {
        let command = "roomwalk compare turns.yaml battery.yaml --on floors --by file,heading --minimize steps";
        scratch.sh(&format!("{command} {options} -o rows.csv --summary -")).stdout
    };
    let first = summary("-j 1");
    assert!(
        first.starts_with("file,heading,rule,rooms,goal,unreachable,limit,error,mean,") && first.lines().count() == 17
    );
    for options in ["-j 7", "--long", "--long --where false"] {
        assert_eq!(summary(options), first, "{options}");
    }
}

#[test]
#[ignore = "it is slow, so .ci/run runs it"]
fn a_resumed_run_gives_the_same_summary() {
    let scratch = study();
    let run = "roomwalk compare turns.yaml battery.yaml --on many.csv --sweep charge=4..40 --by walls -j 1";
    let done = scratch.sh(&format!(
        r#"roomwalk generate scatter --count 1500 --size 9x9 --vary walls=0.1..0.15 -o many.csv
        {run} -q -o whole.csv --summary whole.jsonl
        {run} -o rows.csv --summary s.jsonl &
        until grep -qs '"rooms_done":[1-9]' rows.csv.journal || ! kill -0 $!; do sleep 0.01; kill -STOP $!; sleep 0.2; kill -CONT $!; done
        kill -KILL $!; wait
        {run} -o rows.csv --summary s.jsonl --resume && cmp whole.csv rows.csv && cmp whole.jsonl s.jsonl"#
    ));
    assert!(done.code == 0 && done.stderr.contains("resumed after"), "{done:?}");
}

#[test]
fn a_rule_that_cannot_end_in_goal_needs_a_measure() {
    let scratch = study();
    let run = |options: &str| scratch.sh(&format!("roomwalk run flood floors/open.csv -o rows.csv {options}"));
    run("--summary -").assert_refused(&["cannot end in `goal`", "--maximize"]);
    assert!(run("--summary - --maximize cells").stdout.starts_with("rule,rooms,done,limit,error,mean,"));
    assert_eq!(run("--report r.html").code, 0);
}

#[test]
fn groups_are_in_order_and_their_names_stay_text() {
    let scratch = study();
    scratch.write("rooms.csv", "grid,max\nSG,10\nSG,=1+1\nSG,9\nSG,\nS?,9\nSG,\x1b[2J\n");
    let done =
        scratch.sh("roomwalk run four-way rooms.csv --by max --minimize 'if(goal, cost, 99)' -o r.csv --summary -");
    assert_eq!(done.column("in_max"), ["9", "10", "", "\x1b[2J", "'=1+1"]);
    assert_eq!((done.column("error")[0].as_str(), done.column("max")[0].as_str()), ("1", "1"));
    assert!(done.stderr.contains("\\u{1b}[2J") && !done.stderr.contains('\x1b'));
}

#[test]
#[ignore = "it is slow, so .ci/run runs it"]
fn a_summary_keeps_to_the_limit_on_memory() {
    let scratch = study();
    scratch.write("rooms.csv", (0..2000).fold("id,grid\n".to_owned(), |rows, id| rows + &format!("{id},>G\n")));
    let options = "--sweep longest=1..50 --by id --max-memory 16M --where false";
    scratch.sh(&format!("roomwalk run turns.yaml rooms.csv {options}")).assert_refused(&["summary", "--max-memory"]);
}

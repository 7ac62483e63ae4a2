//! Values that change, groups and regions, in each command and under the limits.

use roomwalk::{Evaluator, Options, Room, Rule};

use crate::support::{Done, Scratch};

fn run_on(grid: &str, command: &str) -> Done {
    Scratch::new().write("rooms.csv", format!("grid,plan\n{grid}\n")).sh(&format!("roomwalk {command}"))
}

#[test]
fn the_table_of_states_has_the_values() {
    let done = run_on("12/03,", "states sliding-tiles rooms.csv --where 'cost == 0 or to_goal == 0'");
    done.assert_column("tile", &["0 0=1; 0 1=2; 1 1=3", "0 0=1; 0 1=2; 1 0=3"]);
    let rule =
        "mode: search\ntiles: {trail: ''}\nvalues: {trail: directions}\nactions: {go: [mark trail = east, move east]}";
    let done = Scratch::new().write("trail.yaml", rule).pipe(&["states", "trail.yaml", "-"], "grid\nSG\n");
    done.assert_column("trail", &["", "0 0=east"]);
}

#[test]
fn a_plan_is_replayed_and_graded() {
    let done = run_on("12/03,UDR", "run sliding-tiles rooms.csv --replay plan --with best_cost,first_mistake");
    done.assert_column("outcome", &["goal"]);
    done.assert_column("best_cost", &["1"]);
    done.assert_column("first_mistake", &["1"]);
    run_on("AAB./..B./....,\"slide(1:2,south,1) slide(0:1,east,2)\"", "run rush-hour rooms.csv --replay plan")
        .assert_column("outcome", &["goal"]);
}

#[test]
fn rules_with_values_are_compared_and_searched_for() {
    let done = run_on("**S**,", "compare snake snake --on rooms.csv");
    done.assert_column("a_outcome", &["unreachable"]);
    let done = run_on(
        "",
        "find snake --size 3x3 --marks 'S**' --maximize steps --tries 60 --seed 1 -o found.csv -q && roomwalk run snake found.csv",
    );
    assert!(done.column("steps")[0].parse::<u32>().unwrap() >= 6, "{done:?}");
}

#[test]
fn a_contest_problem_counts_regions() {
    let rule = "mode: walk\nagent: false\nuntil: true\nactions: {wait: []}\nreport: {n: regions(wall)}\n\
        judge: {read: rows cols lines, print: '{n}'}";
    let scratch = Scratch::new();
    let done = scratch.write("count.yaml", rule).pipe(&["judge", "count.yaml"], "2 3 101 010\n1 2 11\n");
    assert_eq!(done.stdout, "3\n1\n", "{done:?}");
    // A program that always prints 1 is wrong on some room.
    let done = scratch.sh("roomwalk stress count.yaml --size 3x3 --marks '' --tries 50 -- echo 1");
    assert_eq!(done.code, 1, "{done:?}");
}

#[test]
fn a_picture_shows_the_present_values() {
    let at = |step: &str| run_on("43,", &format!("show sandpile rooms.csv --at {step}")).stdout;
    for (step, row) in [("0", "4 3"), ("1", "0 4"), ("end", "1 0")] {
        assert!(at(step).lines().any(|line| line.trim() == row), "{}", at(step));
    }
}

#[test]
fn cells_of_one_letter_are_drawn_as_one_body() {
    let shapes = |grid: &str| {
        let svg = run_on(grid, "show rush-hour rooms.csv --at 0 -o room.svg && cat room.svg").stdout;
        let pieces = svg.split("<path class=\"pieces").nth(1).unwrap().split('>').next().unwrap();
        pieces.matches('M').count()
    };
    assert_eq!([shapes("AB.,"), shapes("AA.,"), shapes("AAA,")], [2, 3, 5]);
}

#[test]
fn a_picture_without_an_agent_has_no_reached_cell() {
    let picture = run_on("AAB./..B.,", "show rush-hour rooms.csv").stdout;
    assert!(picture.contains("A A B .") && !picture.contains("reached"), "{picture}");
}

#[test]
fn find_paints_symbols_of_several_characters() {
    let done = run_on("", "find terrain --size 1x3 --paint 1,16 --maximize cost --tries 50");
    done.assert_column("cost", &["32"]);
    run_on("", "find terrain --size 1x3 --paint '1 16' --maximize cost").assert_refused(&["`16`", "commas"]);
}

#[test]
fn a_slip_in_a_step_gets_a_remedy() {
    for (step, remedy) in [
        ("mark gem = 1 at east", "`mark CLASS at OFFSET = VALUE`"),
        ("set gem = gem(here) + 1 if gem", "where COND"),
        ("set gem(east) = 1", "`mark CLASS at OFFSET = VALUE`"),
        ("clear gem = 1", "`clear CLASS at OFFSET`"),
        ("'require region(gem, gem(here)) > 1'", "comes third"),
        ("{every: {p: gem}, do: clear gem at p}", "`all(CONDITION)`"),
        ("{every: {i: 3..1}, do: clear gem}", "these steps never run"),
    ] {
        let rule = format!("mode: search\ntiles: {{gem: 2..4}}\nactions:\n  go: [{step}]\n");
        let done = Scratch::new().write("rule.yaml", rule).run(&["check", "rule.yaml"]);
        assert!(done.stderr.contains(remedy) && done.stderr.contains("rule.yaml:4:"), "{step}: {}", done.stderr);
    }
}

#[test]
fn terrain_takes_decimal_costs() {
    let done = run_on("\"[[1, 0.5, 9], [1.25, 0.125, 2]]\",", "run terrain rooms.csv --with path");
    done.assert_column("cost", &["2.625"]);
    run_on("\"[[1, 1000.5]]\",", "run terrain rooms.csv").assert_refused(&["1000.5"]);
}

#[test]
fn the_library_steps_through_a_rule_with_values() {
    let evaluator = Evaluator::new(&Rule::load("snake").unwrap(), &Options::default()).unwrap();
    let mut stepper = evaluator.stepper(&Room::new().with("grid", "S**.*")).unwrap();
    stepper.take("step(east)").unwrap();
    stepper.take("step(east)").unwrap();
    assert_eq!(stepper.actions().unwrap(), ["step(east)"]);
}

#[test]
fn values_regions_and_every_keep_to_the_limits() {
    let large = format!("S{}", &vec!["1".repeat(600); 600].join("/")[1..]);
    let counting = "values: {h: 0..9000000000000000000}\nuntil: false\nactions: {a: set h = h(here) + 1}";
    let nested = "until: false\nactions: {a: {every: {i: 0..20000}, do: {every: {j: 0..20000}, do: move here}}}";
    for (rule, grid, option, word) in [
        (counting, "S12", "--max-memory=1M", "--max-memory"),
        (counting, &large, "--max-memory=8M", "--max-memory"),
        ("until: regions(h) < 0\nactions: {a: move here}", &large, "--max-memory=1M", "--max-memory"),
        ("until: false\nactions: {a: {every: {i: 0..1000000000000}, do: move here}}", "S1", "-q", "`every`"),
        (nested, "S1", "--timeout=0.05", "--timeout"),
    ] {
        let scratch = Scratch::new();
        scratch.write("rule.yaml", format!("mode: search\ntiles: {{h: 0..9}}\n{rule}"));
        let done = scratch.pipe(&["run", "rule.yaml", "-", option], format!("grid\n{grid}\n"));
        assert_eq!(done.column("outcome"), ["limit"], "{rule}: {done:?}");
        done.assert_refused(&[word]);
    }
}

//! `roomwalk judge`. In the inputs here, ` / ` is a line break.

use crate::support::{Done, Scratch};

const CYCLE_ON_BLOCK: [(&str, &str); 3] = [
    ("3 3 / 1 / 1 0 / 1 1 / 1 2 3 4", "0 0\n"),
    ("5 5 / 3 / 1 2 / 3 3 / 2 4 / 2 2 / 1 2 3 4", "2 3\n"),
    ("3 3 / 2 / 1 0 / 1 2 / 2 2 / 1 2 3 4", "2 0\n"),
];

fn judge(rule: &str, input: &str) -> Done {
    Scratch::new().pipe(&["judge", rule], input.replace(" / ", "\n"))
}

/// With a rule that walks east until it is stuck.
fn judge_with(layout: &str, input: &str) -> Done {
    let rule = format!("mode: walk\nuntil: false\nactions: {{go: move east}}\njudge: {layout}\n");
    Scratch::new().write("rule.yaml", rule).pipe(&["judge", "rule.yaml"], input.replace(" / ", "\n"))
}

#[track_caller]
fn assert_prints(done: Done, answers: &str) {
    assert_eq!((done.code, done.stdout.as_str(), done.stderr.as_str()), (0, answers, ""));
}

#[test]
fn cycle_on_block_goes_on_in_its_order_after_a_move() {
    for (input, answer) in CYCLE_ON_BLOCK {
        assert_prints(judge("cycle-on-block", input), answer);
    }
}

#[test]
fn a_file_may_hold_several_rooms() {
    let rooms = CYCLE_ON_BLOCK.map(|(input, _)| input).join("\n").replace(" / ", "\n");
    let done = Scratch::new().write("rooms.in", rooms).run(&["judge", "cycle-on-block", "rooms.in"]);
    assert_prints(done, "0 0\n2 3\n2 0\n");
}

#[test]
fn the_outcome_chooses_the_template() {
    assert_prints(judge("turn-and-advance", "1 3 / 0 0 0 / 1 1 1 / 1 3 2 / 1 3 / 0 1 0 / 1 1 1 / 1 3 1"), "3\n-1\n");
}

#[test]
fn origin_counts_for_cells_read_and_printed() {
    let layout = |origin| format!("{{read: size lines start, origin: {origin}, print: '{{end_row}} {{end_col}}'}}");
    assert_prints(judge_with(&layout(0), "3 / ..# / ... / ... / 1 1"), "1 2\n");
    assert_prints(judge_with(&layout(1), "3 / .#. / ... / ... / 1 1"), "1 1\n");
}

#[test]
fn doubled_braces_are_braces() {
    assert_prints(
        judge_with("{read: _ rows cols lines, print: '{{{steps}}} {{steps}}'}", "x 1 3 S.."),
        "{2} {steps}\n",
    );
}

#[test]
fn a_bad_room_goes_to_standard_error_and_the_rest_are_answered() {
    let done = judge_with("{read: rows cols lines, print: {else: '{steps}'}}", "1 2 S. / 1 2 S? / 1 3 S..");
    assert_eq!((done.code, done.stdout.as_str()), (1, "1\n2\n"));
    assert!(done.stderr.contains("`?`"), "{}", done.stderr);
}

#[test]
fn text_that_ends_early_is_an_error() {
    let done = judge("cycle-on-block", "3 3 / 1 / 1 0 / 1 1 / 1 2");
    assert_eq!((done.code, done.stdout.as_str()), (1, ""));
    assert!(done.stderr.contains("order"), "{}", done.stderr);
}

#[test]
fn a_rule_with_no_judge_key_is_refused() {
    let done = judge("four-way", "1 1");
    assert_eq!(done.code, 2);
    assert!(done.stderr.contains("no `judge` key"), "{}", done.stderr);
}

#[test]
fn a_layout_that_gives_the_cells_twice_is_refused() {
    for (parts, problem) in [
        ("grid lines", "gives the room's cells a second time"),
        ("lines paragraph", "gives the room's cells a second time"),
        ("grid cells(wall)", "gives the room's cells a second time"),
    ] {
        let done = judge_with(&format!("{{read: rows cols {parts}, print: '{{steps}}'}}"), "");
        assert!(done.code != 0 && done.stderr.contains(problem), "{parts}: {}", done.stderr);
    }
}

#[test]
fn cells_of_different_classes_may_be_listed_beside_obstacles() {
    let rule = "mode: walk\nuntil: false\ntiles: {ice: '~', mud: m}\nactions: {go: move east}\n\
        judge: {read: rows cols cells(ice) cells(mud) obstacles start, print: '{steps}'}";
    let done = Scratch::new().write("rule.yaml", rule).pipe(&["judge", "rule.yaml"], "1 5 1 0 1 1 0 2 1 0 4 0 0");
    assert_eq!((done.code, done.stdout.as_str()), (0, "3\n"));
}

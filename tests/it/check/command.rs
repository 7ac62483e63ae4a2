//! What `check` and `rules` print.

use crate::conformance::built_in_names;
use crate::support::{Done, Scratch, repository};

fn check(rule: &str) -> Done {
    Scratch::new().write("rule.yaml", rule).run(&["check", "rule.yaml"])
}

#[track_caller]
fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

#[track_caller]
fn assert_warns(rule: &str, warnings: &[&str]) {
    let done = check(rule);
    assert_eq!((done.code, done.stderr.matches("warning:").count()), (0, warnings.len()), "{}", done.stderr);
    assert_holds(&done.stderr, warnings);
}

#[test]
fn all_errors_come_in_one_go() {
    let done = check("mode: serch\nblocked: wal\nactions:\n  a: move up\n  b: forward 1\n  c: {when: 3}\n");
    assert_eq!((done.code, done.stderr.matches("error:").count()), (2, 5), "{}", done.stderr);
    assert_holds(
        &done.stderr,
        &["rule.yaml:1:7", "rule.yaml:2:10", "rule.yaml:4:11", "rule.yaml:5:6", "rule.yaml:6:13"],
    );
}

#[test]
fn a_bad_rule_does_not_hide_the_others() {
    let done = Scratch::new().write("a.yaml", "").write("b.yaml", "").run(&["check", "a.yaml", "knight", "b.yaml"]);
    assert_eq!(done.code, 2);
    assert_holds(&done.stderr, &["a.yaml:1", "b.yaml:1"]);
    assert_holds(&done.stdout, &["knight: ok"]);
}

#[test]
fn unused_names_are_warned_of() {
    let rule = "{mode: search, tiles: {ice: '~'}, params: {p: 1}, vars: {v: 0..1}, define: {far: row > 9},
        actions: {go: [let x = 1, move east]}}";
    assert_warns(rule, &["`ice` is unused", "`p` is unused", "`v` is unused", "`far` is unused", "`x` is unused"]);
}

#[test]
fn an_empty_range_is_warned_of() {
    assert_warns(
        "{mode: search, actions: {go: {for: {n: 3..1}, do: advance n}}}",
        &["3..1 is empty", "`go` can never"],
    );
}

#[test]
fn an_action_that_can_never_apply_is_warned_of() {
    assert_warns("{mode: search, actions: {a: move east, b: {when: east is wall, do: move east}}}", &["`b` can never"]);
    assert_warns("{mode: walk, actions: {a: turn left, b: advance 1}}", &["`b` can never"]);
}

#[test]
fn visited_is_warned_of_in_a_search_but_not_in_a_walk() {
    assert_warns("{mode: search, blocked: wall or visited, actions: {go: move east}}", &["states explode"]);
    assert_warns("{mode: walk, blocked: wall or visited, actions: {go: move east}}", &[]);
}

#[test]
fn a_failing_example_shows_expected_against_found() {
    let done = check(
        "mode: search\nactions: {go: move east}\nexamples:
  - {grid: S.G, expect: {steps: 2}}
  - {grid: S..G, expect: {steps: 7}}\n",
    );
    assert_eq!(done.code, 1);
    assert_holds(&done.stdout, &["rule.yaml:5: example 2", "steps: expected `7`, found `3`", "1 of 2 examples"]);
}

#[test]
fn a_bad_room_fails_its_example_unless_it_is_expected() {
    let rule =
        |expect| format!("{{mode: search, actions: {{go: move east}}, examples: [{{grid: 'S?G', expect: {expect}}}]}}");
    let done = check(&rule("{steps: 2}"));
    assert_eq!((done.code, check(&rule("{outcome: error}")).code), (1, 0));
    assert_holds(&done.stdout, &["`?`"]);
}

#[test]
fn explain_shows_the_state_the_moves_and_the_kernel() {
    let done = Scratch::new().run(&["check", "--explain", "turn-and-advance"]);
    assert_holds(&done.stdout, &["state: cell, heading", "go(3): ", "kernel: bitboard BFS", "not the row BFS: "]);
}

#[test]
fn explain_names_the_row_kernel() {
    let done = Scratch::new().run(&["check", "--explain", "four-way"]);
    assert_holds(&done.stdout, &["kernel: row BFS", "kernel with path: bitboard BFS"]);
}

#[test]
fn built_in_rules_have_no_warnings() {
    for name in built_in_names() {
        let done = Scratch::new().run(&["check", &name]);
        assert_eq!((done.code, done.stderr.as_str()), (0, ""), "{name}");
    }
}

#[test]
fn rules_lists_and_prints_exactly_the_files_of_its_folder() {
    let scratch = Scratch::new();
    let listing = scratch.run(&["rules"]).stdout;
    let listed: Vec<_> = listing.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(listed, built_in_names());
    for name in listed {
        let file = std::fs::read_to_string(repository(&format!("rules/{name}.yaml"))).unwrap();
        assert_eq!(scratch.run(&["rules", name]).stdout, file);
    }
}

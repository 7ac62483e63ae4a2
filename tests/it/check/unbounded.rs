//! Short rules that ask for endless work end with an error or `limit`, in little memory.

use crate::docs::bash;
use crate::support::{Done, Scratch};

fn run_in_512_mib(rule: &str, options: &str) -> Done {
    let scratch = Scratch::new();
    scratch.write("rule.yaml", rule).write("room.txt", "S..G\n");
    bash(&scratch, &format!("ulimit -v 524288; roomwalk run rule.yaml room.txt -q -j 1 {options}"))
}

#[track_caller]
fn assert_limit(rule: &str, options: &str, cause: &str) {
    for kernel in ["auto", "reference"] {
        let done = run_in_512_mib(rule, &format!("--kernel {kernel} {options}"));
        assert_eq!(done.code, 1, "{kernel}: {}", done.stdout);
        assert_eq!(done.column("outcome"), ["limit"], "{kernel}");
        assert!(done.column("error")[0].contains(cause), "{kernel}: {}", done.stdout);
    }
}

#[test]
fn doubling_defines_are_refused() {
    let defines: String = (1..60).map(|level| format!(", d{level}: d{0} + d{0}", level - 1)).collect();
    let rule = format!("{{mode: search, define: {{d0: row{defines}}}, blocked: d59 > 0, actions: {{go: move east}}}}");
    let done = run_in_512_mib(&rule, "");
    assert!(done.code == 2 && done.stdout.contains("100,000 terms"), "{done:?}");
}

#[test]
fn a_huge_move_under_wrap_is_a_limit() {
    assert_limit("{mode: search, wrap: true, actions: {go: move east * 1000000000000}}", "", "2^28");
}

#[test]
fn a_huge_for_range_is_a_limit() {
    assert_limit("{mode: search, actions: {go: {for: {n: 0..1000000000000}, when: n < 0}}}", "", "2^28");
}

#[test]
fn huge_for_ranges_within_each_other_heed_the_timeout() {
    let rule = "{mode: search, actions: {go: {for: {a: 0..99999, b: 0..99999}, when: a + b < 0}}}";
    assert_limit(rule, "--timeout 0.05", "timeout");
}

#[test]
fn a_while_over_a_huge_var_heeds_the_timeout() {
    let rule = "{mode: search, vars: {n: 0..1000000000000},
        actions: {go: [{while: n < 1000000000000, do: set n = n + 1}]}}";
    assert_limit(rule, "--timeout 0.05", "timeout");
}

/// A long rule is allowed fewer rounds, so this one meets the limit on work without taking 2^28 of them.
#[test]
fn a_while_over_a_huge_var_is_a_limit_with_no_timeout() {
    let padding = vec!["require row >= 0"; 10_000].join(", ");
    let rule = format!(
        "{{mode: search, vars: {{n: 0..1000000000000}},
        actions: {{go: [{{while: n < 1000000000000, do: set n = n + 1}}, {padding}]}}}}"
    );
    assert_limit(&rule, "", "`while` rounds");
}

#[test]
fn endless_states_are_a_limit_of_memory() {
    let rule = "{mode: search, vars: {n: 0..1000000000000}, actions: {go: set n = n + 1}}";
    assert_limit(rule, "--max-memory 4M", "memory");
}

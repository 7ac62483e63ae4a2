//! Easy slips in rooms, rules and options, which must give the right answer or a word of warning.

use crate::support::Scratch;

const STEP: &str = "mode: search\nactions:\n  step: {for: {d: sides}, do: move d}\n";

#[test]
fn spaces_beside_a_row_separator_are_not_cells() {
    let done = Scratch::new().pipe(&["run", "four-way", "-"], "grid\nS#G / ..#\nS.. / ..G\nS../ .#./ ..G\nS# / #G\n");
    assert_eq!(done.column("steps"), ["", "3", "4", ""]);
    assert_eq!(done.code, 0);
}

#[test]
fn a_start_field_on_a_mark_keeps_its_heading() {
    let done = Scratch::new().pipe(&["run", "costly-turns", "-"], "grid,start\nG.<,0 2\nG<.,0 2\n");
    assert_eq!(done.column("cost"), ["2", "2002"]);
}

#[test]
fn a_missing_item_of_a_defined_list_leaves_out_only_itself() {
    let scratch = Scratch::new();
    let rule = "mode: search\ntiles: {key: k}\ndefine: {ends: [find(key), find(goal)]}\nactions: {hop: {for: {to: ends}, do: jump to}}";
    assert_eq!(
        scratch.write("rule.yaml", rule).pipe(&["run", "rule.yaml", "-"], "grid\nS##G\n").column("steps"),
        ["1"]
    );
}

#[test]
fn a_total_cost_that_overflows_is_an_error_on_every_kernel() {
    let scratch = Scratch::new();
    scratch.write("rule.yaml", "mode: search\nactions: {go: {cost: 9223372036854775807, do: move east}}");
    for kernel in ["auto", "reference"] {
        let done = scratch.pipe(&["run", "rule.yaml", "-", "--kernel", kernel], "grid\nSG\nS..........G\n");
        assert_eq!(done.column("cost"), ["9223372036854775807", ""]);
    }
}

#[test]
fn check_warns_of_what_looks_meant_otherwise() {
    let scratch = Scratch::new();
    for (slip, warning) in [
        ("  after: [pay 3]\n", "an action called `after`"),
        ("tiles:\n  lava: L, M\nblocked: wall or lava\n", "the comma and the space too"),
        ("examples: [{grid: S.G, steps: 3}]\n", "checks nothing"),
        ("examples: [{grid: S.G, params: {tank: 1}, expect: {steps: 2}}]\n", "give each param as a field"),
    ] {
        let done = scratch.write("rule.yaml", format!("{STEP}{slip}")).run(&["check", "rule.yaml"]);
        assert!(done.code == 0 && done.stderr.contains(warning), "{done:?}");
    }
}

#[test]
fn neither_a_partial_file_nor_a_report_replaces_an_input() {
    let scratch = Scratch::new();
    scratch.write("out.csv.partial", "grid\nSG\n").write("rooms.csv", "map\nmap.txt\n").write("map.txt", "SG\n..\n");
    assert_eq!(scratch.run(&["run", "four-way", "out.csv.partial", "--format", "csv", "-o", "out.csv"]).code, 2);
    assert_eq!(scratch.run(&["run", "four-way", "rooms.csv", "--report", "map.txt"]).code, 2);
    assert_eq!([scratch.read("out.csv.partial"), scratch.read("map.txt")], ["grid\nSG\n", "SG\n..\n"]);
}

//! Pieces, scans, deadlines and reports, beyond the conformance cases.

use crate::support::{Done, Scratch};

fn run(rule: &str, rooms: &str, options: &[&str]) -> Done {
    Scratch::new()
        .write("rule.yaml", rule)
        .write("a.csv", rooms)
        .run(&[&["run", "rule.yaml", "a.csv"], options].concat())
}

fn check(rule: &str) -> Done {
    Scratch::new().write("rule.yaml", rule).run(&["check", "rule.yaml"])
}

#[test]
fn a_huge_block_and_endless_scans_end_in_limit() {
    let huge = "mode: search\ntiles: {a: a}\nactions: {go: ['require len(block(here, southeast * 2000000000)) > 0', move east]}";
    let busy = "mode: search\ntiles: {a: a}\nvars: {t: 0..1000000000000}\n\
        actions: {go: {while: true, do: {each: a, do: ['require count(a) > 0', set t = t + 1]}}}";
    let room = format!("grid\nS{}G\n", "a".repeat(20_000));
    for rule in [huge, busy] {
        assert_eq!(run(rule, &room, &[]).column("outcome"), ["limit"], "{rule}");
    }
}

#[test]
fn a_distance_asked_of_every_cell_is_worked_out_once_on_any_kernel() {
    let rule = "mode: search\ndeadline: distance(start, not wall)\nactions: {go: {for: {d: sides}, do: move d}}\n\
        report: {region: 'count(not wall and distance(agent, not wall) < far)'}";
    for kernel in ["auto", "reference"] {
        let done = run(rule, "rows,cols,start,goal\n200,200,0 0,199 199\n", &["--kernel", kernel]);
        assert_eq!([done.column("steps"), done.column("region")], [["398"], ["40000"]]);
    }
}

#[test]
fn a_replay_keeps_the_deadline_and_gives_reports_only_on_request() {
    let rule = "mode: search\ndeadline: 3\nactions: {go: {for: {d: sides}, do: move d}}\nreport: {x: col, n: count(on_best_path)}";
    let rooms = "grid,plan\nS.G,RR\nS.G,RLRR\n";
    let plain = run(rule, rooms, &["--replay", "plan"]);
    assert_eq!(plain.column("outcome"), ["goal", "illegal"]);
    assert!(plain.column("error")[1].contains("deadline") && !plain.rows()[0].contains_key("x"));
    assert_eq!(run(rule, rooms, &["--replay", "plan", "--with", "x"]).column("x"), ["2", "1"]);
    assert_eq!(run(rule, rooms, &["--replay", "plan", "--with", "n"]).code, 2);
}

#[test]
fn a_rules_own_words_for_directions_win_in_any_letter_case() {
    let rule = "mode: search\ndirections: {D: east, bas: south}\nactions: {go: {for: {d: sides}, do: move d}}";
    assert_eq!(run(rule, "grid,plan\nS../..G,dd BAS\n", &["--replay", "plan"]).column("outcome"), ["goal"]);
}

#[test]
fn a_define_does_not_see_a_for_name_that_hides_a_word() {
    let rule =
        "mode: search\ndefine: {next: 'at(east, col)'}\nactions: {go: {for: {at: [east]}, cost: next, do: move at}}";
    assert_eq!(run(rule, "grid\nS.G\n", &[]).column("cost"), ["3"]);
}

#[test]
fn check_warns_of_each_trap() {
    let piece = "tiles: {box: o}\nactions: {go: [move east, {each: box, do: move east}]}";
    for (rule, warning) in [
        (piece, "become one"),
        (&format!("{piece}\nblocked: not floor or box"), "is not `floor`"),
        ("actions: {go: 'require count(distance(agent, not wall) < far) > 3'}", "counts the walls"),
        ("actions: {go: move east * (3/2)}", "rounds down"),
        ("tiles: {box: o}\nblocked: box\nactions: {go: move east}", "does not mention `wall`"),
        ("tiles: {gun: {L0: 1}}\nactions: {go: require gun}", "split into characters"),
        ("actions: {go: move east}\njudge: {read: paragraph, print: '{steps + 1}'}", "print nothing"),
    ] {
        let done = check(&format!("mode: search\n{rule}"));
        assert!(done.code == 0 && done.stderr.contains(warning), "{rule}: {done:?}");
    }
    let careful = "mode: search\nactions: {go: move east}\njudge: {read: paragraph, print: '{if(goal, steps, -1)}'}";
    assert_eq!(check(careful).stderr, "");
}

#[test]
fn a_rule_without_an_agent_refuses_what_needs_one() {
    for rest in [
        "mode: reach",
        "mode: walk\nuntil: arrived",
        "mode: walk\nuntil: ahead is wall",
        "mode: walk\nuntil: count(agent) > 0",
    ] {
        let done = check(&format!("agent: false\nactions: {{wait: {{}}}}\n{rest}"));
        assert!(done.code == 2 && done.stderr.contains("agent: false"), "{rest}: {done:?}");
    }
}

#[test]
fn a_trace_shows_the_pieces_and_no_agent_where_there_is_none() {
    let done = Scratch::new().write("a.csv", "grid\nR.O/###/B..\n").run(&["show", "two-marbles", "a.csv", "--trace"]);
    assert!(done.stdout.contains("cleared red at 0 0") && done.stdout.contains("marked blue at 2 2"), "{done:?}");
    assert!(!done.stdout.contains('@'), "{done:?}");
}

#[test]
fn a_count_of_cases_must_be_exact_and_an_unread_one_is_named() {
    let judge = |rule, text| Scratch::new().pipe(&["judge", rule], text);
    assert_eq!(judge("escape-fire", "1 1 1 @").stdout, "1\n");
    for (text, cause) in [("2 1 1 @", "ends after 1 room"), ("1 1 1 @ 0 0", "goes on after")] {
        let done = judge("escape-fire", text);
        assert!(done.code == 2 && done.stderr.contains(cause), "{done:?}");
    }
    let unread = judge("two-marbles", "2\n1 3\nROB\n1 3\nBOR\n");
    assert!(unread.code == 1 && unread.stderr.contains("head: cases"), "{unread:?}");
}

#[test]
fn judge_checks_a_folder_of_tests() {
    let scratch = Scratch::new();
    scratch.write("t/1.in", "2 3 R.O B##").write("t/1.out", " 1 \r\n").write("t/notes.md", "x");
    assert_eq!(scratch.run(&["judge", "two-marbles", "t", "--check"]).code, 0);
    scratch.write("t/2.in", "2 3 R#O B##").write("t/2.ans", "4");
    assert_eq!(scratch.run(&["judge", "two-marbles", "t"]).stdout, "1\n-1\n");
    let done = scratch.run(&["judge", "two-marbles", "t", "--check"]);
    assert!(done.code == 1 && done.stdout.ends_with("2.in: token 1: expected `4`, found `-1`\n"), "{done:?}");
    assert_eq!(done.stdout.lines().count(), 1);
}

#[test]
fn paragraphs_and_heads_are_the_same_across_blocks_and_line_ends() {
    let rule = "mode: search\nparams: {n: 0}\nactions: {go: {for: {d: sides}, do: move d}}\n\
        judge: {head: n, read: paragraph, print: {goal: '{case + n} {steps}'}}";
    let expected: String = (8..30_008).map(|case| format!("{case} 4\n")).collect();
    for end in ["\n", "\r\n", "\r"] {
        let text = format!("7 \n{}", " S#G\n    \n\n".repeat(30_000)).replace('\n', end);
        assert!(
            Scratch::new().write("rule.yaml", rule).pipe(&["judge", "rule.yaml"], text).stdout == expected,
            "{end:?}"
        );
    }
}

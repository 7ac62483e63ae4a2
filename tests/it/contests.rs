//! `stress` and `run --to judge`.

use crate::docs::file_names;
use crate::support::{Done, Scratch, repository};

fn stress(scratch: &Scratch, rule: &str, options: &[&str], program: &[&str]) -> Done {
    scratch.run(&[&["stress", rule, "-o", "bad.in"], options, &["--"], program].concat())
}

#[cfg(unix)]
#[test]
#[ignore = "it is slow, so .ci/run runs it"]
fn each_wrong_solution_gets_an_input_of_at_most_six_cells_and_the_right_ones_pass() {
    for (rule, script, slips) in [
        ("turn-and-advance", "robot", &["jump", "heading", "four", "about"][..]),
        ("cycle-on-block", "cycle", &["again", "start", "three", "each"]),
    ] {
        let (scratch, script) = (Scratch::new(), repository(&format!("tests/contests/{script}.awk")));
        let right = stress(&scratch, rule, &["--tries", "500"], &["awk", "-f", &script]);
        assert!(right.code == 0 && !scratch.path("bad.in").exists(), "{right:?}");
        for slip in slips {
            let done = stress(&scratch, rule, &[], &["awk", "-v", &format!("slip={slip}"), "-f", &script]);
            assert!(done.code == 1 && done.stdout.starts_with("wrong answer"), "{slip}: {done:?}");
            let input = scratch.read("bad.in");
            let cells: usize = input.split_whitespace().take(2).map(|side| side.parse::<usize>().unwrap()).product();
            let answer = scratch.run(&["judge", rule, "bad.in"]).stdout;
            assert!(
                cells <= 6 && done.stdout.contains(&format!("{input}--- the rule's answer\n{answer}")),
                "{slip}: {done:?}"
            );
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_program_that_crashes_hangs_or_floods_fails_and_nothing_is_left_running() {
    let scratch = Scratch::new();
    for (script, verdict) in [
        ("echo '\x1b[2Joops' >&2; exit 3", "crash, with exit status: 3"),
        ("sleep 1000 & echo $! >> started; wait", "no answer in 0.2 s"),
        ("sleep 1000 & echo $! >> started", "wrong answer at token 1: expected `0`, found the end"),
        ("yes", "too much output"),
    ] {
        let limit = if verdict.starts_with("no answer") { "0.2" } else { "60" };
        let done = stress(&scratch, "cycle-on-block", &["--time-limit", limit], &["sh", "-c", script]);
        assert!(done.code == 1 && done.stdout.starts_with(verdict) && !done.stdout.contains('\x1b'), "{done:?}");
        assert!(done.stdout.len() < 3000);
    }
    for process in scratch.read("started").lines() {
        let state = std::fs::read_to_string(format!("/proc/{process}/stat")).unwrap_or_default();
        assert!(!state.contains("(sleep) S"), "{state}");
    }
}

#[cfg(unix)]
#[test]
fn shrinking_keeps_to_the_size_and_the_condition() {
    let scratch = Scratch::new();
    let done = stress(&scratch, "turn-and-advance", &["--size", "3x4", "--where", "goal"], &["echo", "-1"]);
    assert!(done.code == 1 && scratch.read("bad.in").starts_with("3 4\n"), "{done:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn the_program_is_ended_when_roomwalk_is_told_to_end() {
    let scratch = Scratch::new();
    let program = ["sh", "-c", "echo $$ > starting; mv starting started; exec sleep 1000"];
    let arguments = [&["stress", "cycle-on-block", "-j", "1", "--time-limit", "1000", "--"], &program[..]].concat();
    let mut child = scratch.command(&arguments).spawn().unwrap();
    while !scratch.path("started").exists() {
        assert!(child.try_wait().unwrap().is_none(), "it ended before it was told to");
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    std::process::Command::new("kill").args(["-TERM", &child.id().to_string()]).status().unwrap();
    assert!(std::os::unix::process::ExitStatusExt::signal(&child.wait().unwrap()).is_some());
    assert!(!std::path::Path::new("/proc").join(scratch.read("started").trim()).exists());
}

#[test]
fn a_test_of_nothing_is_no_pass() {
    let scratch = Scratch::new();
    for (rule, options, cause) in [
        ("four-way", &[][..], "no `judge` key"),
        ("cycle-on-block", &[], "cannot run no-such-program"),
        ("cycle-on-block", &["--where", "steps < 0", "--tries", "3"], "never run"),
        ("cycle-on-block", &["--tries", "0"], "never run"),
        ("turn-and-advance", &["--vary", "longest=1..5"], "does not hold `longest`"),
    ] {
        let done = stress(&scratch, rule, options, &["no-such-program"]);
        assert!(done.code == 2 && done.stderr.contains(cause), "{done:?}");
    }
}

/// `stress` refuses a room whose text does not read back, and here roomwalk is the program that reads it too.
#[test]
#[ignore = "it is slow, so .ci/run runs it"]
fn written_judge_text_reads_back_for_every_rule_that_has_the_key() {
    let folders = ["rules", "tests/conformance", "tests/conformance/judge"];
    let files = folders
        .iter()
        .flat_map(|folder| file_names(folder).into_iter().map(move |name| repository(&format!("{folder}/{name}"))));
    let has_key =
        |file: &String| file.ends_with(".yaml") && std::fs::read_to_string(file).unwrap().contains("\njudge:");
    let rules: Vec<_> = files.filter(has_key).collect();
    assert!(rules.len() >= 14);
    for rule in rules {
        let options = ["--tries", "40", "--size", "3..5x3..5", "--time-limit", "60"];
        let done = stress(&Scratch::new(), &rule, &options, &[crate::support::PROGRAM, "judge", &rule]);
        let inputs: u32 = done
            .stderr
            .split("answers all of ")
            .nth(1)
            .and_then(|rest| rest.split(' ').next())
            .and_then(|count| count.parse().ok())
            .unwrap_or(0);
        assert!(done.code == 0 && inputs >= 20, "{rule}: {done:?}");
    }
}

#[test]
fn tests_are_written_as_the_problems_lay_them_out() {
    for (rule, room, input, output) in [
        ("turn-and-advance", "grid,goal_heading\nv.#/..G,E", "2 3\n0 0 1\n0 0 0\n1 1 3\n2 3 1\n", "3\n"),
        ("cycle-on-block", "grid,order\n.#/S.,WESN", "2 2\n1\n0 1\n1 0\n3 4 2 1\n", "1 1\n"),
        ("wide-robot", "grid\nSG./...", "2 3\n0 0 0\n0 0 0\n2 2 1 1 1 2\n", "1\n"),
        ("escape-fire", "grid,start\n...*/..../....,1 1", "1\n4 3\n...*\n.@..\n....\n", "2\n"),
    ] {
        let scratch = Scratch::new();
        let done = scratch.pipe(&["run", rule, "-", "--to", "judge", "-o", "tests"], room);
        assert_eq!(
            (done.code, &*scratch.read("tests/1.in"), &*scratch.read("tests/1.out")),
            (0, input, output),
            "{done:?}"
        );
        assert_eq!(scratch.run(&["judge", rule, "tests", "--check"]).code, 0);
        assert_eq!(scratch.run(&["run", rule, "tests/1.in", "--to", "judge", "-o", "tests"]).code, 2);
        assert_eq!(scratch.run(&["judge", rule, "tests/1.in", "tests/1.out", "--check"]).code, 0);
    }
}

#[test]
fn a_room_that_the_text_cannot_hold_is_no_test() {
    let scratch = Scratch::new();
    let rooms = "grid,goal_heading,longest\n>.G,,\n>.G,E,1\n>GG,E,\n>..G,E,\n>G,E,\n";
    let done =
        scratch.pipe(&["run", "turn-and-advance", "-", "--to", "judge", "-o", "tests", "--where", "steps < 9"], rooms);
    for lost in ["has no `goal_heading`", "its `longest` would change", "its goal would change"] {
        assert!(done.code == 1 && done.stderr.contains(lost), "{done:?}");
    }
    assert!(scratch.path("tests/2.out").exists() && !scratch.path("tests/3.in").exists());
}

#[test]
fn options_that_do_not_fit_a_test_are_refused() {
    let scratch = Scratch::new();
    scratch.write("rooms.csv", "grid,plan\n>.G,Answer: RR\n");
    for (options, refused) in [("--replay plan --extract 'Answer: (.*)'", "--extract"), ("--any", "--any")] {
        let done = scratch.sh(&format!("roomwalk run turn-and-advance rooms.csv --to judge -o tests {options}"));
        done.assert_refused(&[&format!("{refused} does not go with --to judge")]);
        assert!(!scratch.path("tests").exists());
    }
}

//! Nothing that a user has is lost, and no limit has a hole.

use std::fs::{self, File};
use std::io::Read;
use std::process::{Child, Stdio};

use crate::support::Scratch;

fn many_rooms() -> String {
    format!("grid\n{}", format!("S{}G\n", ".".repeat(60)).repeat(400_000))
}

/// A run that has begun, and that waits while nobody reads its rows.
fn stalled(scratch: &Scratch, options: &[&str]) -> Child {
    let mut command = scratch.command(&[&["run", "four-way", "rooms.csv", "-j", "1"], options].concat());
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0; 100]).unwrap();
    child
}

#[test]
fn a_dataset_that_is_cut_short_or_replaced_ends_the_run() {
    let cut_short =
        |scratch: &Scratch| File::options().write(true).open(scratch.path("rooms.csv"))?.set_len(5 + 63 * 1000);
    let replaced = |scratch: &Scratch| {
        fs::rename(scratch.write("new.csv", many_rooms()).path("new.csv"), scratch.path("rooms.csv"))
    };
    for change in [cut_short, replaced] {
        let scratch = Scratch::new();
        let child =
            stalled(scratch.write("rooms.csv", many_rooms()).write("page.html", "old"), &["--report", "page.html"]);
        change(&scratch).unwrap();
        let done = child.wait_with_output().unwrap();
        assert!(String::from_utf8_lossy(&done.stderr).contains("during the run"));
        assert_eq!((done.status.code(), scratch.read("page.html").as_str()), (Some(2), "old"));
    }
}

#[test]
fn an_empty_journal_means_starting_again() {
    let scratch = Scratch::new();
    scratch.write("a.csv", "grid\nS.G\n").write("out.csv.journal", "").write("out.csv.partial", "rubbish");
    assert_eq!(scratch.run(&["run", "four-way", "a.csv", "-o", "out.csv", "--resume"]).code, 0);
    assert_eq!(scratch.read("out.csv"), "id,outcome,steps,cost,error\n1,goal,2,2,\n");
}

#[test]
fn a_dataset_is_not_overwritten_by_way_of_a_standard_stream() {
    let scratch = Scratch::new();
    let path = scratch.write("a.csv", "grid\nS.G\n").path("a.csv");
    let from_input =
        scratch.command(&["run", "four-way", "-", "-o", "a.csv"]).stdin(File::open(&path).unwrap()).output();
    let appending = File::options().append(true).open(&path).unwrap();
    let to_output = scratch.command(&["run", "four-way", "a.csv"]).stdout(appending).output();
    assert_eq!([from_input, to_output].map(|done| done.unwrap().status.code()), [Some(2); 2]);
    assert_eq!(scratch.read("a.csv"), "grid\nS.G\n");
}

#[cfg(unix)]
#[test]
fn a_log_is_added_to_and_a_dangling_link_is_followed() {
    let scratch = Scratch::new();
    scratch.write("a.csv", "grid\nS.G\n").write("log", "before\n");
    let log = File::options().append(true).open(scratch.path("log")).unwrap();
    scratch.command(&["run", "four-way", "a.csv", "-o", "/dev/stdout"]).stdout(log).output().unwrap();
    assert!(scratch.read("log").starts_with("before\nid,"));

    std::os::unix::fs::symlink("real.csv", scratch.path("link.csv")).unwrap();
    scratch.run(&["run", "four-way", "a.csv", "-o", "link.csv"]);
    assert!(scratch.path("link.csv").is_symlink() && scratch.read("real.csv").starts_with("id,"));
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_no_partial_report() {
    let scratch = Scratch::new();
    let mut child = stalled(scratch.write("rooms.csv", many_rooms()), &["--report", "page.html"]);
    assert!(scratch.path("page.html.partial").exists());
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert!(std::os::unix::process::ExitStatusExt::signal(&child.wait().unwrap()).is_some());
    assert!(!scratch.path("page.html.partial").exists());
}

#[test]
fn the_limits_hold_while_a_room_is_read_and_the_next_room_is_answered() {
    let rooms = [
        ("four-way", format!("grid\n{}G\nS.G\n", "S".repeat(2_000_000)), ["--max-memory", "16M"]),
        (
            "four-way",
            format!("rows,cols,obstacles,start,goal\n9,9,{},0 0,0 2\n1,3,,0 0,0 2\n", "5 5;".repeat(2_000_000)),
            ["--max-memory", "16M"],
        ),
        ("roll", format!("grid\nG{}\nS.G\n", "S".repeat(2_000_000)).replace("GS", "G#"), ["--timeout", "0.2"]),
    ];
    for (rule, dataset, limit) in rooms {
        let done = Scratch::new().write("a.csv", dataset).run(&[&["run", rule, "a.csv"], &limit[..]].concat());
        assert_eq!(done.column("outcome"), ["limit", "goal"], "{}", done.stderr);
    }
}

#[test]
#[ignore = "it is slow, so .ci/run runs it"]
fn a_long_plan_and_many_kept_columns_are_no_burden() {
    let scratch = Scratch::new();
    scratch.write("plan.csv", format!("grid,plan\nS.G,{}RR\n", "RL".repeat(500_000)));
    let done = scratch.run(&["run", "four-way", "plan.csv", "--replay", "plan", "--max-memory", "8M"]);
    assert_eq!(done.column("steps"), ["1000002"]);
    let names: String = (0..30_000).map(|column| format!(",c{column}")).collect();
    scratch.write("wide.csv", format!("grid{names}\nS.G{}\n", ",1".repeat(30_000)));
    assert_eq!(scratch.run(&["run", "four-way", "wide.csv", "--keep", "all"]).column("c29999"), ["1"]);
}

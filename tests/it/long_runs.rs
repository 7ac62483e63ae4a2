//! A run that is cut short loses nothing.
#![cfg(unix)]

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::support::{Done, PROGRAM, Scratch};

const RUN: [&str; 11] =
    ["run", "./rule.yaml", "r.csv", "--keep", "note", "--kernel", "reference", "-j", "1", "-o", "out.csv"];
const RULE: &str = "name: step\nmode: search\nactions:\n  step:\n    for: {d: sides}\n    do: move d\n";
const ROOMS: usize = 1000;

/// Many rooms, one of them bad, and the results of an earlier run. The first has a map, so any journal knows of it.
fn prepared() -> Scratch {
    let scratch = Scratch::new();
    let rooms: String = (2..ROOMS).map(|at| format!(",m.txt,0 0,{} 15,note {at:0300}\n", at % 16)).collect();
    scratch
        .write("r.csv", format!("grid,map,start,goal,note\n,m.txt,0 0,0 1,\nS?G,,,,\n{rooms}"))
        .write("m.txt", "................\n".repeat(16));
    scratch.write("rule.yaml", RULE).write("out.csv", "earlier");
    scratch
}

fn signal(child: &Child, name: &str) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap().success());
}

fn rooms_in_journal(scratch: &Scratch) -> Option<u64> {
    let journal = std::fs::read(scratch.path("out.csv.journal")).ok()?;
    serde_json::from_slice::<serde_json::Value>(&journal).unwrap()["rooms_done"].as_u64()
}

/// Sends a signal to a run whose journal shows some rooms done, and returns its exit code.
///
/// The journal is saved by the clock. Holding the process still lets that pass, however fast the rooms are.
fn cut_short(scratch: &Scratch, name: &str) -> Option<i32> {
    let mut child = scratch.command(&RUN).stderr(Stdio::null()).spawn().unwrap();
    while rooms_in_journal(scratch).is_none_or(|rooms| rooms == 0) {
        assert!(child.try_wait().unwrap().is_none(), "the run ended before it could be cut short");
        if rooms_in_journal(scratch).is_some() {
            signal(&child, "STOP");
            std::thread::sleep(Duration::from_millis(550));
            signal(&child, "CONT");
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    signal(&child, name);
    std::os::unix::process::ExitStatusExt::signal(&child.wait().unwrap())
}

fn resume(scratch: &Scratch, more: &[&str]) -> Done {
    scratch.run(&[&RUN[..], &["--resume"], more].concat())
}

#[track_caller]
fn assert_resumes_to_the_same_bytes(scratch: &Scratch) -> Done {
    assert_eq!(scratch.read("out.csv"), "earlier");
    let resumed = resume(scratch, &[]);
    let unbroken = scratch.run(&RUN[..RUN.len() - 2]);
    assert!(scratch.read("out.csv") == unbroken.stdout && unbroken.rows().len() == ROOMS);
    let counts = |done: &Done| (done.code, done.stderr.lines().skip(1).collect::<String>());
    assert_eq!(counts(&resumed), counts(&unbroken));
    assert!(!scratch.path("out.csv.partial").exists() && !scratch.path("out.csv.journal").exists());
    resumed
}

#[test]
fn after_ctrl_c() {
    let scratch = prepared();
    assert_eq!(cut_short(&scratch, "INT"), Some(2));
    assert!(assert_resumes_to_the_same_bytes(&scratch).stderr.contains("resumed after"));
}

#[test]
fn after_a_kill_only_the_same_run_may_resume() {
    let scratch = prepared();
    assert_eq!(cut_short(&scratch, "KILL"), Some(9));
    let journal = scratch.read("out.csv.journal");
    let assert_refused = |done: Done, cause| {
        assert!(done.code == 2 && done.stderr.contains(cause), "{done:?}");
        assert_eq!(scratch.read("out.csv.journal"), journal);
    };
    assert_refused(resume(&scratch, &["--with", "path"]), "an option");
    for (file, old, new, cause) in [
        ("rule.yaml", "sides", "[east]", "the rule has changed"),
        ("r.csv", "S?G", "S.G", "a dataset has changed"),
        ("m.txt", "...", "..#", "a map of the dataset has changed"),
    ] {
        let before = scratch.read(file);
        assert_refused(resume(scratch.write(file, before.replace(old, new)), &[]), cause);
        scratch.write(file, before);
    }
    scratch.write("out.csv.partial", scratch.read("out.csv.partial") + "half a ro");
    assert!(assert_resumes_to_the_same_bytes(&scratch).stderr.contains("resumed after"));
}

#[test]
fn after_a_failed_write() {
    let scratch = prepared();
    let mut capped = Command::new("sh");
    capped.args(["-c", "trap '' XFSZ; ulimit -f 64; exec \"$@\"", "sh", PROGRAM]).args(RUN);
    let failed = capped.current_dir(scratch.path("")).output().unwrap();
    assert_eq!(failed.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&failed.stderr).contains("cannot write out.csv"), "{failed:?}");
    assert_resumes_to_the_same_bytes(&scratch);
}

#[test]
fn the_same_command_goes_on_by_itself_unless_the_partial_file_has_changed() {
    let scratch = prepared();
    cut_short(&scratch, "KILL");
    let (partial, journal) = (scratch.read("out.csv.partial"), scratch.read("out.csv.journal"));
    assert!(scratch.run(&RUN).stderr.contains("resumed after"));
    let whole = scratch.read("out.csv");
    scratch.write("out.csv.partial", partial.replacen("goal", "gaol", 1)).write("out.csv.journal", journal);
    assert!(!resume(&scratch, &[]).stderr.contains("resumed") && scratch.read("out.csv") == whole);
}

#[test]
fn with_no_journal_resume_starts_afresh() {
    assert!(!assert_resumes_to_the_same_bytes(&prepared()).stderr.contains("resumed"));
}

#[test]
fn an_input_is_never_overwritten() {
    let scratch = prepared();
    std::os::unix::fs::symlink("r.csv", scratch.path("link.csv")).unwrap();
    for output in ["r.csv", "./r.csv", "link.csv", "rule.yaml", "m.txt"] {
        let before = scratch.read(output);
        let done = scratch.run(&["run", "./rule.yaml", "r.csv", "--shard", "0/999", "-o", output]);
        assert!(done.code == 2 && done.stderr.contains("not overwritten"), "{done:?}");
        assert!(scratch.read(output) == before);
    }
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let scratch = prepared();
    let mut child = scratch.command(&RUN[..5]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let header = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let ended = child.wait_with_output().unwrap();
    assert_eq!(
        (&*header, ended.status.code(), &ended.stderr[..]),
        ("id,note,outcome,steps,cost,error", Some(0), &[][..])
    );
}

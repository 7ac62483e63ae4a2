//! No output replaces an input, and what is written is whole, and is what its name says.

use std::process::{Command, Stdio};

use crate::support::{PROGRAM, Scratch};

#[test]
fn no_output_is_a_file_that_the_command_reads_or_its_dataset_names() {
    let scratch = Scratch::new();
    let rule = "mode: search\nactions: {go: {for: {d: sides}, do: move d}}";
    let files = [
        ("a.txt", "S.G"),
        ("b.txt", "S..G"),
        ("c.svg", "S...G"),
        ("rooms.csv", "map\na.txt\nb.txt\nc.svg\n"),
        ("bad.csv", "map,start\nb.txt,nowhere\n"),
        ("rule.yaml", rule),
        ("rule.svg", rule),
    ];
    for (name, text) in files {
        scratch.write(name, text);
    }
    for command in [
        "find four-way --from rooms.csv --tries 10 -o a.txt",
        "run four-way rooms.csv --shard 0/3 -o b.txt",
        "run four-way bad.csv -o b.txt",
        "show four-way rooms.csv -o c.svg",
        "show ./rule.svg rooms.csv -o rule.svg",
        "generate maze --rule rule.yaml -o rule.yaml",
        "generate maze --rule rule.yaml >> rule.yaml",
    ] {
        scratch.sh(&format!("roomwalk {command}")).assert_refused(&["is not overwritten"]);
    }
    scratch.sh("roomwalk run four-way --report *.csv").assert_refused(&[".html"]);
    assert!(files.iter().all(|(name, text)| scratch.read(name) == *text));
}

#[test]
fn a_name_in_gz_is_gzip() {
    let scratch = Scratch::new();
    scratch.sh("roomwalk generate maze -o rooms.csv.gz; roomwalk run four-way rooms.csv.gz -o out.jsonl.gz");
    let plain = scratch.sh("roomwalk generate maze | roomwalk run four-way - --to jsonl");
    assert!(plain.code == 0 && scratch.sh("gzip -dc out.jsonl.gz").stdout == plain.stdout);
}

#[test]
#[cfg(unix)]
fn a_full_disk_leaves_no_test_and_a_second_run_is_kept_out() {
    let scratch = Scratch::new();
    scratch.sh("roomwalk generate scatter --count 20 --size 2..40x2..40 --vary goal_heading -o rooms.csv");
    let write = "roomwalk run turn-and-advance rooms.csv --to judge -o tests";
    scratch.sh(&format!("trap '' XFSZ; ulimit -f 1; {write}")).assert_refused(&["cannot write tests/"]);
    assert_eq!(std::fs::read_dir(scratch.path("tests")).unwrap().count(), 0);
    let lock = std::fs::File::create(scratch.path("tests/.lock.partial")).unwrap();
    lock.lock().unwrap();
    scratch.sh(write).assert_refused(&["another run"]);
    lock.unlock().unwrap();
    assert_eq!((scratch.sh(write).code, std::fs::read_dir(scratch.path("tests")).unwrap().count()), (0, 40));
}

#[test]
fn a_closed_pipe_does_not_cost_the_report() {
    let scratch = Scratch::new();
    scratch.write("rooms.csv", format!("grid\n{}", "S.G\n".repeat(50_000)));
    scratch.sh("roomwalk run four-way rooms.csv --report page.html | head -n 1");
    assert!(scratch.read("page.html").contains("50,000 rooms"));
}

#[test]
#[cfg(target_os = "linux")]
fn escape_codes_reach_a_file_but_not_a_terminal() {
    let scratch = Scratch::new();
    scratch.write("rooms.csv", "id,grid,n\x1b[1mote\n\x1b[2J,SG,\u{9b}31m\n");
    for format in ["csv", "jsonl"] {
        let terminal = nix::pty::openpty(None, None).unwrap();
        let arguments = ["run", "four-way", "rooms.csv", "--keep", "all", "--to", format];
        assert!(scratch.command(&arguments).stdout(terminal.slave).stderr(Stdio::null()).status().unwrap().success());
        let mut shown = Vec::new();
        // Reading ends in an error once the other end is closed.
        std::io::Read::read_to_end(&mut std::fs::File::from(terminal.master), &mut shown).ok();
        let shown = String::from_utf8(shown).unwrap();
        assert!(shown.contains("31m") && !shown.contains(['\x1b', '\u{9b}']), "{shown:?}");
    }
    assert_eq!(scratch.run(&["run", "four-way", "rooms.csv"]).column("id"), ["\x1b[2J"]);
}

#[test]
#[cfg(target_os = "linux")]
fn stress_ends_its_program_and_dies_of_any_signal() {
    use std::os::unix::process::ExitStatusExt;
    for (name, number) in [("HUP", 1), ("INT", 2), ("QUIT", 3), ("TERM", 15)] {
        let scratch = Scratch::new();
        let program = "echo $$ > pid.new; mv pid.new pid; exec sleep 600";
        let arguments = ["stress", "cycle-on-block", "-j", "1", "--time-limit", "600", "--", "sh", "-c", program];
        // Under `nohup` the tests ignore a signal, and the program would rightly go on ignoring it.
        let mut command = Command::new("env");
        command.args(["--default-signal", PROGRAM]).args(arguments).current_dir(scratch.path(""));
        let mut child = command.stdin(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        scratch.sh(&format!("until [ -e pid ]; do sleep 0.01; done; kill -{name} {}", child.id()));
        assert_eq!(child.wait().unwrap().signal(), Some(number));
        assert!(!std::path::Path::new("/proc").join(scratch.read("pid").trim()).exists(), "{name}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn stress_does_not_blame_a_program_for_its_child_and_paints_every_meaning() {
    let scratch = Scratch::new();
    let program = "roomwalk judge cycle-on-block; setsid sleep 2 & sleep 0.05";
    assert_eq!(scratch.sh(&format!("roomwalk stress cycle-on-block --tries 5 -- sh -c '{program}'")).code, 0);
    let rule = "mode: search\ntiles: {wet: 'w~', cold: 'c~'}
actions: {go: {for: {d: sides}, when: not (d is wet and d is cold), do: move d}}
judge: {read: [rows, cols, lines], print: {goal: '{steps}', unreachable: '-1'}}";
    scratch.write("rule.yaml", rule);
    let done = scratch.sh("roomwalk stress rule.yaml -- sh -c \"tr '~' . | roomwalk judge rule.yaml\"");
    assert!(done.code == 1 && done.stdout.contains('~'), "{done:?}");
}

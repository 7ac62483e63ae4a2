//! Each stated limit is refused by name, with memory and processor time capped.
#![cfg(target_os = "linux")]

use std::io::Write;
use std::process::Command;

use crate::support::{PROGRAM, Scratch};

/// Runs a shell line in which `run` is `roomwalk run` with 600 MB and 20 seconds of processor time.
#[track_caller]
fn assert_refused(scratch: &Scratch, line: &str, code: i32, name: &str) {
    let script = format!("run() {{ ulimit -v 600000; ulimit -t 20; \"$0\" run -j 1 \"$@\"; }}; {line}");
    let output = Command::new("sh").args(["-c", &script, PROGRAM]).current_dir(scratch.path("")).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(code) && said.contains(name), "{line}: {}: {said}", output.status);
}

#[track_caller]
fn assert_file_refused(file: &str, content: impl AsRef<[u8]>, code: i32, name: &str) {
    assert_refused(Scratch::new().write(file, content), &format!("run turn-and-advance {file}"), code, name);
}

#[test]
fn a_room_of_too_many_cells() {
    for size in ["4000000000,4000000000", "4000000000,1", "8193,8192"] {
        assert_file_refused("r.csv", format!("rows,cols,start,goal,heading\n{size},0 0,0 0,N\n"), 1, "2^26");
    }
    assert_file_refused("r.in", "4000000000 4000000000\n0 0\n", 1, "2^26");
    let scratch = Scratch::new();
    scratch.write("r.csv", "map\nm.map\n").write("m.map", "type octile\nheight 4000000000\nwidth 9\nmap\n");
    assert_refused(&scratch, "run four-way r.csv", 1, "2^26");
    scratch.write("r.txt", format!("{}\n{}", ".".repeat(100_000), ".\n".repeat(100_000)));
    assert_refused(&scratch, "run four-way r.txt --pad .", 1, "2^26");
}

#[test]
fn judge_text_that_promises_more_than_it_has() {
    assert_file_refused("r.in", "8000 8000\n0 0 0\n", 1, "ends after 3 of the 64,000,000 tokens");
    assert_refused(Scratch::new().write("r.in", "3 3\n60000000\n1 1\n"), "run cycle-on-block r.in", 1, "`obstacles`");
}

#[test]
fn an_alias_bomb() {
    let levels: String =
        (1..12).map(|at| format!("a{at}: &a{at} [{}]\n", format!("*a{},", at - 1).repeat(9))).collect();
    assert_file_refused("r.yaml", format!("grid: SG\na0: &a0 x\n{levels}"), 2, "aliases expand past the limit");
    let wide = format!("grid: SG\na: &a {}\nb: [{}]\n", "x".repeat(400_000), "*a,".repeat(100_000));
    assert_file_refused("r.yaml", wide, 2, "aliases expand past the limit");
}

#[test]
fn a_nesting_bomb() {
    // JSON is scanned without recursion, so it needs no limit on depth. It is refused because it holds no grid.
    for (file, opening, code, cause) in [
        ("r.yaml", "[", 2, "64 deep"),
        ("r.yaml", "{a: ", 2, "64 deep"),
        ("r.json", "[", 1, "more than two deep"),
        ("r.json", "{\"a\":", 2, "column by column"),
    ] {
        for depth in [100, 2_000_000] {
            let closing = if opening == "[" { "]" } else { "}" };
            let content = format!("{{\"grid\": {}1{}}}", opening.repeat(depth), closing.repeat(depth));
            assert_file_refused(file, content, code, cause);
        }
    }
    assert_file_refused("r.yaml", "- ".repeat(100_000), 2, "64 deep");
}

#[test]
#[ignore = "it is slow, so .ci/run runs it"]
fn too_many_values_in_one_piece_of_yaml() {
    assert_file_refused("r.yaml", format!("grid: [{}0]\n", "0,".repeat(1 << 21)), 2, "2097152 values");
}

#[test]
fn a_line_with_no_end() {
    for (format, head) in [("csv", "grid\\n"), ("jsonl", ""), ("yaml", "grid: ")] {
        let line = format!("(printf '{head}'; cat /dev/zero) | run four-way - --format {format}");
        assert_refused(&Scratch::new(), &line, 2, "limit of 160 MiB");
    }
}

#[test]
fn a_row_of_countless_fields() {
    assert_file_refused("r.csv", format!("grid\nSG{}x\n", ",".repeat(20_000_000)), 1, "20000001 fields");
}

#[test]
fn a_gzip_bomb() {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(&vec![b'.'; 1 << 20]).unwrap();
    assert_file_refused("r.txt.gz", packer.finish().unwrap().repeat(2000), 2, "limit of 160 MiB");
}

fn assert_rule_refused(rule: &str, code: i32, name: &str) {
    let scratch = Scratch::new();
    scratch.write("r.csv", "grid\nS.G\n").write("rule.yaml", format!("name: big\nmode: search\n{rule}"));
    assert_refused(&scratch, "run rule.yaml r.csv", code, name);
}

#[test]
fn a_rule_too_large_or_too_deep() {
    let action = |when: &str| format!("actions:\n  go:\n    when: {when}\n    do: move east\n");
    assert_rule_refused(&(action("true") + &"# padding\n".repeat(110_000)), 2, "1 MiB");
    assert_rule_refused(&action(&format!("{}true{}", "(".repeat(5000), ")".repeat(5000))), 2, "64");
    let doubling: String = (1..25).map(|at| format!("  d{at}: d{0} + d{0}\n", at - 1)).collect();
    assert_rule_refused(&format!("define:\n  d0: rows\n{doubling}{}", action("d24 > 0")), 2, "100,000");
}

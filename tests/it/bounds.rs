//! Every command and every reader keeps to `--max-memory` and `--timeout` on a large input.
//!
//! Each line of the table runs twice. Under a small `--max-memory` the system gives the process little more than that,
//! so an allocation that nothing counts is a crash. Under a small `--timeout` it must say that the time was up.
#![cfg(target_os = "linux")]

use crate::datasets::numpy::npy;
use crate::support::Scratch;

/// For the program itself, its threads' stacks, and the text of one record.
const ADDRESS_SPACE_KIB: u32 = 160_000;
/// These read no room and no rule of a user's.
const WITHOUT_INPUT: [&str; 4] = ["rules", "schema", "completions", "help"];

/// A command line, and whether it has work enough to pass `--timeout`.
const TABLE: [(&str, bool); 35] = [
    ("run four-way big.csv --format csv", true),
    ("run four-way big.yaml --format yaml", true),
    ("run four-way big.json --format json", true),
    ("run four-way big.json --format jsonl", true),
    ("run four-way big.txt --format text", true),
    ("run sokoban big.sok --format sokoban", true),
    ("run four-way big.sheet --format sheet", true),
    ("run four-way big.scen --format scen", true),
    ("run micromouse big.maze --format micromouse", true),
    ("run four-way big.png --format map --start top-left --goal bottom-right", true),
    ("run four-way big.npy --format numpy --start top-left --goal bottom-right", true),
    ("run turn-and-advance big.in --format judge", true),
    ("run four-way commas.csv", false),
    ("run langtons-ant ant.csv --report page.html", true),
    ("run turn-and-advance big.in --to judge -o tests", true),
    ("run roll starts.csv", true),
    ("run sokoban big.sok --any", true),
    ("run hard.yaml medium.csv --any", true),
    ("run hard.yaml medium.csv --with states", true),
    ("find four-way --sketch big.txt", false),
    ("find four-way --size 1024x1024 --one-per steps --tries 200", true),
    ("compare four-way octile --on big.csv", true),
    ("compare turn-and-advance:longest={1..30} --on medium.csv --heading east --with error,best_paths", true),
    (
        "run turn-and-advance medium.csv --heading east --sweep longest=1..30 --with best_paths --summary summary.csv",
        true,
    ),
    ("states four-way medium.csv --keep all --where 'cost < 0'", true),
    ("show langtons-ant ant.csv -o picture.svg", true),
    ("show four-way big.csv", true),
    ("judge turn-and-advance big.in", true),
    ("check hard.yaml", true),
    ("find four-way --size 1024x1024 --count 200 --tries 200", true),
    ("find four-way --from many.csv --maximize steps --tries 10", false),
    ("stress turn-and-advance --size 1000x1000 --tries 1 -- true", true),
    ("generate scatter --size 8192x8192 --count 1 -o made.csv", true),
    ("generate maze --size 8192x8192 --count 1 -o made.csv", true),
    ("generate cave --size 8192x8192 --count 1 -o made.csv", true),
];

/// An open square from `S` to `G`, as rows.
fn open_rows(side: usize, gap: &str) -> Vec<String> {
    let row = |first: &str, last: &str| format!("{first}{}{gap}{last}", format!("{gap}0").repeat(side - 2));
    (0..side).map(|at| row(if at == 0 { "S" } else { "0" }, if at == side - 1 { "G" } else { "0" })).collect()
}

fn write_inputs(scratch: &Scratch) {
    let (rows, cells) = (open_rows(3000, ""), open_rows(1400, ","));
    scratch.write("big.csv", format!("grid\n{}\n", rows.join("/"))).write("big.txt", rows.join("\n"));
    scratch.write("medium.csv", format!("grid\n{}\n", open_rows(300, "").join("/")));
    scratch.write("big.yaml", format!("grid:\n- [{}]\n", cells.join("]\n- [")));
    scratch.write(
        "big.json",
        format!("{{\"grid\": [[{}]]}}\n", cells.join("],[").replace('S', "\"S\"").replace('G', "\"G\"")),
    );
    scratch.write("big.sheet", open_rows(3000, ",").join("\n"));
    scratch.write("big.sok", format!("8000#\n#@$7995-.#\n{}8000#\n", "#7998-#\n".repeat(8000)));
    let (posts, lane) = (format!("o{}\n", "   o".repeat(1000)), format!("|{}\n", "    ".repeat(999) + "   |"));
    scratch.write("big.maze", format!("{}{posts}", format!("{posts}{lane}").repeat(1000)));
    scratch.write("big.in", format!("2000 2000\n{}1 1 1\n2000 2000 1\n", "0 ".repeat(4_000_000)));
    scratch.write("big.scen", "version 1\n0 big.png 8000 8000 0 0 7999 7999 1\n");
    let mut png = png::Encoder::new(std::fs::File::create(scratch.path("big.png")).unwrap(), 8000, 8000);
    png.set_depth(png::BitDepth::One);
    png.write_header().unwrap().write_image_data(&vec![255; 8_000_000]).unwrap();
    scratch.write("big.npy", npy("|u1", "False", "6000, 6000", &vec![0; 36_000_000]));
    scratch.write("commas.csv", format!("grid{}\nSG\n", ",".repeat(16_000_000)));
    scratch.write("ant.csv", "rows,cols,start,heading,ticks\n1000,1000,500 500,N,900000\n");
    scratch.write("starts.csv", format!("grid\n{}#G\n", "S".repeat(2_000_000)));
    scratch.write("many.csv", format!("grid\n{}", "S......./......../......../.......G\n".repeat(400_000)));
    let hard = "mode: search\nvars: {n: 0..99999999}\nuntil: n == 99999999\nactions: {up: set n = n + 1}";
    scratch.write("hard.yaml", format!("{hard}\nexamples: [{{grid: S, expect: {{outcome: goal}}}}]"));
}

#[test]
#[ignore = "it is slow, so .ci/run runs it"]
fn every_command_and_reader_keeps_to_the_limits() {
    let scratch = Scratch::new();
    write_inputs(&scratch);
    let mut broken = Vec::new();
    for (line, is_slow) in TABLE {
        let (command, rest) = line.split_once(' ').unwrap();
        let threads = if matches!(command, "check" | "show") { "" } else { "-j 1" };
        let run = |guard: &str, limit: &str| {
            scratch.sh(&format!("rm -rf tests; {guard} roomwalk {command} {limit} {threads} {rest} 2>&1 | cut -c -300 | sed -n 1,20p; echo exit ${{PIPESTATUS[0]}}"))
        };
        let said = run(&format!("ulimit -v {ADDRESS_SPACE_KIB}; MALLOC_ARENA_MAX=1"), "--max-memory 16M").stdout;
        if !["exit 0\n", "exit 1\n", "exit 2\n"].iter().any(|end| said.ends_with(end)) || said.contains("Usage") {
            broken.push(format!("{line}, under --max-memory: {said}"));
        }
        if is_slow {
            let said = run("", "--timeout 0.000001").stdout;
            if !said.contains("(--timeout)") {
                broken.push(format!("{line}, under --timeout: {said}"));
            }
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n\n"));
}

#[test]
fn the_table_has_every_command_and_format() {
    let scratch = Scratch::new();
    let help = scratch.run(&["--help"]).stdout;
    let listed = help.split("Commands:\n").nth(1).unwrap().split("\n\n").next().unwrap().lines();
    let commands: Vec<_> =
        listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).filter(|name| !name.is_empty()).collect();
    assert!(commands.len() > 10, "{commands:?}");
    for command in commands.iter().filter(|command| !WITHOUT_INPUT.contains(command)) {
        assert!(TABLE.iter().any(|(line, _)| line.split(' ').next() == Some(command)), "{command} is not in the table");
    }
    let refusal = scratch.run(&["run", "four-way", "-", "--format", "none"]).stderr;
    let formats = refusal.split("possible values: ").nth(1).unwrap().split(']').next().unwrap();
    for format in formats.split(',').map(str::trim) {
        let option = format!("--format {format} ");
        assert!(TABLE.iter().any(|(line, _)| format!("{line} ").contains(&option)), "{format} is not in the table");
    }
}

#[test]
fn the_bare_puzzle_is_drawn_without_solving_it() {
    let scratch = Scratch::new();
    scratch.write("rule.yaml", "mode: search\nactions: {go: {do: [move east, require 1 / (col - col) > 0]}}");
    scratch.write("rooms.csv", "grid\nS.G\n");
    let [whole, bare] = ["", "--at 0"].map(|at| scratch.sh(&format!("roomwalk show rule.yaml rooms.csv {at}")));
    assert!(whole.code == 1 && bare.code == 0 && bare.stdout.starts_with("room 1\n"), "{bare:?}");
}

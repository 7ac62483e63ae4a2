//! Files as other programs write them: each is read rightly, or its real cause is named.

use std::collections::BTreeMap;
use std::io::Cursor;

use crate::support::{Done, Scratch, repository};

#[derive(serde::Deserialize)]
struct Case {
    run: Vec<String>,
    #[serde(default)]
    is_refused: bool,
    #[serde(default)]
    says: Vec<String>,
    #[serde(default)]
    columns: BTreeMap<String, Vec<String>>,
}

#[test]
fn every_sample_input_gives_its_columns_or_its_message() {
    let (scratch, folder) = (Scratch::new(), repository("tests/inputs"));
    for file in std::fs::read_dir(&folder).unwrap().map(Result::unwrap) {
        scratch.write(file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap());
    }
    for case in serde_yaml::from_str::<Vec<Case>>(&scratch.read("cases.yaml")).unwrap() {
        let done = scratch.run(&["run"].into_iter().chain(case.run.iter().map(String::as_str)).collect::<Vec<_>>());
        assert!(case.says.iter().all(|piece| said(&done).contains(piece)), "{:?}: {done:?}", case.run);
        let is_refused = || done.code > 0 && done.column("outcome").iter().all(|outcome| outcome == "error");
        assert!(!case.is_refused || is_refused(), "{:?}: {done:?}", case.run);
        for (name, values) in &case.columns {
            assert_eq!((done.code, &done.column(name)), (0, values), "{:?}: {done:?}", case.run);
        }
    }
}

fn said(done: &Done) -> String {
    format!("{}{}", done.stderr, done.stdout)
}

fn run(rule: &str, name: &str, content: impl AsRef<[u8]>, options: &[&str]) -> Done {
    Scratch::new().write(name, content).run(&[&["run", rule, name], options].concat())
}

const CORNERS: [&str; 4] = ["--start", "top-left", "--goal", "top-right"];

#[test]
fn ordinary_files_are_read() {
    let files: [(&str, &str, &[&str]); 16] = [
        ("a.csv", "sep=|\nid|grid\na|S#G/...\n", &[]),
        ("a.csv", "Grid\nid,grid\na,S#G/...\n", &[]),
        ("a.csv", "grid,start,goal\n.#./...,\"{\"\"x\"\": 0, \"\"y\"\": 0}\",\"Point(x=2, y=0)\"\n", &[]),
        ("a.csv", "grid,start,goal\n.#./...,0 0,2 0\n", &["--xy"]),
        ("a.csv", "grid,start,heading,start_row\nS#G/...,NaN,NA,nan\n", &[]),
        ("a.csv", "grid\nS#G...\n", &["--size", "2x3"]),
        ("a.csv", "obstacles,start,goal\n0 1,0 0,0 2\n", &["--size", "2x3"]),
        ("a.csv", "n,grid\n3,S#G......\n", &["--column", "rows=n", "--column", "cols=n"]),
        ("a.csv", "grid,obstacles\nS#G/...,0 1\n", &[]),
        ("a.yaml", "- {grid: S#G/..., start: .nan}\n", &[]),
        ("a.yaml", "- metadata: {grid: ['S#G', '...']}\n", &["--column", "grid=metadata.grid"]),
        ("a.txt", "2 3\nS#G\n...\n", &[]),
        ("a.txt", "{0, 1, 0},\n{0, 0, 0},\n", &CORNERS),
        ("a.txt", "[[0 1 0]\n [0 0 0]]\n", &CORNERS),
        ("a.json", "[[0, 1, 0], [0, 0, 0]]", &CORNERS),
        (
            "a.csv",
            "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",FALSE,TRUE,FALSE\n\"2\",FALSE,FALSE,FALSE\n",
            &["--format", "sheet", "--start", "0 0", "--goal", "0 2"],
        ),
    ];
    for (name, content, options) in files {
        let done = run("four-way", name, content, options);
        assert_eq!((done.code, done.column("steps")), (0, vec!["4".to_owned()]), "{content}: {done:?}");
    }
}

#[test]
fn the_real_cause_is_named_and_no_advice_leads_to_a_wrong_answer() {
    let files: [(&str, &[u8], &str); 7] = [
        ("a.txt", b"S#G \n...\n", "space"),
        ("a.txt", b"id,grid\na,S#G/...\n", "--format csv"),
        ("a.csv", b"S#G\n...\n", "--format text"),
        ("a.txt", b"[[0 0 ... 0 0]\n [0 1 ... 1 0]]\n", "NumPy"),
        ("a.csv", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "image"),
        ("a.txt", b"5 12\nS#G\n...\n", "size"),
        ("a.csv", b"grid,obstacles\nS#G/...,1 1\n", "obstacles"),
    ];
    for (name, content, cause) in files {
        let done = run("four-way", name, content, &[]);
        assert!(done.code != 0 && said(&done).contains(cause) && !said(&done).contains("--pad"), "{cause}: {done:?}");
    }
    let flattened = run("four-way", "a.csv", "grid,start,goal\n010000000,0 0,2 2\n", &[]);
    assert!(said(&flattened).contains("--size") && !said(&flattened).contains("rows: 1"), "{flattened:?}");
}

#[test]
fn the_summary_lists_the_symbols_of_each_class_and_a_warning_comes_once() {
    let done = run("four-way", "a.csv", format!("grid,start\n{}", "S#G/...,1 0\nSXG/...,1 0\n".repeat(5000)), &[]);
    assert!(done.stderr.contains("symbols: floor `.`, wall `#` `X`, start `S`, goal `G`"), "{done:?}");
    assert_eq!(done.stderr.matches("warning").count(), 1, "{}", done.stderr);
}

#[test]
fn an_image_is_a_map_with_the_thresholds_of_its_yaml() {
    let mut png = Cursor::new(Vec::new());
    let pixels = image::GrayImage::from_raw(3, 2, vec![255, 180, 255, 255, 255, 255]).unwrap();
    pixels.write_to(&mut png, image::ImageFormat::Png).unwrap();
    let scratch = Scratch::new();
    scratch.write("a.png", png.into_inner()).write("pairs.csv", "start,goal\n0 0,0 2\n");
    let steps = |settings: &str| {
        scratch.write("a.yaml", format!("image: a.png\nresolution: 0.05\norigin: [0, 0, 0]\n{settings}"));
        scratch.run(&["run", "four-way", "pairs.csv", "--map", "a.yaml"]).rows().remove(0)
    };
    assert_eq!(scratch.run(&["run", "four-way", "pairs.csv", "--map", "a.png"]).column("steps"), ["4"]);
    assert_eq!(steps("negate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n")["steps"], "4");
    assert_eq!(steps("negate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.4\n")["steps"], "2");
    assert_eq!(steps("negate: 1\noccupied_thresh: 0.65\nfree_thresh: 0.196\n")["outcome"], "error");
    assert_eq!(scratch.run(&["run", "four-way", "pairs.csv", "--map", "a.png", "-o", "a.png", "--to", "csv"]).code, 2);
}

#[test]
fn an_image_past_the_limit_on_cells_is_refused_by_its_header() {
    let done = run("four-way", "a.pgm", "P5\n60000 60000\n255\n", &CORNERS);
    assert!(done.code != 0 && said(&done).contains("limit"), "{done:?}");
}

#[test]
#[ignore = "it is slow, so .ci/run runs it"]
fn the_size_of_a_yaml_file_does_not_change_its_meaning() {
    let grid = format!("S{}G", ".".repeat(9998));
    for count in [3, 300] {
        let rest = |line: &str| line.repeat(count - 1);
        let files = [
            format!(
                "- grid: {grid}\n  start: &id001\n  - 0\n  - 0\n{}",
                rest(&format!("- grid: {grid}\n  start: *id001\n"))
            ),
            format!("- grid: &g {grid}\n{}", rest("- grid: *g\n")),
            format!("- &room\n  grid: {grid}\n{}", rest("- <<: *room\n")),
            format!("rooms: &all\n- grid: {grid}\n{}", rest(&format!("- grid: {grid}\n"))),
            format!("- grid: {grid}\r{}", rest(&format!("- grid: {grid}\r"))),
            format!("- grid: {grid}\n- null\n{}", rest(&format!("- grid: {grid}\n"))),
        ];
        for file in files {
            let done = run("four-way", "a.yaml", &file, &[]);
            assert_eq!(done.column("steps"), vec!["9999"; count], "{}: {}", file.replace("..", ""), done.stderr);
        }
    }
}

#[test]
fn a_comment_by_a_grid_is_an_error_only_if_it_could_be_cells() {
    for (comment, code) in [("# ok", 0), ("# OK", 0), ("# 12", 0), ("# the top row", 0), ("#.#", 1)] {
        let done = run("four-way", "a.yaml", format!("- grid:\n  - S.G\n  - ... {comment}\n"), &[]);
        assert_eq!(done.code, code, "{comment}: {done:?}");
    }
}

#[test]
fn a_kept_number_is_a_number_in_yaml_and_a_missing_expectation_is_none() {
    let done = run(
        "four-way",
        "a.jsonl",
        r#"{"grid": "S.G", "rate": 1e-05, "all": [2E3, "1e5", true]}"#,
        &["--keep", "all", "--to", "yaml"],
    );
    assert!(done.stdout.contains("rate: 1.0e-05\n") && done.stdout.contains(r#"[2.0e+3, "1e5", true]"#), "{done:?}");
    assert_eq!(run("four-way", "a.csv", "grid,expect_steps\nS#G,NA\nS.G,2\n", &[]).column("matches"), ["", "true"]);
}

#[test]
fn a_noncharacter_does_not_spoil_a_picture() {
    let scratch = Scratch::new();
    scratch.write("a.csv", "id,grid\na\u{ffff},S.G\n").run(&["show", "four-way", "a.csv", "-o", "a.svg"]);
    assert!(!scratch.read("a.svg").contains('\u{ffff}'));
}

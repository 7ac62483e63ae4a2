//! Random rooms survive being written and read, and damaged files never cause a panic.

use proptest::prelude::*;

use super::run_rule;
use crate::support::{Scratch, seeded};

/// An id, and the rows of a grid.
fn room() -> impl Strategy<Value = (String, Vec<String>)> {
    let rows = (1..5usize).prop_flat_map(|cols| {
        prop::collection::vec(prop::string::string_regex(&format!("[.#]{{{cols}}}")).unwrap(), 1..5)
    });
    ("[-=@'\"#!&*a0é\\[{][ ,;:\"'#\\\\\t\n\u{2028}a1]{0,5}z", rows)
}

const SAMPLES: [(&str, &str); 10] = [
    ("csv", "title\nid,grid,start,heading\na,\"S#G\n...\",\"(0, 0)\",N\nb,\"['S.', '.G']\",,2\n"),
    (
        "yaml",
        "x: &x {heading: N}\nrooms:\n  - <<: *x\n    grid: |\n      S#G\n      ...\n  # é\n  - grid: ['S.', .G] # b\n",
    ),
    (
        "yaml",
        "--- {rooms: [{grid: [[0, 1], [0, 0]], # a\n start: [0, 0], goal: 1 1, heading: 'N'}]}\n---\n- grid: SG\n",
    ),
    ("json", r#"{"rooms": [{"grid": ["S#G", "..."], "heading": "N", "expect": {"steps": 1}}, {"grid": "S\nG"}]}"#),
    ("jsonl", "{\"rows\": 2, \"cols\": 2, \"obstacles\": [[0, 1]], \"start\": \"0 0\", \"goal\": [1, 1]}\n"),
    ("text", "; a\nS#G\n...\n\n; é\nS G\n   \n"),
    ("sheet", "S,#,G\n,\".\",\n"),
    ("scen", "version 1\n0\tm.map\t3\t2\t0\t0\t2\t0\t4\n"),
    ("micromouse", "o---o---o\n|       |\no   o   o\n| S | G |\no---o---o\n"),
    ("judge", "2 3\n0 1 0\n0 0 0\n1 1 1\n1 3 1\n"),
];

const INSERTS: [&[u8]; 24] = [
    b"",
    b"\"",
    b"'",
    b"\n",
    b"\r",
    b"\t",
    b" ",
    b",",
    b"#",
    b" #",
    b"[",
    b"]",
    b"{",
    b"}",
    b"\\",
    b": ",
    b"- ",
    b"*x",
    b"---\n",
    b"-1",
    b"99999999999999999999",
    b"\xff",
    b"\0",
    "é".as_bytes(),
];

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn kept_rooms_read_back_the_same_from_every_format(rooms in prop::collection::vec(room(), 1..12)) {
        let objects: Vec<_> = rooms.iter().map(|(id, rows)| serde_json::json!({"id": id, "grid": rows.join("\n")})).collect();
        let scratch = Scratch::new();
        scratch.write("r.json", serde_json::to_string_pretty(&objects).unwrap());
        let run = |more: &[&str]| scratch.run(&[&["run", "break-walls", "--keep", "grid"], more].concat());
        let first = run(&["r.json"]);
        prop_assert_eq!(first.column("grid"), rooms.iter().map(|(_, rows)| rows.join("\n")).collect::<Vec<_>>());
        let read_back = |name| {
            let lines = run(&[name, "--to", "jsonl"]).stdout;
            let rows = lines.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
            rows.map(|row| (serde_json::json!({"id": row["id"], "grid": row["grid"]}), row["steps"].clone())).unzip::<_, _, Vec<_>, Vec<_>>()
        };
        let steps = read_back("r.json").1;
        for name in ["o.csv", "o.tsv", "o.jsonl", "o.yaml"] {
            run(&["r.json", "-o", name]);
            prop_assert_eq!(read_back(name), (objects.clone(), steps.clone()), "{}", name);
        }
    }

    #[test]
    fn a_drawn_grid_has_the_same_answer_in_every_format((_, rows) in room()) {
        let rows: Vec<_> = rows.iter().map(|row| format!(".{row}")).collect();
        let fields = |row: &String| row.chars().map(String::from).collect::<Vec<_>>().join(",") + "\n";
        let reach = |format, content: String| {
            run_rule("flood", "r", content, &["--format", format, "--start", "top-left"]).stdout
        };
        let expected = reach("csv", format!("grid\n{}\n", rows.join("/")));
        prop_assert!(expected.contains("1,done,"));
        prop_assert_eq!(&reach("text", rows.join("\n")), &expected);
        prop_assert_eq!(&reach("sheet", rows.iter().map(fields).collect()), &expected);
        prop_assert_eq!(&reach("yaml", format!("grid: |\n  {}\n", rows.join("\n  "))), &expected);
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_damaged_file_never_causes_a_panic(
        (format, sample) in prop::sample::select(&SAMPLES[..]),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..4usize, prop::sample::select(&INSERTS[..])), 1..4),
    ) {
        let mut bytes = sample.as_bytes().to_vec();
        for (at, removed, inserted) in edits {
            let at = at.index(bytes.len());
            bytes.splice(at..bytes.len().min(at + removed), inserted.iter().copied());
        }
        let scratch = Scratch::new();
        scratch.write("m.map", ".#.\n...\n").write("r", &bytes);
        let done = scratch.run(&["run", "turn-and-advance", "r", "--format", format, "--keep", "all", "-j", "1"]);
        let has_panicked = done.stdout.contains("roomwalk itself failed") || done.stderr.contains("panicked");
        prop_assert!((0..=2).contains(&done.code) && !has_panicked, "{done:?}");
    }
}

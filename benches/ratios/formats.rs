//! What a format costs: the same rooms, as CSV and as people write YAML and JSON.

use std::path::{Path, PathBuf};
use std::time::Instant;

use crate::data;
use crate::measure::{Program, median, peak_bytes, side_by_side};

/// Writes a room, given its id, grid, start, goal, heading and goal heading.
type Spelling = fn(&[&str]) -> String;

const FORMATS: [(&str, &str, Spelling); 3] = [
    ("YAML, a `\\|` block", "block.yaml", |room| yaml(room, format!("|\n    {}", room[1].replace('/', "\n    ")))),
    ("YAML, a list of rows", "list.yaml", |room| yaml(room, format!("\n  - '{}'", room[1].replace('/', "'\n  - '")))),
    ("JSON Lines, a list of rows", "list.jsonl", json),
];

fn yaml(room: &[&str], grid: String) -> String {
    let [id, _, start, goal, heading, goal_heading] = room else { unreachable!() };
    format!(
        "- id: {id}\n  grid: {grid}\n  start: {start}\n  goal: {goal}\n  heading: {heading}\n  goal_heading: {goal_heading}\n"
    )
}

fn json(room: &[&str]) -> String {
    let [id, grid, start, goal, heading, goal_heading] = room else { unreachable!() };
    let rows = grid.replace('/', "\",\"");
    format!(
        r#"{{"id":{id},"grid":["{rows}"],"start":"{start}","goal":"{goal}","heading":"{heading}","goal_heading":"{goal_heading}"}}"#
    ) + "\n"
}

fn respelt(csv: &Path, extension: &str, spelling: Spelling) -> PathBuf {
    let (text, path) = (std::fs::read_to_string(csv).unwrap(), csv.with_extension(extension));
    let rooms = text.lines().skip(1).map(|line| spelling(&line.split(',').collect::<Vec<_>>()));
    std::fs::write(&path, rooms.collect::<String>()).unwrap();
    path
}

pub fn report(folder: &Path) {
    println!("\n| format | rooms | time against CSV | peak MiB |\n|---|---|--:|--:|");
    for (side, count) in [(100, 5000), (20, 50_000), (16, 50_000)] {
        let csv = data::write(folder, count, &data::posed(move |dice| data::scatter(side, 20, dice)));
        let others = FORMATS.map(|(_, extension, spelling)| respelt(&csv, extension, spelling));
        let run = |dataset: &PathBuf| Program::roomwalk("turn-and-advance", dataset, &["-j", "1"]);
        let programs: Vec<_> = [&csv].into_iter().chain(&others).map(run).collect();
        let seconds = side_by_side(&programs);
        for (((name, ..), program), theirs) in FORMATS.iter().zip(&programs[1..]).zip(&seconds[1..]) {
            let peak = peak_bytes(program) / f64::from(1 << 20);
            println!("| {name} | {side}×{side} | {:.1} | {peak:.0} |", theirs / seconds[0]);
        }
    }
    against_the_csv_crate(folder);
}

/// roomwalk splits CSV rows itself. This shows what reading them through the `csv` crate would add to a run.
fn against_the_csv_crate(folder: &Path) {
    const ROOMS: usize = 5000;
    let dataset = data::write(folder, ROOMS, &data::posed(|dice| data::scatter(100, 20, dice)));
    let ours = Program::roomwalk("turn-and-advance", &dataset, &["-j", "1"]);
    let bytes = std::fs::read(&dataset).unwrap();
    let mut shares = Vec::new();
    for _ in 0..9 {
        let (mut reader, mut record) = (csv::Reader::from_reader(&bytes[..]), csv::ByteRecord::new());
        let (began, mut rooms) = (Instant::now(), 0);
        while reader.read_byte_record(&mut record).unwrap() {
            rooms += 1;
        }
        shares.push(began.elapsed().as_secs_f64() / ours.seconds());
        assert_eq!(rooms, ROOMS);
    }
    println!("\nsplitting 100×100 rooms with the csv crate takes {:.2} of a whole run", median(shares));
}

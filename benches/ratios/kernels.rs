//! What each kernel gains: a row of the benchmark as it runs, and on the fastest of the kernels that come after.

use std::path::Path;

use crate::measure::{Program, side_by_side};
use crate::{cases, data};

/// The kernel, the rule and the rooms of a row, and the kernel that takes its place.
const ROWS: [(&str, &str, &str, &str); 7] = [
    ("vector BFS", "turn-and-advance", "16×16", "bitboard"),
    ("row BFS", "slide", "100×100", "queue"),
    ("bitboard BFS", "turn-and-advance", "100×100", "shifts"),
    ("bucket queue", "octile", "one 512×512 map, 10% walls", "general"),
    ("table walker", "cycle-on-block", "1000×1000, 20 obstacles", "general"),
    ("layered kernel", "sokoban", "10×10, four boxes, 10,000 states or more", "shifts"),
    ("shift search", "blizzards", "27×122", "general"),
];

pub fn report(folder: &Path) {
    println!("\n| kernel | rule | rooms | times as long without it |\n|---|---|---|--:|");
    for (kernel, rule, rooms, next) in ROWS {
        let case = cases::all().into_iter().find(|case| case.rule == rule && case.rooms == rooms).unwrap();
        // The slower kernel would take minutes over all the rooms.
        let dataset = data::write(folder, case.count / 4, &case.make);
        let program = |kernel| Program::roomwalk(rule, &dataset, &["-j", "1", "--kernel", kernel]);
        let seconds = side_by_side(&[program("auto"), program(next)]);
        println!("| {kernel} | `{rule}` | {rooms} | {:.1} |", seconds[1] / seconds[0]);
    }
}

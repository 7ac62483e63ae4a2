//! Pairs of runs of roomwalk that differ in one column, report or term, and so should take about the same time.

use std::path::Path;

use crate::data::{self, Maker};
use crate::measure::{Program, side_by_side};

struct Pair {
    /// A title, and then a rule with its options, for the run that asks for more and for the other.
    runs: [(&'static str, &'static str); 2],
    /// The rooms of both runs, or of each.
    rooms: Vec<(usize, Maker)>,
    /// The columns in which the two must agree.
    agreed: &'static [&'static str],
}

fn all() -> Vec<Pair> {
    let pair = |runs, count, make, agreed| Pair { runs, rooms: vec![(count, make)], agreed };
    let scattered = |percent| data::posed(move |dice| data::scatter(100, percent, dice));
    let beacon = |side| data::posed(move |dice| data::sprinkle(data::scatter(side, 10, dice), &[("o", 1)], dice));
    vec![
        pair(
            [("`four-way` with a report", "reported-row"), ("`--with path`", "four-way --with path")],
            3000,
            scattered(20),
            &["steps"],
        ),
        pair(
            [
                ("`four-way --with best_first`", "four-way --with best_first"),
                ("`--with best_paths`", "four-way --with best_paths"),
            ],
            1000,
            scattered(20),
            &["steps"],
        ),
        pair(
            [("a cost of `1 + col % 3`", "cost-by-column"), ("the same costs in the tiles", "terrain")],
            1000,
            data::posed(|_| data::stripes(100)),
            &["steps", "cost"],
        ),
        pair([("`life --with path`", "life --with path"), ("no path", "life")], 100, scattered(35), &["alive"]),
        pair(
            [("`blizzards --with path`", "blizzards --with path"), ("no path", "blizzards")],
            20,
            data::placed(data::valley),
            &["steps"],
        ),
        Pair {
            runs: [("`find(o)` in 300×300 rooms", "beacon"), ("nine times as many of 100×100", "beacon")],
            rooms: vec![(20, beacon(300)), (180, beacon(100))],
            agreed: &[],
        },
        Pair {
            runs: [("a second mover, and a new param in each of 5,000 rooms", "toll"), ("one value for all", "toll")],
            rooms: vec![(5000, data::tolls(|room| 2 + room)), (5000, data::tolls(|_| 2500))],
            agreed: &["outcome"],
        },
        pair(
            [("`sokoban` with dearer pushes", "dear-pushes"), ("equal costs", "sokoban")],
            20,
            data::sokoban(22, 10_000),
            &["outcome"],
        ),
        pair(
            [("`sokoban --with best_paths`", "sokoban --with best_paths"), ("no count", "sokoban")],
            20,
            data::sokoban(22, 10_000),
            &["steps"],
        ),
    ]
}

pub fn report(folder: &Path, is_wanted: impl Fn(&str) -> bool) {
    println!("\n| run | against | times as long |\n|---|---|--:|");
    for Pair { runs, rooms, agreed } in all().into_iter().filter(|pair| is_wanted(&format!("pairs {}", pair.runs[0].0)))
    {
        let write = |(at, (count, make)): (_, &(_, _))| data::write_as(folder, &format!("pair.{at}.csv"), *count, make);
        let datasets: Vec<_> = rooms.iter().enumerate().map(write).collect();
        let program = |at: usize| {
            let words: Vec<_> = runs[at].1.split(' ').chain(["-j", "1"]).collect();
            Program::roomwalk(words[0], &datasets[at % datasets.len()], &words[1..]).agreeing_in(agreed)
        };
        let seconds = side_by_side(&[program(0), program(1)]);
        println!("| {} | {} | {:.2} |", runs[0].0, runs[1].0, seconds[0] / seconds[1]);
    }
}

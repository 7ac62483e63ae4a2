//! How time and memory grow with threads, rooms and area.

use std::path::Path;

use crate::measure::{Program, peak_bytes, side_by_side};
use crate::{data, peers};

const RULE: &str = "turn-and-advance";
const ROOMS: usize = 20_000;

pub fn report(folder: &Path) {
    let rooms = |count, side| data::write(folder, count, &data::posed(move |dice| data::scatter(side, 20, dice)));
    let (many, few, large, one) = (rooms(ROOMS, 100), rooms(ROOMS / 10, 100), rooms(ROOMS / 10 + 1, 316), rooms(1, 16));
    let on = |dataset: &Path, threads| Program::roomwalk(RULE, dataset, &["-j", threads]);
    let [alone, paired, fewer, larger, single] =
        side_by_side(&[on(&many, "1"), on(&many, "2"), on(&few, "1"), on(&large, "1"), on(&one, "2")])[..]
    else {
        unreachable!()
    };
    println!("\n| measure | value |\n|---|--:|");
    println!("| two threads against one | {:.2}× |", alone / paired);
    let said = Program::roomwalk(RULE, &many, &["-j", "2", "--timings"]).command().output().unwrap().stderr;
    let serial = String::from_utf8(said).unwrap();
    for (step, seconds) in
        ["reader", "writer"].iter().zip(serial.split_whitespace().filter_map(|word| word.parse::<f64>().ok()))
    {
        println!("| serial {step}, µs a room | {:.2} |", 1e6 * seconds / ROOMS as f64);
    }
    println!("| time for ten times the rooms | {:.1}× |", alone / fewer);
    println!("| time for ten times the area | {:.1}× |", larger / fewer);
    println!("| a whole run of one 16×16 room, ms | {:.1} |", 1e3 * single);

    for dataset in [rooms(ROOMS / 2, 100), rooms(5 * ROOMS, 100)] {
        let megabytes = dataset.metadata().unwrap().len() / 1_000_000;
        println!(
            "| peak MiB on {megabytes} MB of rooms, two threads | {:.1} |",
            peak_bytes(&on(&dataset, "2")) / f64::from(1 << 20)
        );
        std::fs::remove_file(dataset).unwrap();
    }
    let level = data::write(folder, 1, &data::sokoban(4, 0));
    let states = peers::sokoban_states(
        std::fs::read_to_string(&level).unwrap().trim_end().rsplit(',').next().unwrap().as_bytes(),
    );
    let bytes = peak_bytes(&Program::roomwalk("sokoban", &level, &["-j", "1"])) / states as f64;
    println!("| `sokoban`, peak bytes a state, with {states} states | {bytes:.1} |");
}

//! The programs that a user might have written for one rule. They trust their input and never copy a grid to read it.

mod crates;
mod ordinary;
mod puzzles;
mod room;
mod tuned;
mod worlds;

use std::io::{BufWriter, Read, Write};
use std::path::Path;

pub use crates::sokoban_states;
pub use puzzles::rush_hour_states;
use room::Room;
pub use worlds::BODY;

/// Calls `solve` with the fields after each room's id, and writes its answer under `columns`.
fn for_each_room<A: std::fmt::Display>(dataset: &Path, columns: &str, mut solve: impl FnMut(&[&[u8]]) -> Option<A>) {
    let (mut file, mut out) = (std::fs::File::open(dataset).unwrap(), BufWriter::new(std::io::stdout().lock()));
    let (mut buffer, mut filled, mut is_header) = (vec![0; 1 << 17], 0, true);
    writeln!(out, "id,{columns}").unwrap();
    loop {
        if filled == buffer.len() {
            buffer.resize(2 * filled, 0);
        }
        match file.read(&mut buffer[filled..]).unwrap() {
            0 => return,
            count => filled += count,
        }
        let (mut fields, mut count, mut field_start, mut line_start) = ([&[][..]; 6], 0, 0, 0);
        for end in memchr::memchr2_iter(b',', b'\n', &buffer[..filled]) {
            (fields[count], count, field_start) = (&buffer[field_start..end], count + 1, end + 1);
            if buffer[end] == b',' {
                continue;
            }
            if !std::mem::take(&mut is_header) {
                out.write_all(fields[0]).unwrap();
                match solve(&fields[1..count]) {
                    Some(answer) => writeln!(out, ",{answer}"),
                    None => writeln!(out, ","),
                }
                .unwrap();
            }
            (count, line_start) = (0, end + 1);
        }
        buffer.copy_within(line_start..filled, 0);
        filled -= line_start;
    }
}

pub fn run(rule: &str, peer: &str, dataset: &Path) {
    let posed =
        |column, solve: fn(&Room) -> Option<u32>| for_each_room(dataset, column, |fields| solve(&Room::posed(fields)));
    match (rule, peer) {
        ("turn-and-advance", "ordinary") => posed("steps", ordinary::turn_and_advance),
        ("turn-and-advance", "pathfinding") => posed("steps", crates::turn_and_advance),
        ("turn-and-advance", "tuned") => {
            let mut solver = tuned::TurnAndAdvance::default();
            for_each_room(dataset, "steps", |fields| solver.solve(&Room::posed(fields)));
        }
        ("cycle-on-block", _) => {
            for_each_room(dataset, "end_row,end_col,steps", |fields| Some(ordinary::cycle_on_block(fields)))
        }
        ("four-way", "whole room") => posed("to_goal", ordinary::whole_room),
        ("four-way", "both ends") => {
            let mut solver = tuned::BothEnds::default();
            for_each_room(dataset, "steps", |fields| solver.solve(&Room::posed(fields)));
        }
        ("terrain", "bucket A*") => {
            let mut solver = tuned::BucketAStar::default();
            for_each_room(dataset, "cost", |fields| solver.solve(&Room::posed(fields)));
        }
        ("wrapping", _) => posed("steps", ordinary::wrapping),
        ("one-way-streets", _) => posed("steps", ordinary::one_way_streets),
        ("slide", _) => posed("steps", ordinary::slide),
        ("wide-robot", _) => posed("steps", worlds::wide_robot),
        ("escape-fire", _) => posed("steps", worlds::escape_fire),
        ("blizzards", _) => posed("steps", worlds::blizzards),
        ("ricochet", _) => posed("steps", worlds::ricochet),
        ("minotaur", _) => posed("steps", worlds::minotaur),
        ("life", _) => posed("alive", worlds::life),
        ("langtons-ant", _) => posed("black_cells", worlds::langtons_ant),
        ("four-way", _) => posed("steps", ordinary::four_way),
        ("knight", _) => posed("steps", ordinary::knight),
        ("monocycle", _) => posed("steps", ordinary::monocycle),
        ("break-walls", _) => posed("steps", ordinary::break_walls),
        ("keys-and-doors", _) => posed("steps", ordinary::keys_and_doors),
        ("portals", _) => posed("steps", ordinary::portals),
        ("flood", _) => for_each_room(dataset, "cells,farthest", |fields| Some(ordinary::flood(&Room::posed(fields)))),
        ("roll", _) => posed("cost", ordinary::roll),
        ("terrain", _) => posed("cost", ordinary::terrain),
        ("crucible", _) => posed("cost", ordinary::crucible),
        ("costly-turns", _) => posed("cost", ordinary::costly_turns),
        ("octile", _) => {
            let map = std::fs::read(dataset.with_file_name("map.txt")).unwrap();
            for_each_room(dataset, "cost", |fields| {
                crates::octile(&Room::posed(&[&map, fields[1], fields[2], b"N", b"N"]))
            });
        }
        ("sokoban", _) => for_each_room(dataset, "steps", |fields| crates::sokoban(fields[0], || ())),
        ("sliding-tiles", _) => for_each_room(dataset, "steps", |fields| puzzles::sliding_tiles(fields[0])),
        ("rush-hour", _) => for_each_room(dataset, "steps", |fields| puzzles::rush_hour(fields[0], || ())),
        _ => panic!("no peer {peer} for {rule}"),
    }
}

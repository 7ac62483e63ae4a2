//! The two first rules agree with hand-written solvers, the same ones that the benchmarks race.

#[allow(dead_code)]
#[path = "../../benches/ratios/peers/ordinary.rs"]
mod ordinary;
#[path = "../../benches/ratios/peers/room.rs"]
mod room;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use roomwalk::{Evaluator, Options, Room, Rule};

use crate::support::seeded;

/// Rows, and a start and a goal on floor. The lengths sit around the edges of tiles and words.
fn rooms() -> impl Strategy<Value = (Vec<Vec<u8>>, [(usize, usize); 2])> {
    let length = || select(vec![1usize, 2, 7, 8, 9, 30, 63, 64, 65]);
    let seeds = (length(), length(), select(vec![0, 10, 20, 45]), any::<u64>(), any::<[Index; 2]>(), 0..8);
    seeds.prop_map(|(rows, cols, percent, mut seed, ends, same_ends)| {
        let mut cell = || {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            if (seed >> 33) % 100 < percent { b'#' } else { b'.' }
        };
        let mut grid: Vec<Vec<u8>> = (0..rows).map(|_| (0..cols).map(|_| cell()).collect()).collect();
        let ends = [ends[0], ends[usize::from(same_ends > 0)]]
            .map(|end| (end.index(rows * cols) / cols, end.index(rows * cols) % cols));
        ends.iter().for_each(|&(row, col)| grid[row][col] = b'.');
        (grid, ends)
    })
}

fn answer(rule: &str, room: &Room, columns: &[&str]) -> String {
    let row = Evaluator::new(&Rule::load(rule).unwrap(), &Options::default()).unwrap().evaluate(room);
    assert_eq!(row.get("error"), None);
    columns
        .iter()
        .map(|column| row.get(column).map(ToString::to_string).unwrap_or_default())
        .collect::<Vec<_>>()
        .join(",")
}

fn room_of(names: [&str; 5], fields: &[String; 5]) -> Room {
    names.iter().zip(fields).fold(Room::new(), |room, (name, text)| room.with(name, text))
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn turn_and_advance((grid, ends) in rooms(), heading in "[NESW]", goal_heading in "[NESW]") {
        let [start, goal] = ends.map(|(row, col)| format!("{row} {col}"));
        let fields = [String::from_utf8(grid.join(&b'/')).unwrap(), start, goal, heading, goal_heading];
        let expected = ordinary::turn_and_advance(&room::Room::posed(&fields.each_ref().map(String::as_bytes)));
        let room = room_of(["grid", "start", "goal", "heading", "goal_heading"], &fields);
        let expected = expected.map_or("unreachable,".to_owned(), |steps| format!("goal,{steps}"));
        prop_assert_eq!(answer("turn-and-advance", &room, &["outcome", "steps"]), expected);
    }

    #[test]
    fn cycle_on_block((grid, [(row, col), _]) in rooms(), order in Just(vec!['N', 'E', 'S', 'W']).prop_shuffle()) {
        let (rows, cols) = (grid.len(), grid[0].len());
        let walls: Vec<_> = (0..rows * cols).filter(|at| grid[at / cols][at % cols] == b'#').map(|at| format!("{} {}", at / cols, at % cols)).collect();
        let fields = [rows.to_string(), cols.to_string(), walls.join(";"), format!("{row} {col}"), String::from_iter(order)];
        let expected = ordinary::cycle_on_block(&fields.each_ref().map(String::as_bytes));
        let listed = room_of(["rows", "cols", "obstacles", "start", "order"], &fields);
        let drawn = listed.clone().with("obstacles", "").with("grid", String::from_utf8(grid.join(&b'\n')).unwrap());
        for room in [listed, drawn] {
            prop_assert_eq!(&answer("cycle-on-block", &room, &["end_row", "end_col", "steps"]), &expected);
        }
    }
}

//! Sweeps, long rows and the summary table.

mod datasets;
mod report;
mod summary;
mod sweeps;

use crate::support::Scratch;

const TURNS: &str = "
mode: search
params: {turn_cost: 1, longest: 2}
actions:
  left: {do: turn left, cost: turn_cost}
  right: {do: turn right, cost: turn_cost}
  go: {for: {n: 1..longest}, do: advance n}
";

const BATTERY: &str = "
mode: search
params: {charge: 10, turn_cost: 0.5}
vars: {used: 0..charge}
actions:
  step: {for: {d: sides}, do: [require used < charge, move d, set used = used + 1], cost: 1 + turn_cost}
report: {left: charge - used}
";

/// It never turns back, so it often ends stuck, and cheaply.
const GREEDY: &str = "
mode: walk
actions: {east: move east, south: move south}
";

const SWEEPS: &str = "--sweep turn_cost=1..3 --sweep charge=4,8,30";

/// Three rules, and the folder `floors` with 60 rooms in each of two files.
fn study() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("turns.yaml", TURNS).write("battery.yaml", BATTERY).write("greedy.yaml", GREEDY);
    let made = scratch.sh("mkdir floors
        roomwalk generate scatter --count 60 --size 7x7 --vary walls=0.2..0.22 -o floors/open.csv
        roomwalk generate maze --count 60 --size 7x7 --loops 0.3 -o floors/maze.jsonl");
    assert_eq!(made.code, 0, "{made:?}");
    scratch
}

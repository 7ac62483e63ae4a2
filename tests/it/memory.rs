//! `--max-memory` means the same on any number of threads, and holds from one room to the next.

use crate::support::Scratch;

const COUNTER: &str = "mode: search
vars: {n: 0..2999}
until: arrived and n == 2999
actions: {step: {for: {d: sides}, do: [move d, set n = (n + 1) % 3000]}}";

#[test]
fn equal_rooms_get_equal_answers_on_any_number_of_threads() {
    let scratch = Scratch::new();
    let rooms = format!("rows,cols,start,goal\n{}", "10,10,0 0,9 8\n".repeat(8));
    scratch.write("rule.yaml", COUNTER).write("rooms.csv", rooms);
    for (limit, outcome) in [("1M", "limit"), ("5M", "goal")] {
        for threads in ["1", "4"] {
            let done = scratch.run(&["run", "rule.yaml", "rooms.csv", "--max-memory", limit, "-j", threads]);
            assert_eq!(done.column("outcome"), [outcome; 8], "{limit} on {threads}");
        }
    }
}

#[test]
fn mixed_rooms_near_the_limit_get_the_same_bytes_on_any_number_of_threads() {
    let scratch = Scratch::new();
    let room = |at: usize| format!("{0},{0},0 0,bottom-right,N\n", 5 + at * 37 % 90);
    scratch.write("rooms.csv", format!("rows,cols,start,goal,heading\n{}", (0..120).map(room).collect::<String>()));
    for rule in ["turn-and-advance", "costly-turns", "break-walls"] {
        let run =
            |threads| scratch.run(&["run", rule, "rooms.csv", "--max-memory", "40K", "--with", "path", "-j", threads]);
        let alone = run("1");
        assert!(alone.stdout.contains(",limit,") && alone.stdout.contains(",goal,"), "{rule}: {}", alone.stderr);
        assert!(["2", "7"].iter().all(|threads| run(threads).stdout == alone.stdout), "{rule}");
    }
}

/// Each room is as large as the next kernel can take, so each leaves nearly the whole limit allocated.
#[test]
#[cfg(target_os = "linux")]
fn memory_that_one_kernel_held_is_freed_before_the_next_runs() {
    let scratch = Scratch::new();
    scratch.write(
        "rule.yaml",
        "mode: search\nparams: {dear: 1, side: 0}\nvars: {n: 0..side}\nuntil: arrived and n == side
actions: {step: {for: {d: sides}, cost: 'if(d == east, dear, 1)', do: [move d, set n = (n + 1) % (side + 1)]}}",
    );
    scratch.write(
        "rooms.csv",
        "rows,cols,start,goal,dear,side\n4500,4500,0 0,0 1,1,0\n2500,2500,0 0,0 1,2,0\n99,99,0 0,0 1,1,99999\n",
    );
    let script = "ulimit -v 260000; MALLOC_ARENA_MAX=1 roomwalk run rule.yaml rooms.csv --max-memory 100M -j 1 -q";
    assert_eq!(crate::docs::bash(&scratch, script).column("outcome"), ["goal", "goal", "limit"]);
}

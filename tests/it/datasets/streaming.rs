//! Reading in blocks, on several threads and in shards loses no room.

use super::{answers, run};
use crate::support::{Scratch, repository};

const BLOCK: usize = 128 << 10;

#[test]
fn a_block_may_end_anywhere_in_a_record() {
    for (name, head, room, tail) in [
        ("r.csv", "note,grid\r\n", "NOTE,\"S#G\r\n...\"\r\n", ""),
        ("r.jsonl", "", "{\"note\":\"NOTE\",\"grid\":\"S#G/...\"}\n", ""),
        ("r.json", "[", "{\"note\":\"NOTE\\\"\",\"grid\":\"S#G/...\"},", "]"),
        ("r.json", "[", "{\"note\":\"NOTE\",\"a\":[NaN,-Infinity,1e5],\"grid\":\"S#G/...\"},", "]"),
        ("r.json", "", "{\"note\":\"NOTE\",\"a\":-Infinity,\"b\":12.5,\"grid\":\"S#G/...\"}", ""),
        ("r.txt", "", ";NOTE\n;\nS#G\n...\n\n", ""),
    ] {
        let (short, fixed) = (room.replace("NOTE", ""), head.len() + room.len() - "NOTE".len());
        for inside in 0..=short.len() + 1 {
            let first = room.replace("NOTE", &"x".repeat(BLOCK - fixed - inside));
            assert_eq!(
                answers(&run(name, [head, &first, &short, &short, tail].concat(), &[])),
                "1=4 2=4 3=4",
                "{name} {inside}"
            );
        }
    }
}

#[test]
fn counts_around_the_ends_of_blocks_keep_every_row() {
    let line = |text: &str| format!("{text},{}\n", "x".repeat(254 - text.len()));
    for count in [1, 2].into_iter().flat_map(|blocks| blocks * BLOCK / 256 - 2..=blocks * BLOCK / 256 + 1) {
        let rooms: String = (0..count).map(|at| line(&format!("S{}G", ".".repeat(at % 7)))).collect();
        let expected: Vec<_> = (0..count).map(|at| format!("{}={}", at + 1, at % 7 + 1)).collect();
        assert_eq!(answers(&run("r.csv", line("grid") + &rooms, &["-j", "3"])), expected.join(" "));
    }
}

#[test]
fn any_number_of_threads_writes_the_same_bytes() {
    let rooms = repository("datasets/rooms.csv");
    let run = |threads| Scratch::new().run(&["run", "four-way", &rooms, "--with", "path", "-j", threads]);
    let alone = run("1");
    assert_eq!(alone.rows().len(), std::fs::read_to_string(&rooms).unwrap().lines().count() - 1);
    assert!(["2", "7"].iter().all(|threads| run(threads).stdout == alone.stdout));
}

#[test]
fn shards_together_hold_every_room_once() {
    let scratch = Scratch::new();
    scratch.write("d/a.csv", "grid\nSG\nS.G\nS..G\nS...G\n").write("d/b.txt", "SG\n\n; x\nS.G\n\nS..G\n");
    let shard = |shard| answers(&scratch.run(&["run", "four-way", "d", "--shard", shard]));
    assert_eq!(shard("0/1"), "1=1 2=2 3=3 4=4 5=1 x=2 7=3");
    assert_eq!(["0/3", "1/3", "2/3"].map(shard), ["1=1 4=4 7=3", "2=2 5=1", "3=3 x=2"]);
    assert_eq!(scratch.run(&["run", "four-way", "d", "--shard", "3/3"]).code, 2);
}

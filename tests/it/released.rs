//! What a release wrote, this one writes: the guard of the promise that programs keep working.

use crate::docs::{bash, with_samples};
use crate::support::repository;

#[test]
#[ignore = "it is slow, so .ci/run runs it"]
fn every_released_output_has_the_same_digest() {
    let scratch = with_samples();
    let list = std::fs::read_to_string(repository("tests/released.txt")).unwrap();
    let mut changed = Vec::new();
    for line in list.lines().filter(|line| !line.starts_with('#')) {
        let (expected, command) = line.split_once("  ").unwrap();
        let done = bash(&scratch, &format!("exec 2>/dev/null; {command}"));
        if format!("{:016x} {}", xxhash_rust::xxh3::xxh3_64(done.stdout.as_bytes()), done.code) != expected {
            changed.push(command);
        }
    }
    assert!(list.lines().count() > 100 && changed.is_empty(), "{changed:#?}");
}

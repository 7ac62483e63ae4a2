//! `datasets/` is what its README says.

use std::collections::BTreeSet;

use crate::conformance::built_in_names;
use crate::docs::{bash, file_names};
use crate::support::{Scratch, repository};

const README: &str = include_str!("../../../datasets/README.md");
const NOT_GENERATED: [&str; 5] = ["valleys.txt", "traffic.yaml", "README.md", "hills.yaml", "sokoban.xsb"];

#[test]
fn every_built_in_rule_runs_on_its_sample() {
    let mut covered = BTreeSet::new();
    for table_row in README.lines().filter(|line| line.starts_with("| `")) {
        let mut names = table_row.split('`').skip(1).step_by(2);
        let dataset = repository(&format!("datasets/{}", names.next().unwrap()));
        for rule in names {
            let done = Scratch::new().run(&["run", rule, &dataset, "-q"]);
            assert_eq!((done.code, done.stderr.as_str()), (0, ""), "{rule} on {dataset}");
            assert!(done.column("outcome").iter().any(|outcome| outcome != "unreachable"), "{rule} on {dataset}");
            covered.insert(rule);
        }
    }
    assert_eq!(Vec::from_iter(covered), built_in_names());
}

#[test]
fn the_listed_commands_make_the_samples() {
    let scratch = Scratch::new();
    for command in README.lines().filter(|line| line.starts_with("roomwalk generate")) {
        let done = bash(&scratch, command);
        assert_eq!(done.code, 0, "{command}: {}", done.stdout);
    }
    for name in file_names("datasets").iter().filter(|name| !NOT_GENERATED.contains(&name.as_str())) {
        let kept = std::fs::read_to_string(repository(&format!("datasets/{name}"))).unwrap();
        assert!(scratch.read(name) == kept, "{name} differs");
    }
}

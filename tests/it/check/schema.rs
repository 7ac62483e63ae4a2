//! `roomwalk schema` agrees with `roomwalk check`.

use serde_json::Value;

use crate::docs::file_names;
use crate::support::{Scratch, repository};

fn validator() -> jsonschema::Validator {
    jsonschema::validator_for(&serde_json::from_str(&Scratch::new().run(&["schema"]).stdout).unwrap()).unwrap()
}

/// As an editor sees it: keys that are numbers become text.
fn as_json(yaml: &str) -> Value {
    serde_json::to_value(serde_yaml::from_str::<serde_yaml::Value>(yaml).unwrap()).unwrap()
}

#[test]
fn built_in_and_corner_rules_are_valid() {
    let validator = validator();
    for folder in ["rules", "tests/conformance/corners"] {
        for name in file_names(folder) {
            let rule = as_json(&std::fs::read_to_string(repository(&format!("{folder}/{name}"))).unwrap());
            let errors: Vec<_> = validator.iter_errors(&rule).map(|error| error.to_string()).collect();
            assert_eq!(errors, [""; 0], "{name}");
        }
    }
}

#[test]
fn typical_slips_are_refused_by_both() {
    let whole_rules = [
        "{mode: walk}",
        "{actions: {go: move east}}",
        "{mode: fly, actions: {go: move east}}",
        "{mode: walk, actions: {}}",
        "{mode: walk, actions: [move east]}",
        "{mode: walk, actions: {go: forward 1}}",
        "{mode: walk, actions: {go: {wen: free, do: move east}}}",
        "{mode: walk, actions: {go: [{if: free, then: move east}]}}",
    ];
    let extra_keys = [
        "version: 2",
        "blockd: wall",
        "headings: 6",
        "wrap: sometimes",
        "vars: {fuel: 9}",
        "vars: {fuel: {start: 1}}",
        "params: {hand: left}",
        "params: {two words: 1}",
        "tiles: {wall: }",
        "defaults: {heading: up}",
        "directions: {one: up}",
        "judge: {read: rows cols grid}",
        "examples: [S.G]",
    ];
    let with_key = |key| format!("{{mode: walk, actions: {{go: move east}}, {key}}}");
    let validator = validator();
    assert!(validator.is_valid(&as_json(&with_key("wrap: true"))));
    for rule in whole_rules.map(String::from).into_iter().chain(extra_keys.map(with_key)) {
        assert!(!validator.is_valid(&as_json(&rule)), "the schema takes {rule}");
        assert!(roomwalk::Rule::from_yaml(&rule).is_err(), "the loader takes {rule}");
    }
}

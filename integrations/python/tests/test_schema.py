"""`roomwalk schema` agrees with the loader. It is tested here, since Rust's validators take minutes to build."""

import json

import jsonschema
import pytest
import yaml

import roomwalk

WHOLE_RULES = [
    "{mode: walk}",
    "{actions: {go: move east}}",
    "{mode: fly, actions: {go: move east}}",
    "{mode: walk, actions: {}}",
    "{mode: walk, actions: [move east]}",
    "{mode: walk, actions: {go: forward 1}}",
    "{mode: walk, actions: {go: {wen: free, do: move east}}}",
    "{mode: walk, actions: {go: [{if: free, then: move east}]}}",
]
EXTRA_KEYS = [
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
]


def with_key(key):
    return f"{{mode: walk, actions: {{go: move east}}, {key}}}"


@pytest.fixture(scope="module")
def errors(cli):
    """Validates a rule as an editor sees it, where keys that are numbers become text."""
    validator = jsonschema.Draft7Validator(json.loads(cli("schema").stdout))
    return lambda text: [error.message for error in validator.iter_errors(json.loads(json.dumps(yaml.safe_load(text))))]


def test_built_in_and_corner_rules_are_valid(errors, root):
    files = [*root.glob("rules/*.yaml"), *root.glob("tests/conformance/corners/*.yaml")]
    assert len(files) > 50
    for file in files:
        assert errors(file.read_text(encoding="utf-8")) == [], file.name
    assert errors(with_key("wrap: true")) == []


@pytest.mark.parametrize("text", WHOLE_RULES + [with_key(key) for key in EXTRA_KEYS])
def test_typical_slips_are_refused_by_both(errors, text):
    assert errors(text) != []
    with pytest.raises(roomwalk.RuleError):
        roomwalk.Rule.from_yaml(text)

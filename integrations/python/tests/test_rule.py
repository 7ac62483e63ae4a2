import pickle
from importlib import metadata
from pathlib import Path

import pytest

import roomwalk
from roomwalk import Rule, RuleError, evaluate

HOP = "mode: search\nactions:\n  hop: jump east * 2\n"


def test_the_public_surface_is_small():
    public = {name for name in dir(roomwalk) if not name.startswith("_")}
    assert public - {"gym"} == {"Picture", "Rule", "RuleError", "compare", "evaluate", "show", "states"}
    assert roomwalk.__version__ == metadata.version("roomwalk")


def test_the_version_is_the_programs(cli):
    assert cli("--version").stdout.split() == ["roomwalk", roomwalk.__version__]


def test_a_pickle_keeps_the_name_and_needs_no_file(tmp_path):
    path = tmp_path / "hopper.yaml"
    path.write_text(HOP)
    pickled = pickle.dumps(Rule(path))
    path.unlink()
    rule = pickle.loads(pickled)
    assert rule.name == "hopper"
    assert evaluate(rule, [{"grid": "S#G"}])[0]["steps"] == 1


def test_text_is_named_rule_unless_it_says_otherwise():
    assert Rule.from_yaml(HOP).name == "rule"
    assert Rule.from_yaml("name: hop\n" + HOP).name == "hop"


def test_a_path_is_a_file_even_with_a_built_ins_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("four-way").write_text(HOP)
    assert evaluate(Path("four-way"), [{"grid": "S#G"}])[0]["outcome"] == "goal"
    assert evaluate("four-way", [{"grid": "S#G"}])[0]["outcome"] == "unreachable"


@pytest.mark.parametrize("name", ["bad.yaml", "missing.yaml", "four-ways"])
def test_a_bad_rule_raises_the_command_lines_message(name, cli, dataset, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bad.yaml").write_text(HOP.replace("east", "eest"))
    with pytest.raises(RuleError) as raised:
        Rule(name)
    assert str(raised.value).strip() == cli("run", name, dataset).stderr.strip()


def test_a_rule_error_can_cross_processes():
    with pytest.raises(RuleError) as raised:
        Rule.from_yaml("mode: fly")
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (type(copy), copy.args) == (RuleError, raised.value.args)

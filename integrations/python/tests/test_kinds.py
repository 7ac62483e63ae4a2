import warnings

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import roomwalk

ROOMS = {"id": ["a", "b"], "grid": [["S.", "#G"], ["S#G"]], "seed": [7, 8]}
KINDS = {
    pl.DataFrame: (pl.DataFrame, lambda frame: frame.to_dicts()),
    pa.Table: (pa.table, lambda table: table.to_pylist()),
    pd.DataFrame: (pd.DataFrame, lambda frame: frame.astype(object).where(frame.notna(), None).to_dict("records")),
    list: (lambda columns: pl.DataFrame(columns).to_dicts(), list),
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_comes_back_as_itself_with_its_kept_values(kind):
    make, rows = KINDS[kind]
    results = roomwalk.evaluate("four-way", make(ROOMS), keep=["Seed"])
    assert isinstance(results, kind)
    assert rows(results) == [
        {"id": "a", "seed": 7, "outcome": "goal", "steps": 2, "cost": 2.0, "error": None},
        {"id": "b", "seed": 8, "outcome": "unreachable", "steps": None, "cost": None, "error": None},
    ]
    assert rows(roomwalk.evaluate("four-way", make(ROOMS), keep="all"))[0]["grid"] == ["S.", "#G"]
    states = roomwalk.states("four-way", make(ROOMS))
    assert isinstance(states, kind)
    assert [(row["id"], row["to_goal"], row["best"]) for row in rows(states)] == [
        ("a", 2, "step(east)"),
        ("a", 1, "step(south)"),
        ("a", 0, None),
        ("b", None, None),
    ]


def test_an_empty_frame_has_typed_columns():
    results = roomwalk.evaluate("four-way", pl.DataFrame(ROOMS).clear())
    assert (results.height, results.schema["steps"], results.schema["error"]) == (0, pl.Int64, pl.String)


def test_a_path_is_read_as_the_command_line_reads_it(tmp_path):
    path = tmp_path / "rooms.csv"
    path.write_text("grid;note;expect_steps\nS.G;x;2\nS?G;y;\n")
    good, bad = roomwalk.evaluate("four-way", path, keep="note")
    assert (good["note"], good["matches"], bad["outcome"]) == ("x", True, "error")
    assert "rooms.csv:3" in bad["error"]
    assert [row["col"] for row in roomwalk.states("four-way", str(path))] == [0, 1, 2, None]
    with pytest.raises(ValueError, match="missing"):
        roomwalk.evaluate("four-way", tmp_path / "missing.csv")


def test_tiles_illegal_and_limits():
    assert roomwalk.evaluate("four-way", [{"grid": "S?!G"}], tiles={"floor": ["?", "!"]})[0]["steps"] == 3
    [row] = roomwalk.evaluate("four-way", [{"grid": "S.G", "plan": "URR"}], replay="plan", illegal="stay")
    assert (row["outcome"], row["steps"]) == ("goal", 3)
    open_room = [{"rows": 2000, "cols": 2000, "start": "top-left", "goal": "bottom-right"}]
    for rule, limit in [("cycle-on-block", "max_steps"), ("four-way", "max_memory"), ("monocycle", "timeout")]:
        rooms = [open_room[0] | {"heading": "east"}]
        [row] = roomwalk.evaluate(rule, rooms, **{limit: 1e-4 if limit == "timeout" else 100})
        assert row["outcome"] == "limit"
        assert f"({limit})" in row["error"]


def test_a_misspelt_field_warns_once():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        roomwalk.evaluate("turn-and-advance", [{"grid": ">.G", "target": "0 1"}] * 3)
    assert [str(warning.message) for warning in caught] == [
        "the field `target` is ignored; if it means `goal`, rename it"
    ]
    assert caught[0].filename == __file__


def test_a_misspelt_field_is_refused_until_it_is_ignored():
    rooms = [{"grid": ">.G", "longst": 1}]
    assert "`longst`" in roomwalk.evaluate("turn-and-advance", rooms)[0]["error"]
    assert roomwalk.evaluate("turn-and-advance", rooms, ignore=["longst"])[0]["steps"] == 1


def test_options_that_do_not_fit_are_refused():
    rooms = [{"grid": "SG"}]
    for options in [{"keep": ["nothing"]}, {"illegal": "skip"}, {"illegal": "stay"}, {"timeout": 0}, {"max_steps": -1}]:
        with pytest.raises(ValueError, match=next(iter(options))):
            roomwalk.evaluate("four-way", rooms, **options)
    with pytest.raises(TypeError, match="replay"):
        roomwalk.states("four-way", rooms, replay="plan")
    with pytest.raises(ValueError, match="a walk"):
        roomwalk.states("cycle-on-block", rooms)

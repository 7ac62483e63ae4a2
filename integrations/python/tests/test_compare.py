import io
import itertools
import json

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from roomwalk import Rule, compare, evaluate

RULES = ["turn-and-advance", "four-way"]
ROOMS = [{"id": 7, "grid": ">..G", "floor": 10}, {"id": 8, "grid": ">#G", "floor": 2}]


def test_rows_and_summary_equal_the_command_lines(cli, dataset, rooms, tmp_path):
    options = ["--sweep", "longest=1..3", "--by", "heading", "--minimize", "steps", "--summary", tmp_path / "s.jsonl"]
    printed = cli("compare", *RULES, "--on", dataset, "--to", "jsonl", *options).stdout
    expected = [
        [json.loads(line) for line in io.StringIO(text)] for text in [printed, (tmp_path / "s.jsonl").read_text()]
    ]
    for given in [rooms, dataset]:
        found = compare(RULES, given, sweep={"longest": range(1, 4)}, summary=True, by="heading", minimize="steps")
        assert list(found) == expected


@pytest.mark.parametrize(
    ("make", "dicts"),
    [
        (list, list),
        (pd.DataFrame, lambda frame: frame.to_dict("records")),
        (pl.DataFrame, pl.DataFrame.to_dicts),
        (pa.Table.from_pylist, pa.Table.to_pylist),
    ],
)
def test_each_kind_keeps_its_own_fields_in_every_row(make, dicts):
    found = compare(RULES, make(ROOMS), sweep={"longest": [1, 3]}, keep="floor", by="floor", summary=True)
    rows, summary = map(dicts, found)
    assert [(row["floor"], row["longest"], row["steps"]) for row in rows[:4]] == [
        (10, 1, 3),
        (10, 3, 1),
        (10, None, 3),
        (2, 1, None),
    ]
    assert [int(row["id"]) for row in rows] == [7, 7, 7, 8, 8, 8]
    assert [(line["floor"], line["wins"]) for line in summary] == [(2, 0)] * 3 + [(10, 0), (10, 1), (10, 0)]


def test_rules_may_be_named_and_values_may_be_lists():
    hop = Rule.from_yaml("mode: search\nparams: {hops: [1]}\nactions: {hop: {for: {n: hops}, do: jump east * n}}")
    rows = compare({"mine": hop}, ROOMS[:1], sweep={"hops": [[1], (1, 2)]})
    assert [(row["rule"], row["hops"], row["steps"]) for row in rows] == [("mine", "[1]", 3), ("mine", "[1,2]", 2)]
    with pytest.raises(ValueError, match="one name"):
        compare([hop, hop], ROOMS)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sweep": {"longest": "1..4"}}, "a list or a range"),
        ({"sweep": {"longest": itertools.count()}}, "10,000 variants"),
        ({"sweep": {"longest": [1, None]}}, "missing"),
        ({"sweep": {"longest": [1]}, "params": {"longest": 2}}, "two places"),
        ({"by": "floor"}, "summary=True"),
        ({"by": "flor", "summary": True}, "no room has"),
        ({"minimize": "stpes", "summary": True}, "steps"),
    ],
)
def test_a_bad_option_raises(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        compare(RULES, ROOMS, **options)


def test_unknown_symbols_may_join_a_class():
    assert evaluate("four-way", [{"grid": "S~G"}], unknown="floor")[0]["steps"] == 2

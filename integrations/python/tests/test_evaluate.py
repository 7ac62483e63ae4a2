import json
import subprocess
import sys

import pytest

from roomwalk import evaluate


@pytest.mark.parametrize("rule", ["turn-and-advance", "octile", "guard-patrol", "flood", "langtons-ant"])
def test_rows_equal_the_command_lines(rule, cli, dataset, rooms):
    expected = [json.loads(line) for line in cli("run", rule, dataset, "--to", "jsonl").stdout.splitlines()]
    assert len(expected) == len(rooms)
    assert evaluate(rule, rooms) == [{**row, "id": str(row["id"])} for row in expected]


def test_threads_change_nothing(rooms):
    assert evaluate("turn-and-advance", rooms, threads=1) == evaluate("turn-and-advance", rooms, threads=3)


def test_a_room_with_no_id_gets_its_position_across_chunks():
    ids = [None, "007", " "]
    rooms = ({"ID": ids[at % 3], "grid": "SG", "padding": "x" * 40_000} for at in range(1500))
    expected = ["007" if at % 3 == 1 else str(at + 1) for at in range(1500)]
    assert [row["id"] for row in evaluate("four-way", rooms)] == expected


def test_params_win_over_a_rooms_own():
    rooms = [{"grid": ">.....G"}, {"grid": ">.....G", "longest": 1}]
    assert [row["steps"] for row in evaluate("turn-and-advance", rooms)] == [2, 6]
    assert [row["steps"] for row in evaluate("turn-and-advance", rooms, params={"longest": 2})] == [3, 3]


@pytest.mark.parametrize("columns", ["path", ["path"]])
def test_extra_columns_come_before_the_error(columns):
    [row] = evaluate("turn-and-advance", [{"grid": ">.G"}], columns=columns)
    assert list(row.items())[-2:] == [("path", "go(2)"), ("error", None)]


def test_plans_are_replayed():
    rooms = iter([{"grid": ">.G", "My Plan": plan} for plan in ["go(2)", ["go(1)", "go(1)"], "go(3)"]])
    rows = evaluate("turn-and-advance", rooms, replay="my_plan")
    assert [row["outcome"] for row in rows] == ["goal", "goal", "illegal"]


def test_a_bad_room_is_a_row_and_the_rest_go_on():
    bad, good = evaluate("four-way", [{}, {"grid": "SG"}])
    assert (bad["outcome"], good["outcome"]) == ("error", "goal")
    assert "grid" in bad["error"]


def test_no_rooms_give_no_rows():
    assert evaluate("four-way", [], replay="plan") == []


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"params": {"longst": 2}}, "longst"),
        ({"params": {"longest": "far"}}, "far"),
        ({"columns": ["route"]}, "route"),
        ({"replay": "plan"}, "plan"),
        ({"threads": 0}, "threads"),
    ],
)
def test_a_bad_option_is_a_value_error(options, cause):
    with pytest.raises(ValueError, match=cause):
        evaluate("turn-and-advance", [{"grid": ">G"}], **options)


@pytest.mark.parametrize("rooms", [{"grid": "SG"}, ["SG"]])
def test_rooms_must_be_dicts(rooms):
    with pytest.raises(TypeError, match="list of dicts"):
        evaluate("four-way", rooms)


def test_pandas_and_numpy_are_not_imported():
    script = """
import sys, roomwalk
roomwalk.evaluate("four-way", [{"grid": ["SG"], "note": object()}])
print({"pandas", "numpy"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_any_path_and_extract():
    puzzle = {"grid": [[5, 7, 2, 12], [9, 1, 4, 11], [13, 3, 6, 14], [8, 10, 15, 0]]}
    (found,) = evaluate("sliding-tiles", [puzzle], any=True, columns=["path"], max_memory=1 << 24)
    reply = {**puzzle, "reply": f"Let me think. <answer>{found['path']}</answer>"}
    (again,) = evaluate("sliding-tiles", [reply], replay="reply", extract="<answer>(.*)</answer>")
    assert (again["outcome"], again["steps"]) == ("goal", found["steps"])

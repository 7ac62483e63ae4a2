import numpy as np
import pandas as pd
import pytest

from roomwalk import Rule, evaluate

REPORTING = Rule.from_yaml("mode: walk\nactions:\n  go: move east\nreport:\n  far: col > 1\n")


def test_a_frame_gives_the_rows_of_its_dicts(dataset, rooms):
    results = evaluate("octile", pd.read_csv(dataset))
    assert results.to_dict("records") == [row | {"id": int(row["id"])} for row in evaluate("octile", rooms)]


@pytest.mark.parametrize("index", [["b", "a"], [5, 5], pd.MultiIndex.from_tuples([(1, 2), (0, 3)], names=["x", "y"])])
def test_the_index_is_kept(index):
    rooms = pd.DataFrame({"grid": ["S.G", "S#G"]}, index=index)
    results = evaluate("four-way", rooms)
    pd.testing.assert_index_equal(results.index, rooms.index)
    assert results["id"].tolist() == ["1", "2"]
    assert results["steps"].tolist() == [2, pd.NA]


@pytest.mark.parametrize("grids", [[], ["S.G"], [None]])
def test_dtypes_are_nullable_whatever_the_rows(grids):
    dtypes = evaluate(REPORTING, pd.DataFrame({"grid": grids})).dtypes.astype(str)
    expected = {"id": "string", "steps": "Int64", "cost": "Float64", "far": "boolean", "error": "string"}
    assert dtypes[list(expected)].to_dict() == expected


@pytest.mark.parametrize("dtype", [float, "Int64", "Float32", "int64[pyarrow]", "category", object])
def test_a_gap_in_a_column_is_an_absent_field(dtype):
    rooms = pd.DataFrame({"grid": ">..G", "longest": pd.Series([1, None], dtype=dtype)})
    assert evaluate("turn-and-advance", rooms)["steps"].tolist() == [3, 1]


def test_whole_ids_stay_whole_beside_a_gap():
    rooms = pd.DataFrame({"grid": "SG", "id": pd.array([2**60 + 1, None], dtype="Int64")})
    assert evaluate("four-way", rooms)["id"].tolist() == [2**60 + 1, 2]


def test_a_column_may_hold_arrays():
    rooms = pd.DataFrame({"grid": [np.zeros((2, 2)), np.zeros((2, 3))], "start": "top-left", "goal": "bottom-right"})
    assert evaluate("four-way", rooms)["steps"].tolist() == [2, 3]


def test_rows_without_columns_are_bad_rooms():
    assert evaluate("four-way", pd.DataFrame(index=[1, 2]))["outcome"].tolist() == ["error", "error"]


def test_a_replay_needs_its_column_even_with_no_rows():
    assert evaluate("four-way", pd.DataFrame(columns=["grid", "plan"]), replay="plan").empty
    with pytest.raises(ValueError, match="plan"):
        evaluate("four-way", pd.DataFrame(columns=["grid"]), replay="plan")


def test_twin_columns_are_refused():
    with pytest.raises(ValueError, match="more than one column named grid"):
        evaluate("four-way", pd.DataFrame([["SG", "S.G"]], columns=["grid", "grid"]))

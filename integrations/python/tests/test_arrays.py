"""Values that say more than their plain Python form does: shapes, names and widths."""

import io
from collections import namedtuple

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import roomwalk

FRAMES = {
    "arrow": lambda table: table,
    "polars": pl.from_arrow,
    "pandas": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
}
TOLL = roomwalk.Rule.from_yaml("mode: search\nparams: {toll: 1.0}\nactions: {go: {cost: toll, do: move east}}")


def column(results, name):
    return [value.as_py() if isinstance(value, pa.Scalar) else value for value in results[name]]


def row(rule, **room):
    return roomwalk.evaluate(rule, [room])[0]


@pytest.mark.parametrize("make", FRAMES.values(), ids=FRAMES)
@pytest.mark.parametrize("is_permuted", [False, True])
def test_a_tensor_keeps_its_shape_and_its_permutation(make, is_permuted):
    grids = np.array([[[1, 9, 9], [1, 1, 1]], [[1, 2, 9], [9, 3, 4]]])
    if is_permuted:
        grids = np.ascontiguousarray(grids.transpose(0, 2, 1)).transpose(0, 2, 1)
    table = pa.table({"grid": pa.FixedShapeTensorArray.from_numpy_ndarray(grids), "goal": ["1 2"] * 2})
    assert column(roomwalk.evaluate("terrain", make(table)), "cost") == [3, 9]


def test_a_flat_grid_needs_its_size():
    for flat in (np.array([1, 9, 9, 1, 1, 1]), [1, 9, 9, 1, 1, 1]):
        assert "`rows` and `cols`" in row("terrain", grid=flat)["error"]
        assert row("terrain", grid=flat, rows=2)["cost"] == 3


@pytest.mark.parametrize("walls", [[(0, 1), (1, 2)], [(0, 1), (1, 1), (1, 2), (2, 3)]])
def test_obstacles_must_be_pairs(walls):
    mask = np.zeros((4, 4), int)
    mask[tuple(zip(*walls, strict=True))] = 1
    room = {"rows": 4, "cols": 4, "start": (0, 0), "goal": (0, 2)}
    for obstacles in (np.nonzero(mask), mask, mask.tolist()):
        assert "np.argwhere" in row("four-way", obstacles=obstacles, **room)["error"]
    assert row("four-way", obstacles=np.argwhere(mask), **room) == row("four-way", obstacles=walls, **room)


def test_a_cell_with_names_is_read_by_them():
    point = namedtuple("Point", "x y")
    records = np.array([(3, 1), (3, 0)], dtype=[("x", int), ("y", int)])
    for goal, steps in [(point(x=3, y=1), 4), ([point(3, 1)], 4), (records[0], 4), (records, 3), ({"x": 3, "y": 1}, 4)]:
        assert row("four-way", grid=["S...", "....", "....", "...."], goal=goal)["steps"] == steps
        assert row("four-way", grid=["S...", "...."], goal=goal)["steps"] == steps


def test_a_named_index_is_a_field():
    frame = pd.DataFrame({"grid": [">...G"] * 2, "longest": [1, 4], "id": [7, 8]})
    for index in (["longest"], ["id", "longest"]):
        results = roomwalk.evaluate("turn-and-advance", frame.set_index(index), keep="all")
        assert (list(results["steps"]), list(results["id"]), results.index.names) == ([4, 1], [7, 8], index)
        assert "longest" not in results.columns


@pytest.mark.parametrize("make", [*FRAMES.values(), pa.Table.to_pylist], ids=[*FRAMES, "dicts"])
def test_a_field_that_is_given_twice_is_an_error(make):
    results = roomwalk.evaluate("four-way", make(pa.table({"grid": ["SG"], "Grid": ["S.G"]})))
    assert "given twice" in (results[0]["error"] if isinstance(results, list) else column(results, "error")[0])


@pytest.mark.parametrize("make", [*FRAMES.values(), pa.Table.to_pandas], ids=[*FRAMES, "numpy"])
def test_floats_are_their_shortest_decimals_to_nine_places(make):
    tolls = pa.table({"grid": ["S" + "." * 9 + "G"], "toll": pa.array([0.1], pa.float32())})
    assert column(roomwalk.evaluate(TOLL, make(tolls)), "cost") == [1]
    grids = pa.table({"grid": pa.array([[[0.5, 0.1], [9, 0.7]]], pa.list_(pa.list_(pa.float32())))})
    assert column(roomwalk.evaluate("terrain", make(grids)), "cost") == [0.8]
    assert row(TOLL, grid="SG", toll=0.1 + 0.2)["cost"] == 0.3


@pytest.mark.parametrize("make", [*FRAMES.values(), pa.Table.to_pandas], ids=[*FRAMES, "numpy"])
def test_whole_number_ids_keep_their_type(make):
    frame = make(pa.table({"id": pa.array([30, 10], pa.int32()), "grid": ["SG", "S#G"]}))
    for call, ids in [(roomwalk.evaluate, [30, 10]), (roomwalk.states, [30, 30, 10])]:
        results = call("four-way", frame)
        assert column(results, "id") == ids
        assert "32" in str(results["id"].type if isinstance(results, pa.Table) else results["id"].dtype)


def test_batches_streams_and_lazy_frames():
    table = pa.table({"grid": ["SG", "S.G"]})

    class Stream:
        def __arrow_c_stream__(self, requested_schema=None):
            return table.__arrow_c_stream__(requested_schema)

    for rooms, kind in [(table.to_batches()[0], pa.RecordBatch), (Stream(), pa.Table), (table.to_reader(), pa.Table)]:
        results = roomwalk.evaluate("four-way", rooms)
        assert isinstance(results, kind)
        assert column(results, "steps") == [1, 2]
    assert roomwalk.evaluate("four-way", pl.from_arrow(table).lazy()).collect()["steps"].to_list() == [1, 2]


def test_a_guarded_grid_from_a_csv_file_is_read():
    frame = pd.read_csv(io.StringIO("id,grid,outcome\n1,'@$.,goal\n"))
    assert list(roomwalk.evaluate("sokoban", frame)["steps"]) == [1]


def test_numpy_files(tmp_path):
    grids = np.array([[[0, 1, 0], [0, 0, 0]], [[0, 0, 0], [1, 1, 0]]])
    ends = {"start": np.array([[0, 0], [0, 0]]), "goal": np.array([[0, 2], [1, 2]])}
    for save in (np.savez, np.savez_compressed):
        for array in (grids, grids.astype(bool), np.asfortranarray(grids.astype(">f4")), np.where(grids, "#", ".")):
            save(tmp_path / "rooms.npz", mazes=array, notes=np.array([{}, {}]), **ends)
            assert [found["steps"] for found in roomwalk.evaluate("four-way", tmp_path / "rooms.npz")] == [4, 3]
    np.save(tmp_path / "objects.npy", grids.astype(object))
    with pytest.raises(ValueError, match="pickled"):
        roomwalk.evaluate("four-way", tmp_path / "objects.npy")

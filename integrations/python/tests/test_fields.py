import numpy as np
import pandas as pd
import pytest

from roomwalk import Rule, evaluate

WALLS = np.array([[0, 1, 0], [0, 1, 0], [0, 0, 0]])
LINES = [".#.", ".#.", "..."]
ENDS = {"start": (0, 0), "goal": (0, 2)}

ECHO = Rule.from_yaml("""
mode: search
params: {price: 1.5, open: true}
actions:
  go: {when: open, do: move east, cost: price}
""")


def answer(room, rule="four-way"):
    [row] = evaluate(rule, [room])
    return row["error"] or row["cost"]


@pytest.mark.parametrize(
    "grid",
    [
        "\n".join(LINES),
        "/".join(LINES).encode(),
        np.str_("/".join(LINES)),
        LINES,
        tuple(map(tuple, LINES)),
        WALLS.tolist(),
        list(WALLS),
        [list(row) for row in WALLS.astype(bool)],
        *(WALLS.astype(dtype) for dtype in [int, np.uint8, bool, float, np.float32, object, str, "U1", "S1"]),
        np.asfortranarray(WALLS),
        np.array(LINES),
        np.array([list(line) for line in LINES]),
        np.array([list(line) for line in LINES], order="F"),
        np.array([list(line.replace(".", " ")) for line in LINES]),
    ],
)
def test_every_spelling_of_a_grid_is_the_same_room(grid):
    assert answer({"grid": grid, **ENDS}) == 6


@pytest.mark.parametrize(
    "cells",
    [[[0, 0, 0]], [[0], [0]], [[0, 0, 256]], [[0, -1, 0]], [[0, 0.5, 0]], [[0, np.nan, 0]], [[".", ",", "."]], [[]]],
)
def test_an_array_reads_as_its_list(cells):
    array = np.array(cells)
    assert answer({"grid": array, **ENDS}) == answer({"grid": array.tolist(), **ENDS})


@pytest.mark.parametrize(
    "obstacles",
    [[(0, 1), (1, 1)], {(0, 1), (1, 1)}, np.argwhere(WALLS), frozenset(map(tuple, np.argwhere(WALLS)))],
)
def test_cells_may_be_in_any_collection(obstacles):
    assert answer({"rows": np.int8(3), "cols": 3.0, "obstacles": obstacles, **ENDS}) == 6


@pytest.mark.parametrize("absent", [None, float("nan"), np.float32("nan"), pd.NA, pd.NaT, np.array(np.nan)])
def test_a_missing_value_is_an_absent_field(absent):
    assert answer({"grid": "SG", "price": absent}, ECHO) == 1.5


@pytest.mark.parametrize("price", [0.1, np.float32(0.1), np.float64(0.1), np.array(0.1), 0.00001, 2])
def test_a_number_keeps_its_value(price):
    assert answer({"grid": "SG", "price": price}, ECHO) == round(float(price), 6)


def test_a_float_is_rounded_to_nine_places():
    assert answer({"grid": "SG", "price": 0.1 + 0.2}, ECHO) == 0.3


@pytest.mark.parametrize(("is_open", "cost"), [(True, 1.5), (False, None), (np.True_, 1.5), (np.False_, None)])
def test_a_bool_is_a_condition(is_open, cost):
    assert answer({"grid": "SG", "open": is_open}, ECHO) == cost

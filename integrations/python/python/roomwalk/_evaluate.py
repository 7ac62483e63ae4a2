"""Evaluates rooms given as dicts or as a DataFrame."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, overload

from . import _native
from ._fields import field_key, spell_fields
from ._rule import Rule

if TYPE_CHECKING:
    import pandas as pd


@overload
def evaluate(
    rule: Rule | str | os.PathLike[str],
    rooms: pd.DataFrame,
    *,
    params: Mapping[str, object] | None = None,
    columns: Iterable[str] = (),
    replay: str | None = None,
    threads: int | None = None,
) -> pd.DataFrame: ...


@overload
def evaluate(
    rule: Rule | str | os.PathLike[str],
    rooms: Iterable[Mapping[str, object]],
    *,
    params: Mapping[str, object] | None = None,
    columns: Iterable[str] = (),
    replay: str | None = None,
    threads: int | None = None,
) -> list[dict[str, Any]]: ...


def evaluate(
    rule: Rule | str | os.PathLike[str],
    rooms: Any,
    *,
    params: Mapping[str, object] | None = None,
    columns: Iterable[str] = (),
    replay: str | None = None,
    threads: int | None = None,
) -> pd.DataFrame | list[dict[str, Any]]:
    """Give one result row for each room, in order: dicts for dicts, a DataFrame with the same index for a DataFrame.

    `params` holds values for every room, `columns` asks for any of `path`, `from` and `best_paths`, `replay` names a
    field that holds a plan, and `threads` defaults to every core. One that does not fit raises `ValueError`.
    A bad room raises nothing: its outcome is `error`.
    """
    checked = (rule if isinstance(rule, Rule) else Rule(rule))._checked
    if threads is not None and threads < 1:
        raise ValueError(f"threads must be at least 1, not {threads}")
    spelt_params = list(spell_fields((params or {}).items()).items())
    options = spelt_params, [columns] if isinstance(columns, str) else list(columns), replay, threads

    pandas = sys.modules.get("pandas")
    if pandas and isinstance(rooms, pandas.DataFrame):
        from ._frames import frame_of, rooms_of

        _require_plans(replay, rooms.columns)
        return frame_of(_native.evaluate(checked, rooms_of(rooms), *options), rooms)

    if replay is not None and (rooms := list(rooms)):
        _require_plans(replay, (name for room in _mappings(rooms) for name in room))
    results = _native.evaluate(checked, (spell_fields(room.items()) for room in _mappings(rooms)), *options)
    names, _, values = zip(*results, strict=True)
    return [dict(zip(names, row, strict=True)) for row in zip(*values, strict=True)]


def _mappings(rooms: Iterable[object]) -> Iterator[Mapping[str, object]]:
    for room in rooms:
        if not isinstance(room, (dict, Mapping)):
            raise TypeError(f"rooms must be a DataFrame or a list of dicts, but one is of type {type(room).__name__}")
        yield room


def _require_plans(replay: str | None, names: Iterable[object]) -> None:
    if replay is not None and field_key(replay) not in map(field_key, names):
        raise ValueError(f"replay: no room has the field {replay!r}")

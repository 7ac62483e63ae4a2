"""The kinds of thing that hold rooms. Each gives its results back as the same kind."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Protocol

import narwhals.stable.v2 as nw

from ._fields import spell_fields

if TYPE_CHECKING:
    from ._native import _Column, _Rooms


class Kind(Protocol):
    def rooms(self) -> _Rooms:
        """For the native half. It may be asked for once."""

    def names(self) -> list[Any] | None:
        """Those of the rooms' fields. `None` where only the native half can know."""

    def results(self, columns: list[_Column], kept: Mapping[str, Any] | None) -> Any:
        """With `kept` there is a row for each room, and it says which columns are to be which of the rooms' own."""


def kind_of(rooms: Any) -> Kind:
    if isinstance(rooms, str | os.PathLike):
        return _Path(os.fspath(rooms))
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(rooms, pandas.DataFrame):
        from ._frames import PandasFrame

        return PandasFrame(rooms)
    if nw.dependencies.is_into_dataframe(rooms):
        return _Frame(nw.from_native(rooms, eager_only=True))
    return _Dicts(rooms)


def _dicts(columns: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


class _Path:
    def __init__(self, path: str) -> None:
        self._path = path

    def rooms(self) -> str:
        return self._path

    def names(self) -> None:
        return None

    def results(self, columns: list[_Column], kept: Mapping[str, Any] | None) -> list[dict[str, Any]]:
        return _dicts({name: values for name, _, values in columns})


class _Dicts:
    def __init__(self, rooms: Iterable[object]) -> None:
        self._rooms: Iterable[Mapping[str, object]] = map(self._checked, rooms)

    @staticmethod
    def _checked(room: object) -> Mapping[str, object]:
        if not isinstance(room, (dict, Mapping)):
            raise TypeError(f"rooms must be a DataFrame or a list of dicts, but one is of type {type(room).__name__}")
        return room

    def rooms(self) -> Iterator[dict[str, str]]:
        return (spell_fields(room.items()) for room in self._rooms)

    def names(self) -> list[Any] | None:
        # Only a caller that asks this makes the rooms stay in memory.
        self._rooms = list(self._rooms)
        return list({name: None for room in self._rooms for name in room}) or None

    def results(self, columns: list[_Column], kept: Mapping[str, Any] | None) -> list[dict[str, Any]]:
        own = {name: [room.get(field) for room in self._rooms] for name, field in (kept or {}).items()}
        return _dicts({name: values for name, _, values in columns} | own)


class _Frame:
    """A polars frame, an Arrow table, or any other that narwhals knows."""

    def __init__(self, frame: nw.DataFrame[Any]) -> None:
        self._frame = frame

    def rooms(self) -> Iterator[dict[str, str]]:
        return (spell_fields(room.items()) for room in self._frame.iter_rows(named=True))

    def names(self) -> list[Any]:
        return self._frame.columns

    def results(self, columns: list[_Column], kept: Mapping[str, Any] | None) -> Any:
        types = {"Int64": nw.Int64(), "Float64": nw.Float64(), "boolean": nw.Boolean(), "string": nw.String()}
        results = nw.from_dict(
            {name: values for name, _, values in columns},
            schema={name: types[dtype] for name, dtype, _ in columns},
            backend=self._frame.implementation,
        )
        own = [self._frame[field].alias(name) for name, field in (kept or {}).items()]
        return (results.with_columns(own) if own else results).to_native()

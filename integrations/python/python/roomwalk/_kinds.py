"""The kinds of thing that hold rooms. Each gives its results back as the same kind."""

from __future__ import annotations

import importlib.util
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal, Protocol

import narwhals.stable.v2 as nw

from ._columns import room_of_each_row, spell_rows
from ._fields import field_key, spell_fields

if TYPE_CHECKING:
    from ._native import _Column, _Rooms


class Kind(Protocol):
    def rooms(self) -> _Rooms:
        """For the native half. It may be asked for once."""

    def names(self) -> list[Any] | None:
        """Those of the rooms' fields. `None` where only the native half can know."""

    def number_type(self, name: Any) -> Literal["Int64", "Float64"] | None:
        """That of a field which holds numbers."""

    def results(self, columns: list[_Column], kept: Mapping[str, Any] | None) -> Any:
        """With `kept` each room has as many rows, and it says which columns are to be which of the rooms' own."""


def kind_of(rooms: Any) -> Kind:
    if isinstance(rooms, str | os.PathLike):
        return _Path(os.fspath(rooms))
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(rooms, pandas.DataFrame):
        from ._frames import PandasFrame

        return PandasFrame(rooms)
    if nw.dependencies.is_polars_lazyframe(rooms):
        return _Frame(rooms.collect(), lambda results: results.lazy())
    if nw.dependencies.is_into_dataframe(rooms):
        return _Frame(rooms)
    if hasattr(rooms, "__arrow_c_stream__"):
        return _stream(rooms)
    return _Dicts(rooms)


def _stream(rooms: Any) -> Kind:
    """Arrow's stream of batches is read by pyarrow, or else by polars."""
    if not importlib.util.find_spec("pyarrow") and importlib.util.find_spec("polars"):
        return _Frame(importlib.import_module("polars").DataFrame(rooms))
    arrow = importlib.import_module("pyarrow")
    if not isinstance(rooms, arrow.RecordBatch):
        return _Frame(arrow.table(rooms))

    def as_batch(table: Any) -> Any:
        return arrow.record_batch([column.combine_chunks() for column in table.columns], schema=table.schema)

    return _Frame(arrow.table(rooms), as_batch)


def _dicts(columns: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


class _Path:
    def __init__(self, path: str) -> None:
        self._path = path

    def rooms(self) -> str:
        return self._path

    def names(self) -> None:
        return None

    def number_type(self, name: Any) -> None:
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

    def number_type(self, name: Any) -> Literal["Int64", "Float64"] | None:
        types = {type(room.get(name)) for room in self._rooms} - {type(None)}
        return "Int64" if types == {int} else "Float64" if types <= {int, float} else None

    def results(self, columns: list[_Column], kept: Mapping[str, Any] | None) -> list[dict[str, Any]]:
        rooms = list(self._rooms) if kept else []
        places = room_of_each_row(len(rooms), columns)
        own = {name: [rooms[place].get(field) for place in places] for name, field in (kept or {}).items()}
        return _dicts({name: values for name, _, values in columns} | own)


class _Frame:
    """A polars frame, an Arrow table, or any other that narwhals knows."""

    def __init__(self, frame: Any, finish: Callable[[Any], Any] = lambda results: results) -> None:
        self._frame: nw.DataFrame[Any] = nw.from_native(frame, eager_only=True)
        self._finish = finish

    def rooms(self) -> Iterator[dict[str, str]]:
        # narwhals has no names for extension types, so the frame's own are asked for.
        native = self._frame.to_native()
        types = native.schema.types if self._frame.implementation.is_pyarrow() else native.dtypes
        return spell_rows(self.names(), types, self._frame.iter_rows())

    def names(self) -> list[Any]:
        return self._frame.columns

    def number_type(self, name: Any) -> Literal["Int64", "Float64"] | None:
        of_type = self._frame.schema[name]
        return "Int64" if of_type.is_integer() else "Float64" if of_type.is_float() else None

    def results(self, columns: list[_Column], kept: Mapping[str, Any] | None) -> Any:
        types = {"Int64": nw.Int64(), "Float64": nw.Float64(), "boolean": nw.Boolean(), "string": nw.String()}
        results = nw.from_dict(
            {name: values for name, _, values in columns},
            schema={name: types[dtype] for name, dtype, _ in columns},
            backend=self._frame.implementation,
        )
        own = [self._frame[field].alias(name) for name, field in (kept or {}).items()]
        if own and len(results) != len(self._frame):
            places = room_of_each_row(len(self._frame), columns)
            own = [column[places] for column in own]
        for name, of_type in self._frame.schema.items():
            if field_key(name) == "id" and of_type.is_integer() and "id" in results.columns:
                own.append(results["id"].cast(of_type))
        return self._finish((results.with_columns(own) if own else results).to_native())

"""A pandas DataFrame of rooms, whose results keep its index. Imported only when one is given."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from ._columns import spell_rows
from ._fields import field_key

if TYPE_CHECKING:
    from ._native import _Column

# Text in Arrow columns is copied into Python objects, so only this many rows at a time.
_SLICE_ROWS = 1024


class PandasFrame:
    def __init__(self, frame: pd.DataFrame) -> None:
        if frame.columns.has_duplicates:
            repeated = frame.columns[frame.columns.duplicated()][0]
            raise ValueError(f"the DataFrame has more than one column named {repeated}")
        self._frame = frame
        self._arrays: dict[Any, Any] = {name: column.array for name, column in frame.items()}
        # A named index was a column once.
        keys = {field_key(name) for name in frame.columns}
        for level, name in enumerate(frame.index.names):
            if name is not None and field_key(name) not in keys:
                self._arrays[name] = frame.index.get_level_values(level).array

    def rooms(self) -> Iterator[dict[str, str]]:
        return spell_rows(self.names(), [array.dtype for array in self._arrays.values()], self._rows())

    def _rows(self) -> Iterator[tuple[Any, ...]]:
        length = len(self._frame)
        for first in range(0, length, _SLICE_ROWS):
            slices = [array[first : first + _SLICE_ROWS].to_numpy(dtype=object) for array in self._arrays.values()]
            yield from zip(*slices, strict=True) if slices else [()] * min(_SLICE_ROWS, length - first)

    def names(self) -> list[Any]:
        return list(self._arrays)

    def number_type(self, name: Any) -> Literal["Int64", "Float64"] | None:
        dtype, types = self._arrays[name].dtype, pd.api.types
        return "Int64" if types.is_integer_dtype(dtype) else "Float64" if types.is_float_dtype(dtype) else None

    def results(self, columns: list[_Column], kept: Mapping[str, Any] | None) -> pd.DataFrame:
        arrays: dict[str, Any] = {name: pd.array(values, dtype=dtype) for name, dtype, values in columns}
        for name, array in self._arrays.items():
            if field_key(name) == "id" and self.number_type(name) == "Int64" and columns[0][:2] == ("id", "string"):
                arrays["id"] = pd.Series([int(text) for text in arrays["id"]], dtype=array.dtype).array
        each = len(columns[0][2]) // max(len(self._frame), 1)
        for name, field in (kept or {}).items():
            if field in self._frame.columns:
                arrays[name] = self._arrays[field].repeat(each)
            else:
                # It is in the index, which the results keep.
                del arrays[name]
        return pd.DataFrame(arrays, index=None if kept is None else self._frame.index.repeat(each))

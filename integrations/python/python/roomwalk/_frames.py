"""A pandas DataFrame of rooms, whose results keep its index. Imported only when one is given."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd

from ._fields import spell_fields

if TYPE_CHECKING:
    from ._native import _Column

# Text in Arrow columns is copied into Python objects, so only this many rows at a time.
_SLICE_ROWS = 1024


class PandasFrame:
    def __init__(self, frame: pd.DataFrame) -> None:
        if frame.columns.has_duplicates:
            name = frame.columns[frame.columns.duplicated()][0]
            raise ValueError(f"the DataFrame has more than one column named {name}")
        self._frame = frame

    def rooms(self) -> Iterator[dict[str, str]]:
        names, length = self.names(), len(self._frame)
        arrays = [column.array for _, column in self._frame.items()]
        for first in range(0, length, _SLICE_ROWS):
            slices = [array[first : first + _SLICE_ROWS].to_numpy(dtype=object) for array in arrays]
            rows = zip(*slices, strict=True) if slices else [()] * min(_SLICE_ROWS, length - first)
            for values in rows:
                yield spell_fields(zip(names, values, strict=True))

    def names(self) -> list[Any]:
        return list(self._frame.columns)

    def results(self, columns: list[_Column], kept: Mapping[str, Any] | None) -> pd.DataFrame:
        arrays: dict[str, Any] = {name: pd.array(values, dtype=dtype) for name, dtype, values in columns}
        own = {name: self._frame[field].array for name, field in (kept or {}).items()}
        return pd.DataFrame(arrays | own, index=None if kept is None else self._frame.index)

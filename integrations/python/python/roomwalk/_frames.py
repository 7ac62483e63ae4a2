"""From a pandas DataFrame to rooms, and from results to one. Imported only when a DataFrame is given."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from ._fields import spell_fields

if TYPE_CHECKING:
    from ._native import _Column

# Text in Arrow columns is copied into Python objects, so only this many rows at a time.
_SLICE_ROWS = 1024


def rooms_of(frame: pd.DataFrame) -> Iterator[dict[str, str]]:
    names = list(frame.columns)
    if frame.columns.has_duplicates:
        raise ValueError(f"the DataFrame has more than one column named {frame.columns[frame.columns.duplicated()][0]}")
    arrays = [column.array for _, column in frame.items()]
    for first in range(0, len(frame), _SLICE_ROWS):
        slices = [array[first : first + _SLICE_ROWS].to_numpy(dtype=object) for array in arrays]
        rows = zip(*slices, strict=True) if slices else [()] * min(_SLICE_ROWS, len(frame) - first)
        for values in rows:
            yield spell_fields(zip(names, values, strict=True))


def frame_of(results: list[_Column], rooms: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({name: pd.array(values, dtype=dtype) for name, dtype, values in results}, index=rooms.index)

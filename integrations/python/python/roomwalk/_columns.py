"""From a frame's columns to rooms. Python's values lose a tensor's shape and a float's width, which are mended."""

from __future__ import annotations

import json
import math
import re
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from ._fields import spell_fields

_TENSOR = "arrow.fixed_shape_tensor"
# As NumPy, pandas, polars and Arrow print the type, alone or inside another. To Arrow it is plain `float`.
_FLOAT32 = re.compile(r"(?i)\bfloat(32)?\b")


def spell_rows(names: Sequence[Any], types: Iterable[Any], rows: Iterable[Sequence[Any]]) -> Iterator[dict[str, str]]:
    """The rooms of a frame. `types` are those of its columns, in the frame's own library."""
    menders = [(place, mend) for place, of_type in enumerate(types) for mend in _menders(of_type)]
    for row in rows:
        values = list(row)
        for place, mend in menders:
            values[place] = mend(values[place])
        yield spell_fields(zip(names, values, strict=True))


def room_of_each_row(rooms: int, columns: Sequence[tuple[str, str, list[Any]]]) -> list[int]:
    """For results in which each room has as many rows."""
    each = len(columns[0][2]) // max(rooms, 1)
    return [room for room in range(rooms) for _ in range(each)]


def _menders(of_type: Any) -> Iterator[Callable[[Any], Any]]:
    of_type = getattr(of_type, "pyarrow_dtype", of_type)
    if getattr(of_type, "extension_name", None) == _TENSOR:
        yield _folder(of_type.shape, of_type.permutation)
    elif hasattr(of_type, "ext_name") and of_type.ext_name() == _TENSOR:
        layout = json.loads(of_type.ext_metadata())
        yield _folder(layout["shape"], layout.get("permutation"))
    if _FLOAT32.search(str(of_type)):
        yield _shortest


def _folder(shape: Sequence[int], permutation: Sequence[int] | None) -> Callable[[Any], Any]:
    """`shape` is that in memory, and the tensor's axis i is axis `permutation[i]` there."""
    axes = [(shape[axis], math.prod(shape[axis + 1 :])) for axis in permutation or range(len(shape))]

    def fold(flat: list[Any], start: int, depth: int) -> Any:
        length, stride = axes[depth]
        if depth + 1 == len(axes):
            return flat[start : start + length * stride : stride]
        return [fold(flat, start + place * stride, depth + 1) for place in range(length)]

    def mend(flat: Any) -> Any:
        flat = flat.tolist() if hasattr(flat, "tolist") else flat
        return fold(flat, 0, 0) if isinstance(flat, list) else None

    return mend


def _shortest(value: Any) -> Any:
    """Each float32 that was widened becomes the shortest decimal that stands for it, so 0.10000000149 is 0.1 again."""
    if isinstance(value, list):
        return [_shortest(item) for item in value]
    if isinstance(value, dict):
        return {key: _shortest(item) for key, item in value.items()}
    if not isinstance(value, float) or not abs(value) < 1e38:
        return value
    decimals = (float(f"{value:.{digits}g}") for digits in range(1, 10))
    return next((decimal for decimal in decimals if struct.unpack("f", struct.pack("f", decimal))[0] == value), value)

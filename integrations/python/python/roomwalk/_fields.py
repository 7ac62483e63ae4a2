"""Spells Python values as the text that a dataset would hold."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

# In a CSV file, roomwalk writes an apostrophe before text that a spreadsheet would run. pandas leaves it there.
_GUARDED = re.compile(r"'+[=+\-@\t\r]")
_SCALARS = {str, int, float, bool}


def field_key(name: object) -> str:
    """The form in which field names are matched."""
    return str(name).strip().lower().replace(" ", "_").replace("-", "_")


def spell_fields(fields: Iterable[tuple[Any, object]]) -> dict[str, str]:
    """The fields that are not absent, as text."""
    return {
        str(name): _unguarded(name, text) if text[:1] == "'" else text
        for name, value in fields
        if (text := value if type(value) is str else _spell(name, value)) is not None
    }


def _unguarded(name: object, text: str) -> str:
    # An id goes back to the caller, who may join the results on it.
    return text[1:] if _GUARDED.match(text) and field_key(name) != "id" else text


def _spell(name: object, value: Any) -> str | None:
    if value is None:
        return None
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        return str(int(value))
    if isinstance(value, float):
        return None if value != value else str(value)
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, Sequence | Set | Mapping):
        return _listed(name, value)
    # A value cannot come from a library that is not loaded, so neither is ever imported here.
    if numpy := sys.modules.get("numpy"):
        if isinstance(value, numpy.ndarray):
            if value.ndim == 0:
                return _spell(name, value[()])
            return (field_key(name) == "grid" and _grid_lines(numpy, value)) or _listed(name, value)
        if isinstance(value, numpy.floating):
            # Widened to a Python float, a float32's 0.1 would gain digits.
            return None if value != value else str(value)
        if isinstance(value, numpy.void):
            return _listed(name, value)
        if isinstance(value, numpy.generic):
            return _spell(name, value.item())
    if (pandas := sys.modules.get("pandas")) and (value is pandas.NA or value is pandas.NaT):
        return None
    return str(value)


def _listed(name: object, value: Any) -> str:
    plain = _plain(value)
    if field_key(name) == "grid" and isinstance(plain, list) and plain and {*map(type, plain)} <= {int, float, bool}:
        # A flat list has lost its shape. As one line, it is folded to the room's size, or refused if there is none.
        return " ".join(str(cell + 0) for cell in plain)
    if field_key(name) in ("obstacles", "start", "goal") and _is_by_axis(value):
        # With two cells this would pass for a list of pairs, so it is spelt in a way that is refused.
        return _json([number for axis in plain for number in axis])
    return _json(plain)


def _is_by_axis(value: Any) -> bool:
    """Whether it is a tuple of an array of rows and an array of columns, as `np.nonzero` gives for several cells."""
    return type(value) is tuple and len(value) == 2 and all(getattr(axis, "shape", None) == (2,) for axis in value)


def _json(plain: object) -> str:
    return json.dumps(plain, ensure_ascii=False, skipkeys=True, separators=(",", ":"))


def _plain(value: Any) -> Any:
    """The value as JSON's types. What has names for its parts becomes a dict."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, Set):
        # The order of starts can break ties, and that of a set varies from run to run.
        return sorted(map(_plain, value), key=_json)
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return dict(zip(value._fields, map(_plain, value), strict=True))
    if isinstance(value, Sequence):
        return list(value) if {*map(type, value)} <= _SCALARS else [_plain(item) for item in value]
    return _plain_array(value) if hasattr(value, "tolist") else str(value)


def _plain_array(array: Any) -> Any:
    dtype = getattr(array, "dtype", None)
    if names := getattr(dtype, "names", None):
        return [_plain(item) for item in array] if array.ndim else {name: _plain(array[name]) for name in names}
    kind = getattr(dtype, "kind", None)
    if kind == "f" and array.dtype.itemsize < 8:
        return array.astype(str).astype(float).tolist()
    return array.tolist() if kind in ("b", "i", "u", "f", "U") else _plain(array.tolist())


def _grid_lines(numpy: Any, grid: Any) -> str | None:
    """The grid as lines, if each cell is one plain character. This spares making an object of every cell for JSON."""
    if grid.ndim != 2 or grid.size == 0:
        return None
    if grid.dtype.kind in "biuf" and grid.min() >= 0 and grid.max() <= 9:
        digits = grid.astype(numpy.uint8)
        if grid.dtype.kind == "f" and (digits != grid).any():
            return None
        codes = digits + ord("0")
    elif grid.dtype == "U1":
        codes = grid.view(numpy.uint32)
        if codes.min() <= ord(" ") or codes.max() > ord("~"):
            return None
    else:
        return None
    lines = numpy.full((grid.shape[0], grid.shape[1] + 1), ord("\n"), numpy.uint8)
    lines[:, :-1] = codes
    text: str = lines.tobytes().decode()
    # These would be read as a list, or as commas between cells.
    return None if text[0] in "[(" or "," in text else text

"""Spells Python values as the text that a dataset would hold."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Sequence, Set
from typing import Any


def field_key(name: object) -> str:
    """The form in which field names are matched."""
    return str(name).strip().lower().replace(" ", "_").replace("-", "_")


def spell_fields(fields: Iterable[tuple[Any, object]]) -> dict[str, str]:
    """The fields that are not absent, as text."""
    return {
        str(name): text
        for name, value in fields
        if (text := value if type(value) is str else _spell(name, value)) is not None
    }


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
    if isinstance(value, Sequence | Set):
        return _json(value)
    # A value cannot come from a library that is not loaded, so neither is ever imported here.
    if numpy := sys.modules.get("numpy"):
        if isinstance(value, numpy.ndarray):
            if value.ndim == 0:
                return _spell(name, value[()])
            return (field_key(name) == "grid" and _grid_lines(numpy, value)) or _json(value)
        if isinstance(value, numpy.floating):
            # Widened to a Python float, a float32's 0.1 would gain digits.
            return None if value != value else str(value)
        if isinstance(value, numpy.generic):
            return _spell(name, value.item())
    if (pandas := sys.modules.get("pandas")) and (value is pandas.NA or value is pandas.NaT):
        return None
    return str(value)


def _json(value: object) -> str:
    return json.dumps(value, default=_plain, ensure_ascii=False, skipkeys=True, separators=(",", ":"))


def _plain(value: Any) -> object:
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, Set):
        # The order of starts can break ties, and that of a set varies from run to run.
        return sorted(value, key=_json)
    if isinstance(value, Sequence):
        return list(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)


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

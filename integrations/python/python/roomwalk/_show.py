"""The picture of a room."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from . import _native
from ._fields import spell_fields
from ._options import checked, count
from ._rule import RuleLike, native_rule


@dataclass(frozen=True)
class Picture:
    """A notebook displays it. `svg` is the text of an SVG file."""

    svg: str = field(repr=False)

    def _repr_svg_(self) -> str:
        return self.svg


def show(
    rule: RuleLike,
    room: Mapping[str, object],
    *,
    at: int | Literal["end"] | None = None,
    heat: Literal["cost", "to_goal", "success", "value"] | None = None,
    params: Mapping[str, object] | None = None,
    tiles: Mapping[str, object] | None = None,
    unknown: str | None = None,
    ignore: Iterable[str] = (),
    any: bool = False,
    replay: str | None = None,
    extract: str | None = None,
    illegal: Literal["stop", "stay"] = "stop",
) -> Picture:
    """Draw a room, given as a dict or a frame's row, with its path; or with `at`, one step. A bad room raises."""
    if not hasattr(room, "items"):
        raise TypeError(f"room must be a dict, not of type {type(room).__name__}")
    options = checked(
        params=params,
        tiles=tiles,
        unknown=unknown,
        ignore=ignore,
        any=any,
        replay=replay,
        extract=extract,
        illegal=illegal,
    )
    step = _native.END if at == "end" else count("at", at, least=0)
    return Picture(_native.picture(native_rule(rule), spell_fields(room.items()), options, step, heat))

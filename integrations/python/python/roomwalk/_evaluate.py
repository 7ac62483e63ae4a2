"""The results of rooms, and their states."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, overload

from . import _native
from ._fields import field_key
from ._kinds import Kind, kind_of
from ._options import Evaluating, Options, Shared, checked
from ._rule import RuleLike, native_rule

if TYPE_CHECKING:
    from narwhals.stable.v2.typing import IntoFrameT
    from typing_extensions import Unpack

Listed = Iterable[Mapping[str, object]] | str | os.PathLike[str]


@overload
def evaluate(rule: RuleLike, rooms: IntoFrameT, **options: Unpack[Evaluating]) -> IntoFrameT: ...


@overload
def evaluate(rule: RuleLike, rooms: Listed, **options: Unpack[Evaluating]) -> list[dict[str, Any]]: ...


def evaluate(
    rule: RuleLike,
    rooms: Any,
    *,
    params: Mapping[str, object] | None = None,
    tiles: Mapping[str, object] | None = None,
    ignore: Iterable[str] = (),
    columns: Iterable[str] = (),
    keep: Iterable[str] = (),
    replay: str | None = None,
    illegal: Literal["stop", "stay"] = "stop",
    threads: int | None = None,
    max_steps: int | None = None,
    max_memory: int | None = None,
    timeout: float | None = None,
) -> Any:
    """Give one result row for each room, in order: a frame of the same kind for a frame, and otherwise dicts.

    `rooms` may be dicts, a pandas or polars frame, Arrow data, or the path of a dataset. An option that does not
    fit raises `ValueError`. A bad room raises nothing: its outcome is `error`.
    """
    spelt = checked(
        params=params,
        tiles=tiles,
        ignore=ignore,
        columns=columns,
        keep=keep,
        replay=replay,
        illegal=illegal,
        threads=threads,
        max_steps=max_steps,
        max_memory=max_memory,
        timeout=timeout,
    )
    if spelt.stays and spelt.replay is None:
        raise ValueError("illegal is for the plans of replay")
    return _table(rule, kind_of(rooms), spelt, states=False)


@overload
def states(rule: RuleLike, rooms: IntoFrameT, **options: Unpack[Shared]) -> IntoFrameT: ...


@overload
def states(rule: RuleLike, rooms: Listed, **options: Unpack[Shared]) -> list[dict[str, Any]]: ...


def states(
    rule: RuleLike,
    rooms: Any,
    *,
    params: Mapping[str, object] | None = None,
    tiles: Mapping[str, object] | None = None,
    ignore: Iterable[str] = (),
    keep: Iterable[str] = (),
    threads: int | None = None,
    max_memory: int | None = None,
    timeout: float | None = None,
) -> Any:
    """Give a row for each state that can be reached in each room, with its cost to the goal and its best actions.

    `rooms` and the options are as for `evaluate`.
    """
    spelt = checked(
        params=params, tiles=tiles, ignore=ignore, keep=keep, threads=threads, max_memory=max_memory, timeout=timeout
    )
    return _table(rule, kind_of(rooms), spelt, states=True)


def _table(rule: RuleLike, kind: Kind, options: Options, *, states: bool) -> Any:
    names = kind.names() if options.keep or options.replay is not None else None
    kept = []
    if names is not None:
        if options.replay is not None:
            _field("replay", options.replay, names)
        asked = (names if name == "all" else [_field("keep", name, names)] for name in options.keep)
        kept = list({field_key(name): name for some in asked for name in some if field_key(name) != "id"}.values())
        options.keep = [str(name) for name in kept]
    columns, doubts = _native.table(native_rule(rule), kind.rooms(), options, states)
    for doubt in dict.fromkeys(doubts):
        warnings.warn(doubt, stacklevel=3)
    # Kept fields come straight after `id`.
    own = {name: field for (name, _, _), field in zip(columns[1:], kept, strict=False)}
    return kind.results(columns, None if states else own)


def _field(option: str, wanted: str, names: list[Any]) -> Any:
    for name in names:
        if field_key(name) == field_key(wanted):
            return name
    raise ValueError(f"{option}: no room has the field {wanted!r}")

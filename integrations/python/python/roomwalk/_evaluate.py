"""The results of rooms, and their states."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, overload

from ._call import Call, run
from ._options import Evaluating, Listing, checked
from ._rule import RuleLike, as_rule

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
    unknown: str | None = None,
    ignore: Iterable[str] = (),
    columns: Iterable[str] = (),
    keep: Iterable[str] = (),
    any: bool = False,
    replay: str | None = None,
    extract: str | None = None,
    illegal: Literal["stop", "stay"] = "stop",
    threads: int | None = None,
    max_steps: int | None = None,
    max_memory: int | None = None,
    timeout: float | None = None,
) -> Any:
    """Give one result row for each room, in order: a frame of the same kind for a frame, and otherwise dicts.

    `rooms` may be dicts, a pandas, polars or Dask frame, Arrow data, or the path of a dataset. An option that does not
    fit raises `ValueError`. A bad room raises nothing: its outcome is `error`.
    """
    spelt = checked(
        params=params,
        tiles=tiles,
        unknown=unknown,
        ignore=ignore,
        columns=columns,
        keep=keep,
        any=any,
        replay=replay,
        extract=extract,
        illegal=illegal,
        threads=threads,
        max_steps=max_steps,
        max_memory=max_memory,
        timeout=timeout,
    )
    return run(Call([("", as_rule(rule))], spelt), rooms)[0]


@overload
def states(rule: RuleLike, rooms: IntoFrameT, **options: Unpack[Listing]) -> IntoFrameT: ...


@overload
def states(rule: RuleLike, rooms: Listed, **options: Unpack[Listing]) -> list[dict[str, Any]]: ...


def states(
    rule: RuleLike,
    rooms: Any,
    *,
    params: Mapping[str, object] | None = None,
    tiles: Mapping[str, object] | None = None,
    unknown: str | None = None,
    ignore: Iterable[str] = (),
    columns: Iterable[str] = (),
    edges: bool = False,
    keep: Iterable[str] = (),
    threads: int | None = None,
    max_memory: int | None = None,
    timeout: float | None = None,
) -> Any:
    """Give a row for each state that can be reached in each room, with its cost to the goal and its best actions.

    `columns` may ask for `state` and `value`. With `edges`, there is a row for each result of each action instead.
    `rooms` and the other options are as for `evaluate`.
    """
    spelt = checked(
        params=params,
        tiles=tiles,
        unknown=unknown,
        ignore=ignore,
        columns=columns,
        keep=keep,
        threads=threads,
        max_memory=max_memory,
        timeout=timeout,
    )
    if edges and spelt.columns:
        raise ValueError("a table of edges has no extra columns")
    return run(Call([("", as_rule(rule))], spelt, table="edges" if edges else "states"), rooms)[0]

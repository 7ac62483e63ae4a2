"""Checks the options of a call, and spells them for the native half."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypedDict

from ._fields import spell_fields


class Shared(TypedDict, total=False):
    """The options that `evaluate` and `states` both take."""

    params: Mapping[str, object] | None
    tiles: Mapping[str, object] | None
    unknown: str | None
    ignore: Iterable[str]
    keep: Iterable[str]
    threads: int | None
    max_memory: int | None
    timeout: float | None


class Listing(Shared, total=False):
    """The options of `states`."""

    columns: Iterable[str]
    edges: bool


class Evaluating(Shared, total=False):
    """The options of `evaluate`."""

    columns: Iterable[str]
    any: bool
    replay: str | None
    extract: str | None
    illegal: Literal["stop", "stay"]
    max_steps: int | None


@dataclass
class Options:
    params: list[tuple[str, str]]
    tiles: list[tuple[str, str]]
    unknown: str | None = None
    stays: bool = False
    columns: list[str] = field(default_factory=list)
    keep: list[str] = field(default_factory=list)
    ignore: list[str] = field(default_factory=list)
    any: bool = False
    replay: str | None = None
    extract: str | None = None
    threads: int | None = None
    max_steps: int | None = None
    max_memory: int | None = None
    timeout: float | None = None


@dataclass
class Study:
    sweep: list[tuple[str, list[str]]]
    by: list[str]
    measure: str | None
    maximize: bool
    has_summary: bool


def checked(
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
    illegal: str = "stop",
    threads: int | None = None,
    max_steps: int | None = None,
    max_memory: int | None = None,
    timeout: float | None = None,
) -> Options:
    if illegal not in ("stop", "stay"):
        raise ValueError(f"illegal must be 'stop' or 'stay', not {illegal!r}")
    if timeout is not None and not timeout > 0:
        raise ValueError(f"timeout must be above 0, not {timeout}")
    return Options(
        params=list(spell_fields((params or {}).items()).items()),
        tiles=[(name, _symbols(symbols)) for name, symbols in (tiles or {}).items()],
        unknown=unknown,
        stays=illegal == "stay",
        columns=listed(columns),
        keep=listed(keep),
        ignore=listed(ignore),
        any=any,
        replay=replay,
        extract=extract,
        threads=count("threads", threads, least=1),
        max_steps=count("max_steps", max_steps, least=0),
        max_memory=count("max_memory", max_memory, least=0),
        timeout=timeout,
    )


def count(name: str, value: int | None, least: int) -> int | None:
    """A float will do, such as `1e6`."""
    if value is not None and not value >= least:
        raise ValueError(f"{name} must be at least {least}, not {value}")
    return None if value is None else int(min(value, 2**63))


def listed(names: Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _symbols(symbols: object) -> str:
    return symbols if isinstance(symbols, str) else json.dumps(symbols, ensure_ascii=False)

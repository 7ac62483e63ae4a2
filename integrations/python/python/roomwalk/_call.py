"""One call of `evaluate`, `states` or `compare`, apart from its rooms. It can be sent to another process."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, replace
from typing import Any, Literal

import narwhals.stable.v2 as nw

from . import _native
from ._fields import field_key
from ._kinds import Kind, kind_of
from ._options import Options, Study
from ._rule import Rule, native_rule


@dataclass
class Call:
    # Each with what the column `rule` calls it.
    rules: list[tuple[str, Rule]]
    options: Options
    study: Study | None = None
    table: Literal["results", "states", "edges"] = "results"

    def __post_init__(self) -> None:
        if self.options.stays and self.options.replay is None:
            raise ValueError("illegal is for the plans of replay")

    @property
    def has_summary(self) -> bool:
        return self.study is not None and self.study.has_summary

    def rows(self, kind: Kind, before: int = 0) -> tuple[Any, str]:
        """The results, and the counts for a summary. So many rooms come `before` these."""
        options, by, kept = self.options, self.study.by if self.study else [], []
        names = kind.names() if options.keep or by or options.replay is not None else None
        if names is not None:
            for name in by:
                _field("by", name, names)
            if options.replay is not None:
                _field("replay", options.replay, names)
            asked = (names if name == "all" else [_field("keep", name, names)] for name in options.keep)
            kept = list({field_key(name): name for some in asked for name in some if field_key(name) != "id"}.values())
            options = replace(options, keep=[str(name) for name in kept])
        if self.study:
            (columns, doubts), tally = self._comparison(options).rows(kind.rooms(), before, self.has_summary)
        else:
            rule, tally = native_rule(self.rules[0][1]), ""
            columns, doubts = _native.table(rule, kind.rooms(), before, options, self.table)
        for doubt in dict.fromkeys(doubts):
            warnings.warn(doubt, stacklevel=4)
        # Kept fields come straight after `id`.
        own = {name: field for (name, _, _), field in zip(columns[1:], kept, strict=False)}
        return kind.results(columns, own if self.table == "results" else None), tally

    def summary(self, kind: Kind, tallies: list[str]) -> Any:
        """Of the same kind as the rooms. A field of numbers that makes the groups stays one."""
        assert self.study
        columns = self._comparison(self.options).summary(tallies)
        names = {field_key(name): name for name in (self.study.by and kind.names()) or []}
        for place, key in enumerate(dict.fromkeys(map(field_key, self.study.by))):
            if key in names and (dtype := kind.number_type(names[key])):
                name, _, texts = columns[place]
                read = int if dtype == "Int64" else float
                columns[place] = name, dtype, [None if text is None else read(text) for text in texts]
        return kind.results(columns, None)

    def _comparison(self, options: Options) -> _native.Comparison:
        assert self.study
        return _native.Comparison([(name, native_rule(rule)) for name, rule in self.rules], self.study, options)


def run(call: Call, rooms: Any) -> tuple[Any, Any]:
    """The results, and the summary if one is asked for."""
    if nw.dependencies.is_dask_dataframe(rooms):
        from ._dask import run_lazily

        return run_lazily(call, rooms)
    kind = kind_of(rooms)
    results, tally = call.rows(kind)
    return results, call.summary(kind, [tally]) if call.has_summary else None


def _field(option: str, wanted: str, names: list[Any]) -> Any:
    for name in names:
        if field_key(name) == field_key(wanted):
            return name
    raise ValueError(f"{option}: no room has the field {wanted!r}")

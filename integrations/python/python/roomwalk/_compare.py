"""Several rules and params on the same rooms."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ._call import Call, run
from ._fields import spell_fields
from ._options import Evaluating, Study, checked, listed
from ._rule import Rule, RuleLike, as_rule

if TYPE_CHECKING:
    from typing_extensions import Unpack

# One more than the limit on variants, so that an endless sweep is refused too.
_MOST_VALUES = 10_001


def compare(
    rules: RuleLike | Iterable[RuleLike] | Mapping[str, RuleLike],
    rooms: Any,
    *,
    sweep: Mapping[str, Iterable[object]] | None = None,
    summary: bool = False,
    by: Iterable[str] = (),
    minimize: str | None = None,
    maximize: str | None = None,
    **options: Unpack[Evaluating],
) -> Any:
    """Give a row for each room and variant: each rule with every combination of the swept params that it has.

    With `summary=True`, give those rows and the summary table, which `by`, `minimize` and `maximize` shape. `rooms`,
    the kind of the results and the other options are as for `evaluate`.
    """
    if minimize is not None and maximize is not None:
        raise ValueError("give minimize or maximize, but not both")
    swept = [(name, _spelt_values(name, values)) for name, values in (sweep or {}).items()]
    study = Study(swept, listed(by), minimize if maximize is None else maximize, maximize is not None, summary)
    if not summary and (study.by or study.measure is not None):
        raise ValueError("by, minimize and maximize shape the summary, so they need summary=True")
    rows, table = run(Call(_named(rules), checked(**options), study), rooms)
    return (rows, table) if summary else rows


def _named(rules: RuleLike | Iterable[RuleLike] | Mapping[str, RuleLike]) -> list[tuple[str, Rule]]:
    if isinstance(rules, Mapping):
        return [(str(name), as_rule(rule)) for name, rule in rules.items()]
    given = [rules] if isinstance(rules, Rule | str | os.PathLike) else list(rules)
    names = [rule.name if isinstance(rule, Rule) else os.fspath(rule) for rule in given]
    if len(set(names)) < len(names):
        raise ValueError("two rules have one name; give a dict from a name of your own to each rule")
    return [(name, as_rule(rule)) for name, rule in zip(names, given, strict=True)]


def _spelt_values(name: str, values: Iterable[object]) -> list[str]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise TypeError(f"sweep: the values of {name} must be a list or a range, not {values!r}")
    texts = [spell_fields([(name, value)]).get(name) for value in itertools.islice(values, _MOST_VALUES)]
    if None in texts:
        raise ValueError(f"sweep: a value of {name} is missing")
    return [text for text in texts if text is not None]

"""A checked rule that can be sent to another process."""

from __future__ import annotations

import os

from . import _native


class Rule:
    """A movement rule: a built-in's name, or the path of a YAML file. A bad one raises `RuleError`."""

    # Pickles name the class by this, and should outlive the package's inner layout.
    __module__ = "roomwalk"

    def __init__(self, name_or_path: str | os.PathLike[str]) -> None:
        if not isinstance(name_or_path, str):
            # A path is a file even when it looks like a built-in's name.
            path = os.fspath(name_or_path)
            name_or_path = path if os.path.dirname(path) else os.path.join(os.curdir, path)
        self._checked = _native.Rule.load(name_or_path)
        self._name = self._checked.name

    @classmethod
    def from_yaml(cls, text: str) -> Rule:
        """Read a rule from its text."""
        rule = cls.__new__(cls)
        rule._checked = _native.Rule.from_yaml(text)
        rule._name = rule._checked.name
        return rule

    @property
    def name(self) -> str:
        """Its `name`, or else its file's stem, or else `rule`."""
        return self._name

    def __repr__(self) -> str:
        return f"<roomwalk.Rule {self._name!r}>"

    def __getstate__(self) -> tuple[str, str]:
        return self._name, self._checked.yaml

    def __setstate__(self, state: tuple[str, str]) -> None:
        self._name, text = state
        self._checked = _native.Rule.from_yaml(text)


RuleLike = Rule | str | os.PathLike[str]


def as_rule(rule: RuleLike) -> Rule:
    return rule if isinstance(rule, Rule) else Rule(rule)


def native_rule(rule: RuleLike) -> _native.Rule:
    return as_rule(rule)._checked

from collections.abc import Iterator
from typing import Any, Literal, TypeAlias

__version__: str

_Column: TypeAlias = tuple[str, Literal["Int64", "Float64", "boolean", "string"], list[Any]]

class RuleError(ValueError): ...

class Rule:
    @staticmethod
    def load(name_or_path: str) -> Rule: ...
    @staticmethod
    def from_yaml(text: str) -> Rule: ...
    @property
    def name(self) -> str: ...
    @property
    def yaml(self) -> str: ...

def evaluate(
    rule: Rule,
    rooms: Iterator[dict[str, str]],
    params: list[tuple[str, str]],
    columns: list[str],
    replay: str | None,
    threads: int | None,
) -> list[_Column]: ...

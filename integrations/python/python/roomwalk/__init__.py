"""Declare a grid movement rule in YAML, then walk or search millions of rooms with it."""

from ._compare import compare
from ._evaluate import evaluate, states
from ._native import RuleError
from ._native import __version__ as __version__
from ._rule import Rule
from ._show import Picture, show

__all__ = ["Picture", "Rule", "RuleError", "compare", "evaluate", "show", "states"]

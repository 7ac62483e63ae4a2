"""Any rule as a Gymnasium environment. It needs the extra `gym`.

Importing this module registers `roomwalk/Rule-v0`, which takes a `rule`, and `roomwalk/NAME-v0` for each built-in rule.
"""

import gymnasium

from .. import _native
from ._single import Env
from ._vector import VectorEnv

__all__ = ["Env", "VectorEnv"]


def _register(name: str, **given: str) -> None:
    gymnasium.register(
        f"roomwalk/{name}-v0", f"{__name__}:Env", vector_entry_point=f"{__name__}:VectorEnv", kwargs=given
    )


_register("Rule")
for _name in _native.Rule.built_in_names():
    _register(_name, rule=_name)

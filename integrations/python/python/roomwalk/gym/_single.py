"""One environment."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

import gymnasium

from .._rule import RuleLike
from ._episodes import RENDERING, EnvOptions, Episodes, Info, reset_needed, reset_options

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Env(Episodes, gymnasium.Env[Any, Any]):
    """One room at a time, drawn from `rooms`.

    The reward is what the action earned less its cost. Unless the rule has `earn` or `chance`, an episode that ends
    short of the goal also pays a `penalty`. `docs/python.md` describes the options.
    """

    # Pickles name the class by this, and should outlive the package's inner layout.
    __module__ = "roomwalk.gym"
    metadata = RENDERING

    def __init__(self, rule: RuleLike, rooms: Any, **options: Unpack[EnvOptions]) -> None:
        super().__init__(rule, rooms, (), **options)
        self.observation_space = self._space_of_one()
        self.action_space = gymnasium.spaces.Discrete(len(self.action_labels))
        self._room: int | None = None
        self._steps = 0

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, Info]:
        """Begin in a random room, or with `options={"room": N}` in the one at that position."""
        super().reset(seed=seed)
        room = reset_options(options, "room").get("room")
        start = self._draw_start(0, self.np_random, None if room is None else operator.index(room))
        self._running.native.restart([start])
        self._room, self._steps = start[1], 0
        return self._observation(), self._info(self._room)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Info]:
        if self._room is None:
            raise reset_needed("step")
        reward, outcome = self._running.native.step_one(action, self.np_random.random() if self._has_chance else 0.0)
        self._steps += 1
        info = self._info(self._room)
        if outcome is not None:
            info["outcome"] = outcome
        return (
            self._observation(),
            reward,
            outcome is not None,
            outcome is None and self._steps >= self._max_steps,
            info,
        )

    def render(self) -> Any:
        if self._room is None:
            raise reset_needed("render")
        return next(iter(self._frames()), None)

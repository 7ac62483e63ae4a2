"""Any rule as a Gymnasium environment. It needs the extra `gym`."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypedDict

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from . import _native
from ._kinds import kind_of
from ._options import checked, count
from ._rule import RuleLike, native_rule

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Env", "VectorEnv"]

Observation = dict[str, Any]
Info = dict[str, Any]

_WHOLE = np.iinfo(np.int64)


class _Options(TypedDict, total=False):
    expert: bool
    max_steps: int | None
    illegal: Literal["stop", "stay"]
    params: Mapping[str, object] | None
    tiles: Mapping[str, object] | None
    unknown: str | None
    ignore: Iterable[str]
    max_memory: int | None
    render_mode: None


class _Episodes:
    """What one environment and many have in common. `batch` is the leading shape of every array."""

    def __init__(
        self,
        rule: RuleLike,
        rooms: Any,
        batch: tuple[int, ...],
        *,
        expert: bool = False,
        max_steps: int | None = None,
        illegal: Literal["stop", "stay"] = "stay",
        params: Mapping[str, object] | None = None,
        tiles: Mapping[str, object] | None = None,
        unknown: str | None = None,
        ignore: Iterable[str] = (),
        max_memory: int | None = None,
        render_mode: None = None,
    ) -> None:
        if render_mode is not None:
            raise ValueError("an environment does not render; roomwalk.show draws a room")
        options = checked(
            params=params, tiles=tiles, unknown=unknown, ignore=ignore, illegal=illegal, max_memory=max_memory
        )
        self._episodes = _native.Episodes(native_rule(rule), kind_of(rooms).rooms(), options, math.prod(batch), expert)
        self._batch = batch
        self._is_expert = expert
        self._max_steps = count("max_steps", max_steps, least=1) or float("inf")
        found = self._episodes.spaces
        self._room_count = found.rooms
        self._has_heading = found.headings > 0
        self.action_labels = found.actions
        self.plane_names = found.planes
        self.value_names = found.values
        self.var_names = [name for name, _, _ in found.vars]

        self._planes_shape = (*batch, len(found.planes), *found.size)
        self._values_shape = (*batch, len(found.values), *found.size)
        self._vars_shape = (*batch, len(found.vars))
        self._mask_shape = (*batch, len(found.actions))
        parts: dict[str, spaces.Space[Any]] = {"planes": spaces.Box(0, 1, self._planes_shape[-3:], np.uint8)}
        self._value_scale = found.value_scale
        if found.values:
            dtype = np.int64 if found.value_scale == 1 else np.float64
            parts["values"] = spaces.Box(_WHOLE.min // 2, _WHOLE.max // 2, self._values_shape[-3:], dtype)
        if found.headings:
            parts["heading"] = spaces.Discrete(found.headings)
        if found.vars:
            _, lows, highs = zip(*found.vars, strict=True)
            parts["vars"] = spaces.Box(np.array(lows), np.array(highs), dtype=np.int64)
        self._observation_space = spaces.Dict(parts)

    def _restart(
        self, places: Any, random: np.random.Generator, options: Mapping[str, Any] | None
    ) -> NDArray[np.int64]:
        """Gives the position of each new room."""
        rooms = random.integers(self._room_count, size=len(places))
        if options and "room" in options:
            rooms[:] = options["room"]
            if not ((rooms >= 0) & (rooms < self._room_count)).all():
                raise ValueError(f"room must be a position from 0 to {self._room_count - 1}, not {options['room']}")
        draws = random.integers(1 << 31, size=len(places))
        self._episodes.restart(np.stack([places, rooms, draws], axis=1).tolist())
        return rooms

    def _observe(self) -> tuple[Observation, Info]:
        planes, values, heading, variables, mask = self._episodes.observe()
        observation: Observation = {"planes": np.ndarray(self._planes_shape, np.uint8, planes)}
        if self.value_names:
            scaled: NDArray[np.int64] = np.ndarray(self._values_shape, np.int64, values)
            observation["values"] = scaled if self._value_scale == 1 else scaled / self._value_scale
        if self._has_heading:
            observation["heading"] = np.ndarray(self._batch, np.int64, heading)[()]
        if self.var_names:
            observation["vars"] = np.ndarray(self._vars_shape, np.int64, variables)
        info: Info = {"action_mask": np.ndarray(self._mask_shape, np.int8, mask)}
        if self._is_expert:
            to_goal, best = self._episodes.advise()
            info["to_goal"] = np.ndarray(self._batch, np.float64, to_goal)[()]
            info["best_actions"] = np.ndarray(self._mask_shape, np.int8, best)
        return observation, info


class Env(_Episodes, gymnasium.Env[Observation, Any]):
    """One room at a time, drawn from `rooms`. The reward is minus the action's cost.

    The options are `expert`, `max_steps`, `illegal`, `params`, `tiles`, `unknown`, `ignore` and `max_memory`.
    """

    def __init__(self, rule: RuleLike, rooms: Any, **options: Unpack[_Options]) -> None:
        super().__init__(rule, rooms, (), **options)
        self.observation_space = self._observation_space
        self.action_space = spaces.Discrete(len(self.action_labels))
        self._room: int | None = None
        self._steps = 0

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Observation, Info]:
        """Begin in a random room, or with `options={"room": N}` in the one at that position."""
        super().reset(seed=seed)
        self._room = int(self._restart([0], self.np_random, options)[0])
        self._steps = 0
        observation, info = self._observe()
        info["room"] = self._room
        return observation, info

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, Info]:
        if self._room is None:
            raise gymnasium.error.ResetNeeded("call reset() before step()")
        reward, outcome = self._episodes.step_one(action)
        self._steps += 1
        observation, info = self._observe()
        info["room"] = self._room
        if outcome is not None:
            info["outcome"] = outcome
        return observation, reward, outcome is not None, outcome is None and self._steps >= self._max_steps, info


class VectorEnv(_Episodes, gymnasium.vector.VectorEnv[Observation, Any, Any]):
    """`num_envs` of `Env` on one thread, with the same options. One that has ended is reset by the next step."""

    metadata: ClassVar[dict[str, Any]] = {"autoreset_mode": gymnasium.vector.AutoresetMode.NEXT_STEP}  # type: ignore[misc]

    def __init__(self, rule: RuleLike, rooms: Any, num_envs: int, **options: Unpack[_Options]) -> None:
        self.num_envs = count("num_envs", num_envs, least=1) or 1
        super().__init__(rule, rooms, (self.num_envs,), **options)
        self.single_observation_space = self._observation_space
        self.single_action_space = spaces.Discrete(len(self.action_labels))
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._rooms: NDArray[np.int64] | None = None
        self._steps = np.zeros(self.num_envs, np.int64)
        self._ended = np.zeros(self.num_envs, np.bool_)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Observation, Info]:
        """Begin in random rooms, or with `options={"room": ...}` in those at one position or a list of them."""
        super().reset(seed=seed)
        self._rooms = self._restart(np.arange(self.num_envs), self.np_random, options)
        self._steps[:] = 0
        self._ended[:] = False
        return self._observe_all(self._rooms)

    def step(self, actions: Any) -> tuple[Observation, Any, Any, Any, Info]:
        if self._rooms is None:
            raise gymnasium.error.ResetNeeded("call reset() before step()")
        numbers = np.asarray(actions).astype(np.int64, casting="same_kind", copy=False)
        if numbers.shape != self._batch:
            raise ValueError(f"actions must have the shape {self._batch}, not {numbers.shape}")
        if numbers.min() < 0 or numbers.max() >= len(self.action_labels):
            raise ValueError(f"an action's number is from 0 to {len(self.action_labels) - 1}")
        restarting = np.flatnonzero(self._ended)
        if len(restarting):
            self._rooms[restarting] = self._restart(restarting, self.np_random, None)
        rewards, ended = self._episodes.step(numbers.tobytes(), self._ended.tobytes())
        self._steps += 1
        self._steps[restarting] = 0
        terminated = np.frombuffer(ended, np.bool_) & ~self._ended
        truncated = ~terminated & (self._steps >= self._max_steps)
        self._ended = terminated | truncated
        observation, info = self._observe_all(self._rooms)
        if terminated.any():
            info |= {"outcome": np.array(self._episodes.outcomes(), object), "_outcome": terminated.copy()}
        return observation, np.frombuffer(rewards, np.float64), terminated, truncated, info

    def _observe_all(self, rooms: NDArray[np.int64]) -> tuple[Observation, Info]:
        observation, info = self._observe()
        info["room"] = rooms.copy()
        # Gymnasium's wrappers expect to be told which environments have each item.
        return observation, info | {f"_{name}": np.ones(self.num_envs, np.bool_) for name in info}

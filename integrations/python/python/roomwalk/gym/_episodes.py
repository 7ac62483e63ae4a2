"""What one environment and many have in common: their options, spaces, observations, pictures and copies."""

from __future__ import annotations

import copy
import math
import os
import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, TypedDict

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from .. import _native
from .._kinds import kind_of
from .._options import Options, checked, count
from .._rule import Rule, RuleLike, as_rule, native_rule

if TYPE_CHECKING:
    from typing_extensions import Self

Info = dict[str, Any]

RENDERING: dict[str, Any] = {"render_modes": ["ansi", "rgb_array"], "render_fps": 4}
_WHOLE = np.iinfo(np.int64)


class EnvOptions(TypedDict, total=False):
    expert: bool
    observation: Literal["planes", "state"]
    penalty: float | None
    max_steps: int | None
    max_episode_steps: int | None
    illegal: Literal["stop", "stay"]
    params: Mapping[str, object] | None
    tiles: Mapping[str, object] | None
    unknown: str | None
    ignore: Iterable[str]
    max_memory: int | None
    render_mode: Literal["ansi", "rgb_array"] | None


class Running:
    """The native episodes, with all that it takes to make them again in another process."""

    def __init__(
        self, rule: Rule, rooms: Any, options: Options, number: int, training: tuple[bool, bool, float | None]
    ) -> None:
        self._arguments = rule, rooms, options, number, training
        given = rooms if isinstance(rooms, str) else iter(rooms)
        self.native = _native.Episodes(native_rule(rule), given, options, number, training)

    def __deepcopy__(self, memo: dict[int, Any]) -> Running:
        """Copies share the rooms, which never change."""
        other = Running.__new__(Running)
        other._arguments, other.native = self._arguments, self.native.copy()
        return other

    def __reduce__(self) -> tuple[Any, ...]:
        return Running, self._arguments, self.native.save()

    def __setstate__(self, saved: list[str]) -> None:
        self.native.restore(saved)


class Episodes:
    """`batch` is the leading shape of every array."""

    render_mode: str | None

    def __init__(
        self,
        rule: RuleLike,
        rooms: Any,
        batch: tuple[int, ...],
        *,
        expert: bool = False,
        observation: Literal["planes", "state"] = "planes",
        penalty: float | None = None,
        max_steps: int | None = None,
        max_episode_steps: int | None = None,
        illegal: Literal["stop", "stay"] = "stay",
        params: Mapping[str, object] | None = None,
        tiles: Mapping[str, object] | None = None,
        unknown: str | None = None,
        ignore: Iterable[str] = (),
        max_memory: int | None = None,
        render_mode: Literal["ansi", "rgb_array"] | None = None,
    ) -> None:
        if render_mode not in (None, *RENDERING["render_modes"]):
            raise ValueError(f"render_mode must be 'ansi', 'rgb_array' or None, not {render_mode!r}")
        if observation not in ("planes", "state"):
            raise ValueError(f"observation must be 'planes' or 'state', not {observation!r}")
        options = checked(
            params=params, tiles=tiles, unknown=unknown, ignore=ignore, illegal=illegal, max_memory=max_memory
        )
        limits = count("max_steps", max_steps, least=1), count("max_episode_steps", max_episode_steps, least=1)
        self._max_steps = min(limit or math.inf for limit in limits)
        self.render_mode = render_mode
        self._batch = batch
        self._is_expert = expert
        self._observes_numbers = observation == "state"

        given = kind_of(rooms).rooms()
        kept = os.path.abspath(given) if isinstance(given, str) else list(given)
        training = expert, self._observes_numbers, penalty
        self._running = Running(as_rule(rule), kept, options, math.prod(batch), training)
        found = self._running.native.spaces
        self.action_labels = found.actions
        self.plane_names = found.planes
        self.value_names = found.values
        self.var_names = [name for name, _, _ in found.vars]
        self.context_names = [name for name, _, _ in found.context]
        self._room_count = found.rooms
        self._has_heading = found.headings > 0
        self._has_chance = found.has_chance
        self._has_rewards = found.has_rewards
        self._value_scale = found.value_scale
        self._planes_shape = (*batch, len(found.planes), *found.size)
        self._values_shape = (*batch, len(found.values), *found.size)
        self._mask_shape = (*batch, len(found.actions))

    def __copy__(self) -> Self:
        """A copy that shared the episode would move the original too, so every copy is deep."""
        return copy.deepcopy(self)

    def _space_of_one(self) -> spaces.Space[Any]:
        found = self._running.native.spaces
        if self._observes_numbers:
            return spaces.Discrete(found.states + 1)
        parts: dict[str, spaces.Space[Any]] = {"planes": spaces.Box(0, 1, self._planes_shape[-3:], np.uint8)}
        if found.values:
            dtype = np.int64 if found.value_scale == 1 else np.float64
            parts["values"] = spaces.Box(_WHOLE.min // 2, _WHOLE.max // 2, self._values_shape[-3:], dtype)
        if found.headings:
            parts["heading"] = spaces.Discrete(found.headings)
        if found.vars:
            _, lows, highs = zip(*found.vars, strict=True)
            parts["vars"] = spaces.Box(np.array(lows), np.array(highs), dtype=np.int64)
        if found.context:
            _, lows, highs = zip(*found.context, strict=True)
            parts["context"] = spaces.Box(np.array(lows), np.array(highs), dtype=np.float64)
        return spaces.Dict(parts)

    def _draw_start(self, place: int, random: np.random.Generator, room: int | None) -> tuple[int, int, int]:
        """Returns an episode's place, the position of its next room, and a number that picks one of the starts."""
        drawn = int(random.integers(self._room_count))
        if room is not None and not 0 <= room < self._room_count:
            raise ValueError(f"room must be a position from 0 to {self._room_count - 1}, not {room}")
        return place, drawn if room is None else room, int(random.integers(1 << 31))

    def _observation(self) -> Any:
        if self._observes_numbers:
            return np.ndarray(self._batch, np.int64, self._running.native.states())[()]
        planes, values, heading, variables, context = self._running.native.observe()
        observation: dict[str, Any] = {"planes": np.ndarray(self._planes_shape, np.uint8, planes)}
        if self.value_names:
            scaled: NDArray[np.int64] = np.ndarray(self._values_shape, np.int64, values)
            observation["values"] = scaled if self._value_scale == 1 else scaled / self._value_scale
        if self._has_heading:
            observation["heading"] = np.ndarray(self._batch, np.int64, heading)[()]
        if self.var_names:
            observation["vars"] = np.ndarray((*self._batch, len(self.var_names)), np.int64, variables)
        if self.context_names:
            observation["context"] = np.ndarray((*self._batch, len(self.context_names)), np.float64, context)
        return observation

    def _info(self, room: Any) -> Info:
        info = {"action_mask": np.ndarray(self._mask_shape, np.int8, self._running.native.masks()), "room": room}
        if self._is_expert:
            to_goal, value, best = self._running.native.advise()
            info["to_goal"] = np.ndarray(self._batch, np.float64, to_goal)[()]
            info["best_actions"] = np.ndarray(self._mask_shape, np.int8, best)
            if self._has_rewards:
                info["value"] = np.ndarray(self._batch, np.float64, value)[()]
        return info

    def _frames(self) -> list[Any]:
        """Returns a picture of each episode, or nothing if there is no `render_mode`."""
        if self.render_mode == "ansi":
            return self._running.native.texts()
        if self.render_mode == "rgb_array":
            pixels = np.frombuffer(self._running.native.pixels(), np.uint8)
            return list(pixels.reshape(-1, *self._running.native.spaces.image_size, 3))
        return []


def reset_options(options: Mapping[str, Any] | None, *known: str) -> Mapping[str, Any]:
    for name in options or {}:
        if name not in known:
            warnings.warn(f"reset() ignores the option {name!r}; it takes {' and '.join(known)}", stacklevel=3)
    return options or {}


def reset_needed(method: str) -> Exception:
    return gymnasium.error.ResetNeeded(f"call reset() before {method}()")

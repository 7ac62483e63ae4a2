"""Many environments that are stepped together."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space, iterate
from numpy.typing import NDArray

from .._options import count
from .._rule import RuleLike
from ._episodes import RENDERING, EnvOptions, Episodes, Info, reset_needed, reset_options

if TYPE_CHECKING:
    from typing_extensions import Unpack

Mask = NDArray[np.bool_]


class VectorEnv(Episodes, gymnasium.vector.VectorEnv[Any, Any, Any]):
    """`num_envs` of `Env` on one thread, with the same options.

    Each has a random generator of its own, so it does exactly what an `Env` with its seed would do.
    """

    # Pickles name the class by this, and should outlive the package's inner layout.
    __module__ = "roomwalk.gym"
    metadata = RENDERING | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        rule: RuleLike,
        rooms: Any,
        num_envs: int,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **options: Unpack[EnvOptions],
    ) -> None:
        self.num_envs = count("num_envs", num_envs, least=1) or 1
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = RENDERING | {"autoreset_mode": self.autoreset_mode}
        super().__init__(rule, rooms, (self.num_envs,), **options)
        self.single_observation_space = self._space_of_one()
        self.single_action_space = gymnasium.spaces.Discrete(len(self.action_labels))
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._generators = [np.random.default_rng() for _ in range(self.num_envs)]
        self._is_ready = False
        self._rooms = np.zeros(self.num_envs, np.int64)
        self._steps = np.zeros(self.num_envs, np.int64)
        self._ended = np.zeros(self.num_envs, np.bool_)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, Info]:
        """Begin in random rooms. A whole `seed` stands for the list `seed`, `seed + 1` and so on.

        The option `room` gives one position or a list of them, and `reset_mask` says which environments to reset.
        """
        given = reset_options(options, "room", "reset_mask")
        mask = np.asarray(given.get("reset_mask", np.ones(self.num_envs, np.bool_)))
        if mask.shape != self._batch or mask.dtype != np.bool_:
            raise ValueError(f"reset_mask must be an array of {self.num_envs} booleans")
        if not (self._is_ready or mask.all()):
            raise gymnasium.error.ResetNeeded("the first reset() must be of every environment")
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seed = range(seed, seed + self.num_envs)
        if seed is not None:
            if len(seed) != self.num_envs:
                raise ValueError(f"a list of seeds must have one for each of {self.num_envs} environments")
            for place, own in enumerate(seed):
                if own is not None and mask[place]:
                    self._generators[place], _ = seeding.np_random(int(own))
        rooms = given.get("room")
        self._restart(mask, None if rooms is None else np.broadcast_to(rooms, self._batch).tolist())
        self._is_ready = True
        return self._observation(), self._masked_info()

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Info]:
        if not self._is_ready:
            raise reset_needed("step")
        numbers = np.asarray(actions).astype(np.int64, casting="same_kind", copy=False)
        if numbers.shape != self._batch:
            raise ValueError(f"actions must have the shape {self._batch}, not {numbers.shape}")
        if numbers.min() < 0 or numbers.max() >= len(self.action_labels):
            raise ValueError(f"an action's number is from 0 to {len(self.action_labels) - 1}")
        resting = self._ended.copy()
        if resting.any():
            if self.autoreset_mode == AutoresetMode.DISABLED:
                raise gymnasium.error.ResetNeeded("some episodes have ended; reset them with the option reset_mask")
            self._restart(resting, None)
        luck = []
        if self._has_chance:
            luck = [
                0.0 if rests else own.random() for own, rests in zip(self._generators, resting.tolist(), strict=True)
            ]
        rewards, ended = self._running.native.step(numbers.tobytes(), resting.tobytes(), luck)
        self._steps += ~resting
        terminated = np.frombuffer(ended, np.bool_) & ~resting
        truncated = ~terminated & (self._steps >= self._max_steps)
        self._ended = terminated | truncated
        observation, info = self._observation(), self._masked_info()
        if terminated.any():
            info |= {"outcome": np.array(self._running.native.outcomes(), object), "_outcome": terminated.copy()}
        if self.autoreset_mode == AutoresetMode.SAME_STEP and self._ended.any():
            observation, info = self._restart_at_once(observation, info)
        return observation, np.frombuffer(rewards, np.float64), terminated, truncated, info

    def render(self) -> tuple[Any, ...] | None:
        if not self._is_ready:
            raise reset_needed("render")
        return tuple(self._frames()) or None

    def _restart(self, mask: Mask, rooms: list[int] | None) -> None:
        places = np.flatnonzero(mask).tolist()
        starts = [self._draw_start(at, self._generators[at], rooms[at] if rooms else None) for at in places]
        self._running.native.restart(starts)
        self._rooms[places] = [room for _, room, _ in starts]
        self._steps[places] = 0
        self._ended[places] = False

    def _restart_at_once(self, observation: Any, info: Info) -> tuple[Any, Info]:
        """Resets the episodes that have just ended. Their last observations and infos go into the new info."""
        ended, last = self._ended.copy(), np.full(self.num_envs, None, object)
        for place, own in enumerate(iterate(self.observation_space, observation)):
            if ended[place]:
                last[place] = own
        final_info = {name: item & ended if name.startswith("_") else item for name, item in info.items()}
        self._restart(ended, None)
        final = {"final_obs": last, "_final_obs": ended, "final_info": final_info, "_final_info": ended.copy()}
        return self._observation(), self._masked_info() | final

    def _masked_info(self) -> Info:
        info = self._info(self._rooms.copy())
        # Gymnasium's wrappers expect to be told which environments have each item.
        return info | {f"_{name}": np.ones(self.num_envs, np.bool_) for name in info}

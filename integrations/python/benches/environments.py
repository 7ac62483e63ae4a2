"""Time random steps in 8x8 DoorKey levels on one thread: MiniGrid's own environment, `Env` and `VectorEnv`."""

import runpy
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium
import minigrid
import numpy as np

from roomwalk.gym import Env, VectorEnv

room_of = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "minigrid_rooms.py"))["room_of"]

ROOMS = 1024
ROUNDS = 7
# MiniGrid's own limit for this level.
MAX_STEPS = 640
RANDOM = np.random.default_rng(1)


def single(env: Any, steps: int) -> Callable[[], int]:
    def work() -> int:
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        return steps

    env.reset(seed=1)
    actions = RANDOM.integers(6, size=steps).tolist()
    return work


def many(env: VectorEnv) -> Callable[[], int]:
    def work() -> int:
        for actions in batches:
            env.step(actions)
        return batches.size

    env.reset(seed=1)
    batches = RANDOM.integers(6, size=(MAX_STEPS + 1, env.num_envs))
    return work


def check(theirs: Any, ours: Env) -> None:
    """Both must be in the same place after the same actions."""
    theirs.reset(seed=0)
    ours.reset(options={"room": 0})
    for action in RANDOM.integers(6, size=500):
        _, _, terminated, _, _ = theirs.step(action)
        observation, *_ = ours.step(action)
        x, y = theirs.agent_pos
        if not observation["planes"][-1, y, x]:
            raise SystemExit("the environments differ")
        if terminated:
            break


def main() -> None:
    gymnasium.register_envs(minigrid)
    theirs = gymnasium.make("MiniGrid-DoorKey-8x8-v0").unwrapped
    rooms = []
    for seed in range(ROOMS):
        theirs.reset(seed=seed)
        rooms.append(room_of(theirs))
    ours = Env("minigrid", rooms, max_steps=MAX_STEPS)
    check(theirs, ours)
    ways = {
        "MiniGrid": single(theirs, 4000),
        "Env": single(ours, 60_000),
        "VectorEnv": many(VectorEnv("minigrid", rooms, ROOMS, max_steps=MAX_STEPS)),
    }
    rates: dict[str, list[float]] = {name: [] for name in ways}
    for _ in range(ROUNDS):
        for name, work in ways.items():
            began = time.perf_counter()
            rates[name].append(work() / (time.perf_counter() - began))
    medians = {name: statistics.median(all_rates) for name, all_rates in rates.items()}
    print(f"{'':<12}{'steps a second':>16}{'times MiniGrid':>16}")
    for name, rate in medians.items():
        print(f"{name:<12}{rate:>16,.0f}{rate / medians['MiniGrid']:>16.1f}")


if __name__ == "__main__":
    main()

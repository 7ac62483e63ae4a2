"""Time `evaluate` against the command line and an ordinary Python BFS: turn-and-advance, 100x100 rooms, one thread."""

import argparse
import subprocess
import tempfile
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

import roomwalk

T = TypeVar("T")

RULE = "turn-and-advance"
HEADINGS = ["north", "east", "south", "west"]
OFFSETS = [(-1, 0), (0, 1), (1, 0), (0, -1)]
BFS_ROOMS = 100
ARRAY_ROOMS = 2000
REPEATS = 3


def fewest_commands(grid: str, heading: str) -> int | None:
    lines = grid.replace("/", "\n").split()
    height, width = len(lines), len(lines[0])
    start = (*divmod("".join(lines).index("S"), width), HEADINGS.index(heading))
    steps = {start: 0}
    queue = deque([start])
    while queue:
        row, col, facing = state = queue.popleft()
        if lines[row][col] == "G":
            return steps[state]
        successors = [(row, col, (facing + 1) % 4), (row, col, (facing - 1) % 4)]
        down, right = OFFSETS[facing]
        for _ in range(3):
            row, col = row + down, col + right
            if not (0 <= row < height and 0 <= col < width) or lines[row][col] == "#":
                break
            successors.append((row, col, facing))
        for successor in successors:
            if successor not in steps:
                steps[successor] = steps[state] + 1
                queue.append(successor)
    return None


def fastest(work: Callable[[], T]) -> tuple[float, T]:
    times = []
    for _ in range(REPEATS):
        began = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - began)
    return min(times), result


def steps_of(results: pd.DataFrame) -> list[int | None]:
    return [None if pd.isna(steps) else int(steps) for steps in results["steps"]]


def with_array(room: dict[str, Any]) -> dict[str, Any]:
    return {**room, "grid": np.array([list(line) for line in room["grid"].replace("/", "\n").split()])}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the roomwalk program, built like the wheel with --release")
    parser.add_argument("--count", type=int, default=20_000, help="how many rooms (default: %(default)s)")
    args = parser.parse_args()

    program = args.program.resolve()
    with tempfile.TemporaryDirectory() as folder:
        dataset, output = Path(folder, "rooms.csv"), Path(folder, "results.csv")
        shape = ["scatter", "--size", "100x100", "--seed", "1", "--count", str(args.count)]
        subprocess.run([program, "generate", *shape, "-q", "-o", dataset], check=True)
        command = [program, "run", RULE, dataset, "-j", "1", "-q", "-o", output]
        command_seconds, _ = fastest(lambda: subprocess.run(command, check=True))
        expected = steps_of(pd.read_csv(output))
        frame = pd.read_csv(dataset, dtype=str)

    rule = roomwalk.Rule(RULE)
    dicts = [{str(name): value for name, value in room.items()} for room in frame.to_dict("records")]
    arrays = [with_array(room) for room in dicts[:ARRAY_ROOMS]]
    ways: dict[str, Callable[[], list[int | None]]] = {
        "evaluate, dicts": lambda: [row["steps"] for row in roomwalk.evaluate(rule, dicts, threads=1)],
        "evaluate, DataFrame": lambda: steps_of(roomwalk.evaluate(rule, frame, threads=1)),
        "evaluate, NumPy grids": lambda: [row["steps"] for row in roomwalk.evaluate(rule, arrays, threads=1)],
        "Python BFS": lambda: [fewest_commands(room["grid"], room["heading"]) for room in dicts[:BFS_ROOMS]],
    }
    per_room = {"command line": command_seconds / args.count}
    for name, work in ways.items():
        seconds, steps = fastest(work)
        if steps != expected[: len(steps)]:
            raise SystemExit(f"{name}: the answers differ from the command line's")
        per_room[name] = seconds / len(steps)

    print(f"{'':<22}{'µs a room':>12}{'time / command line':>22}{'speed / Python BFS':>22}")
    for name, seconds in per_room.items():
        slowdown, speedup = seconds / per_room["command line"], per_room["Python BFS"] / seconds
        print(f"{name:<22}{seconds * 1e6:>12.1f}{slowdown:>22.2f}{speedup:>22.1f}")


if __name__ == "__main__":
    main()

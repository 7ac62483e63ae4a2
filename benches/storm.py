"""Time rules with chance against the Storm model checker, on slippery lakes and one thread.

Run `pip install stormpy`, and then `python benches/storm.py target/release/roomwalk`.

Storm gets models that are written here, apart from roomwalk, and only its solving is timed. It tries each of its sound
methods on each question, at roomwalk's precision, and the fastest counts. roomwalk's time is that of a whole run, from
the rooms' text to their rows. A row always has `success` and `cost`, so the first ratio has Storm answer every column
of the row, and the second only the column that is named.
"""

import argparse
import csv
import math
import multiprocessing
import random
import subprocess
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import stormpy

ROOMS = {8: 1000, 30: 20, 100: 3}
HOLES = [0.02, 0.05, 0.1, 0.15]
METHODS = ["OPTIMISTIC_VALUE_ITERATION", "TOPOLOGICAL", "INTERVAL_ITERATION", "SOUND_VALUE_ITERATION"]
# Each column's question and discount. A discount is a chance of ending, which makes the value a probability too.
QUESTIONS = {
    "success": ('Pmax=? [F "goal"]', 1),
    "cost": ('Rmin=? [F "goal"]', 1),
    "value": ('Pmax=? [F "goal"]', 0.99),
}
PRECISION = 1e-6
REPEATS = 3
OFFSETS = [(-1, 0), (0, 1), (1, 0), (0, -1)]


@dataclass
class Solved:
    seconds: float
    # There are none if it ran out of time.
    figures: list[float]


def neighbour(cell: int, way: int, side: int) -> int:
    down, right = OFFSETS[way % 4]
    row, col = cell // side + down, cell % side + right
    return row * side + col if 0 <= row < side and 0 <= col < side else cell


def lake(side: int, holes: float, generator: random.Random) -> str:
    """Draws lakes until the goal can be reached, since the others need no solver."""
    while True:
        cells = "S" + "".join("H" if generator.random() < holes else "F" for _ in range(side * side - 2)) + "G"
        reached, waiting = {0}, [0]
        while waiting:
            cell = waiting.pop()
            new = {after for way in range(4) if cells[after := neighbour(cell, way, side)] != "H"} - reached
            reached |= new
            waiting += new
        if len(cells) - 1 in reached:
            return cells


def model_text(cells: str, discount: float) -> str:
    """The lake in Storm's explicit format, with one more state for a run that has ended."""
    goal, end, lines = len(cells) - 1, len(cells), []
    for cell, symbol in enumerate(cells + "H"):
        lines.append(f"state {cell} [1]" + {"S": " init", "G": " goal"}.get(symbol, ""))
        if symbol in "HG":
            lines += ["\taction 0", f"\t\t{cell} : 1"]
            continue
        for action in range(4):
            results: dict[int, float] = defaultdict(float)
            for slip in (-1, 0, 1):
                after = neighbour(cell, action + slip, math.isqrt(end))
                kept = 1 if after == goal else discount
                results[after] += kept / 3
                results[end] += (1 - kept) / 3
            lines += [f"\taction {action}"] + [f"\t\t{to} : {share}" for to, share in sorted(results.items()) if share]
    choices = sum(line.startswith("\taction") for line in lines)
    head = f"@type: MDP\n@parameters\n\n@reward_models\ncost\n@nr_states\n{end + 1}\n@nr_choices\n{choices}\n@model\n"
    return head + "\n".join(lines) + "\n"


def solve_by_storm(paths: list[Path], column: str, method: str) -> Solved:
    environment = stormpy.environments.sound()
    solver = environment.solver().min_max()
    solver.method = stormpy.environments.MinMaxMethod[method]
    solver.precision = stormpy.Rational(PRECISION)
    solver.relative_termination_criterion = column == "cost"
    models = [stormpy.build_model_from_drn(str(path)) for path in paths]
    question = stormpy.parse_property(QUESTIONS[column][0])
    times: list[float] = []
    while len(times) < REPEATS and sum(times) < 0.5:
        began = time.perf_counter()
        results = [
            stormpy.model_checking(model, question, only_initial_states=True, environment=environment)
            for model in models
        ]
        times.append(time.perf_counter() - began)
    return Solved(min(times), [float(result.get_value(0)) for result in results])


def fastest_of_storm(lakes: list[str], column: str, patience: float, folder: Path) -> Solved:
    paths = [folder / f"{number}.drn" for number in range(len(lakes))]
    for path, cells in zip(paths, lakes, strict=True):
        path.write_text(model_text(cells, QUESTIONS[column][1]))
    best = Solved(patience, [])
    for method in METHODS:
        with multiprocessing.Pool(1) as pool:
            try:
                # The extra seconds are for reading the models, and for repeats.
                found = pool.apply_async(solve_by_storm, (paths, column, method)).get(best.seconds + 2)
            except multiprocessing.TimeoutError:
                continue
        if not best.figures or found.seconds < best.seconds:
            best = found
    return best


def solve_by_roomwalk(program: str, lakes: list[str], column: str) -> tuple[float, list[dict[str, str]]]:
    side, times = math.isqrt(len(lakes[0])), []
    grids = ("/".join(cells[first : first + side] for first in range(0, len(cells), side)) for cells in lakes)
    rooms = "grid\n" + "\n".join(grids)
    command = [program, "run", "slippery-lake", "-", "--with", column, "-j", "1", "-q"]
    for _ in range(REPEATS):
        began = time.perf_counter()
        done = subprocess.run(command, input=rooms, capture_output=True, text=True, check=True)
        times.append(time.perf_counter() - began)
    return min(times), list(csv.DictReader(done.stdout.splitlines()))


def ratio(theirs: list[Solved], ours: float) -> str:
    lead = "" if all(solved.figures for solved in theirs) else "over "
    return f"{lead}{sum(solved.seconds for solved in theirs) / ours:.2g}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--patience", type=float, default=5, help="seconds that a method of Storm has for one row")
    parser.add_argument("--sides", type=int, nargs="+", default=list(ROOMS), choices=list(ROOMS))
    given = parser.parse_args()
    print("| lake | holes | column | rooms a second | against Storm on the row | on the column alone |")
    for side in given.sides:
        for holes in HOLES:
            generator = random.Random(1)
            lakes = [lake(side, holes, generator) for _ in range(ROOMS[side])]
            with tempfile.TemporaryDirectory() as folder:
                theirs = {name: fastest_of_storm(lakes, name, given.patience, Path(folder)) for name in QUESTIONS}
            for column in ("success", "value"):
                ours, rows = solve_by_roomwalk(given.program, lakes, column)
                shown = [name for name in QUESTIONS if name in rows[0]]
                for name in shown:
                    for row, figure in zip(rows, theirs[name].figures, strict=False):
                        if not math.isclose(float(row[name] or "inf"), figure, rel_tol=2e-6, abs_tol=2e-6):
                            raise SystemExit(f"Storm's {name} is {figure}, but the row is {row}")
                ratios = f"{ratio([theirs[name] for name in shown], ours)} | {ratio([theirs[column]], ours)}"
                print(f"| {side}x{side} | {holes:.0%} | {column} | {len(lakes) / ours:,.0f} | {ratios} |", flush=True)


if __name__ == "__main__":
    main()

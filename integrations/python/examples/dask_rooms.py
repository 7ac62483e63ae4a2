"""Evaluate CSV files of rooms on a Dask cluster, and write one result file for each, in order."""

import argparse
from pathlib import Path

import dask.dataframe as dd
import pandas as pd
from dask.distributed import Client

import roomwalk


def read_rooms(path: Path, rows: int | None = None) -> pd.DataFrame:
    # All text, so that the id 007 and the grid 0110 stay as written.
    rooms = pd.read_csv(path, dtype=str, na_filter=False, nrows=rows)
    if "id" not in rooms.columns.str.strip().str.lower():
        raise ValueError(f"{path} needs an id column: positions would start again in each file")
    return rooms


def evaluate_rooms(rooms: pd.DataFrame, rule: roomwalk.Rule) -> pd.DataFrame:
    # Dask already runs one task on each core.
    return roomwalk.evaluate(rule, rooms, threads=1)


def without_trailing_zeros(cost: float) -> str:
    return f"{cost:.9f}".rstrip("0").rstrip(".")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rule", help="a built-in rule's name, or a .yaml file")
    parser.add_argument("files", nargs="+", type=Path, help="CSV files that every worker can read")
    parser.add_argument("--output", required=True, type=Path, help="a new folder that every worker can write to")
    parser.add_argument("--scheduler", required=True, help="its address, as tcp://HOST:PORT")
    args = parser.parse_args()

    rule = roomwalk.Rule(args.rule)
    files = [path.resolve() for path in args.files]
    no_rooms = read_rooms(files[0], rows=0)
    with Client(args.scheduler):
        args.output.mkdir(parents=True)
        # One partition for each file: dd.read_csv cuts at line breaks, even those inside a quoted grid.
        rooms = dd.from_map(read_rooms, files, meta=no_rooms, enforce_metadata=False)
        results = rooms.map_partitions(evaluate_rooms, rule, meta=evaluate_rooms(no_rooms, rule))
        results.to_csv(str(args.output.resolve() / "results-*.csv"), index=False, float_format=without_trailing_zeros)


if __name__ == "__main__":
    main()

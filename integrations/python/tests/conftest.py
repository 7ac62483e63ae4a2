import csv
import os
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def root():
    return Path(__file__).resolve().parents[3]


@pytest.fixture(scope="session")
def cli(root):
    """Runs the program that the package must agree with."""
    program = os.environ.get("ROOMWALK", root / "target/debug/roomwalk")
    return lambda *args: subprocess.run([program, *args], capture_output=True, text=True, check=False)


@pytest.fixture(scope="session")
def dataset(root):
    return root / "datasets/rooms.csv"


@pytest.fixture(scope="session")
def rooms(dataset):
    with dataset.open(newline="") as file:
        return list(csv.DictReader(file))

import itertools
from dataclasses import dataclass

import numpy as np
import pytest

import rankedcucb as rc
from rankedcucb.cli import main

LOCATIONS = """id,tiger,deer,pig,post,travel
A,5,1,0,north,1
B,0,2,6,north,2.5
007,3,3,3,south,1
7,1,0,4,south,1.5
NA,2,5,1,south,1
"""
LOG = """date,location,effort,finds
2025-01-04,A,2.5,3
2025-01-04,B,2,0
2025-01-20,007,1,1
2025-02-02,A,3,2
2025-02-13,7,4,0
2025-02-14,NA,0.5,0
"""


@pytest.fixture
def write(tmp_path):
    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def cells(write):
    return write("cells.csv", LOCATIONS)


@pytest.fixture
def log(write):
    return write("log.csv", LOG)


@pytest.fixture
def empty(tmp_path, cells):
    """A campaign with no records."""
    return rc.Campaign.create(
        tmp_path / "park.campaign", cells, rank="tiger,deer,pig", budget=8, max_effort=4, seed=1
    )


@pytest.fixture
def campaign(empty, log):
    empty.record(log)
    return empty


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def run(capsys):
    """Run a command in this process."""

    def run(*words):
        try:
            main([str(word) for word in words])
            status = 0
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def every_plan():
    return lambda n, levels: np.array(list(itertools.product(range(levels + 1), repeat=n)))

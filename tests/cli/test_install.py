"""First runs, read-only installs, and input past the limits."""

import os
import subprocess
import sys

import pytest

OBSERVE = """
import logging, rankedcucb as rc
logging.basicConfig(level=logging.INFO)
policy = rc.RankedCUCB(rc.Problem([[1]], budget=1, max_effort=1))
policy.observe([1], [1])
print(policy.estimate().tolist())
"""
CAPPED = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
from rankedcucb.cli import main
main()
"""


def python(code, *words, **variables):
    command = [sys.executable, "-c", code, *map(str, words)]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


def test_only_the_first_run_says_that_it_is_compiling(tmp_path):
    first, second = (python(OBSERVE, NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(2))
    assert "Compiling" in first.stderr and "Compiling" not in second.stderr
    assert first.stdout == second.stdout == "[[0.0, 1.0]]\n"


def test_it_works_with_nowhere_to_keep_compiled_code(write):
    nowhere = {
        "NUMBA_CACHE_DIR": str(write("a-file", "") / "cache"),
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
    }
    done = python(OBSERVE, **nowhere)
    assert done.stdout == "[[0.0, 1.0]]\n" and "Compiling" in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on address space")
def test_input_past_a_limit_is_refused_within_a_gigabyte(campaign, write, tmp_path):
    square = '{"type": "Polygon", "coordinates": [[[30, 0], [31, 0], [31, 1], [30, 1], [30, 0]]]}'
    for words in (
        ["set", campaign.path, "--step", "0.0000001"],
        ["grid", write("b.geojson", square), "--cell", "1m", "--out", tmp_path / "c.gpkg"],
        ["record", campaign.path, write("long.csv", b"1\n" * 20_000_001)],
        ["simulate", "--locations", 10**9, "--out", tmp_path / "out"],
    ):
        done = python(CAPPED, *words, OPENBLAS_NUM_THREADS="1")
        assert done.returncode == 1 and "The limit" in done.stderr, done.stderr

"""Timing, and holding figures against their targets."""

import compileall
import os
import secrets
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

SEED = int(os.environ.get("SEED", secrets.randbelow(10**6)))
RELEASE = "f303eab"
missed: list[str] = []

# A child's peak memory starts from its parent's, so a small process stands in between.
_WATCH = """
import resource, subprocess, sys, time
if cap := int(sys.argv[1]) << 20:
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
start = time.perf_counter()
subprocess.run(sys.argv[2:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def seconds(work: Callable[[], object], budget: float = 0.1) -> float:
    """The median time of `work`, repeated for about `budget` seconds."""
    times, end = [], time.perf_counter() + budget
    while not times or time.perf_counter() < end:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return sorted(times)[len(times) // 2]


def in_turns(*jobs: Callable[[], Any], tries: int = 3) -> list[Any]:
    """The result with the fewest `seconds`, for each job.

    They take turns, so that a slow spell of the machine falls on all alike.
    """
    turns = [[job() for job in jobs] for _ in range(tries)]
    return [min(costs, key=lambda cost: cost.seconds) for costs in zip(*turns, strict=True)]


def python(*words: object, cap: int = 0, path: Path | None = None) -> Cost:
    """Of a whole Python process. `cap` limits its megabytes, and `path` is searched first."""
    watched = [sys.executable, "-c", _WATCH, str(cap), sys.executable, *map(str, words)]
    environment = os.environ | {"PYTHONPATH": str(path)} if path else None
    done = subprocess.run(watched, capture_output=True, text=True, env=environment)
    if done.returncode:
        raise RuntimeError(done.stderr)
    took, peak = map(float, done.stdout.split())
    return Cost(took, peak / (2**20 if sys.platform == "darwin" else 2**10))


def command(*words: object, cap: int = 0, path: Path | None = None) -> Cost:
    return python("-m", "rankedcucb", *words, cap=cap, path=path)


@contextmanager
def released() -> Iterator[Callable[..., Cost]]:
    """As `command`, for release 0.1.0, which is taken from git and compiled."""
    archive = subprocess.run(["git", "archive", RELEASE, "src"], capture_output=True, check=True)
    with (
        tempfile.TemporaryDirectory() as name,
        tarfile.open(fileobj=BytesIO(archive.stdout)) as tar,
    ):
        tar.extractall(name, filter="data")
        compileall.compile_dir(name, quiet=1)
        run = partial(command, path=Path(name, "src"))
        run("demo", "--out", Path(name, "demo"))
        yield run


def shown(took: float) -> str:
    unit, scale = ("s", 1) if took >= 1 else ("ms", 1e3) if took >= 1e-3 else ("µs", 1e6)
    return f"{took * scale:.3g} {unit}"


def check(
    what: str, value: float, *, least: float | None = None, most: float | None = None
) -> None:
    met = (least is None or value >= least) and (most is None or value <= most)
    target = f"at least {least:,g}" if most is None else f"at most {most:,g}"
    figure = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    print(f"  {'ok  ' if met else 'MISS'} {what}: {figure} ({target})", flush=True)
    if not met:
        missed.append(what)

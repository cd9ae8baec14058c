"""Timing, and holding figures against their targets."""

import os
import secrets
import subprocess
import sys
import time
from collections.abc import Callable

SEED = int(os.environ.get("SEED", secrets.randbelow(10**6)))
missed: list[str] = []

# A child's peak memory starts from its parent's, so a small process stands in between.
_WATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def seconds(work: Callable[[], object], budget: float = 0.1) -> float:
    """The median time of `work`, repeated for about `budget` seconds."""
    times, end = [], time.perf_counter() + budget
    while not times or time.perf_counter() < end:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return sorted(times)[len(times) // 2]


def python(*words: object) -> tuple[float, float]:
    """Seconds and peak megabytes of a whole Python process."""
    watched = [sys.executable, "-c", _WATCH, sys.executable, *map(str, words)]
    done = subprocess.run(watched, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    took, peak = map(float, done.stdout.split())
    return took, peak / (2**20 if sys.platform == "darwin" else 2**10)


def command(*words: object) -> tuple[float, float]:
    return python("-m", "rankedcucb", *words)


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

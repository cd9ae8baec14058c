"""What a large park gains from fine bumps in tiles, beside 512 bumps across the whole of it."""

import time
from unittest.mock import patch

import rankedcucb as rc
from rankedcucb.forecast import basis

from .measure import SEED, check, shown

CELLS, ROUNDS, SEEDS = 20_000, 8, range(SEED, SEED + 2)


def regret(name: str) -> float:
    start, total = time.perf_counter(), 0.0
    for seed in SEEDS:
        run = rc.simulate(
            "pooled", "park", rounds=ROUNDS, seed=seed, locations=CELLS, reward="count"
        )
        total += run.regret.sum()
    print(f"{name}: {shown((time.perf_counter() - start) / len(SEEDS))} a run", flush=True)
    return total


def main() -> None:
    fine = regret("Tiles")
    with patch.multiple(basis, OVER_TILES=512, tiles=lambda coords, most: []):
        coarse = regret("512 bumps")
    check("regret with tiles / with 512 bumps", fine / coarse, most=1)

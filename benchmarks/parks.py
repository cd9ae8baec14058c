"""Synthetic input files of any size."""

from pathlib import Path

import numpy as np

import rankedcucb as rc
from rankedcucb.files.formats import delimited


def write_park(
    folder: Path,
    rng: np.random.Generator,
    cells: int,
    periods: int,
    groups: int = 5,
    visited: float = 0.5,
) -> list[object]:
    """Write cells.csv and log.csv, and return the options of `init` for them."""
    world = rc.scenarios.park(rng, cells, groups, reward="count")
    problem, ids = world.problem, np.char.mod("c%06d", np.arange(cells))
    features = np.c_[problem.features, rng.normal(size=(cells, 7))]
    columns = {
        "id": ids,
        "lon": 102 + problem.coords[:, 0] / 111,
        "lat": 4 + problem.coords[:, 1] / 111,
    }
    columns |= {f"g{k}": values.round(3) for k, values in enumerate(problem.density.T)}
    columns |= {f"f{k}": values.round(3) for k, values in enumerate(features.T)}
    delimited.write(
        folder / "cells.csv", {name: values.tolist() for name, values in columns.items()}
    )
    with (folder / "log.csv").open("w") as file:
        file.write("date,location,effort,finds\n")
        for month in np.datetime64("2026-01") - np.arange(periods)[::-1]:
            (where,) = (rng.random(cells) < visited).nonzero()
            effort = (0.1 + rng.exponential(2, len(where))).round(1)
            mean = world.curves[where, -1] * (effort / 8) ** 0.75
            finds = rng.poisson(rng.exponential(mean))
            rows = zip(ids[where].tolist(), effort.tolist(), finds.tolist(), strict=True)
            start = f"{month}-15"
            file.writelines(f"{start},{i},{e},{f}\n" for i, e, f in rows)
    return [
        *("--locations", folder / "cells.csv", "--budget", int(0.75 * cells), "--max-effort", 8),
        *("--rank", ",".join(f"g{k}" for k in range(groups))),
        *("--features", ",".join(f"f{k}" for k in range(10))),
    ]

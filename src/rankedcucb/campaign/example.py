"""The input files of a synthetic park, for the demo and for users to copy from."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..files.formats import delimited
from ..files.output import whole_file
from ..lab.scenarios import park

RANK = "tiger,elephant=gaur,pig"
FILES = (
    "cells.csv", "log.csv", "park.campaign", "plan.csv", "report.html", "routes.geojson",
    "sheets.html",
    "park/boundary.geojson", "park/water.geojson", "park/trails.geojson", "park/elevation.tif",
    "park/species.tif", "park/posts.csv", "park/tracks.csv", "park/events.csv", "park/cells.gpkg",
    "gps/routes-north.gpx", "gps/routes-ford.gpx", "gps/routes-east.gpx", "gps/routes-south.gpx",
)  # fmt: skip
SIDE, MONTHS = 20, 24


@contextmanager
def write_example(folder: Path) -> Iterator[None]:
    """Write a table of cells and a log, and make room for the rest of `FILES`.

    An earlier demo's files are cleared away, but only if nobody has changed them since.
    """
    receipt = folder / ".demo.json"
    ours = json.loads(receipt.read_bytes()) if receipt.exists() else {}
    for name, digest in _digests(folder).items():
        if ours.get(name) != digest:
            raise InputError(
                f"{folder / name} is not as the demo left it, and would be lost. Move it, or "
                "choose another folder with --out.",
                "out",
            )
    for name in FILES:
        (folder / name).unlink(missing_ok=True)
    try:
        _write_inputs(folder / "cells.csv", folder / "log.csv")
        yield
    finally:
        with whole_file(receipt) as draft:
            draft.write_text(json.dumps(_digests(folder)))


def _digests(folder: Path) -> dict[str, str]:
    there = (name for name in FILES if (folder / name).exists())
    return {name: sha256((folder / name).read_bytes()).hexdigest() for name in there}


def _write_inputs(cells: Path, log: Path) -> None:
    rng = np.random.default_rng(2)
    world = park(rng, SIDE * SIDE, groups=4, history=MONTHS, reward="count")
    problem = world.problem
    assert problem.coords is not None and problem.features is not None
    east, north = problem.coords.T
    ids = np.array([f"{chr(65 + SIDE - 1 - int(y))}{int(x) + 1:02}" for x, y in problem.coords])
    columns = {
        "cell": ids,
        "lon": (102 + 0.009 * east).round(4),
        "lat": (4 + 0.009 * north).round(4),
    }
    columns |= zip(
        ("tiger", "elephant", "gaur", "pig"),
        (problem.density * [0.1, 1, 2, 9]).round(2).T,
        strict=True,
    )
    columns |= zip(("forest", "slope", "water"), problem.features.round(2).T, strict=True)
    delimited.write(
        cells, {name: values[np.argsort(ids)].tolist() for name, values in columns.items()}
    )

    effort, finds = np.array(world.history).transpose(1, 0, 2)
    month, cell = effort.nonzero()
    days = (np.datetime64("2025-01") + month).astype("datetime64[D]") + rng.integers(
        28, size=len(month)
    )
    columns = {
        "date": days.astype(str),
        "cell": ids[cell],
        "km": effort[month, cell],
        "snares": finds[month, cell],
    }
    delimited.write(
        log,
        {
            name: values[np.argsort(days, kind="stable")].tolist()
            for name, values in columns.items()
        },
    )

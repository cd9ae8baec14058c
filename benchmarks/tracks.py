"""Tracks onto 5,000 cells, beside a GeoPandas overlay of the same steps."""

import shutil
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

import geopandas
import numpy as np
import pandas
import shapely

import rankedcucb as rc
from rankedcucb.campaign.storage.imports import standing_imports
from rankedcucb.campaign.storage.opening import reading
from rankedcucb.campaign.totals.derive import on_new_ground

from .measure import SEED, Cost, check, command, in_turns, seconds, shown

WEST, SOUTH, SIZE, ACROSS, DOWN = 30.0, 1.0, 0.009, 100, 50
MILLION = 1_000_000
PATROL = 1_000  # fixes, a minute apart


def write_cells(path: Path) -> geopandas.GeoDataFrame:
    row, column = np.divmod(np.arange(ACROSS * DOWN), ACROSS)
    x, y = WEST + column * SIZE, SOUTH + row * SIZE
    table = {"id": [f"c{k}" for k in range(len(x))], "tiger": 1 + row}
    cells = geopandas.GeoDataFrame(table, geometry=shapely.box(x, y, x + SIZE, y + SIZE), crs=4326)
    cells.to_file(path)
    return cells


def write_fixes(path: Path, count: int) -> None:
    """Random walks."""
    rng, patrols = np.random.default_rng(SEED), count // PATROL
    heading = rng.normal(0, 0.4, (patrols, PATROL)).cumsum(axis=1) + rng.uniform(0, 7, (patrols, 1))
    xy = 0.0005 * np.stack([np.cos(heading), np.sin(heading)], axis=2).cumsum(axis=1)
    xy = (xy + rng.random((patrols, 1, 2)) * [ACROSS * SIZE, DOWN * SIZE] + [WEST, SOUTH]).round(6)
    with path.open("w") as file:
        file.write("patrol,time,lon,lat\n")
        for k, walk in enumerate(xy):
            times = (
                np.datetime64("2024-01-01T00:00:00") + rng.integers(6e7) + 60 * np.arange(PATROL)
            )
            rows = zip(times.astype(str).tolist(), walk.tolist(), strict=True)
            file.writelines(f"p{k},{t}Z,{x},{y}\n" for t, (x, y) in rows)


class Overlaid(NamedTuple):
    seconds: float
    """From the file on, with the libraries and the cells loaded already."""
    overlay_seconds: float
    km: float


def with_geopandas(cells: geopandas.GeoDataFrame, path: Path) -> Overlaid:
    start = time.perf_counter()
    fixes = pandas.read_csv(path, parse_dates=["time"]).sort_values(["patrol", "time"])
    xy, patrol = fixes[["lon", "lat"]].to_numpy(), fixes["patrol"].to_numpy()
    steps = shapely.linestrings(np.stack([xy[:-1], xy[1:]], axis=1)[patrol[:-1] == patrol[1:]])
    steps, cells = (
        geopandas.GeoDataFrame(geometry=steps, crs=4326).to_crs(32636),
        cells.to_crs(32636),
    )
    ready = time.perf_counter()
    pieces = steps.overlay(cells, how="intersection", keep_geom_type=False)
    km = pieces.length.groupby(pieces["id"]).sum().sum() / 1000
    end = time.perf_counter()
    return Overlaid(end - start, end - ready, km)


def from_fixes(campaign: rc.Campaign) -> float:
    """Seconds from held fixes to kilometres by cell and day, as after a new map."""
    state = campaign.state()
    with reading(campaign.path) as store:
        return seconds(lambda: on_new_ground(state, standing_imports(store)), budget=2)


def recorded(folder: Path) -> Cost:
    """Of the whole command, on a copy of the empty campaign."""
    path = shutil.copy(folder / "empty.campaign", folder / "park.campaign")
    return command("record", path, "--tracks", folder / "fixes.csv", "--no-finds")


def beside_geopandas(folder: Path, cells: geopandas.GeoDataFrame) -> float:
    """Returns our seconds."""
    write_fixes(folder / "fixes.csv", MILLION)
    ours, theirs = in_turns(
        partial(recorded, folder), partial(with_geopandas, cells, folder / "fixes.csv"), tries=5
    )
    campaign = rc.Campaign(folder / "park.campaign")
    assert abs(campaign.status()["total_effort"] / theirs.km - 1) < 0.005
    print(f"A million: {shown(ours.seconds)}, {ours.megabytes:,.0f} MB", end="; ")
    print(f"GeoPandas {shown(theirs.seconds)}")
    check("GeoPandas / our whole command, from the file", theirs.seconds / ours.seconds, least=5)
    held = from_fixes(campaign)
    print(f"From held fixes: {shown(held)}; GeoPandas's overlay {shown(theirs.overlay_seconds)}")
    check("GeoPandas's overlay / ours, from held fixes", theirs.overlay_seconds / held, least=5)
    grown = campaign.path.stat().st_size - (folder / "empty.campaign").stat().st_size
    check("bytes stored for each fix", grown / MILLION, most=20)
    return ours.seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cells = write_cells(folder / "cells.gpkg")
        options = {"rank": "tiger", "budget": 9, "timezone": "Africa/Kampala"}
        rc.Campaign.create(folder / "empty.campaign", folder / "cells.gpkg", **options)
        write_fixes(folder / "fixes.csv", 10_000)
        (few,) = in_turns(partial(recorded, folder))
        print(f"10,000 fixes: {shown(few.seconds)}, {few.megabytes:,.0f} MB")
        million = beside_geopandas(folder, cells)
        write_fixes(folder / "fixes.csv", 10 * MILLION)
        most = recorded(folder)
    print(f"Ten million: {shown(most.seconds)}")
    check("ten million / a million", most.seconds / million, most=12)
    check("MB at ten million", most.megabytes, most=2_000)

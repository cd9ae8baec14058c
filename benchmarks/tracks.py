"""Tracks onto 5,000 cells, beside a GeoPandas overlay of the same steps."""

import tempfile
import time
from pathlib import Path

import geopandas
import numpy as np
import pandas
import shapely

import rankedcucb as rc
from rankedcucb.campaign.storage.imports import standing_imports
from rankedcucb.campaign.storage.opening import reading
from rankedcucb.campaign.totals.derive import on_new_ground

from .measure import SEED, check, command, seconds, shown

WEST, SOUTH, SIZE, ACROSS, DOWN = 30.0, 1.0, 0.009, 100, 50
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


def with_geopandas(cells: geopandas.GeoDataFrame, path: Path) -> tuple[float, float, float]:
    """Seconds for the overlay alone, seconds from the file on, and kilometres."""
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
    return time.perf_counter() - ready, time.perf_counter() - start, km


def from_fixes(campaign: rc.Campaign) -> float:
    """Seconds from held fixes to kilometres by cell and day, as after a new map."""
    state = campaign.state()
    with reading(campaign.path) as store:
        return seconds(lambda: on_new_ground(state, standing_imports(store)), budget=2)


def from_file(folder: Path) -> float:
    """Seconds for `record_tracks`, in a process that has its libraries loaded."""
    options = {"rank": "tiger", "budget": 9, "timezone": "Africa/Kampala"}
    campaign = rc.Campaign.create(folder / "called.campaign", folder / "cells.gpkg", **options)
    return seconds(lambda: campaign.record_tracks(folder / "fixes.csv", no_finds=True), budget=0)


def main() -> None:
    took, peak, size = {}, {}, {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cells = write_cells(folder / "cells.gpkg")
        for count in (10_000, 1_000_000, 10_000_000):
            write_fixes(folder / "fixes.csv", count)
            path = folder / f"{count}.campaign"
            campaign = rc.Campaign.create(
                path, folder / "cells.gpkg", rank="tiger", budget=9, timezone="Africa/Kampala"
            )
            empty = path.stat().st_size
            took[count], peak[count] = command(
                "record", path, "--tracks", folder / "fixes.csv", "--no-finds"
            )
            size[count] = (path.stat().st_size - empty) / count
            print(f"{count:,} fixes: {shown(took[count])}, {peak[count]:,.0f} MB", flush=True)
            if count == 1_000_000:
                ours = from_fixes(campaign)
                theirs, whole, km = with_geopandas(cells, folder / "fixes.csv")
                assert abs(campaign.status()["total_effort"] / km - 1) < 0.005
                print(f"From held fixes: {shown(ours)}; GeoPandas's overlay {shown(theirs)}")
                print(f"GeoPandas from the file: {shown(whole)}, {whole / took[count]:.1f}x ours")
                called = from_file(folder)
                print(f"From the file, with the libraries loaded as theirs are: {shown(called)}")
    check("GeoPandas overlay / ours, a million held fixes", theirs / ours, least=5)
    check("GeoPandas / ours, from the file, libraries loaded", whole / called, least=5)
    check("bytes stored for each of a million fixes", size[1_000_000], most=20)
    check("ten million / a million", took[10_000_000] / took[1_000_000], most=12)
    check("MB at ten million", peak[10_000_000], most=2_500)

"""Input at each stated limit, under a cap on memory. `large` has the limit on locations."""

import tempfile
from pathlib import Path

import geopandas
import numpy as np
import shapely
import xlsxwriter

import rankedcucb as rc
from rankedcucb.files.formats.delimited import MAX_ROWS
from rankedcucb.files.gis.gdal import MAX_FEATURES
from rankedcucb.files.sheets import MAX_BYTES
from rankedcucb.lab.simulate import MAX_ROUNDS

from . import tracks
from .large import CAP
from .measure import SEED, Cost, command, python, shown
from .parks import write_park
from .plan import write_ground


def rows_and_levels(folder: Path, rng: np.random.Generator) -> Cost:
    campaign = folder / "park.campaign"
    command("init", campaign, *write_park(folder, rng, 250_000, MAX_ROWS // 250_000, visited=1))
    command("record", campaign, folder / "log.csv", cap=CAP)
    return command("plan", campaign, "--step", 0.1, cap=CAP)


def gpx(folder: Path, rng: np.random.Generator) -> Cost:
    tracks.write_fixes(folder / "fixes.csv", MAX_BYTES // 83_000 * 1_000)
    with (folder / "fixes.csv").open() as fixes, (folder / "t.gpx").open("w") as file:
        file.write("<gpx><trk><trkseg>")
        for k, line in enumerate(fixes):
            _, time, lon, lat = line.strip().split(",")
            if k:
                file.write(f'<trkpt lat="{lat}" lon="{lon}"><time>{time}</time></trkpt>\n')
            if k % tracks.PATROL == 0:
                file.write("</trkseg><trkseg>")
        file.write("</trkseg></trk></gpx>")
    return _record_tracks(folder, folder / "t.gpx")


def features(folder: Path, rng: np.random.Generator) -> Cost:
    tracks.write_fixes(folder / "fixes.csv", MAX_FEATURES)
    fixes = geopandas.pd.read_csv(folder / "fixes.csv")
    points = shapely.points(fixes.pop("lon"), fixes.pop("lat"))
    geopandas.GeoDataFrame(fixes, geometry=points, crs=4326).to_file(folder / "t.shp")
    return _record_tracks(folder, folder / "t.shp")


def _record_tracks(folder: Path, path: Path) -> Cost:
    tracks.write_cells(cells := folder / "cells.gpkg")
    options = "--locations", cells, "--rank", "tiger", "--budget", 9, "--timezone", "UTC"
    command("init", campaign := folder / "park.campaign", *options)
    return command("record", campaign, "--tracks", path, "--no-finds", cap=CAP)


def workbook(folder: Path, rng: np.random.Generator) -> Cost:
    """A million rows of twelve columns unpack to nearly the limit."""
    command(
        "init",
        campaign := folder / "park.campaign",
        *write_park(folder, rng, 10_000, 100, visited=1),
    )
    with xlsxwriter.Workbook(folder / "log.xlsx", {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        for row, line in enumerate((folder / "log.csv").read_text().splitlines()):
            sheet.write_row(row, 0, [*line.split(","), *range(row, row + 7)])
    return command("record", campaign, folder / "log.xlsx", cap=CAP)


def squares(folder: Path, rng: np.random.Generator) -> Cost:
    """A strip from corner to corner of a vast square, with nearly as many cells as may be."""
    strip = shapely.buffer(shapely.LineString([(25.1, 1), (32.5, 8.4)]), 0.9, cap_style="flat")
    geopandas.GeoDataFrame(geometry=[strip], crs=4326).to_file(folder / "park.gpkg")
    return command("grid", folder / "park.gpkg", "--out", folder / "cells.gpkg", cap=CAP)


def patrols(folder: Path, rng: np.random.Generator) -> Cost:
    campaign = folder / "park.campaign"
    command("init", campaign, *write_park(folder, rng, 250_000, 0))
    command("set", campaign, *write_ground(folder, rng, 250_000, patrols=20), cap=CAP)
    return command("plan", campaign, "--routes", folder / "routes.geojson", cap=CAP)


def moves(folder: Path, rng: np.random.Generator) -> Cost:
    return python("-c", "from benchmarks.limits import most_moves; most_moves()", cap=CAP)


def most_moves() -> None:
    """Twenty from each of 250,000 locations."""
    grid = np.arange(250_000).reshape(500, 500)
    steps = [(a, b) for a in range(-2, 3) for b in range(-2, 3) if 0 < a * a + b * b < 8]
    start = np.tile(grid.ravel(), len(steps))
    end = np.concatenate([np.roll(grid, step, (0, 1)).ravel() for step in steps])
    km = np.hypot(*np.transpose(steps)).repeat(grid.size)
    posts = [rc.Post(place, 10, 480) for place in range(0, grid.size, 25_013)]
    paths = rc.Paths(start, end, km, 20 * km)
    problem = rc.Problem(np.ones((grid.size, 1)), max_effort=4, paths=paths, posts=posts)
    curves = np.random.default_rng(SEED).random((grid.size, 1)) * np.arange(5)
    assert len(rc.best_routes(problem, curves)) == 100


def rounds(folder: Path, rng: np.random.Generator) -> Cost:
    code = f"import rankedcucb as rc; rc.simulate('rankedcucb', rounds={MAX_ROUNDS}, groups=50)"
    return python("-c", code, cap=CAP)


JOBS = rows_and_levels, gpx, features, workbook, squares, patrols, moves, rounds


def main() -> None:
    for job in JOBS:
        with tempfile.TemporaryDirectory() as name:
            took, peak = job(Path(name), np.random.default_rng(SEED))
        print(f"{job.__name__}: {shown(took)}, {peak:,.0f} MB", flush=True)

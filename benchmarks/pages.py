"""The report and the app's slider at 10,000 polygons, in Chromium."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import geopandas
import numpy as np
from playwright.sync_api import Page, sync_playwright

from .measure import SEED, check, command, shown
from .parks import write_park
from .plan import write_ground

PAINTED = (
    "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
)
SLIDE = f"""async (value) => {{
    const slider = document.getElementById("slider"), start = performance.now();
    slider.value = value;
    await slider.oninput();
    return await {PAINTED} - start;
}}"""


@contextmanager
def served(campaign: Path) -> Iterator[str]:
    words = [sys.executable, "-m", "rankedcucb", "serve", str(campaign)]
    with subprocess.Popen(
        words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def main() -> None:
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder, campaign = Path(name), Path(name, "park.campaign")
        options = write_park(folder, np.random.default_rng(SEED), 10_000, 24)
        table = geopandas.read_file(folder / "cells.csv")
        points = geopandas.points_from_xy(table["lon"], table["lat"])
        squares = points.buffer(0.5 / 111, cap_style="square")
        geopandas.GeoDataFrame(table[["id"]], geometry=squares, crs=4326).to_file(
            folder / "map.gpkg"
        )
        command("init", campaign, *options, "--map", folder / "map.gpkg")
        command("record", campaign, folder / "log.csv")
        took, _ = command("report", campaign, "--out", folder / "r.html")
        print(f"Writing the report: {shown(took)}")
        check("MB of report", (folder / "r.html").stat().st_size / 1e6, most=5)

        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto((folder / "r.html").as_uri())
        check("seconds to draw it", page.evaluate(PAINTED) / 1000, most=2.5)
        check("ms from slider to painted map, median", slide(page, campaign), most=140)
        command("set", campaign, *write_ground(folder, np.random.default_rng(SEED), 10_000, 5))
        check("ms from slider to 200 routes, median", slide(page, campaign), most=2_500)


def slide(page: Page, campaign: Path) -> float:
    with served(campaign) as link:
        page.goto(link)
        page.wait_for_selector("#summary .summary", timeout=120_000)
        return np.median([page.evaluate(SLIDE, value) for value in range(5, 100, 10)])

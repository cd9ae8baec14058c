"""The whole `plan` command: 60 months of history, 10 features and coordinates."""

import tempfile
from pathlib import Path

import numpy as np
import rasterio
from scipy.ndimage import gaussian_filter

from .measure import SEED, check, command, released, shown
from .parks import write_park


def write_ground(
    folder: Path, rng: np.random.Generator, cells: int, patrols: int = 10
) -> list[object]:
    """Hills, and a post for every 250 cells. Returns the options of `set`."""
    side, posts = int(cells**0.5), min(max(cells // 250, 1), 500)
    lon, lat = (np.array([102, 4]) + rng.uniform(0, side - 1, (posts, 2)) / 111).T
    rows = (f"p{k},{lon[k]:.5f},{lat[k]:.5f},{patrols},8" for k in range(posts))
    (folder / "posts.csv").write_text("\n".join(["post,lon,lat,patrols,hours", *rows]))
    size = 4 * side + 40
    hills = gaussian_filter(rng.normal(size=(size, size)), 6)
    frame = rasterio.Affine(1 / 444, 0, 102 - 20 / 444, 0, -1 / 444, 4 + (size - 20) / 444)
    with rasterio.open(
        folder / "m.tif", "w", "GTiff", size, size, 1, 4326, frame, "float32"
    ) as file:
        file.write(800 + 120 * hills / hills.std(), 1)
    return ["--posts", folder / "posts.csv", "--elevation", folder / "m.tif"]


def first_plan(campaign: Path, *options: object) -> tuple[float, float]:
    """With no fit kept. The quickest of two."""
    runs = []
    for _ in range(2):
        campaign.with_name(f"{campaign.name}.forecast").unlink(missing_ok=True)
        runs.append(command("plan", campaign, *options))
    return min(runs)


def as_released() -> float:
    with tempfile.TemporaryDirectory() as name, released() as old:
        folder, campaign = Path(name), Path(name) / "park.campaign"
        old("init", campaign, *write_park(folder, np.random.default_rng(SEED), 5_000, 60))
        old("record", campaign, folder / "log.csv")
        return min(old("plan", campaign, "--out", folder / "plan.csv").seconds for _ in range(2))


def main() -> None:
    print(f"0.1.0, 5,000 cells: {shown(before := as_released())}")
    took, peak, again, on_foot = {}, {}, {}, {}
    for cells in (200, 5_000, 50_000):  # The first fills the cache of compiled code.
        with tempfile.TemporaryDirectory() as name:
            folder, campaign = Path(name), Path(name) / "park.campaign"
            rng = np.random.default_rng(SEED)
            command("init", campaign, *write_park(folder, rng, cells, 60))
            command("record", campaign, folder / "log.csv")
            took[cells], peak[cells] = first_plan(campaign, "--out", folder / "plan.csv")
            again[cells] = command("plan", campaign, "--reward-weight", 0.5)[0]
            ground = command("set", campaign, *write_ground(folder, rng, cells))
            on_foot[cells], memory = first_plan(campaign, "--routes", folder / "routes.geojson")
        print(
            f"{cells:,} cells: {shown(took[cells])}, {peak[cells]:,.0f} MB; "
            f"again, {shown(again[cells])}; with posts, {shown(on_foot[cells])}, {memory:,.0f} MB; "
            f"making the ground, {shown(ground[0])}, {ground[1]:,.0f} MB"
        )
    check("first plan / 0.1.0's, at 5,000 cells", took[5_000] / before, most=1.5)
    check("second plan / 0.1.0's first, at 5,000 cells", again[5_000] / before, most=0.5)
    check("50,000 / 5,000 cells", took[50_000] / took[5_000], most=12)
    check("MB at 50,000 cells", peak[50_000], most=2_000)
    check("with posts / without, at 5,000 cells", on_foot[5_000] / took[5_000], most=2)
    check("50,000 / 5,000 cells, with posts", on_foot[50_000] / on_foot[5_000], most=15)

"""The whole `plan` command: 60 months of history, 10 features and coordinates."""

import tempfile
from pathlib import Path

import numpy as np

from .measure import SEED, check, command, shown
from .parks import write_park


def main() -> None:
    took, peak = {}, {}
    for cells in (200, 5_000, 50_000):  # The first fills the cache of compiled code.
        with tempfile.TemporaryDirectory() as name:
            folder, campaign = Path(name), Path(name) / "park.campaign"
            command("init", campaign, *write_park(folder, np.random.default_rng(SEED), cells, 60))
            command("record", campaign, folder / "log.csv")
            took[cells], peak[cells] = command("plan", campaign, "--out", folder / "plan.csv")
            again = command("plan", campaign, "--reward-weight", 0.5)[0]
        print(
            f"{cells:,} cells: {shown(took[cells])}, {peak[cells]:,.0f} MB; again, {shown(again)}"
        )
    check("seconds at 5,000 cells", took[5_000], most=3.5)
    check("50,000 / 5,000 cells", took[50_000] / took[5_000], most=12)
    check("MB at 50,000 cells", peak[50_000], most=2_000)

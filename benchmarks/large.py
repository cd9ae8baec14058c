"""The largest inputs, through the command line: beside release 0.1.0, and under a cap on memory."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from .measure import SEED, Cost, check, command, in_turns, released, shown
from .parks import write_park

CAP = 4_000  # MB of address space, under which every stated limit must work


def five_million_rows(folder: Path, rng: np.random.Generator) -> None:
    options = write_park(folder, rng, 50_000, 120, groups=50, visited=5 / 6)
    campaign, old_campaign = folder / "new.campaign", folder / "old.campaign"

    def record(run: Callable[..., Cost], path: Path) -> Cost:
        path.unlink(missing_ok=True)
        run("init", path, *options)
        return run("record", path, folder / "log.csv")

    def report(run: Callable[..., Cost], path: Path) -> Cost:
        Path(f"{path}.forecast").unlink(missing_ok=True)
        return run("report", path, "--out", folder / "report.html")

    with released() as old:
        for job, least in ((record, 3), (report, 4)):
            was, ours = in_turns(partial(job, old, old_campaign), partial(job, command, campaign))
            print(
                f"{job.__name__}: {shown(ours.seconds)}, {ours.megabytes:,.0f} MB; "
                f"0.1.0 {shown(was.seconds)}, {was.megabytes:,.0f} MB"
            )
            check(f"0.1.0 / ours, {job.__name__}", was.seconds / ours.seconds, least=least)
    took, _ = command("report", campaign, "--out", folder / "report.html")
    print(f"report, once the fit is kept: {shown(took)}")


def daily_periods(folder: Path, rng: np.random.Generator) -> None:
    campaign, cells, rows = folder / "park.campaign", 50_000, 110_000
    command("init", campaign, *write_park(folder, rng, cells, 0), "--every", "day")
    days = np.datetime64("2016-01-01") + rng.integers(3_652, size=rows)
    lines = zip(days, rng.integers(cells, size=rows), rng.poisson(0.3, rows), strict=True)
    with (folder / "log.csv").open("a") as file:
        file.writelines(f"{day},c{cell:06},2,{finds}\n" for day, cell, finds in lines)
    command("record", campaign, folder / "log.csv")
    took, peak = command("plan", campaign)
    print(f"plan, ten years of days: {shown(took)}")
    check("MB", peak, most=1_000)


def most_cells(folder: Path, rng: np.random.Generator) -> None:
    campaign = folder / "park.campaign"
    command("init", campaign, *write_park(folder, rng, 250_000, 24), cap=CAP)
    command("record", campaign, folder / "log.csv", cap=CAP)
    took, peak = command("plan", campaign, "--out", folder / "plan.csv", cap=CAP)
    print(f"plan, 250,000 cells: {shown(took)}")
    check("MB", peak, most=2_000)
    took, peak = command("report", campaign, "--out", folder / "report.html", cap=CAP)
    print(f"report, 250,000 cells: {shown(took)}, {peak:,.0f} MB")


def main() -> None:
    for job in (five_million_rows, daily_periods, most_cells):
        with tempfile.TemporaryDirectory() as name:
            job(Path(name), np.random.default_rng(SEED))

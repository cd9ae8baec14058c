"""The largest inputs, through the command line: beside release 0.1.0, and under a cap on memory."""

import tempfile
from pathlib import Path

import numpy as np

from .measure import SEED, check, command, released, shown
from .parks import write_park

CAP = 4_000  # MB of address space, under which every stated limit must work


def five_million_rows(folder: Path, rng: np.random.Generator) -> None:
    options = write_park(folder, rng, 50_000, 120, groups=50, visited=5 / 6)
    with released() as old:
        results = {}
        for run, campaign in ((old, folder / "old.campaign"), (command, folder / "new.campaign")):
            tries = []
            for _ in range(3):
                campaign.unlink(missing_ok=True)
                run("init", campaign, *options)
                tries.append(run("record", campaign, folder / "log.csv"))
            results["record", run] = min(tries)
            results["report", run] = run("report", campaign, "--out", folder / "report.html")
    for job, least in (("record", 3), ("report", 4)):
        (before, was), (took, peak) = results[job, old], results[job, command]
        print(f"{job}: {shown(took)}, {peak:,.0f} MB; 0.1.0 {shown(before)}, {was:,.0f} MB")
        check(f"0.1.0 / ours, {job}", before / took, least=least)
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

"""The whole cycle on a synthetic park."""

from pathlib import Path

from ..errors import InputError
from . import show

SEEDS, ROUNDS = 2, 24
COMPARED = {
    "pooled": "PooledUCB (the default)",
    "as-published": "RankedCUCB, as published",
    "rankedcucb": "RankedCUCB, log radius",
    "lizard": "Lizard",
    "naiverank": "NaiveRank",
    "random": "Random",
}


def demo(*, out: Path = Path("demo")) -> None:
    """Make a synthetic park, record two years of patrols, and plan the next month.

    Args:
        out: The folder for its files. Default: demo.
    """
    from ..campaign.example import write_example
    from ..lab.simulate import simulate
    from . import app

    show.say("This park is synthetic: its ground, animals, snares and patrols are all made up.")
    campaign, report = out / "park.campaign", out / "report.html"
    with write_example(out):
        try:
            commands = _from_maps(out, campaign)
        except InputError as missing:
            show.say(f"{missing} Until then, here is a park that is only a table.")
            commands = _from_tables(out, campaign)
        for command in [
            *commands,
            ["report", campaign, "--out", report, "--title", "Synthetic park"],
        ]:
            words = [str(word) for word in command]
            show.say("", f"$ rankedcucb {show.command(words)}")
            app(words)

    show.say(
        "",
        f"In simulation: {SEEDS} synthetic parks, {ROUNDS} months each, starting with no records",
        "",
    )
    rows = []
    for name, label in COMPARED.items():
        runs = [simulate(name, "park", rounds=ROUNDS, seed=seed) for seed in range(SEEDS)]
        regret = sum(run.regret.sum() for run in runs) / SEEDS
        earned = sum(run.objective.sum() for run in runs) / SEEDS
        rows.append([label, f"{regret:.0f}", f"{earned / (earned + regret):.0%}"])
    show.table(["Policy", "Regret", "Share of the optimum"], rows)
    show.say(
        f"To use your own park, copy the layout of {out / 'park'}, or of {out / 'cells.csv'} and "
        f"{out / 'log.csv'}."
    )
    show.say(f"Open the report in a browser: {report}")


def _from_maps(out: Path, campaign: Path) -> list[list[object]]:
    from ..campaign.example_park import GROUND, SETTINGS, layers_in, write_park

    write_park(park := out / "park")
    layers = [word for layer in layers_in(park) for word in ("--layer", layer)]
    given = SETTINGS | {name: park / file for name, file in GROUND.items()}
    options = [word for name in given for word in (f"--{name.replace('_', '-')}", given[name])]
    records = ["--tracks", park / "tracks.csv", "--events", park / "events.csv", "--match", "all"]
    issued = ["--routes", out / "routes.geojson", "--sheets", out / "sheets.html"]
    return [
        ["grid", park / "boundary.geojson", "--out", park / "cells.gpkg", *layers],
        ["init", campaign, "--locations", park / "cells.gpkg", *options],
        ["record", campaign, *records],
        ["plan", campaign, "--out", out / "plan.csv", "--routes", out / "gps" / "routes.gpx"],
        ["plan", campaign, "--issued", *issued],
    ]


def _from_tables(out: Path, campaign: Path) -> list[list[object]]:
    from ..campaign.example import RANK

    return [
        ["init", campaign, "--locations", out / "cells.csv", "--rank", RANK, "--budget", 300,
         "--max-effort", 8, "--features", "forest,slope,water", "--unit", "km", "--seed", 1],
        ["record", campaign, out / "log.csv"],
        ["plan", campaign, "--out", out / "plan.csv"],
    ]  # fmt: skip

"""The whole cycle on a synthetic park."""

from pathlib import Path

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
    from ..campaign.example import RANK, write_example
    from ..lab.simulate import simulate
    from . import app

    show.say("This park is synthetic: its animals, snares and patrols are all made up.")
    with write_example(out) as (cells, log, campaign, plan, report):
        for command in (
            ["init", campaign, "--locations", cells, "--rank", RANK, "--budget", 300,
             "--max-effort", 8, "--features", "forest,slope,water",
             "--unit", "km", "--seed", 1],
            ["record", campaign, log],
            ["plan", campaign, "--out", plan],
            ["report", campaign, "--out", report, "--title", "Synthetic park"],
        ):  # fmt: skip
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
    show.say(f"To use your own park, copy the layout of {cells} and {log}.")
    show.say(f"Open the report in a browser: {report}")

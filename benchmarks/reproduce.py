"""Rebuild the figures and tables of docs/paper.md."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from matplotlib.figure import Figure

import rankedcucb as rc
from rankedcucb.errors import change
from rankedcucb.lab import figures
from rankedcucb.lab.results import MEASURES, Results

PAGE = Path(__file__).parent.parent / "docs" / "paper.md"
POLICIES = ["pooled", "as-published", "rankedcucb", "lizard", "naiverank", "random", "optimum"]
SHOWN = ["pooled", "as-published", "optimum"]
JOBS = 2


def save(figure: Figure, name: str) -> None:
    figures.save(figure, PAGE.parent / "figures" / name, ["png"])


def fill(name: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Put a table between the page's two marks of that name."""
    lines = [header, ["---"] * len(header), *rows]
    table = "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)
    text, count = re.subn(
        rf"(<!-- {name} -->\n).*?(<!-- end -->)",
        rf"\g<1>{table}\2",
        PAGE.read_text("utf-8"),
        flags=re.S,
    )
    assert count == 1, name
    PAGE.write_text(text, "utf-8")
    print(table, flush=True)


def label(policy: str) -> str:
    return figures.STYLES[policy][0]


def comparison(folder: Path) -> None:
    results = rc.sweep(
        POLICIES, out=folder / "paper-gap", reward_weights=[0.3, 0.8], jobs=JOBS, figures=False
    )
    regret = {
        (
            row["policy"],
            row["reward_weight"],
        ): f"{row['total_regret']:,.0f} ± {row['total_regret_se']:.0f}"
        for row in results.summary
    }
    rows = [[label(p), regret[p, 0.3], regret[p, 0.8]] for p in POLICIES[:-1]]
    fill("regret", ["Policy", "λ = 0.3", "λ = 0.8"], rows)
    for weight in results.reward_weights:
        save(figures.over_time(results, weight), f"over-time-{weight}")
    weights = [0, 0.15, 0.3, 0.5, 0.8, 1]
    results = rc.sweep(
        POLICIES,
        out=folder / "paper-gap",
        reward_weights=weights,
        seeds=10,
        jobs=JOBS,
        figures=False,
    )
    save(figures.frontier(results), "frontier")


def groups(folder: Path) -> None:
    rows = []
    for scenario in ("paper", "together"):

        def run(priority: str, weight: float, scenario: str = scenario) -> tuple[Results, float]:
            options = {} if priority == "gap" else {"priority": priority}
            return rc.sweep(
                SHOWN, scenario, out=folder / f"{scenario}-{priority}", reward_weights=[weight],
                seeds=10, jobs=JOBS, figures=False, **options,
            ), weight  # fmt: skip

        panels = {"No priority": run("gap", 1)}
        panels |= {f"{kind}, λ = {w}": run(kind, w) for kind in ("gap", "lift") for w in (0.8, 0.3)}
        save(
            figures.benefits({k: v for k, v in panels.items() if "0.8" not in k}),
            f"benefit-{scenario}",
        )
        for policy in SHOWN:
            base, *others = (results.averages[policy, w].overall for results, w in panels.values())
            columns = [MEASURES.index("reward"), *range(len(MEASURES), len(base))]
            for title, means in zip(list(panels)[1:], others, strict=True):
                rows.append(
                    [scenario, label(policy), title, *(change(means[c], base[c]) for c in columns)]
                )
    fill(
        "groups",
        ["Scenario", "Policy", "Priority", "Reward", "Top group", "2nd", "3rd", "4th", "Last"],
        rows,
    )


def regret(policy: str, rounds: int, seed: int, **options: Any) -> np.ndarray:
    return rc.simulate(policy, rounds=rounds, seed=seed, **options).regret


def mean_regret(policy: str, rounds: int, seeds: int, **options: Any) -> np.ndarray:
    runs = Parallel(JOBS)(delayed(regret)(policy, rounds, seed, **options) for seed in range(seeds))
    return np.mean(runs, axis=0)


def growth() -> None:
    figure = Figure(figsize=(10, 7), layout="constrained")
    total, each, by_n, by_j = figure.subplots(2, 2).flat
    edges = np.unique(np.geomspace(1, 100_000, 60).round().astype(int))
    marks, sizes, levels, rows = (
        [100, 1_000, 10_000, 100_000],
        [10, 20, 40, 80, 160],
        [2, 5, 10, 20],
        [],
    )
    for policy, style in figures.styles(["rankedcucb", "as-published"]).items():
        run = mean_regret(policy, 100_000, 10)
        sums, line = run.cumsum()[edges - 1], style | {"marker": ""}
        total.plot(np.log(edges), sums, **line)
        each.loglog(edges, np.diff(sums, prepend=0) / np.diff(edges, prepend=0), **line)
        rows.append(
            [label(policy), *(f"{run[t // 2 : t].mean():.3f}" for t in marks), f"{run.sum():,.0f}"]
        )
        by_n.plot(
            sizes, [mean_regret(policy, 5_000, 10, locations=n).sum() for n in sizes], **style
        )
        by_j.plot(levels, [mean_regret(policy, 5_000, 10, levels=j).sum() for j in levels], **style)
    figures.tidy(total, "ln T", "Cumulative regret", "Against ln T")
    figures.tidy(each, "Round", "Regret in a round", "Round by round")
    figures.tidy(
        by_n, "Locations, N", "Regret over 5,000 rounds", "Against N, with the budget in step"
    )
    figures.tidy(by_j, "Levels, J", "Regret over 5,000 rounds", "Against J")
    by_j.set_xticks(levels)
    total.legend(frameon=False)
    save(figure, "no-regret")
    fill("growth", ["Policy", *(f"T = {t:,}" for t in marks), "Total"], rows)


def staircases(rng: np.random.Generator) -> rc.World:
    """Curves that rise in a few random jumps, which none of PooledUCB's shapes can follow."""
    curves = np.c_[np.zeros(20), (rng.random((20, 6)) ** 4).cumsum(axis=1)]
    return rc.World(
        rc.Problem(rng.random((20, 3)), budget=35, max_effort=6), 0.95 * curves / curves.max()
    )


def outside_the_family() -> None:
    marks, rows = [50, 200, 1_000], []
    for policy in ("pooled", "as-published"):
        run = mean_regret(policy, marks[-1], 6, scenario=staircases)
        rows.append([label(policy), *(f"{run[t // 2 : t].mean():.4f}" for t in marks)])
    fill("outside", ["Policy", *(f"T = {t:,}" for t in marks)], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        comparison(Path(scratch))
        groups(Path(scratch))
    growth()
    outside_the_family()

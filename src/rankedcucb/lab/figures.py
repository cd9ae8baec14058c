"""Figures of a sweep, as PNG and PDF."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ..files.output import whole_file
from .results import MEASURES, Results

# Okabe and Ito's colours, with dashes and markers so that lines differ in grey too.
STYLES = {
    "pooled": ("PooledUCB", "#D55E00", "-", "o"),
    "as-published": ("RankedCUCB, as published", "#0072B2", "-", "s"),
    "rankedcucb": ("RankedCUCB, log radius", "#56B4E9", (0, (5, 1)), "D"),
    "lizard": ("Lizard", "#009E73", "--", "^"),
    "naiverank": ("NaiveRank", "#CC79A7", "-.", "v"),
    "random": ("Random", "#999999", ":", "x"),
    "hotspots": ("Hot spots", "#E69F00", (0, (3, 1, 1, 1)), "P"),
    "even": ("Even spread", "#666666", (0, (1, 2)), "+"),
    "optimum": ("Optimum", "#000000", (0, (6, 3)), "*"),
}
SPARE_COLOURS = ("#332288", "#882255", "#117733", "#999933", "#44AA99")
TITLES = {"kendall_tau": "Kendall tau", "regret": "Cumulative regret"}


def draw_all(results: Results) -> None:
    for weight in results.reward_weights:
        save(over_time(results, weight), results.folder / f"over-time-{weight:g}")
        panels = {f"λ = {weight:g}": (results, weight)}
        save(benefits(panels), results.folder / f"benefit-{weight:g}")
    if len(results.reward_weights) > 1:
        save(frontier(results), results.folder / "frontier")


def over_time(results: Results, weight: float) -> Figure:
    figure = Figure(figsize=(11, 6), layout="constrained")
    *panels, key = figure.subplots(2, 3).flat
    for column, (name, axes) in enumerate(zip(MEASURES, panels, strict=True)):
        for policy, style in styles(results.policies).items():
            average = results.averages[policy, weight]
            mean, error = average.mean[:, column], average.error[:, column]
            if name == "regret":
                mean = (mean * np.diff(average.rounds, prepend=0)).cumsum()
            else:
                axes.fill_between(
                    average.rounds,
                    mean - error,
                    mean + error,
                    color=style["color"],
                    alpha=0.15,
                    lw=0,
                )
            axes.plot(average.rounds, mean, lw=1.3, **style | {"marker": ""})
        tidy(axes, "Round", "", TITLES.get(name, name.capitalize()))
    key.axis("off")
    key.legend(
        *panels[0].get_legend_handles_labels(), loc="center", frameon=False, handlelength=3.5
    )
    figure.suptitle(f"{_heading(results)}, λ = {weight:g}. Bands are ± one standard error.")
    return figure


def frontier(results: Results) -> Figure:
    """Reward against priority, as λ varies."""
    figure = Figure(figsize=(8.5, 5), layout="constrained")
    axes, weights = figure.subplots(), sorted(results.reward_weights)
    for policy, style in styles(results.policies).items():
        reward, priority = np.array([results.averages[policy, w].overall[1:3] for w in weights]).T
        axes.plot(reward, priority, ms=5, **style)
        if policy == ("optimum" if "optimum" in results.policies else results.policies[0]):
            for k in {0, len(weights) // 2, len(weights) - 1}:
                axes.annotate(
                    f"λ = {weights[k]:g}",
                    (reward[k], priority[k]),
                    (6, 4),
                    textcoords="offset points",
                    size=9,
                )
    axes.margins(0.1)
    tidy(axes, "Reward in a round", "Priority in a round", _heading(results))
    figure.legend(loc="outside right center", frameon=False, handlelength=3.5)
    return figure


def benefits(
    panels: Mapping[str, tuple[Results, float]], only: Sequence[str] | None = None
) -> Figure:
    """Each group's benefit under each policy, in a panel for each sweep and weight."""
    figure = Figure(figsize=(3 + 3.2 * max(len(panels), 1.6), 4), layout="constrained")
    grid = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (title, (results, weight)) in zip(grid, panels.items(), strict=True):
        place, order = np.arange(len(results.groups)), np.argsort(results.ranks, kind="stable")
        for policy, style in styles(only or results.policies).items():
            average, tail = results.averages[policy, weight], len(MEASURES) + order
            axes.errorbar(
                place,
                average.overall[tail],
                np.nan_to_num(average.overall_error[tail]),
                ms=5,
                **style,
            )
        unnamed = results.groups == tuple(map(str, place))
        names = [str(g + 1) if unnamed else results.groups[g] for g in order]
        axes.set_xticks(place, names, rotation=30 * (sum(map(len, names)) > 30), parse_math=False)
        up = "Benefit in a round" if axes is grid[0] else ""
        tidy(axes, "Group, highest rank first", up, title)
    figure.legend(
        *grid[0].get_legend_handles_labels(),
        loc="outside right center",
        frameon=False,
        handlelength=3.5,
    )
    figure.suptitle(_heading(results))
    return figure


def styles(policies: Sequence[str]) -> dict[str, dict[str, Any]]:
    spare, names = cycle(SPARE_COLOURS), ("label", "color", "linestyle", "marker")
    return {
        policy: dict(
            zip(names, STYLES.get(policy) or (_literal(policy), next(spare), "-", "o"), strict=True)
        )
        for policy in policies
    }


def tidy(axes: Any, x: str, y: str, title: str) -> None:
    axes.set(xlabel=x, ylabel=y, title=title)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.2)


def save(figure: Figure, stem: Path, formats: Sequence[str] = ("png", "pdf")) -> None:
    for extension in formats:
        with whole_file(stem.with_name(f"{stem.name}.{extension}")) as draft:
            figure.savefig(
                draft, dpi=110, metadata={"CreationDate": None} if extension == "pdf" else {}
            )


def _heading(results: Results) -> str:
    return f"Scenario: {_literal(results.scenario)}, {len(results.seeds)} seeds"


def _literal(text: str) -> str:
    return text.replace("$", r"\$")

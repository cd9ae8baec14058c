"""The geometry of charts. They are drawn as SVG, so they print and need no script."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..campaign.planning.plan import Plan
from ..campaign.planning.words import finds_heading
from .drawing import round_step

LEFT, RIGHT, TOP, BOTTOM = 58, 440, 16, 215


@dataclass(frozen=True)
class Axis:
    ticks: list[float]
    start: float
    end: float
    """These two are pixels."""

    @classmethod
    def over(cls, values: Sequence[float], start: float, end: float) -> Axis:
        step = round_step(max(np.ptp(values), 0.02 * max(values), 1e-9) / 2.5)
        ticks = np.arange(
            np.floor(min(values) / step + 1e-9), np.floor(max(values) / step - 1e-9) + 2
        )
        return cls((step * np.r_[ticks, ticks[-1] + 1][: max(len(ticks), 2)]).tolist(), start, end)

    def at(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.start + share * (self.end - self.start), 1)


def curve(points: Sequence[tuple[float, float]], ours: tuple[float, float]) -> dict[str, Any]:
    """For the `curve` template."""
    xs, ys = zip(*points, ours, strict=True)
    x, y = Axis.over(xs, LEFT, RIGHT), Axis.over(ys, BOTTOM, TOP)
    return {"x": x, "y": y, "points": points, "ours": ours}


def series(values: Sequence[float], count: int) -> dict[str, Any]:
    """For a chart with a slot for each of `count` periods, and values from 0."""
    x = Axis([-0.5, count - 0.5], LEFT, RIGHT)
    return {"x": x, "y": Axis.over([0, *values], BOTTOM, TOP), "slot": (RIGHT - LEFT) / count}


def tradeoff(plan: Plan) -> dict[str, Any]:
    """The top group's benefit against all finds, both as percentages of this plan's."""
    top, rows = int(plan.problem.ranks.argmin()), plan.tradeoff()
    finds, benefit = plan.score.reward or 1, plan.score.benefit[top] or 1
    points = [(100 * s.reward / finds, 100 * s.benefit[top] / benefit) for _, s in rows]
    return curve(points, (100, 100)) | {
        "rows": rows,
        "group": plan.problem.groups[top],
        "score": plan.score,
    }


def budgets(plan: Plan) -> dict[str, Any]:
    """Expected finds against the budget, as a percentage of this plan's."""
    rows = plan.budget_curve()
    points = [(100 * share, score.reward) for share, score in rows]
    what = "patrols" if plan.problem.posts else "budget"
    return curve(points, (100, plan.score.reward)) | {
        "rows": rows,
        "what": what,
        "finds_heading": finds_heading(bool(plan.withheld)),
        "score": plan.score,
        "group": plan.problem.groups[0],
    }

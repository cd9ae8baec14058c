"""The geometry of the trade-off chart. It is drawn as SVG, so it prints and needs no script."""

from typing import Any

import numpy as np

from ..campaign.planning.plan import Plan

LEFT, RIGHT, TOP, BOTTOM = 58, 440, 22, 240


def tradeoff_chart(plan: Plan) -> dict[str, Any]:
    """The top group's benefit against all finds, for other reward weights and for this plan."""
    rows, top = plan.tradeoff(), plan.problem.ranks.argmin()
    scores = [*(score for _, score in rows), plan.score]
    x, x_ticks = _axis([score.reward for score in scores], LEFT, RIGHT)
    y, y_ticks = _axis([score.benefit[top] for score in scores], BOTTOM, TOP)
    *points, ours = zip(x, y, strict=True)
    frame = {"left": LEFT, "right": RIGHT, "top": TOP, "bottom": BOTTOM}
    return frame | {
        "rows": rows,
        "points": points,
        "ours": ours,
        "x_ticks": x_ticks,
        "y_ticks": y_ticks,
    }


def _axis(
    values: list[float], start: float, end: float
) -> tuple[list[float], list[tuple[float, str]]]:
    """Where the values fall between two pixels; and round ticks, each with its label."""
    span = max(np.ptp(values), 0.02 * max(values), 1e-9)
    decade = 10 ** np.floor(np.log10(span / 4))
    step = decade * next(k for k in (1, 2, 5, 10) if k * decade >= span / 4)
    ticks = step * np.arange(min(values) // step, max(values) // step + 2)
    place = np.interp([*values, *ticks], ticks[[0, -1]], [start, end]).round(1).tolist()
    return place[: len(values)], [
        (at, f"{tick:,.6g}") for at, tick in zip(place[len(values) :], ticks, strict=True)
    ]

"""A plan, as the data that pages draw."""

import re
from typing import Any

import numpy as np

from ..campaign.planning.compare import last_period
from ..campaign.planning.plan import REASONS, Plan
from ..errors import amount
from ..files.terrain import Land
from .relief import relief

_DECIMALS = re.compile(r"(\.\d{5})\d+(?![\deE])")  # A metre is finer than any screen.


def ground(plan: Plan) -> dict[str, Any]:
    """What the map needs that no weight or rule changes."""
    park, problem = plan.state.park, plan.problem
    places, flat = park.places(plan.settings), park.positions(plan.settings)[0]
    _, effort, finds = plan.history
    top = np.full(len(problem), problem.max_effort)
    low, high = plan.model.interval(top)
    unit = plan.settings.unit or "effort"
    full = f"{problem.max_effort:g} {unit}" if plan.settings.unit else "full effort"
    layers = [
        ("Expected finds", f"Finds expected from {full}", plan.model.predict(top)),
        ("Uncertainty", f"Width of the 90% interval for finds from {full}", high - low),
        ("Past effort", f"All recorded {unit}", effort.sum(axis=0)),
        *(
            (name, "Times the park's mean", d)
            for name, d in zip(problem.groups, problem.density.T, strict=True)
        ),
    ]
    return {
        "ids": plan.locations,
        "unit": plan.settings.unit or "",
        "onEarth": places is not None,
        "points": places.points if places else None if flat is None else flat.tolist(),
        "shapes": _DECIMALS.sub(r"\1", f"[{','.join(places.shapes)}]")
        if places and places.shapes
        else None,
        "layers": [{"name": n, "legend": legend, "values": _short(v)} for n, legend, v in layers],
        "pastEffort": effort.sum(axis=0).round(2).tolist(),
        "pastFinds": finds.sum(axis=0).tolist(),
        "reasons": list(REASONS.values()),
        "land": land(park.terrain.land) if park.terrain else None,
    }


def land(held: Land) -> dict[str, Any]:
    return {
        "relief": relief(held),
        "bounds": held.bounds,
        "barriers": _DECIMALS.sub(r"\1", held.barriers),
        "trails": _DECIMALS.sub(r"\1", held.trails),
        "posts": [{"name": post.name, "at": [post.lon, post.lat]} for post in held.posts],
    }


def choice(plan: Plan) -> dict[str, Any]:
    """What the map needs of this plan."""
    low, high = plan.model.interval(plan.counted)
    rules, number = plan.problem.rules, {name: k for k, name in enumerate(REASONS)}
    return {
        "effort": plan.effort.round(2).tolist(),
        "expected": _short(plan.expected),
        "low": _short(low),
        "high": _short(high),
        "weight": plan.weights.round(2).tolist(),
        "reason": [number[name] for name in plan.reasons.tolist()],
        "closed": np.flatnonzero(rules.high == 0).tolist(),
        "required": np.flatnonzero(rules.low).tolist(),
        "first": int(plan.order[0]),
        "remarks": {i: text for i, text in enumerate(plan.remarks.tolist()) if text},
        "routes": [
            {name: getattr(walk, name) for name in ("route", "post", "line", "stops")}
            for walk in plan.routes
        ],
    }


def parts(plan: Plan) -> dict[str, Any]:
    """What the templates in plan.html need."""
    again = last_period(plan)
    scores = {"This plan": plan.score, "Reward only": plan.reward_only} | (
        {f"{again.name} (budget used: {amount(again.spent)})": again.score} if again else {}
    )
    table = np.array([[*score.benefit, score.reward] for score in scores.values()])
    return {
        "plan": plan,
        "unit": plan.settings.unit or "",
        "top": int(plan.problem.ranks.argmin()),
        "series": list(scores),
        "benefits": list(zip([*plan.problem.groups, "All finds"], table.T.tolist(), strict=True)),
        "most": table.max() or 1,
    }


def targets(plan: Plan, most: int | None = None) -> list[dict[str, Any]]:
    """Rows for the `targets` template, best first."""
    rules = plan.problem.rules
    return [
        {
            "rank": rank,
            "location": plan.locations[i],
            "sector": rules.sectors[rules.sector[i]] if rules.sectors else "",
            "effort": plan.effort[i],
            "expected_finds": plan.expected[i],
            "reason": plan.reasons[i],
            "remark": plan.remarks[i],
        }
        for rank, i in enumerate(plan.targets[:most].tolist(), 1)
    ]


def _short(values: np.ndarray) -> list[float]:
    """Three figures, and whole numbers without their point, to keep pages small."""
    return [float(f"{value:.3g}") if value else 0 for value in values.tolist()]

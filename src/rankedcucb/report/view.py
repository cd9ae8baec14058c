"""A park and a plan, as the data that the map on a screen draws."""

import re
from typing import Any

import numpy as np

from ..campaign.park import Park
from ..campaign.planning.plan import Plan
from ..campaign.planning.reasons import REASONS
from ..campaign.settings import Settings
from ..files.terrain import Land
from .outline import outline
from .relief import relief
from .told import Told

_DECIMALS = re.compile(r"(\.\d{5})\d+(?![\deE])")  # A metre is finer than any screen.


def ground(park: Park, settings: Settings, land: Land | None = None) -> dict[str, Any]:
    """Where the locations are, and what they lie on. `land` stands in for the park's own."""
    places, flat = park.places(settings), park.positions(settings)[0]
    if land is None and park.terrain:
        land = park.terrain.land
    shapes = places and places.shapes
    return {
        "ids": park.ids,
        "onEarth": places is not None,
        "points": places.points if places else None if flat is None else flat.tolist(),
        "shapes": _DECIMALS.sub(r"\1", f"[{','.join(shapes)}]") if shapes else None,
        "outline": outline(places).tolist() if places else [],
        "land": land and _land(land),
    }


def _land(held: Land) -> dict[str, Any]:
    return {
        "relief": relief(held),
        "bounds": held.bounds,
        "barriers": _DECIMALS.sub(r"\1", held.barriers),
        "trails": _DECIMALS.sub(r"\1", held.trails),
        "posts": [{"name": post.name, "lon": post.lon, "lat": post.lat} for post in held.posts],
    }


def beliefs(plan: Plan) -> dict[str, Any]:
    """What the map needs of a period's forecast. No weight changes it."""
    problem, unit = plan.problem, plan.settings.unit
    top = np.full(len(problem), problem.max_effort)
    low, high = plan.model.interval(top)
    full = f"{problem.max_effort:g} {unit}" if unit else "full effort"
    layers = [
        ("Expected finds", f"Finds expected from {full}", plan.model.predict(top)),
        ("Uncertainty", f"How far the finds expected from {full} may be out", (high - low) / 2),
        ("Past effort", f"All recorded {unit or 'effort'}", plan.past_effort),
    ]
    for name, density in zip(problem.groups, plan.ranges.T, strict=True):
        layers.append((name, f"{name}, as a multiple of the park's mean", density))
    return {
        "layers": [layer(*each) for each in layers],
        "pastEffort": plan.past_effort.round(2).tolist(),
        "pastFinds": plan.past_finds.tolist(),
        "harm": short(problem.harm),
        "priority": short(problem.priority_weights),
    }


def layer(name: str, legend: str, values: np.ndarray) -> dict[str, Any]:
    return {"name": name, "legend": legend, "values": short(values)}


def choice(told: Told, ids: list[str]) -> dict[str, Any]:
    """What the map needs of a plan, for these locations. Any that it lacks get nothing."""
    columns = told.plan.columns
    row = {name: k for k, name in enumerate(columns["location"])}
    rows = np.array([row.get(name, -1) for name in ids])

    def of(name: str, blank: Any) -> np.ndarray:
        cells = columns.get(name) or [blank] * len(row)
        return np.array([*cells, blank], object if isinstance(blank, str) else float)[rows]

    numbers = {name: k for k, name in enumerate(REASONS)}
    reasons = [numbers.get(name, -1) for name in of("reason", "").tolist()]
    required = set(told.about.get("required", ()))
    return {
        "unit": told.unit,
        "effort": of("effort", 0).round(2).tolist(),
        "expected": short(of("expected_finds", 0)),
        "low": short(of("expected_low", 0)),
        "high": short(of("expected_high", 0)),
        "weight": of("weight", 1).round(2).tolist(),
        "reason": reasons,
        "reasons": list(REASONS.values()),
        "closed": [k for k, reason in enumerate(reasons) if reason == numbers["closed"]],
        "required": [k for k, name in enumerate(ids) if name in required],
        "first": int(np.where(rows < 0, len(row), rows).argmin()),
        "remarks": {i: text for i, text in enumerate(of("remark", "").tolist()) if text},
        "routes": [{"line": walk.line, "stops": walk.stops} for walk in told.walks],
    }


def short(values: np.ndarray) -> list[float]:
    """Three figures, to keep pages small. What is not known is 0."""
    values = np.nan_to_num(values)
    scale = 10.0 ** (2 - np.floor(np.log10(np.abs(values).clip(min=1e-12)))).clip(min=0)
    return ((values * scale).round() / scale).tolist()

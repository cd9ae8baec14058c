"""The public names."""

from inspect import signature
from typing import Any

from .campaign.campaign import Campaign
from .errors import InputError
from .lab import scenarios
from .lab.backtest import backtest
from .lab.simulate import Run, simulate
from .lab.sweep import sweep
from .lab.world import World
from .model.paths import Paths, Post
from .model.problem import Problem
from .model.score import Score
from .policies.baselines import EvenSpread, HotSpots, Random
from .policies.policy import Policy
from .policies.pooled import PooledUCB
from .policies.ranked_cucb import Lizard, NaiveRank, RankedCUCB
from .report.page import write_report
from .report.sheets import write_sheets
from .solve.knapsack import allocate
from .solve.planner import best_plan, best_routes

__all__ = [
    "Campaign",
    "EvenSpread",
    "HotSpots",
    "InputError",
    "Lizard",
    "NaiveRank",
    "Paths",
    "Policy",
    "PooledUCB",
    "Post",
    "Problem",
    "Random",
    "RankedCUCB",
    "Run",
    "Score",
    "World",
    "allocate",
    "backtest",
    "best_plan",
    "best_routes",
    "make_grid",
    "scenarios",
    "simulate",
    "sweep",
    "write_report",
    "write_sheets",
]


def make_grid(*arguments: Any, **options: Any) -> list[str]:
    """Cut a park into square cells, as `rankedcucb grid` does. Returns notes. Needs the gis extra.

    Args:
        boundary: A map of the park's polygons.
        out: The .gpkg or .geojson to write.
        cell: A cell's side, such as "500m". Default: "1km".
        layers: A mapping from a column's name to a raster or a map.
        fill: A mapping from a column's name to its value where its layer has no data.
        crs: The coordinate system of files that name none.
        sheet: The layer, in a boundary's file that has several.
        encoding: That of the files' text.

    Example:
        >>> _ = Path("park.geojson").write_text(
        ...     '{"type": "Polygon", "coordinates": [[[30, 1], [30.1, 1], [30, 1.1], [30, 1]]]}'
        ... )
        >>> notes = rc.make_grid("park.geojson", "cells.gpkg", cell="2km")
        >>> Path("cells.gpkg").exists()
        True
    """
    from .files.gis.grid.make import make_grid

    if unknown := options.keys() - signature(make_grid).parameters.keys():
        raise InputError(f'"{min(unknown)}" is not an option of make_grid.')
    return make_grid(*arguments, **options)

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
from .solve.knapsack.solve import allocate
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
    """As `rankedcucb grid`: make_grid(boundary, out, cell="1km", layers={name: file}, ...).

    It also takes `fill`, `crs`, `sheet` and `encoding`, returns notes, and needs the gis extra.
    """
    from .files.gis.grid.make import make_grid

    if unknown := options.keys() - signature(make_grid).parameters.keys():
        raise InputError(f'"{min(unknown)}" is not an option of make_grid.')
    return make_grid(*arguments, **options)

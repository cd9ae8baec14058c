"""The public names."""

from .campaign.campaign import Campaign
from .errors import InputError
from .lab import scenarios
from .lab.backtest import backtest
from .lab.simulate import Run, simulate
from .lab.sweep import sweep
from .lab.world import World
from .model.problem import Problem
from .model.score import Score
from .policies.baselines import EvenSpread, HotSpots, Random
from .policies.policy import Policy
from .policies.pooled.policy import PooledUCB
from .policies.ranked_cucb import Lizard, NaiveRank, RankedCUCB
from .report.page import write_report
from .solve.knapsack import allocate
from .solve.planner import best_plan

__all__ = [
    "Campaign",
    "EvenSpread",
    "HotSpots",
    "InputError",
    "Lizard",
    "NaiveRank",
    "Policy",
    "PooledUCB",
    "Problem",
    "Random",
    "RankedCUCB",
    "Run",
    "Score",
    "World",
    "allocate",
    "backtest",
    "best_plan",
    "scenarios",
    "simulate",
    "sweep",
    "write_report",
]

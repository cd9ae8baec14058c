"""The public names."""

from .errors import InputError
from .model.problem import Problem
from .model.score import Score
from .policies.baselines import EvenSpread, HotSpots, Random
from .policies.policy import Policy
from .policies.pooled.policy import PooledUCB
from .policies.ranked_cucb import Lizard, NaiveRank, RankedCUCB
from .solve.knapsack import allocate
from .solve.planner import best_plan

__all__ = [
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
    "Score",
    "allocate",
    "best_plan",
]

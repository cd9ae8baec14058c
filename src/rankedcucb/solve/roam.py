"""Visits drawn by lot, so that no place can count on being left alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..model.problem import Problem
from ..model.rule import ROUNDING
from ..model.rules import Rules

PATIENCE = 3.0  # rounds unvisited, which make a location e times as likely to be drawn
# The most promising location is ahead of the least by a wait of three turns of an even rota, but by
# no more than so many rounds.
TURNS, HEAD_START = 3.0, 60.0


@dataclass(frozen=True, eq=False)
class Lot:
    """It favours locations with `promise`, but any other overtakes them by staying `unvisited`.

    It does not depend on the weights, so plans for different objectives roam alike.
    """

    unvisited: np.ndarray
    promise: np.ndarray
    seed: Sequence[int]

    def draw(self, visits: float) -> tuple[np.ndarray, float]:
        """The locations in the order drawn, of which about `visits` will be taken; and a number
        from 0 to 1, to round counts by."""
        rng, count = np.random.default_rng(self.seed), len(self.promise)
        standing = np.searchsorted(np.sort(self.promise), self.promise) / count
        head_start = min(TURNS * count / max(visits, 1e-9), HEAD_START)
        waited = (self.unvisited + head_start * standing) / PATIENCE
        return np.argsort(-waited - rng.gumbel(size=count)), rng.random()


def with_roaming(problem: Problem, lot: Lot) -> Rules:
    """The problem's rules, with its `roam` share of each budget spent on required visits."""
    rules = problem.rules
    order, luck = lot.draw(problem.roam * problem.budget / max(rules.costs[:, 1].mean(), 1e-9))
    required = rules.low * rules.step
    order = order[((rules.low == 0) & (rules.high > 0))[order]]
    # A share too small for one visit buys one in that share of the rounds, or it would never roam.
    first_visit = np.full(len(rules.budgets), np.inf)
    pools, first = np.unique(rules.pool(rules.budgets)[order], return_index=True)
    first_visit[pools] = (rules.cost * rules.step + rules.access_cost)[order[first]]

    def allowance(limits: np.ndarray, used: np.ndarray, one: np.ndarray | float) -> list[float]:
        share = problem.roam * limits
        share = np.where(share > luck * one, np.maximum(share, one), share)
        return (np.minimum(share, limits - used) * (1 + ROUNDING / 2)).tolist()

    money = allowance(rules.budgets, rules.spent(required), first_visit)
    sites = allowance(rules.max_sites, rules.sites(required)[: len(rules.max_sites)], 1) or [np.inf]
    purse, quota = rules.pool(rules.budgets).tolist(), rules.pool(rules.max_sites).tolist()
    step_cost, access = (rules.cost * rules.step).tolist(), rules.access_cost.tolist()

    low, drawn = rules.low.copy(), []
    for i in order.tolist():
        if sites[quota[i]] >= 1 and money[purse[i]] >= access[i] + step_cost[i]:
            sites[quota[i]] -= 1
            money[purse[i]] -= access[i] + step_cost[i]
            low[i] = 1
            drawn.append(i)
    while drawn:  # With too few sites to take the share at one step each, stay longer.
        waiting, drawn = drawn, []
        for i in waiting:
            if low[i] < rules.high[i] and 0 < step_cost[i] <= money[purse[i]]:
                money[purse[i]] -= step_cost[i]
                low[i] += 1
                drawn.append(i)
    return replace(rules, low=low)

"""Visits drawn by lot, so that no place can count on being left alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..model.problem import Problem
from ..model.rule import ROUNDING, Cap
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
    """The problem's rules, with its `roam` share of each cap spent on required visits."""
    rules = problem.rules
    order, luck = lot.draw(problem.roam * problem.budget / max(rules.costs[:, 1].mean(), 1e-9))
    order = order[((rules.low == 0) & (rules.high > 0))[order]]
    left = [_allowance(cap, rules, problem.roam, order, luck) for cap in rules.caps]
    low, level = rules.low.copy(), 1
    # With too few sites to take the share at one step each, stay longer.
    while len(order := _afforded(rules, left, order, level)):
        low[order] = level
        level += 1
        order = order[(rules.high[order] >= level) & (rules.cost[order] > 0)]
    return replace(rules, low=low)


def _allowance(cap: Cap, rules: Rules, share: float, order: np.ndarray, luck: float) -> list[float]:
    """What roaming may take of each of a cap's limits.

    A share too small for one visit buys one in that share of the rounds, or it would never roam.
    """
    one_visit = np.full(len(cap.most), np.inf)
    pools, first = np.unique(cap.pool[order], return_index=True)
    one_visit[pools] = _price(cap, rules, 1)[order[first]]
    due = share * cap.most
    due = np.where(due > luck * one_visit, np.maximum(due, one_visit), due)
    return (np.minimum(due, cap.room(rules.low * rules.step)) * (1 + ROUNDING / 2)).tolist()


def _afforded(rules: Rules, left: list[list[float]], order: np.ndarray, level: int) -> np.ndarray:
    """Those of `order` whose step up to `level` can be paid for, in turn, out of what is `left`."""
    caps = [
        (own, cap.pool[order].tolist(), _price(cap, rules, level)[order].tolist())
        for cap, own in zip(rules.caps, left, strict=True)
    ]
    taken = np.zeros(len(order), bool)
    for k in range(len(order)):
        for own, pool, price in caps:
            if price[k] > own[pool[k]]:
                break
        else:
            taken[k] = True
            for own, pool, price in caps:
                own[pool[k]] -= price[k]
    return order[taken]


def _price(cap: Cap, rules: Rules, level: int) -> np.ndarray:
    """What each location's step up to this level takes of a cap."""
    effort = np.full(len(rules.low), rules.step)
    return cap.use(level * effort) - cap.use((level - 1) * effort)

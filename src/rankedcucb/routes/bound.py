"""A proven limit on what routes can be worth.

Put a price on each location's effort. No plan is worth more than what the locations could gain by
buying effort at those prices, plus what the patrols could earn by selling it. The best walk at
fixed prices is an exact dynamic programme, and Frank–Wolfe steps look for the prices that say most.
"""

import numpy as np

from ..compiled import compiled
from ..errors import InputError
from .hull import hull_slopes
from .router import Router
from .search import Ground, Patrols

ROUNDS = 150
MOST_STATES = 200_000_000  # of place and time
TICKS = 2_000  # in a long patrol. Times are rounded down to them, which can only add.


def upper_bound(router: Router, patrols: Patrols) -> float:
    network, values = router.network, router.values[:, :-1]
    ground, levels = network.ground, np.arange(values.shape[1])
    if not len(ground.end):
        return float(values[:, 0].sum())
    slopes = hull_slopes(values)
    tick = min(max(1.0, patrols.limit.max(initial=0) / TICKS), ground.minutes.min())
    if patrols.limit.max(initial=0) / tick * max(map(len, network.reach)) > MOST_STATES:
        raise InputError(
            f"A move of {tick:g} minutes is too short for a bound to be proven.", "paths"
        )
    ticks = (ground.minutes / tick + 1e-9).astype(np.int64)
    posts = [
        (post, np.flatnonzero(np.isin(network.places, reach)))
        for post, reach in zip(network.problem.posts, network.reach, strict=True)
    ]
    steps, least = patrols.steps.copy(), np.inf
    for k in range(ROUNDS):
        prices = _smoothed(slopes, steps, width=2 / (k + 2) ** 0.5)
        bought = np.where(
            network.reachable, (values - prices[:, None] * levels).max(axis=1), values[:, 0]
        )
        sold = np.zeros(len(steps))
        for post, points in posts:
            time = int(post.minutes / tick + 1e-6)
            sold += post.patrols * _dearest_walk(ground, ticks, prices, points, post.location, time)
        least = min(least, bought.sum() + prices @ sold)
        steps += (sold - steps) * 2 / (k + 12)
    return float(least * (1 + np.sign(least) * 1e-12))


def _smoothed(slopes: np.ndarray, steps: np.ndarray, width: float) -> np.ndarray:
    """The mean slope over so many steps around each location's effort."""
    low, starts = np.maximum(steps - width / 2, 0)[:, None], np.arange(slopes.shape[1])
    inside = (np.minimum(low + width, starts + 1) - np.maximum(low, starts)).clip(min=0)
    return (slopes * inside).sum(axis=1) / width


@compiled
def _dearest_walk(
    ground: Ground, ticks: np.ndarray, prices: np.ndarray, points: np.ndarray, home: int, time: int
) -> np.ndarray:
    """The effort at each location of the closed walk, among `points`, that earns most."""
    slot = np.full(len(ground.first) - 1, -1)
    slot[points] = np.arange(len(points))
    earned = np.full((time + 1, len(points)), -np.inf)
    came_by = np.full((time + 1, len(points)), -1, np.int32)
    earned[0, slot[home]] = 0.0
    for now in range(time + 1):
        for k in range(len(points)):
            if earned[now, k] == -np.inf:
                continue
            for m in range(ground.first[points[k]], ground.first[points[k] + 1]):
                later, there = now + ticks[m], slot[ground.end[m]]
                total = earned[now, k] + prices[ground.places[m, 0]] * ground.steps[m, 0]
                total += prices[ground.places[m, 1]] * ground.steps[m, 1]
                if later <= time and there >= 0 and total > earned[later, there]:
                    earned[later, there], came_by[later, there] = total, m
    steps, k = np.zeros(len(prices)), slot[home]
    now = int(np.argmax(earned[:, k]))
    while now:
        m = came_by[now, k]
        for side in range(2):
            steps[ground.places[m, side]] += ground.steps[m, side]
        now, k = now - ticks[m], slot[ground.start[m]]
    return steps

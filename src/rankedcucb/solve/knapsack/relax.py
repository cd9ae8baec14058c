"""The price of budget at which locations, each choosing alone, just fit."""

import numpy as np

from ...compiled import compiled, inlined


@compiled
def relax(
    values: np.ndarray, costs: np.ndarray, budget: float
) -> tuple[np.ndarray, float, float, float]:
    """Levels that fit and are each best at one price; that price; the slack; the values' size.

    `lean` is the choice at a price too high, and `rich` at one too low. Each turn tries the price
    at which they are worth the same, and the choice made there takes the place of one of them.
    """
    own = int(len(costs) > 1)  # Location i's costs are in row i * own.
    lean, rich, size = _extremes(values)
    trial, undecided, slack = np.empty_like(lean), np.arange(len(values)), budget
    for i in undecided:
        slack -= costs[i * own, lean[i]]
    count, more_cost, more_value = _still_apart(values, costs, lean, rich, undecided, len(values))
    if more_cost <= max(slack, 0.0):
        return rich, 0.0, 0.0, size

    while True:
        price = more_value / more_cost
        cost, value = 0.0, 0.0
        for i in undecided[:count]:
            trial[i] = _best_at(price, values, costs, i, lean[i], rich[i])
            cost += costs[i * own, trial[i]] - costs[i * own, lean[i]]
            value += values[i, trial[i]] - values[i, lean[i]]
        if value - price * cost <= 1e-15 * size or cost >= more_cost:
            break
        replaced = rich
        if cost <= max(slack, 0.0):
            replaced, slack = lean, slack - cost
        for i in undecided[:count]:
            replaced[i] = trial[i]
        before = more_value
        count, more_cost, more_value = _still_apart(values, costs, lean, rich, undecided, count)
        if more_value == before or more_cost <= 0:  # Only rounding is left to chase.
            break

    for i in undecided[:count]:  # These are indifferent at the price, so take all that fit.
        cost = costs[i * own, rich[i]] - costs[i * own, lean[i]]
        if cost <= slack:
            lean[i], slack = rich[i], slack - cost
    return lean, price, max(slack, 0.0), size


@inlined
def _extremes(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Each location's lowest level and its most valuable; and the size of their values."""
    n, width = values.shape
    lowest, richest, size = np.empty(n, np.int64), np.empty(n, np.int64), 0.0
    for i in range(n):
        first = 0
        while values[i, first] == -np.inf:
            first += 1
        best, top = first, values[i, first]
        for j in range(first + 1, width):
            best = j if values[i, j] > top else best
            top = max(top, values[i, j])
        lowest[i], richest[i] = first, best
        size += max(abs(top), abs(values[i, first]))
    return lowest, richest, size


@inlined
def _best_at(
    price: float, values: np.ndarray, costs: np.ndarray, i: int, low: int, high: int
) -> int:
    row = i if len(costs) > 1 else 0
    best, top = low, values[i, low] - price * costs[row, low]
    for j in range(low + 1, high + 1):
        net = values[i, j] - price * costs[row, j]
        best = j if net > top else best
        top = max(top, net)
    return best


@inlined
def _still_apart(
    values: np.ndarray,
    costs: np.ndarray,
    lean: np.ndarray,
    rich: np.ndarray,
    undecided: np.ndarray,
    count: int,
) -> tuple[int, float, float]:
    """Of the first `count` undecided, keep those whose two choices differ.

    Returns their number, and what `rich` costs and is worth over `lean`.
    """
    own, kept, more_cost, more_value = int(len(costs) > 1), 0, 0.0, 0.0
    for i in undecided[:count]:
        more_cost += costs[i * own, rich[i]] - costs[i * own, lean[i]]
        more_value += values[i, rich[i]] - values[i, lean[i]]
        undecided[kept] = i
        kept += rich[i] > lean[i]
    return kept, more_cost, more_value

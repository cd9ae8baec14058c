"""The multiple-choice knapsack: one level for each location, within a budget.

Three steps. Find the price of budget at which locations, each choosing alone, just fit. Collect
the few moves away from those choices that lose least at that price. Search their combinations.

`values` is (locations, levels + 1), with -inf where a level is not allowed. `costs` has the same
shape, or one row for all locations, and never falls from one level to the next.
"""

import numpy as np
from numpy.typing import ArrayLike

from ..compiled import compiled
from ..errors import InputError
from ..model.checks import number, numbers
from ..model.rule import ROUNDING

# With fractional costs the search can explode. These bound it, whatever the clock says, so that
# the same input always gives the same plan.
MAX_STATES = 20_000
MAX_WORK = 10_000_000


def allocate(values: ArrayLike, budget: float) -> np.ndarray:
    """The level for each location that gives the highest total value. Exact.

    Args:
        values: (locations, levels + 1). Level j costs j.
        budget: The most that the levels may add up to.
    """
    values = numbers("values", values, (None, None), signed=True)
    if not values.shape[1]:
        raise InputError("values needs a column for level 0.", "values")
    if not (isinstance(budget, int) and budget >= 0):
        budget = number("budget", budget)
    return _allocate(values, float(budget // 1))


@compiled
def _allocate(values: np.ndarray, budget: float) -> np.ndarray:
    costs = np.empty((1, values.shape[1]))
    for j in range(values.shape[1]):
        costs[0, j] = j
    # With plain constants, Numba would compile a second copy of the solver for them.
    return knapsack(values, costs, budget, np.bool_(True), np.int64(0))[0]  # type: ignore[arg-type]


@compiled
def knapsack(
    values: np.ndarray, costs: np.ndarray, budget: float, unit: bool, patience: int
) -> tuple[np.ndarray, float, float]:
    """The best levels, how much more any others could be worth, and the price of budget.

    `unit` says that level j costs j and the budget is whole; the answer is then always proven.
    Otherwise the search ends after `patience` steps. The lowest allowed levels must fit.
    """
    room = budget if unit else budget * (1 + ROUNDING)
    levels, price, slack, size = _relax(values, costs, room)
    noise = 1e-14 * size + (0.0 if unit else 1e-8 * budget * price)
    loss = price * slack  # How far these levels fall short of the relaxation's bound.
    if loss <= noise:
        return levels, 0.0, price
    # With unit costs, any 2J moves of at most J levels hold some that cancel out, and undoing
    # those loses nothing. So the best 2J moves of each size are enough.
    reach = values.shape[1] - 1
    keep = min(len(values), 2 * reach if unit else 2_000)
    worst = min(loss, _after_one_move(values, costs, levels, price, slack) + 2 * noise)
    where, to, extra, lost, left_out = _moves(values, costs, levels, price, worst, keep)
    window = float(reach * (reach + 1)) if unit else np.inf
    loss, unseen = _search(levels, where, to, extra, lost, price, slack, noise, window, patience)
    gap = 0.0 if unit else loss - min(left_out, unseen)
    return levels, gap if gap > noise else 0.0, price


@compiled
def _relax(
    values: np.ndarray, costs: np.ndarray, budget: float
) -> tuple[np.ndarray, float, float, float]:
    """Levels that fit and are each best at one price; that price; the slack; the values' size."""
    n, width = values.shape
    own = int(len(costs) > 1)
    # `lean` is the choice at a price too high, and `rich` at one too low.
    lean, rich, trial = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(n, np.int64)
    undecided = np.empty(n, np.int64)
    count, slack, size, more_cost, more_value = 0, budget, 0.0, 0.0, 0.0
    for i in range(n):
        first = 0
        while values[i, first] == -np.inf:
            first += 1
        best, top = first, values[i, first]
        for j in range(first + 1, width):
            best = j if values[i, j] > top else best
            top = max(top, values[i, j])
        lean[i], rich[i] = first, best
        slack -= costs[i * own, first]
        size += max(abs(top), abs(values[i, first]))
        more_cost += costs[i * own, best] - costs[i * own, first]
        more_value += top - values[i, first]
        undecided[count] = i
        count += best > first
    if more_cost <= max(slack, 0.0):
        return rich, 0.0, 0.0, size

    while True:
        # The price at which `lean` and `rich` are worth the same.
        price = more_value / more_cost
        cost, value = 0.0, 0.0
        for i in undecided[:count]:
            best = lean[i]
            top = values[i, best] - price * costs[i * own, best]
            for j in range(best + 1, rich[i] + 1):
                net = values[i, j] - price * costs[i * own, j]
                best = j if net > top else best
                top = max(top, net)
            trial[i] = best
            cost += costs[i * own, best] - costs[i * own, lean[i]]
            value += values[i, best] - values[i, lean[i]]
        if value - price * cost <= 1e-15 * size or cost >= more_cost:
            break
        fits = cost <= max(slack, 0.0)
        moved = lean if fits else rich
        slack -= cost * fits
        before, kept, more_cost, more_value = more_value, 0, 0.0, 0.0
        for i in undecided[:count]:
            moved[i] = trial[i]
            more_cost += costs[i * own, rich[i]] - costs[i * own, lean[i]]
            more_value += values[i, rich[i]] - values[i, lean[i]]
            undecided[kept] = i
            kept += rich[i] > lean[i]
        count = kept
        if more_value == before or more_cost <= 0:  # Only rounding is left to chase.
            break

    for i in undecided[:count]:  # These are indifferent at the price, so take all that fit.
        cost = costs[i * own, rich[i]] - costs[i * own, lean[i]]
        if cost <= slack:
            lean[i], slack = rich[i], slack - cost
    return lean, price, max(slack, 0.0), size


@compiled
def _after_one_move(
    values: np.ndarray, costs: np.ndarray, levels: np.ndarray, price: float, slack: float
) -> float:
    """A loss that one move among the first locations achieves. No worse move is worth a look."""
    own, gain = int(len(costs) > 1), 0.0
    for i in range(min(len(values), 256)):
        at = levels[i]
        for j in range(at + 1, values.shape[1]):
            if costs[i * own, j] - costs[i * own, at] > slack:
                break
            gain = max(gain, values[i, j] - values[i, at])
    return price * slack - gain


@compiled
def _moves(
    values: np.ndarray, costs: np.ndarray, levels: np.ndarray, price: float, loss: float, keep: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, float]:
    """The `keep` least harmful moves of each size, among those that lose under `loss`.

    Returns their locations, new levels, extra costs and losses, and the least loss left out.
    """
    n, width = values.shape
    own = int(len(costs) > 1)
    # For each size of move, a heap with its worst member on top.
    heap, owner = np.empty((2 * width, keep)), np.empty((2 * width, keep), np.int64)
    held, bar = np.zeros(2 * width, np.int64), np.full(2 * width, loss)
    for i in range(n):
        at = levels[i]
        now = values[i, at] - price * costs[i * own, at]
        for j in range(width):
            harm, d = now - (values[i, j] - price * costs[i * own, j]), j - at + width
            if harm < bar[d] and j != at:
                harm = max(harm, 0.0)
                k = held[d]
                if k < keep:
                    held[d] += 1
                    while k and heap[d, (k - 1) // 2] < harm:
                        up = (k - 1) // 2
                        heap[d, k], owner[d, k], k = heap[d, up], owner[d, up], up
                else:
                    k = 0
                    while 2 * k + 1 < keep:
                        child = 2 * k + 1
                        if child + 1 < keep and heap[d, child + 1] > heap[d, child]:
                            child += 1
                        if heap[d, child] <= harm:
                            break
                        heap[d, k], owner[d, k], k = heap[d, child], owner[d, child], child
                heap[d, k], owner[d, k] = harm, i
                if held[d] == keep and keep < n:
                    bar[d] = heap[d, 0] if heap[d, 0] > 0 else -np.inf

    total = held.sum()
    where, to = np.empty(total, np.int64), np.empty(total, np.int64)
    extra, lost = np.empty(total), np.empty(total)
    m, left_out = 0, np.inf
    for d in range(2 * width):
        left_out = min(left_out, max(bar[d], 0.0))
        for k in range(held[d]):
            i = owner[d, k]
            where[m], to[m], lost[m] = i, levels[i] + d - width, heap[d, k]
            extra[m] = costs[i * own, to[m]] - costs[i * own, levels[i]]
            m += 1
    return where, to, extra, lost, left_out


@compiled
def _search(
    levels: np.ndarray,
    where: np.ndarray,
    to: np.ndarray,
    extra: np.ndarray,
    lost: np.ndarray,
    price: float,
    slack: float,
    noise: float,
    window: float,
    patience: int,
) -> tuple[float, float]:
    """Apply the best combination of moves to `levels`, by dynamic programming over locations.

    A state is an extra cost and the loss that reaching it takes. Only states that no cheaper one
    beats are kept. Returns the plan's loss, and the least loss in what the caps left unsearched.
    """
    # Chain each location's moves, and take first the locations that shift cost most cheaply.
    last, before = np.full(len(levels), -1), np.empty(len(where), np.int64)
    rate = np.empty(len(where))
    for m in range(len(where)):
        before[m], last[where[m]] = last[where[m]], m
        rate[m] = lost[m] / abs(extra[m]) if extra[m] else np.inf
        if before[m] >= 0:
            rate[m], rate[before[m]] = min(rate[m], rate[before[m]]), np.inf

    best, best_trail, unseen, work = price * slack, -1, np.inf, 0
    # Rows are (extra cost, loss, trail). A trail leads back through the moves that were made.
    states, merged, spare = np.zeros((64, 3)), np.empty((64, 3)), np.empty((64, 3))
    states[0, 2], count = -1, 1
    trails, used = np.empty((256, 2), np.int64), 0
    for head in np.argsort(rate):
        if rate[head] == np.inf or best <= noise:
            break
        # From here on, filling or freeing a unit of budget loses at least this.
        fill, free = min(rate[head], price), rate[head]
        cutoff = best - noise
        if window == np.inf and (count > MAX_STATES or work > patience):
            hope = np.empty(count)
            for s in range(count):
                left = slack - states[s, 0]
                hope[s] = states[s, 1] + max(fill * left, -free * left)
            if work > patience:
                unseen = min(unseen, hope.min())
                break
            median = hope[np.argsort(hope)[count // 2]]
            unseen = min(unseen, median)
            for s in range(count):  # Of states that tie with the median, every other one stays.
                if hope[s] > median or (hope[s] == median and s % 2):
                    states[s, 1] = np.inf
        alive = 0
        for s in range(count):
            left = slack - states[s, 0]
            if states[s, 1] + max(fill * left, -free * left) < cutoff:
                for c in range(3):
                    states[alive, c] = states[s, c]
                alive += 1
        if not alive:
            break

        source, size = states, alive
        m = head
        while m >= 0:
            if lost[m] < best - noise:
                if len(merged) < size + alive:
                    merged = np.empty((2 * (size + alive), 3))
                if len(trails) < used + alive:
                    trails = np.concatenate((trails, np.empty((used + alive, 2), np.int64)))
                a, b, out, top = 0, 0, 0, -np.inf
                work += size + alive
                while a < size or b < alive:
                    moving = b < alive and (a == size or states[b, 0] + extra[m] < source[a, 0])
                    if moving:
                        cost, loss, trail = (
                            states[b, 0] + extra[m],
                            states[b, 1] + lost[m],
                            states[b, 2],
                        )
                        b += 1
                    else:
                        cost, loss, trail = source[a, 0], source[a, 1], source[a, 2]
                        a += 1
                    left, gain = slack - cost, price * cost - loss
                    hopeless = loss + max(fill * left, -free * left) >= best - noise
                    if gain <= top or hopeless or abs(cost) > window:
                        continue
                    if moving:
                        trails[used, 0], trails[used, 1] = trail, m
                        trail, used = used, used + 1
                        if left >= 0 and loss + price * left < best:
                            best, best_trail = loss + price * left, used - 1
                    out -= out > 0 and merged[out - 1, 0] == cost
                    merged[out, 0], merged[out, 1], merged[out, 2] = cost, loss, trail
                    out, top = out + 1, gain
                source, size, merged, spare = merged, out, spare, merged
            m = before[m]
        if source is not states:
            states, spare = source, states
        count = size

    while best_trail >= 0:
        m = trails[best_trail, 1]
        levels[where[m]], best_trail = to[m], trails[best_trail, 0]
    return best, unseen

"""The multiple-choice knapsack: one level for each location, within a budget.

Three steps. `_relax` finds the price of budget at which locations, each choosing alone, just fit.
`_least_harmful` collects the few moves away from those choices that lose least at that price.
`_combine` searches their combinations. Compiled functions may call only those of their own file,
so all of them are here.

`values` is (locations, levels + 1), with -inf where a level is not allowed. `costs` has the same
shape, or one row for all locations, and never falls from one level to the next.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..compiled import compiled, inlined
from ..errors import InputError
from ..model.checks import number, numbers
from ..model.rule import ROUNDING

GLANCE = 256  # locations in which a first move is looked for
# With fractional costs the search can explode. These bound it, whatever the clock says, so that
# the same input always gives the same plan.
MOST_MOVES = 2_000  # of each size
MAX_STATES = 20_000
MAX_WORK = 10_000_000


def allocate(values: ArrayLike, budget: float) -> np.ndarray:
    """The level for each location that gives the highest total value. Exact.

    Args:
        values: (locations, levels + 1). Level j costs j.
        budget: The most that the levels may add up to.

    Example:
        >>> rc.allocate([[0, 0, 0, 7], [0, 0, 4, 4], [0, 0, 4, 4]], budget=4).tolist()
        [0, 2, 2]
    """
    values = numbers("values", values, (None, None), signed=True)
    if not values.shape[1]:
        raise InputError("values needs a column for level 0.", "values")
    if not (isinstance(budget, int) and budget >= 0):
        budget = number("budget", budget)
    return _in_whole_steps(values, float(budget // 1))


@compiled
def plain_plan(
    weights: np.ndarray,
    index: np.ndarray,
    tie_breaks: np.ndarray,
    steps: float,
    efforts: np.ndarray,
) -> np.ndarray:
    """The effort that a `Planner` would give, where `plain_budget` finds so many `steps`.

    It is one compiled call, as simulations play millions of such rounds.
    """
    if len(weights) != len(index):
        raise ValueError("A policy needs a weight for each location.")
    values = np.empty(index.shape)
    for i in range(len(index)):
        for j in range(index.shape[1]):
            values[i, j] = weights[i] * (index[i, j] * tie_breaks[i, j])
    levels, effort = _in_whole_steps(values, steps), np.empty(len(index))
    for i in range(len(index)):
        effort[i] = efforts[levels[i]]
    return effort


@compiled
def _in_whole_steps(values: np.ndarray, budget: float) -> np.ndarray:
    """As `allocate`, with nothing checked."""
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
    noise = 1e-14 * size + (0.0 if unit else 1e-8 * budget * price)  # What rounding may hide.
    loss = price * slack  # How far these levels fall short of the relaxation's bound.
    if loss <= noise:
        return levels, 0.0, price
    # With unit costs, any 2J moves of at most J levels hold some that cancel out, and undoing
    # those loses nothing. So the best 2J moves of each size are enough.
    reach = values.shape[1] - 1
    keep = min(len(values), 2 * reach if unit else MOST_MOVES)
    worst = min(loss, _after_one_move(values, costs, levels, price, slack) + 2 * noise)
    moves, left_out = _least_harmful(values, costs, levels, price, worst, keep)
    window = float(reach * (reach + 1)) if unit else np.inf
    loss, unseen = _combine(levels, moves, price, slack, noise, window, patience)
    gap = 0.0 if unit else loss - min(left_out, unseen)
    return levels, gap if gap > noise else 0.0, price


# Step 1: the price


@compiled
def _relax(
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


# Step 2: the moves


class Moves(NamedTuple):
    where: np.ndarray
    to: np.ndarray
    """The new level."""
    extra: np.ndarray
    """The cost added. It is negative for a move down."""
    lost: np.ndarray
    """The value lost, once the extra cost is paid for."""


@compiled
def _after_one_move(
    values: np.ndarray, costs: np.ndarray, levels: np.ndarray, price: float, slack: float
) -> float:
    """A loss that one move achieves. No worse move is worth a look."""
    own, gain = int(len(costs) > 1), 0.0
    for i in range(min(len(values), GLANCE)):
        at = levels[i]
        for j in range(at + 1, values.shape[1]):
            if costs[i * own, j] - costs[i * own, at] > slack:
                break
            gain = max(gain, values[i, j] - values[i, at])
    return price * slack - gain


@compiled
def _least_harmful(
    values: np.ndarray, costs: np.ndarray, levels: np.ndarray, price: float, loss: float, keep: int
) -> tuple[Moves, float]:
    """The best `keep` moves of each size that lose under `loss`; and the least loss left out."""
    n, width = values.shape
    own = int(len(costs) > 1)
    # For each size of move d, a heap with its worst member on top. Only a move under `bar` enters.
    heap, owner = np.empty((2 * width, keep)), np.empty((2 * width, keep), np.int64)
    held, bar = np.zeros(2 * width, np.int64), np.full(2 * width, loss)
    for i in range(n):
        at = levels[i]
        now = values[i, at] - price * costs[i * own, at]
        for j in range(width):
            harm, d = now - (values[i, j] - price * costs[i * own, j]), j - at + width
            if harm < bar[d] and j != at:
                _push(heap, owner, held, d, max(harm, 0.0), i)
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
    return Moves(where, to, extra, lost), left_out


@inlined
def _push(
    heap: np.ndarray, owner: np.ndarray, held: np.ndarray, d: int, harm: float, i: int
) -> None:
    """Put location i's move into heap d. If that is full, its worst member makes way."""
    k, room = held[d], heap.shape[1]
    if k < room:
        held[d] += 1
        while k and heap[d, (k - 1) // 2] < harm:
            up = (k - 1) // 2
            heap[d, k], owner[d, k], k = heap[d, up], owner[d, up], up
    else:
        k = 0
        while 2 * k + 1 < room:
            child = 2 * k + 1
            if child + 1 < room and heap[d, child + 1] > heap[d, child]:
                child += 1
            if heap[d, child] <= harm:
                break
            heap[d, k], owner[d, k], k = heap[d, child], owner[d, child], child
    heap[d, k], owner[d, k] = harm, i


# Step 3: their best combination, by dynamic programming over locations. A state is a row of extra
# cost, the loss that reaching it takes, and a trail back through the moves that were made. States
# are kept in order of cost, and only those that no cheaper one beats.

COST, LOSS, TRAIL = 0, 1, 2  # of a state
EARLIER, MOVE = 0, 1  # of a trail


class Terms(NamedTuple):
    """What a state is judged by, when some of the locations have had their turn."""

    price: float
    slack: float
    rate: float
    """The least that the others lose, for each unit of budget that they fill or free."""
    noise: float
    window: float
    """No state's extra cost need be further from 0."""


@compiled
def _combine(
    levels: np.ndarray,
    moves: Moves,
    price: float,
    slack: float,
    noise: float,
    window: float,
    patience: int,
) -> tuple[float, float]:
    """Make the best moves in `levels`. Returns the loss, and the least in what went unsearched."""
    before, rate = _chained(moves, len(levels))
    best, best_trail, unseen, work = price * slack, -1, np.inf, 0
    states, merged, spare = np.zeros((64, 3)), np.empty((64, 3)), np.empty((64, 3))
    states[0, TRAIL], count = -1, 1
    trails, used = np.empty((256, 2), np.int64), 0
    for m in np.argsort(rate):
        if rate[m] == np.inf or best <= noise:
            break
        terms = Terms(price, slack, rate[m], noise, window)
        if window == np.inf and work > patience:
            unseen = min(unseen, _hopes(states, count, terms).min())
            break
        if window == np.inf and count > MAX_STATES:
            unseen = min(unseen, _give_up_half(states, count, terms))
        alive = _keep_hopeful(states, count, terms, best)
        if not alive:
            break

        held, count = states, alive
        while m >= 0:  # Each of this location's moves.
            if moves.lost[m] < best - noise:
                if len(merged) < count + alive:
                    merged = np.empty((2 * (count + alive), 3))
                if len(trails) < used + alive:
                    trails = np.concatenate((trails, np.empty((used + alive, 2), np.int64)))
                work += count + alive
                count, used, best, best_trail = _merge(
                    held[:count], states[:alive], merged, moves, m, terms,
                    trails, used, best, best_trail,
                )  # fmt: skip
                held, merged, spare = merged, spare, merged
            m = before[m]
        if held is not states:
            states, spare = held, states

    while best_trail >= 0:
        m = trails[best_trail, MOVE]
        levels[moves.where[m]], best_trail = moves.to[m], trails[best_trail, EARLIER]
    return best, unseen


@inlined
def _chained(moves: Moves, locations: int) -> tuple[np.ndarray, np.ndarray]:
    """For each move, the one before it at its location, or -1; and a rate.

    A location's last move has the least that any of them loses for a unit of cost. Others have inf.
    """
    where, _, extra, lost = moves
    last, before, rate = np.full(locations, -1), np.empty_like(where), np.empty_like(lost)
    for m in range(len(where)):
        before[m], last[where[m]] = last[where[m]], m
        rate[m] = lost[m] / abs(extra[m]) if extra[m] else np.inf
        if before[m] >= 0:
            rate[m], rate[before[m]] = min(rate[m], rate[before[m]]), np.inf
    return before, rate


@inlined
def _hope(cost: float, loss: float, terms: Terms) -> float:
    """The least loss that a state can end with."""
    left = terms.slack - cost
    return loss + max(min(terms.rate, terms.price) * left, -terms.rate * left)


@compiled
def _hopes(states: np.ndarray, count: int, terms: Terms) -> np.ndarray:
    hopes = np.empty(count)
    for s in range(count):
        hopes[s] = _hope(states[s, COST], states[s, LOSS], terms)
    return hopes


@compiled
def _give_up_half(states: np.ndarray, count: int, terms: Terms) -> float:
    """Mark the worse half as hopeless. Returns the least loss that they might have ended with."""
    hopes = _hopes(states, count, terms)
    median = hopes[np.argsort(hopes)[count // 2]]
    for s in range(count):  # Of states that tie with the median, every other one stays.
        if hopes[s] > median or (hopes[s] == median and s % 2):
            states[s, LOSS] = np.inf
    return median


@inlined
def _keep_hopeful(states: np.ndarray, count: int, terms: Terms, best: float) -> int:
    """Move the states that may yet beat `best` to the front, and count them."""
    alive = 0
    for s in range(count):
        if _hope(states[s, COST], states[s, LOSS], terms) < best - terms.noise:
            for column in range(3):
                states[alive, column] = states[s, column]
            alive += 1
    return alive


@compiled
def _merge(
    held: np.ndarray,
    movers: np.ndarray,
    merged: np.ndarray,
    moves: Moves,
    m: int,
    terms: Terms,
    trails: np.ndarray,
    used: int,
    best: float,
    best_trail: int,
) -> tuple[int, int, float, int]:
    """Fill `merged` with the `held` states, and the `movers` after move m.

    Returns their number, and `used`, `best` and `best_trail` as they then are.
    """
    extra, lost = moves.extra[m], moves.lost[m]
    a, b, count, top = 0, 0, 0, -np.inf
    while a < len(held) or b < len(movers):
        moving = b < len(movers) and (a == len(held) or movers[b, COST] + extra < held[a, COST])
        if moving:
            cost, loss, trail = movers[b, COST] + extra, movers[b, LOSS] + lost, movers[b, TRAIL]
            b += 1
        else:
            cost, loss, trail = held[a, COST], held[a, LOSS], held[a, TRAIL]
            a += 1
        left, gain = terms.slack - cost, terms.price * cost - loss
        hopeless = _hope(cost, loss, terms) >= best - terms.noise
        if gain <= top or hopeless or abs(cost) > terms.window:
            continue
        if moving:
            trails[used, EARLIER], trails[used, MOVE] = trail, m
            trail, used = used, used + 1
            if left >= 0 and loss + terms.price * left < best:
                best, best_trail = loss + terms.price * left, used - 1
        if count and merged[count - 1, COST] == cost:
            count -= 1
        merged[count, COST], merged[count, LOSS], merged[count, TRAIL] = cost, loss, trail
        count, top = count + 1, gain
    return count, used, best, best_trail

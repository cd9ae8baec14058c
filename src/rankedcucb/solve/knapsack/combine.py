"""The best combination of moves, by dynamic programming over locations.

A state is a row of extra cost, the loss that reaching it takes, and a trail back through the moves
that were made. States are kept in order of cost, and only those that no cheaper one beats.
"""

from typing import NamedTuple

import numpy as np

from ...compiled import compiled, inlined
from .moves import Moves

COST, LOSS, TRAIL = 0, 1, 2  # of a state
EARLIER, MOVE = 0, 1  # of a trail

# With fractional costs the search can explode. These bound it, whatever the clock says, so that
# the same input always gives the same plan.
MAX_STATES = 20_000
MAX_WORK = 10_000_000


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
def combine(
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

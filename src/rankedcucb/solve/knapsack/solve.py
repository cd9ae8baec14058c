"""The three steps, put together."""

import numpy as np
from numpy.typing import ArrayLike

from ...compiled import compiled
from ...errors import InputError
from ...model.checks import number, numbers
from ...model.rule import ROUNDING
from .combine import combine
from .moves import after_one_move, least_harmful
from .relax import relax

MOST_MOVES = 2_000  # of each size, where costs are fractional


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
    return in_whole_steps(values, float(budget // 1))


@compiled
def in_whole_steps(values: np.ndarray, budget: float) -> np.ndarray:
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
    levels, price, slack, size = relax(values, costs, room)
    noise = 1e-14 * size + (0.0 if unit else 1e-8 * budget * price)  # What rounding may hide.
    loss = price * slack  # How far these levels fall short of the relaxation's bound.
    if loss <= noise:
        return levels, 0.0, price
    # With unit costs, any 2J moves of at most J levels hold some that cancel out, and undoing
    # those loses nothing. So the best 2J moves of each size are enough.
    reach = values.shape[1] - 1
    keep = min(len(values), 2 * reach if unit else MOST_MOVES)
    worst = min(loss, after_one_move(values, costs, levels, price, slack) + 2 * noise)
    moves, left_out = least_harmful(values, costs, levels, price, worst, keep)
    window = float(reach * (reach + 1)) if unit else np.inf
    loss, unseen = combine(levels, moves, price, slack, noise, window, patience)
    gap = 0.0 if unit else loss - min(left_out, unseen)
    return levels, gap if gap > noise else 0.0, price

"""Branch and bound by HiGHS, for small problems that prices and mending leave in doubt."""

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from .limits import Limits

GAP = 0.003  # of the objective, within which the search stops
MAX_WORK = 15_000_000  # nodes × choices. Not a time, so that one input always gives one plan.
MARGIN = 3e-6  # HiGHS lets a sum pass its limit by a third of this.


def branch(
    values: np.ndarray, limits: Limits, possible: np.ndarray
) -> tuple[np.ndarray | None, float]:
    """The best levels found among the `possible` choices, if any; and a bound on their value."""
    levels, bound = _solve(values, limits, possible, np.zeros(len(limits.most)))
    if levels is not None and not limits.hold(levels):
        broken = limits.sums(levels) > limits.most
        levels, _ = _solve(values, limits, possible, MARGIN * broken)
    return levels, bound


def _solve(
    values: np.ndarray, limits: Limits, possible: np.ndarray, margin: np.ndarray
) -> tuple[np.ndarray | None, float]:
    where, level = possible.nonzero()
    choice, rows = np.arange(len(where)), limits.row[where]
    scale = limits.scale
    size = np.abs(values[possible]).max() or 1.0
    used = (limits.use[where, level] / scale[rows]).ravel()
    sums = sparse.coo_array(
        (used, (rows.ravel(), choice.repeat(rows.shape[1]))), (len(scale), len(choice))
    )
    one_each = sparse.coo_array((np.ones(len(choice)), (where, choice)))
    answer = milp(
        -values[possible] / size,
        constraints=[
            LinearConstraint(one_each, 1, 1),
            LinearConstraint(sums, ub=limits.most / scale - margin),
        ],
        integrality=1,
        bounds=Bounds(0, 1),
        options={"mip_rel_gap": GAP, "node_limit": MAX_WORK // len(choice)},
    )
    if answer.x is None:
        impossible = answer.status == 2
        return None, -np.inf if impossible else np.inf
    levels, chosen = np.zeros(len(values), np.int64), answer.x > 0.5
    levels[where[chosen]] = level[chosen]
    return levels, -answer.mip_dual_bound * size

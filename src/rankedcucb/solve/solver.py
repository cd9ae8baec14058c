"""What the planner asks of a solver. There are two: the knapsack, and the router."""

from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from ..errors import InputError
from .limits import Promise

if TYPE_CHECKING:
    from ..routes.route import Routes


class Solution(NamedTuple):
    levels: np.ndarray
    """Each location's effort, in steps. Routes give fractions."""
    effort: np.ndarray
    gap: float = 0.0
    """How much better the knapsack's best plan could be, as a share. 0 when proven best."""
    routes: Routes | None = None


class Solver(Protocol):
    drawn: np.ndarray
    """(locations,): the steps that this round's lot asks for."""

    def solve(
        self, values: np.ndarray, promises: list[Promise], starts: list[Solution]
    ) -> Solution:
        """The best plan for `values` that keeps the promises. Each start may keep some of them."""


def clash(promises: list[Promise], proven: bool) -> InputError:
    return InputError(
        f"{'No plan can' if proven else 'No plan was found that can'} keep "
        f"{' and '.join(promise.words for promise in promises)} together. Ease one of them.",
        promises[0].option,
    )

"""Plans that are patrols from posts. Required visits, roaming and promises all become values."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..errors import InputError, examples, plural
from ..model.problem import Problem
from ..model.rule import ROUNDING, Least
from ..model.score import between_levels
from ..routes.network import network_of
from ..routes.route import Routes
from ..routes.router import Router
from ..routes.search import Patrols
from .limits import Promise
from .roam import Lot
from .solver import Solution, clash

AGAIN = 0.2  # of the usual work, for a solve that starts from an earlier one
TRIES = 9  # of prices for the promises
# Roaming makes many small offers, so that routes take up those that cost least. Chosen in
# simulation.
DRAWS = 4  # locations, for each patrol that the roaming share comes to
FIRST_OFFER = 0.03  # patrols' worth, for visiting one
PATIENCE = 66  # rounds unvisited, by which the offer has grown to a whole patrol's worth
FORCE = 20  # times all that a patrol could gain, which a required step is worth
INSISTING = 4  # solves at most, for required effort


@dataclass
class _Price:
    """A search for the least that must be paid for a promise."""

    first: float
    now: float = 0.0
    too_low: float = 0.0
    enough: float = np.inf

    def adjust(self, fell_short: bool) -> None:
        if fell_short:
            self.too_low = self.now
            if self.enough <= self.now:  # It was enough until the other prices changed.
                self.enough = np.inf
        else:
            self.enough = self.now
        if self.enough == np.inf:
            self.now = max(4 * self.too_low, self.first)
        else:
            self.now = (self.too_low + self.enough) / 2


class RouteSolver:
    """The first plan is made from nothing. Each later one reworks it, for a fifth of the work."""

    def __init__(
        self, problem: Problem, expect: Callable[[], np.ndarray], lot: Lot | None, seed: int
    ) -> None:
        self._problem, self._expect, self._seed = problem, expect, seed
        self._network = network_of(problem)
        self._first: Solution | None = None
        reachable = self._network.reachable
        self._refuse(
            (problem.rules.low > 0) & ~reachable, "time or a barrier keeps every patrol from it"
        )
        self._urgency = np.zeros(len(problem))
        """In patrols' worth."""
        self._patrols = sum(post.patrols for post in problem.posts)
        if lot is not None:
            order, luck = lot.draw(draws := DRAWS * problem.roam * self._patrols)
            count = int(draws + luck)
            drawn = order[(reachable & (problem.rules.high > 0))[order]][:count]
            self._urgency[drawn] = FIRST_OFFER + (lot.unvisited[drawn] / PATIENCE) ** 3
        self.drawn = (self._urgency > 0).astype(int)

    def solve(
        self, values: np.ndarray, promises: list[Promise], starts: list[Solution]
    ) -> Solution:
        best = self._routed(values, self._first)
        self._first = self._first or best
        if self._shortfalls(best, promises).any():
            # That may be one of the `starts`, which were made for other values.
            kept = self._kept(values, promises, [best, *starts]).routes
            assert kept is not None
            best = self._valued(values, kept.patrols)
        self._refuse(
            self._short(best), "no routes were found that give them all their required effort"
        )
        return best

    def _routed(
        self, values: np.ndarray, start: Solution | None, paid: np.ndarray | float = 0.0
    ) -> Solution:
        """What is `paid` for promises steers the routes, but is no part of their worth."""
        low, levels = self._problem.rules.low, self._problem.rules.steps
        force, worth = np.full(len(low), float(FORCE)), self._patrol_worth(values + paid)
        for _ in range(INSISTING):
            urged = force[:, None] * np.minimum(levels, low[:, None])
            urged += self._urgency[:, None] * (levels > 0)
            start = plan = self._steered(values, values + paid + worth * urged, start)
            if not (short := self._short(plan)).any():
                break
            # The last metres of a requirement may not have paid for a detour. Now they will.
            force[short] /= np.clip(low - plan.levels, 1e-6, 0.5)[short]
        return plan

    def _steered(
        self, values: np.ndarray, steering: np.ndarray, start: Solution | None
    ) -> Solution:
        router, earlier = Router.of(self._network, steering, self._seed), start and start.routes
        patrols = router.solve() if earlier is None else router.solve(earlier.patrols, AGAIN)
        return self._valued(values, patrols)

    def _valued(self, values: np.ndarray, patrols: Patrols) -> Solution:
        routes = Routes(Router.of(self._network, values, self._seed), patrols)
        return Solution(routes.effort / self._problem.step, routes.effort, routes=routes)

    def _short(self, plan: Solution) -> np.ndarray:
        return Least(self._problem.rules.low * self._problem.step).broken(plan.effort)

    def _patrol_worth(self, values: np.ndarray) -> float:
        """Roughly: the best steps within reach, as many as the patrols can walk, shared out."""
        gains = np.abs(np.diff(values[self._network.reachable])).ravel()
        steps = int(self._problem.budget / self._problem.step) + 1
        return float(np.sort(gains)[-steps:].sum() / max(self._patrols, 1)) or 1.0

    def _kept(self, values: np.ndarray, promises: list[Promise], tried: list[Solution]) -> Solution:
        """Pay for each promise that falls short, until it does not; then see if less will do."""
        paid = np.array([promise.weights[:, None] * self._expect() for promise in promises])
        usual = self._patrol_worth(values) / np.array([self._patrol_worth(part) for part in paid])
        prices, last = [_Price(start) for start in usual / 4], tried[0]
        for _ in range(TRIES):
            for price, shortfall in zip(prices, self._shortfalls(last, promises), strict=True):
                price.adjust(fell_short=shortfall > 0)
            last = self._routed(values, last, np.tensordot([p.now for p in prices], paid, 1))
            tried.append(last)
        if not (keeping := [plan for plan in tried if not self._shortfalls(plan, promises).any()]):
            raise clash(promises, proven=False)
        keeping = [plan for plan in keeping if not self._short(plan).any()] or keeping
        return max(keeping, key=lambda plan: between_levels(values, self._counted(plan)).sum())

    def _shortfalls(self, plan: Solution, promises: list[Promise]) -> np.ndarray:
        rewards = between_levels(self._expect(), self._counted(plan)) if promises else None
        return np.array([max(p.least * (1 - ROUNDING) - p.weights @ rewards, 0) for p in promises])

    def _counted(self, plan: Solution) -> np.ndarray:
        return np.minimum(plan.levels, self._problem.rules.high)

    def _refuse(self, wrong: np.ndarray, why: str) -> None:
        if wrong.any():
            names = examples(self._problem.locations[i] for i in np.flatnonzero(wrong).tolist())
            raise InputError(
                f"A visit is required at {plural(wrong.sum(), 'location')}, but {why}: {names}. "
                "Give the posts more time or a way there, or lift the requirement.",
                "require",
            )

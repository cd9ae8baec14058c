"""What a campaign has learned, rebuilt from its records."""

from collections.abc import Mapping
from copy import copy
from typing import Any

from ...model.problem import Problem
from ...policies import PAPER_POLICIES, policy_named
from ...policies.policy import Policy
from ...policies.pooled.policy import PooledUCB
from ..storage.state import State
from .plan import Plan


class Fits:
    """Makes plans. Trying other weights or rules solves again, but does not fit again."""

    def __init__(self, state: State, earlier: "Fits | None" = None) -> None:
        """`earlier` had the same locations and records, so its fits may still serve."""
        self.state = state
        self._trained: dict[tuple[str, int, float, int], Any] = {}
        if earlier and earlier.state.settings.fits_as(state.settings):
            self._trained = earlier._trained

    def plan(self, period: str | None = None, changes: Mapping[str, Any] | None = None) -> Plan:
        state, settings = self.state, self.state.settings.for_one_plan(changes or {})
        problem = state.problem if settings == state.settings else state.park.problem(settings)
        when = state.next_period if period is None else settings.calendar.read(str(period))
        # A plan sees nothing of its own period or of later ones, so recording it changes nothing.
        known = int((state.history[0] < when).sum())
        policy, model = self.trained(settings.policy, problem, known), self.model(problem, known)
        # Whichever policy chooses the effort, PooledUCB says what to expect of it.
        planner = policy.planner(draw=settings.calendar.start(when) + 2**17, expect=model.estimate)
        return Plan(state, settings, when, known, planner, policy.weights(), model)

    def model(self, problem: Problem, known: int) -> PooledUCB:
        return self.trained("pooled", problem, known)  # type: ignore[return-value]

    def trained(self, name: str, problem: Problem, known: int) -> Policy:
        """The policy `name` for `problem`, having seen the first `known` periods."""
        key = name, known, problem.step, problem.levels
        if key not in self._trained:
            # Phasing priority in would have a campaign's first plans ignore the ranking.
            options = {"phase_in": False} if name in PAPER_POLICIES else {}
            policy = policy_named(name)(problem, self.state.settings.seed, **options)
            _, effort, finds = self.state.history
            for t in range(known):
                policy.observe(effort[t], finds[t])
            policy.index()
            self._trained[key] = policy
        policy = copy(self._trained[key])
        policy.problem = problem
        return policy

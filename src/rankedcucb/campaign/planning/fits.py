"""What a campaign has learned from its records."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np

from ...files.terrain import LEVEL_PACE
from ...forecast.forecast import Forecast
from ...model.problem import Problem
from ...options import by_field
from ...policies import PAPER_POLICIES, policy_named
from ...policies.policy import Policy
from ...policies.pooled import PooledUCB
from ..settings import Settings
from ..storage.state import State
from .kept import kept_fit
from .plan import Outlook, Plan
from .threats import Threats, refuse_unknown
from .walks import tracked_pace

FIRST_DRAW = 2**17  # It keeps the lot's number positive for days before 1970.


class Found(NamedTuple):
    """The finds before a period, from the first that has a kind."""

    rows: np.ndarray
    by_kind: dict[str, int]


@dataclass
class Made:
    """What has been worked out from one set of records. Its keys hold what else that took."""

    policies: dict[tuple, Policy] = field(default_factory=dict)
    shares: dict[tuple, np.ndarray] = field(default_factory=dict)
    found: dict[int, Found] = field(default_factory=dict)


class Fits:
    """Makes plans. Trying other weights or rules solves again, but does not fit again."""

    def __init__(self, path: Path | None, state: State, earlier: Fits | None = None) -> None:
        """`earlier` had the same locations and records, so its fits may still serve.

        The fit is kept beside the campaign's `path`, if there is one.
        """
        self.path, self.state = path, state
        self._made = Made()
        if earlier and earlier.state.settings.fits_as(state.settings):
            self._made = earlier._made

    def plan(self, period: str | None = None, changes: Mapping[str, Any] | None = None) -> Plan:
        state, calendar = self.state, self.state.settings.calendar
        when = state.next_period if period is None else calendar.read(str(period))
        changes = by_field(Settings, changes or {}, "a setting")
        settings = self._settings(when, changes)
        pace = None if settings.pace else tracked_pace(state, calendar.start(when))
        problem = state.problem
        if settings != state.settings or pace:
            problem = state.park.problem(settings, pace or LEVEL_PACE)
        ranges, counts = problem.density, self._found(when).by_kind
        # Until some find has a kind, nothing tells how finds divide among the threats.
        threats = Threats.of(settings if counts else replace(settings, threats={}), counts)
        outlook = self._outlook(problem, when, threats)
        if settings.threats and counts:
            problem = problem.threatened(outlook.shares, threats.harm, threats.hurts)
        policy = copy(self._trained(settings.policy, problem, when))
        policy.problem = problem
        # Whichever policy chooses the effort, PooledUCB says what to expect of it.
        planner = policy.planner(FIRST_DRAW + calendar.start(when), outlook.model.estimate)
        own = state.settings.that_matter(changes)
        return Plan(state, settings, own, when, planner, policy.weights(), outlook, pace, ranges)

    def _settings(self, when: int, changes: Mapping[str, Any]) -> Settings:
        """Those of one plan, checked."""
        stored = self.state.settings
        settings = stored.for_one_plan(changes)
        if settings.closed_in != stored.closed_in:
            self.state.park.check_seasons(settings)
        if settings.threats != stored.threats:
            refuse_unknown(settings, list(self.state.totals.finds_by_kind()))
        return settings.in_months(stored.calendar.months_of(when))

    def _outlook(self, problem: Problem, when: int, threats: Threats) -> Outlook:
        model = cast(PooledUCB, self._trained("pooled", problem, when))
        key = when, problem.step, problem.levels, repr(threats.of_kind), len(threats.names)
        if key not in self._made.shares:
            arrays = self._fit(model, self._by_kind(model, when, threats))
            model.forecast = Forecast.of_arrays(arrays)
            self._made.shares[key] = arrays["shares"]
        return Outlook(model, self._made.shares[key], threats)

    def _fit(self, model: PooledUCB, by_kind: np.ndarray) -> Mapping[str, np.ndarray]:
        """As `_fitted`; but from the disk, if it was kept there for the very same inputs."""
        if self.path is None:
            return _fitted(model, by_kind)
        problem = model.problem
        tables = *vars(model.records).values(), by_kind, problem.features, problem.coords
        settings = problem.levels, problem.reward, problem.rounds_per_year
        return kept_fit(self.path, (*tables, *settings), lambda: _fitted(model, by_kind))

    def _trained(self, name: str, problem: Problem, when: int) -> Policy:
        """The policy `name`, having seen every period before `when`, and none from then on."""
        key = name, when, problem.step, problem.levels
        if key not in self._made.policies:
            # Phasing priority in would have a campaign's first plans ignore the ranking.
            options = {"phase_in": False} if name in PAPER_POLICIES else {}
            policy = policy_named(name)(problem, self.state.settings.seed, **options)
            visits = self.state.visits.before(when)
            for period, following in pairwise([*visits.periods.tolist(), when]):
                policy.observe(*visits.in_period(period))
                policy.wait(following - period - 1)
            self._made.policies[key] = policy
        return self._made.policies[key]

    def _found(self, when: int) -> Found:
        if when not in self._made.found:
            rows = self.state.totals.all_found()
            rows = rows[rows["first"] < self.state.settings.calendar.start(when)]
            first_named = rows["first"].min(where=rows["kind"] != "", initial=2**30)
            rows = rows[rows["first"] >= first_named]
            kinds = sorted(set(rows["kind"].tolist()))
            sums = {kind: int(rows["count"][rows["kind"] == kind].sum()) for kind in kinds}
            self._made.found[when] = Found(rows, sums)
        return self._made.found[when]

    def _by_kind(self, model: PooledUCB, when: int, threats: Threats) -> np.ndarray:
        """(visits, threats): the finds of each of the model's visits."""
        state, records = self.state, model.records
        table = np.zeros((len(records), len(threats.names)))
        if len(threats.names) < 2 or not len(records):
            return table
        found, size = self._found(when).rows, len(state.all_ids)
        rounds = state.settings.calendar.period(found["first"]) - state.visits.periods[0]
        theirs = rounds * size + found["location"]
        ours = records.when * size + state.numbers[records.where]
        order = np.argsort(ours)
        visit = order[np.searchsorted(ours, theirs, sorter=order).clip(max=len(ours) - 1)]
        column = np.array([threats.of_kind[kind] for kind in found["kind"].tolist()], int)
        np.add.at(table, (visit, column), found["count"] * (ours[visit] == theirs))
        return table


def _fitted(model: PooledUCB, by_kind: np.ndarray) -> dict[str, Any]:
    """The forecast's arrays, and "shares": how each location's finds divide among the threats."""
    threats = by_kind.shape[1]
    shares = model.kind_shares(by_kind) if threats > 1 else np.ones((len(model.problem), threats))
    return model.forecast.arrays() | {"shares": shares}

"""A plan for one period, with what to expect of it and why each location is in it or not."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...model.score import Score
from ...policies.pooled import PooledUCB
from ...solve.audit import unspent
from ...solve.planner import Planner
from ...solve.tradeoff import tradeoff
from ..settings import Settings
from ..storage.issued import Issued, in_id_order
from ..storage.state import State
from . import words
from .threats import Threats

REASONS = {
    "record": "finds here have been good for the effort spent",
    "similar places": "places nearby or like it have had finds",
    "groups": "highly ranked groups live here",
    "little known": "little is known, and a visit may show that it is worth more",
    "roaming": "drawn by lot, so that no place is left alone for long",
    "required": "a visit is required",
    "policy": "the campaign's policy chose it",
    "closed": "it is closed",
    "ruled out": "its weight is zero or less",
    "better elsewhere": "the budget is expected to do more elsewhere",
}


class Outlook(NamedTuple):
    """What is expected of a period: of all finds, and of each kind."""

    model: PooledUCB
    shares: np.ndarray
    """(locations, kinds)."""
    threats: Threats


class Plan:
    """Arrays follow `locations`, which is sorted by id. All totals are expectations."""

    def __init__(
        self,
        state: State,
        settings: Settings,
        period: int,
        planner: Planner,
        weights: np.ndarray | None,
        outlook: Outlook,
    ) -> None:
        self.state, self.settings, self.planner = state, settings, planner
        self.model, self.outlook, self.number = outlook.model, outlook, period
        self.problem, self.locations = planner.problem, state.park.ids
        self.period = settings.calendar.label(period)
        self.history = tuple(
            part[: np.searchsorted(state.history[0], period)] for part in state.history
        )
        """The periods that it rests on, with their effort and finds."""
        solution = planner.plan(weights)
        self.levels, self.gap = solution.levels, solution.gap
        self.effort = self.problem.efforts[self.levels]
        self.expected = planner.rewards(self.levels)
        self.score = self.problem.score(self.expected)
        self.spent = self.problem.rules.spent(self.effort)
        """What it takes from each budget."""
        if weights is None:
            by_loss = self.problem.max_loss is not None
            weights = self.problem.priority_weights if by_loss else self.problem.weights
        self.weights = weights

    @cached_property
    def reward_only(self) -> Score:
        """The score of the plan that would be made if no group came before another."""
        return self.problem.score(self.planner.rewards(self.planner.reward_only.levels))

    @cached_property
    def order(self) -> np.ndarray:
        """Positions of the locations: the targets, best first, and then the rest."""
        return np.lexsort((-self.weights * self.expected, self.effort == 0))

    @property
    def targets(self) -> np.ndarray:
        return self.order[: np.count_nonzero(self.effort)]

    @cached_property
    def reasons(self) -> np.ndarray:
        """A key of `REASONS` for each location, found by asking what would take it out."""
        planner, rules, levels = self.planner, self.problem.rules, self.levels
        _, effort, finds = self.history
        found = (finds * (effort > 0)).any(axis=0)
        sure = planner.unpromised(self.weights[:, None] * planner.expected)
        informed = found.any() and not (
            self.problem.features is None and self.problem.coords is None
        )
        ruled_out = (self.weights <= 0) & (self.problem.max_loss is None)
        tests = {
            "closed": rules.high == 0,
            "ruled out": (levels == 0) & ruled_out,
            "better elsewhere": levels == 0,
            "required": levels == rules.low,
            "roaming": self._roams(),
            "policy": np.full(len(levels), self.settings.policy in ("even", "random")),
            "groups": (2 * planner.reward_only.levels <= levels)
            & (self.weights > self.weights.mean()),
            "little known": (2 * sure <= levels) & (self.problem.max_loss is None),
            "record": found,
            "similar places": np.full(len(levels), informed),
        }
        return np.select(list(tests.values()), list(tests), "little known")

    def _roams(self) -> np.ndarray:
        """Drawn by lot, and with little reason besides. Once the way is paid, a visit may grow."""
        planner, rules = self.planner, self.problem.rules
        drawn, grown = planner.rules.low > rules.low, self.levels > planner.rules.low
        if not (drawn & grown).any():
            return drawn
        without_lot = Planner(self.problem, planner.curves, lambda: planner.expected, rules)
        unprompted = without_lot.unpromised(self.weights[:, None] * planner.curves)
        return drawn & (~grown | (unprompted == 0))

    @cached_property
    def notes(self) -> list[str]:
        """What the reader should know before acting on it."""
        notes = unspent(self.problem, self.levels, self.weights)
        if ruled_out := int((self.reasons == "ruled out").sum()):
            notes.append(
                f"A weight of zero or less rules out {ruled_out:,} of the locations, whatever is "
                "found there. A higher --reward-weight, or --priority lift, lets them back in."
            )
        if self.gap:
            notes.append(
                f"Not proven optimal: the best plan is at most {100 * self.gap:.2g}% better."
            )
        return notes

    @cached_property
    def by_kind(self) -> dict[str, np.ndarray]:
        """`expected`, divided among the kinds of find. Empty, if there is only one."""
        names, shares = self.outlook.threats.names, self.outlook.shares
        return dict(zip(names, shares.T * self.expected, strict=True)) if names[1:] else {}

    @cached_property
    def withheld(self) -> str:
        """Why no total is promised, if the plan is far beyond any recorded effort."""
        return words.beyond_records(self.effort, self.history[1])

    @cached_property
    def interval(self) -> tuple[int, int] | None:
        """Nine times in ten, the finds really made will be within it. None if it is `withheld`."""
        return None if self.withheld else self.model.total_interval(self.effort)

    @property
    def headline(self) -> str:
        kinds = {name: float(values.sum()) for name, values in self.by_kind.items()}
        if self.interval is None:
            return f"No total of finds is forecast: {self.withheld}."
        return words.headline(self.score.reward, self.interval, self.problem.reward, kinds)

    @property
    def learned(self) -> list[str]:
        """What the records have shown of time, in sentences."""
        return words.of_park(self.model.forecast.learned, self.settings.calendar, self.number)

    @cached_property
    def remarks(self) -> np.ndarray:
        """What time has done to each location, in a few words, if anything."""
        periods, effort, _ = self.history
        learned, calendar = self.model.forecast.learned, self.settings.calendar
        return words.of_places(learned, calendar, self.number, periods, effort)

    def tradeoff(self) -> list[tuple[float, Score]]:
        """Other reward weights, each with the score of the plan that it would give."""
        return tradeoff(self.planner)

    def columns(self) -> dict[str, list[Any]]:
        """The table that is written out: every location, in `order`."""
        _, effort, finds = self.history
        low, high = self.model.interval(self.effort)
        rules = self.problem.rules
        table = {
            "location": np.array(self.locations, object),
            "effort": self.effort,
            **({"sector": np.array(rules.sectors, object)[rules.sector]} if rules.sectors else {}),
            "expected_finds": _rounded(self.expected),
            "expected_low": _rounded(low),
            "expected_high": _rounded(high),
            "weight": self.weights.round(4),
            "past_effort": effort.sum(axis=0).round(3),
            "past_finds": finds.sum(axis=0),
            "reason": self.reasons,
            "remark": self.remarks,
            **{words.column_for(name): _rounded(values) for name, values in self.by_kind.items()},
        }
        return {name: values[self.order].tolist() for name, values in table.items()}

    def issued(self) -> Issued:
        """What the campaign keeps of it."""
        targets = {
            self.locations[i]: [float(self.effort[i]), round(float(self.expected[i]), 6)]
            for i in self.targets
        }
        places = in_id_order(self.state.park.places(self.settings), self.locations)
        return Issued(self.period, targets, self.columns(), places)


def _rounded(values: np.ndarray) -> np.ndarray:
    """To four decimals, or to three figures where that is finer."""
    return np.where(values < 0.01, values.round(7), values.round(4))

"""A plan for one period, with what to expect of it and why each location is in it or not."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...errors import InputError, amount, examples, plural
from ...files.terrain import LEVEL_PACE
from ...files.walks import Walk
from ...model.score import Score
from ...policies.pooled import PooledUCB
from ...solve.audit import unspent
from ...solve.planner import Planner, routes_of
from ...solve.solver import Solution
from ..settings import Settings
from ..storage.issued import Issued, in_id_order
from ..storage.state import State
from . import words
from .reasons import reasons
from .summary import summary
from .threats import Threats, unknown_threats
from .walks import LEAST_TRACKED, Walker

if TYPE_CHECKING:
    from .advice import Advice

WEIGHTS = (1.0, 0.9, 0.8, 0.7, 0.6, 0.5, 0.35, 0.2, 0.0)
BUDGETS = (0.6, 0.8, 1.2, 1.4)
WORTH_A_NOTE = 0.02  # of the top group's benefit. Less may be only the router's luck.
BACK_IN = " A higher --reward-weight, or --priority lift, lets them back in."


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
        changes: dict[str, Any],
        period: int,
        planner: Planner,
        weights: np.ndarray | None,
        outlook: Outlook,
        tracked_pace: float | None,
        ranges: np.ndarray,
    ) -> None:
        self.state, self.settings, self.planner = state, settings, planner
        self.changes = changes
        """The settings that were given for this plan alone."""
        self.model, self.outlook, self.number = outlook.model, outlook, period
        self.problem, self.locations = planner.problem, state.park.ids
        self.period = settings.calendar.label(period)
        self.past = state.visits.before(period)
        """The records that it rests on."""
        self._policy_weights = weights
        self.solution = solution = planner.plan(weights)
        self.levels, self.effort, self.gap = solution.levels, solution.effort, solution.gap
        self.ranges = ranges
        """(locations, groups): each group's density, whatever threatens it."""
        self._tracked_pace, self._walker = tracked_pace, None
        if state.park.terrain is not None:
            self._walker = Walker(state.park.terrain, self.problem, settings.search_km)
            self.effort = self._walker.effort(routes_of(solution))
            self.levels = self.effort / self.problem.step
        self.counted = np.minimum(self.levels, self.problem.rules.high) * self.problem.step
        """The effort that adds to the forecast. Routes may walk more, on their way."""
        self.expected = planner.rewards(self.levels)
        self.score = self.problem.score(self.expected)
        self.spent = self.problem.rules.budget.sums(self.effort)
        """What it takes from each budget."""
        if weights is None:
            by_loss = self.problem.max_loss is not None
            weights = self.problem.priority_weights if by_loss else self.problem.weights
        self.weights = weights

    @property
    def has_own_aim(self) -> bool:
        """The policy has weights of its own, so the reward weight means nothing to it."""
        return self._policy_weights is not None

    @cached_property
    def reward_only(self) -> Score:
        """The score of the plan that would be made if no group came before another."""
        return self.problem.score(self._rewards_of(self.planner.reward_only))

    def _rewards_of(self, other: Solution) -> np.ndarray:
        levels = other.levels
        if self._walker:
            levels = self._walker.effort(routes_of(other)) / self.problem.step
        return self.planner.rewards(levels)

    def predict(self, effort: np.ndarray) -> np.ndarray:
        """The finds to expect at each location, of any effort."""
        if self.problem.posts:  # As routes are valued: straight between levels, and then flat.
            return self.planner.rewards(effort / self.problem.step)
        return self.model.predict(effort)

    def at_targets(self, shares: Sequence[float]) -> np.ndarray:
        """(targets, shares): the finds to expect of so many times each target's effort."""
        effort = np.outer(self.effort[self.targets], shares)
        return self.model.forecast.at(effort / self.problem.max_effort, self.targets)[0]

    @cached_property
    def past_effort(self) -> np.ndarray:
        return self.past.by_location(self.past.effort)

    @cached_property
    def past_finds(self) -> np.ndarray:
        return self.past.by_location(self.past.finds)

    @property
    def last_searched(self) -> int | None:
        """The latest period before this one that had any effort."""
        searched = self.past.when[self.past.effort > 0]
        return int(searched[-1]) if len(searched) else None

    @cached_property
    def routes(self) -> list[Walk]:
        """The patrols, post by post. Empty for a campaign with no posts."""
        if self._walker is None:
            return []
        yields = self.expected / np.maximum(routes_of(self.solution).effort, 1e-9)
        return self._walker.walks(routes_of(self.solution), yields)

    @cached_property
    def advice(self) -> Advice | None:
        if self._walker is None:
            return None
        from .advice import Advice

        values = self.weights[:, None] * self.planner.expected
        return Advice(
            self.problem, self._walker.terrain, routes_of(self.solution), values, self.ranges
        )

    @cached_property
    def order(self) -> np.ndarray:
        """Positions of the locations: the targets, best first, and then the rest."""
        return np.lexsort((-self.weights * self.expected, self.effort == 0))

    @property
    def targets(self) -> np.ndarray:
        return self.order[: np.count_nonzero(self.effort)]

    @cached_property
    def reasons(self) -> np.ndarray:
        """A key of `reasons.REASONS` for each location."""
        return reasons(self)

    @cached_property
    def notes(self) -> list[str]:
        """What the reader should know before acting on it."""
        notes = (
            self._on_foot() if self._walker else unspent(self.problem, self.levels, self.weights)
        )
        if ruled_out := int((self.reasons == "ruled out").sum()):
            cause = "The ranking rules" if self.problem.harm.all() else "Threats of no harm rule"
            notes.append(
                f"{cause} out {ruled_out:,} of the locations, whatever is found there."
                + (BACK_IN if self.problem.harm.all() and not self.has_own_aim else "")
            )
        if unknown := unknown_threats(self.settings, list(self.state.totals.finds_by_kind())):
            notes.append(f"The threat {examples(unknown)} matches no find, so it changes nothing.")
        notes += self._on_the_top_group()
        if self.gap:
            notes.append(
                f"Not proven optimal: the best plan is at most {100 * self.gap:.2g}% better."
            )
        return notes

    def _on_the_top_group(self) -> list[str]:
        """Groups further down can outweigh it, if they keep to fewer places than it does."""
        ours, unranked, top = (
            self.score.benefit[0],
            self.reward_only.benefit[0],
            self.problem.groups[0],
        )
        if self.problem.floors or ours >= (1 - WORTH_A_NOTE) * unranked:
            return []
        return [
            f"This plan helps {top} {1 - ours / unranked:.0%} less than one that ignores the "
            "ranking, as the groups after it gain more. To limit that, give it a floor, as in "
            f"--floor {top}=95%."
        ]

    def _on_foot(self) -> list[str]:
        pace, source = self.settings.pace, "as set"
        if pace is None:
            pace = self._tracked_pace or LEVEL_PACE
            source = f"until {LEAST_TRACKED:g} km have been tracked on foot"
            if self._tracked_pace:
                source = "as the park's tracks show"
        notes = [f"Routes assume {amount(pace)} km/h on level ground off trails, {source}."]
        if idle := sum(post.patrols for post in self.problem.posts) - len(self.routes):
            notes.append(
                f"No route for {plural(idle, 'patrol')}: nothing in reach would gain from more."
            )
        if beyond := int((self.effort > self.counted + 0.005).sum()):
            notes.append(
                f"On their way, routes walk more than max_effort in {plural(beyond, 'location')}. "
                "No finds are expected of the excess."
            )
        alike = defaultdict(list)
        for walk in self.routes:
            alike[repr(walk.line)].append(str(walk.route))
        if twins := [" and ".join(numbers) for numbers in alike.values() if len(numbers) > 1]:
            notes.append(f"Routes {'; '.join(twins)} go the same way. Walk them on days far apart.")
        return notes

    @cached_property
    def by_kind(self) -> dict[str, np.ndarray]:
        """As `expected`, for each kind of find. Empty, if there is only one."""
        names, shares = self.outlook.threats.names, self.outlook.shares
        if len(names) < 2:
            return {}
        scaled = self.model.forecast.likelihood.scaled
        each = scaled(self.expected, self.expected, shares.T)[0]
        return dict(zip(names, each, strict=True))

    @cached_property
    def withheld(self) -> str:
        """Why no total is promised, if the plan is far beyond any recorded effort."""
        return words.beyond_records(self.counted, self.past)

    @cached_property
    def interval(self) -> tuple[int, int] | None:
        """Nine times in ten, the finds really made will be within it. None if it is `withheld`."""
        return None if self.withheld else self.model.total_interval(self.counted)

    @property
    def headline(self) -> str:
        kinds = {name: float(values.sum()) for name, values in self.by_kind.items()}
        if self.interval is None:
            return f"No total of finds is forecast: {self.withheld}."
        return words.headline(self.score.reward, self.interval, self.problem.reward, kinds)

    @property
    def learned(self) -> list[str]:
        """What the records have shown of time, in sentences."""
        learned, calendar = self.model.forecast.learned, self.settings.calendar
        return words.of_park(learned, calendar, self.number, self.past.periods)

    @cached_property
    def remarks(self) -> np.ndarray:
        """What time has done to each location, in a few words, if anything."""
        learned, calendar = self.model.forecast.learned, self.settings.calendar
        return words.of_places(learned, calendar, self.number, self.past)

    def tradeoff(self) -> list[tuple[float, Score]]:
        """Reward weights from 1 down to 0, each with its plan's score.

        Repeats are left out, but for 1 and this plan's own weight.
        """
        always, frontier, seen = (1.0, self.problem.reward_weight), {}, set()
        for weight in dict.fromkeys(always + WEIGHTS):
            rewards = self._rewards_of(self._with_weight(weight))
            if weight in always or rewards.tobytes() not in seen:
                frontier[weight] = self.problem.reweighted(weight).score(rewards)
            seen.add(rewards.tobytes())
        return [(weight, frontier[weight]) for weight in sorted(frontier, reverse=True)]

    def _with_weight(self, weight: float) -> Solution:
        problem, planner = self.problem, self.planner
        by_own_weight = problem.max_loss is None and not self.has_own_aim
        if weight == problem.reward_weight and by_own_weight:
            return self.solution
        if weight == 1 and not problem.floors:
            return planner.reward_only
        return planner.above_floors(problem.reweighted(weight).weights[:, None] * planner.curves)

    def budget_curve(self) -> list[tuple[float, Score]]:
        """Other budgets, as shares of this one, each with the score of the plan that it would give.

        With posts, it is the patrols that are more or fewer. A share is left out if the rules
        could not be kept with it.
        """
        curve = {1.0: self.score}
        for share in BUDGETS:
            with suppress(InputError):
                problem = self.problem.scaled(share)
                real = round(problem.budget / self.problem.budget, 2) if problem.budget else 1.0
                if real not in curve:
                    solution = self.planner.for_problem(problem).plan(self._policy_weights)
                    curve[real] = self.problem.score(self._rewards_of(solution))
        return sorted(curve.items())

    def columns(self) -> dict[str, list[Any]]:
        """The table that is written out: every location, in `order`."""
        low, high = self.model.interval(self.counted)
        rules = self.problem.rules
        table = {
            "location": np.array(self.locations, object),
            "effort": self.effort,
            **({"sector": np.array(rules.sectors, object)[rules.sector]} if rules.sectors else {}),
            "expected_finds": _rounded(self.expected),
            "expected_low": _rounded(low),
            "expected_high": _rounded(high),
            "weight": self.weights.round(4),
            "past_effort": self.past_effort.round(3),
            "past_finds": self.past_finds,
            "reason": self.reasons,
            "remark": self.remarks,
            **{words.column_for(name): _rounded(values) for name, values in self.by_kind.items()},
        }
        return {name: values[self.order].tolist() for name, values in table.items()}

    def issued(self) -> Issued:
        """What the campaign keeps of it, and what pages show."""
        return self._as_kept

    @cached_property
    def _as_kept(self) -> Issued:
        columns, count = self.columns(), len(self.targets)
        amounts = np.c_[self.effort, self.expected.round(6)][self.targets].tolist()
        return Issued(
            self.period,
            targets=dict(zip(columns["location"][:count], amounts, strict=True)),
            columns=columns,
            places=in_id_order(self.state.park.places(self.settings), self.locations),
            routes=[dict(vars(walk)) for walk in self.routes] if self._walker else None,
            about=summary(self),
        )


def _rounded(values: np.ndarray) -> np.ndarray:
    """To four decimals, or to three figures where that is finer."""
    return np.where(values < 0.01, values.round(7), values.round(4))

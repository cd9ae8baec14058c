"""Would forecasts have told us anything? Each period is forecast from those before it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit, xlogy

from ..errors import InputError, plural
from ..model.checks import numbers, whole
from ..model.problem import Problem
from ..policies.pooled import PooledUCB

WARM_UP = 3  # periods to learn from before the first forecast
LEAST_PERIODS, LEAST_FINDS = 3, 10
RIVALS = {
    "overall_rate": "one rate for everywhere",
    "hot_spots": "each place's own past rate",
    "recent_rates": "each place's recent rate",
}
FADING = 0.7  # For `recent_rates`, each period counts for so much beside the one after it.
SETTLING = 12  # passes, by which rates from detections have settled


@dataclass(frozen=True)
class Comparison:
    gain: float
    """The rival's mean error less ours: positive when ours is better."""
    standard_error: float
    """Of that gain, paired, with each period as one observation."""
    periods: int

    @property
    def verdict(self) -> str:
        if abs(self.gain) <= stdtrit(self.periods - 1, 0.975) * self.standard_error:
            return "not clearly different from"
        return "better than" if self.gain > 0 else "worse than"


@dataclass(frozen=True)
class Backtest:
    enough_history: bool
    periods: int
    """Those that were forecast."""
    visits: int
    finds: float
    summary: list[str]
    """The answer, in sentences."""
    expected: float | None = None
    metric: str | None = None
    errors: dict[str, float] = field(default_factory=dict)
    """The mean for a visit, by forecaster. Lower is better."""
    against: dict[str, Comparison] = field(default_factory=dict)
    top_fifth_rate: float | None = None
    """Finds for each unit of effort, in the fifth of visited locations that were ranked highest."""
    rest_rate: float | None = None
    intervals_held: int | None = None
    """The periods whose total of finds was within its 90% interval."""


Round = tuple[int, np.ndarray, np.ndarray]
"""Its number, and the effort and finds at each location."""


def backtest(
    problem: Problem,
    effort: np.ndarray,
    finds: np.ndarray,
    periods: int = 24,
    rounds: np.ndarray | None = None,
) -> Backtest:
    """Forecast each of the last so many rounds from those before it, and judge the forecasts.

    Args:
        problem: The locations, with any features and positions.
        effort: (rounds, locations), as really spent.
        finds: (rounds, locations). Those without effort are passed over.
        periods: How many of the latest rounds to forecast.
        rounds: The number of each row, if empty rounds have been left out.

    Example:
        >>> problem = rc.Problem([[1], [1]], budget=2, reward="count")
        >>> rc.backtest(problem, np.ones((9, 2)), np.tile([0, 5], (9, 1))).periods
        6
    """
    effort = numbers("effort", effort, (None, len(problem)))
    finds = numbers("finds", finds, effort.shape)
    rounds = np.arange(len(effort)) if rounds is None else rounds
    rounds = numbers("rounds", rounds, (len(effort),), True).astype(int)
    if (np.diff(rounds) <= 0).any():
        raise InputError("rounds must rise from row to row.", "rounds")
    active = np.flatnonzero(effort.any(axis=1))
    history = zip(rounds[active].tolist(), effort[active], finds[active], strict=True)
    return backtest_of(problem, history, len(active), periods)


def backtest_of(problem: Problem, history: Iterable[Round], count: int, periods: int) -> Backtest:
    """As `backtest`, for `count` rounds with effort that come one by one."""
    start = max(WARM_UP, count - whole("periods", periods, least=LEAST_PERIODS))
    model, rivals, counts = PooledUCB(problem, 0), _Rivals(problem), problem.reward == "count"
    trials: list[_Trial] = []
    previous = None
    for t, (when, effort, finds) in enumerate(history):
        finds = (finds if counts else finds > 0) * (effort > 0)
        model.wait(0 if previous is None else when - previous - 1)
        if t >= start:
            trials.append(_trial(model, rivals.rates(), effort, finds))
        model.observe(effort, finds)
        rivals.observe(effort, finds)
        previous = when

    found = float(sum(trial.top.finds + trial.rest.finds for trial in trials))
    if len(trials) >= LEAST_PERIODS and found >= LEAST_FINDS:
        return _judged(trials, found, "Poisson deviance" if counts else "Brier score")
    why = (
        f"The history is too short to judge forecasts. That takes {WARM_UP + LEAST_PERIODS} "
        f"periods with effort, and {LEAST_FINDS} finds after the first {WARM_UP}. There "
        f"{'is' if count == 1 else 'are'} {plural(count, 'period')}, "
        f"with {plural(found, 'such find')}."
    )
    if start > WARM_UP:
        why = f"The last {len(trials)} periods have too few finds to judge by: {found:.0f}."
    return Backtest(False, len(trials), sum(trial.visits for trial in trials), found, [why])


class _Rivals:
    """Finds for each unit of effort. Each location starts with one imagined find, at the rate of
    them all."""

    def __init__(self, problem: Problem) -> None:
        self._step, self._detection = problem.step, problem.reward == "detection"
        self._fading = np.array([[1.0], [1.0], [FADING]])
        self._spent, self._got = np.zeros((2, len(RIVALS), len(problem)))
        # For each detection: its location, its effort, and what it counts for with each rival.
        self._where, self._effort = np.empty(0, int), np.empty(0)
        self._weights = np.empty((len(RIVALS), 0))

    def observe(self, effort: np.ndarray, finds: np.ndarray) -> None:
        self._spent = self._fading * self._spent + effort
        self._got = self._fading * self._got + finds
        if self._detection:
            (where,) = finds.nonzero()
            self._where = np.r_[self._where, where]
            self._effort = np.r_[self._effort, effort[where]]
            self._weights = np.c_[self._fading * self._weights, np.ones((len(RIVALS), len(where)))]

    def rates(self) -> np.ndarray:
        """(rivals, locations)."""
        rates = self._shrunk(self._spent)
        for _ in range(SETTLING if self._detection else 0):
            rates = self._shrunk(self._spent - self._after_first_finds(rates))
        return rates

    def _shrunk(self, spent: np.ndarray) -> np.ndarray:
        overall = ((self._got.sum(axis=1) + 1) / (spent.sum(axis=1) + self._step))[:, None]
        rates = (self._got + 1) / (spent + 1 / overall)
        rates[0] = overall[0]
        return rates

    def _after_first_finds(self, rates: np.ndarray) -> np.ndarray:
        """The effort that visits are expected to have spent after their first find, at these rates.

        A detection says nothing of that part, so it must not count as a search in vain.
        """
        intensity = rates[:, self._where] * self._effort
        later = self._weights * self._effort * (-1 / np.expm1(-intensity) - 1 / intensity)
        return np.array([np.bincount(self._where, part, rates.shape[1]) for part in later])


class _Yield(NamedTuple):
    finds: float
    effort: float


class _Trial(NamedTuple):
    """One period's forecasts against its finds."""

    errors: np.ndarray
    """Summed over its visits: ours, and then each rival's."""
    visits: int
    expected: float
    held: bool
    top: _Yield
    """Of the fifth of its visits that were ranked highest."""
    rest: _Yield


def _trial(model: PooledUCB, rates: np.ndarray, spent: np.ndarray, got: np.ndarray) -> _Trial:
    (seen,), counts, rivals = spent.nonzero(), model.problem.reward == "count", rates * spent
    means = np.r_[model.predict(spent)[None], rivals if counts else -np.expm1(-rivals)]
    low, high = model.total_interval(spent)
    # Ranked at one common effort, so that the effort really spent gives nothing away.
    promise = model.predict(np.full(len(spent), np.median(spent[seen])))
    ranked = seen[np.argsort(-promise[seen], kind="stable")]
    top, rest = np.split(ranked, [math.ceil(len(seen) / 5)])
    return _Trial(
        errors=_errors(means[:, seen], got[seen], counts).sum(axis=1),
        visits=len(seen),
        expected=float(means[0].sum()),
        held=bool(low <= got.sum() <= high),
        top=_Yield(got[top].sum(), spent[top].sum()),
        rest=_Yield(got[rest].sum(), spent[rest].sum()),
    )


def _judged(trials: list[_Trial], found: float, metric: str) -> Backtest:
    errors = np.array([trial.errors for trial in trials])
    sizes = np.array([trial.visits for trial in trials])
    mean_errors = (errors.sum(axis=0) / sizes.sum()).tolist()
    result = Backtest(
        enough_history=True,
        periods=len(trials),
        visits=int(sizes.sum()),
        finds=found,
        summary=[],
        expected=sum(trial.expected for trial in trials),
        metric=metric,
        errors=dict(zip(("pooled", *RIVALS), mean_errors, strict=True)),
        against={
            name: _compared(errors[:, k] - errors[:, 0], sizes) for k, name in enumerate(RIVALS, 1)
        },
        top_fifth_rate=_rate([trial.top for trial in trials]),
        rest_rate=_rate([trial.rest for trial in trials]),
        intervals_held=sum(trial.held for trial in trials),
    )
    return replace(result, summary=_sentences(result))


def _compared(gains: np.ndarray, sizes: np.ndarray) -> Comparison:
    """Both are for each period. Periods, and not visits, are taken as independent."""
    gain, count = gains.sum() / sizes.sum(), len(gains)
    error = np.sqrt(((gains - gain * sizes) ** 2).sum() * count / (count - 1)) / sizes.sum()
    return Comparison(float(gain), float(error), count)


def _rate(yields: list[_Yield]) -> float | None:
    effort = sum(part.effort for part in yields)
    return float(sum(part.finds for part in yields) / effort) if effort else None


def _sentences(result: Backtest) -> list[str]:
    *verdicts, last = (f"{c.verdict} {RIVALS[name]}" for name, c in result.against.items())
    sentences = [
        f"Over {plural(result.periods, 'period')} and {plural(result.visits, 'visit')}, forecasts "
        f"made beforehand expected {result.expected:,.0f} finds, and {result.finds:,.0f} "
        "were made.",
        f"They were {', '.join(verdicts)}, and {last}.",
        f"A period's total was within its 90% interval {result.intervals_held} times in "
        f"{result.periods}.",
    ]
    if result.rest_rate is not None:
        sentences.append(
            f"The fifth of visited locations that they ranked highest gave "
            f"{result.top_fifth_rate:.3g} finds for each unit of effort; the rest gave "
            f"{result.rest_rate:.3g}."
        )
    return [*sentences, "This says nothing about places that nobody visited."]


def _errors(mean: np.ndarray, found: np.ndarray, counts: bool) -> np.ndarray:
    if not counts:
        return (mean - found) ** 2
    return 2 * (xlogy(found, found / np.maximum(mean, 1e-12)) - found + mean)

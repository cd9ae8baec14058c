"""Would forecasts have told us anything? Each period is forecast from those before it."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from ..errors import plural
from ..model.checks import whole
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


@dataclass(frozen=True)
class Comparison:
    gain: float
    """The rival's mean error less ours: positive when ours is better."""
    standard_error: float
    """Of that gain, paired, with each period as one observation."""

    @property
    def verdict(self) -> str:
        if abs(self.gain) <= 2 * self.standard_error:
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


def backtest(
    problem: Problem,
    effort: np.ndarray,
    finds: np.ndarray,
    periods: int = 24,
    rounds: np.ndarray | None = None,
) -> Backtest:
    """Score forecasts of the last `periods` rows of effort and finds, (rounds, locations) each.

    `rounds` numbers the rows, if empty rounds have been left out.
    """
    active = effort.any(axis=1)
    rounds = (np.arange(len(effort)) if rounds is None else rounds)[active]
    effort, counts = effort[active], problem.reward == "count"
    finds = (finds[active] if counts else finds[active] > 0) * (effort > 0)
    start = max(WARM_UP, len(effort) - whole("periods", periods, least=LEAST_PERIODS))
    scored, found = max(0, len(effort) - start), float(finds[start:].sum())
    visits = int(np.count_nonzero(effort[start:]))
    if found < LEAST_FINDS and start > WARM_UP:
        why = f"The last {scored} periods have only {plural(found, 'find')}. Judge more of them."
        return Backtest(False, scored, visits, found, [why])
    if scored < LEAST_PERIODS or found < LEAST_FINDS:
        why = (
            f"The history is too short to judge forecasts. That takes {WARM_UP + LEAST_PERIODS} "
            f"periods with effort, and {LEAST_FINDS} finds after the first {WARM_UP}. There "
            f"{'is' if len(effort) == 1 else 'are'} {plural(len(effort), 'period')}, "
            f"with {plural(found, 'such find')}."
        )
        return Backtest(False, scored, visits, found, [why])

    model, trials = PooledUCB(problem, 0), []
    for t, gap in enumerate(np.diff(rounds, prepend=rounds[0] - 1).tolist()):
        model.wait(gap - 1)
        if t >= start:
            trials.append(_trial(model, effort[: t + 1], finds[: t + 1]))
        model.observe(effort[t], finds[t])
    return _judged(trials, found, "Poisson deviance" if counts else "Brier score")


class _Trial(NamedTuple):
    """One period's forecasts against its finds."""

    errors: np.ndarray
    """Summed over its visits: ours, and then each rival's."""
    visits: int
    expected: float
    held: bool
    split: np.ndarray
    """(the top fifth, the rest) × (finds, effort)."""


def _trial(model: PooledUCB, effort: np.ndarray, finds: np.ndarray) -> _Trial:
    """Of the last row, from those before it."""
    spent, got, counts = effort[-1], finds[-1], model.problem.reward == "count"
    (seen,) = spent.nonzero()
    rivals = _rival_rates(effort[:-1], finds[:-1], model.problem.step) * spent
    means = np.r_[model.predict(spent)[None], rivals if counts else -np.expm1(-rivals)]
    low, high = model.total_interval(spent)
    # Ranked at one common effort, so that the effort really spent gives nothing away.
    promise = model.predict(np.full(len(spent), np.median(spent[seen])))
    ranked = seen[np.argsort(-promise[seen], kind="stable")]
    parts = np.split(ranked, [-(-len(seen) // 5)])
    return _Trial(
        _errors(means[:, seen], got[seen], counts).sum(axis=1),
        len(seen),
        float(means[0].sum()),
        bool(low <= got.sum() <= high),
        np.array([(got[part].sum(), spent[part].sum()) for part in parts]),
    )


def _rival_rates(effort: np.ndarray, finds: np.ndarray, step: float) -> np.ndarray:
    """(rivals, locations). Each location starts with one imagined find, at the rate of them all."""

    def shrunk(weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        spent, got = weight @ effort, weight @ finds
        overall = (got.sum() + 1) / (spent.sum() + step)
        return np.full(len(spent), overall), (got + 1) / (spent + 1 / overall)

    recent = shrunk(FADING ** np.arange(len(effort))[::-1])[1]
    return np.array([*shrunk(np.ones(len(effort))), recent])


def _judged(trials: list[_Trial], found: float, metric: str) -> Backtest:
    errors, sizes, expected, held, split = map(np.array, zip(*trials, strict=True))
    scored, visits, against = len(trials), int(sizes.sum()), {}
    for k, name in enumerate(RIVALS, 1):
        gains = errors[:, k] - errors[:, 0]
        gain = gains.sum() / visits
        error = np.sqrt(((gains - gain * sizes) ** 2).sum() * scored / (scored - 1)) / visits
        against[name] = Comparison(float(gain), float(error))
    *verdicts, last = (f"{c.verdict} {RIVALS[name]}" for name, c in against.items())
    summary = [
        f"Over {plural(scored, 'period')} and {plural(visits, 'visit')}, forecasts made beforehand "
        f"expected {expected.sum():,.0f} finds, and {found:,.0f} were made.",
        f"They were {', '.join(verdicts)}, and {last}.",
        f"A period's total was within its 90% interval {held.sum()} times in {scored}.",
    ]
    top, rest = (float(got / spent) if spent else None for got, spent in split.sum(axis=0))
    if rest is not None:
        summary.append(
            f"The fifth of visited locations that they ranked highest gave {top:.3g} finds for "
            f"each unit of effort; the rest gave {rest:.3g}."
        )
    summary.append("This says nothing about places that nobody visited.")
    by_name = dict(zip(("pooled", *RIVALS), (errors.sum(axis=0) / visits).tolist(), strict=True))
    return Backtest(
        True, scored, visits, found, summary, float(expected.sum()), metric, by_name, against,
        top, rest, int(held.sum()),
    )  # fmt: skip


def _errors(mean: np.ndarray, found: np.ndarray, counts: bool) -> np.ndarray:
    if not counts:
        return (mean - found) ** 2
    return 2 * (xlogy(found, found / np.maximum(mean, 1e-12)) - found + mean)

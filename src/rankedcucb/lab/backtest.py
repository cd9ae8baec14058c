"""Would forecasts have told us anything? Each period is forecast from those before it."""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import xlogy

from ..errors import plural
from ..model.checks import whole
from ..model.problem import Problem
from ..policies.baselines import HotSpots
from ..policies.pooled.policy import PooledUCB

WARM_UP = 3  # periods to learn from before the first forecast
LEAST_PERIODS, LEAST_FINDS = 3, 10
RIVALS = {"overall_rate": "one rate for everywhere", "hot_spots": "the hot-spot rule"}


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


def backtest(
    problem: Problem, effort: np.ndarray, finds: np.ndarray, periods: int = 24
) -> Backtest:
    """Score forecasts of the last `periods` rows of effort and finds, (rounds, locations) each."""
    active = effort.any(axis=1)
    effort, counts = effort[active], problem.reward == "count"
    finds = (finds[active] if counts else finds[active] > 0) * (effort > 0)
    start = max(WARM_UP, len(effort) - whole("periods", periods, least=LEAST_PERIODS))
    scored, found = max(0, len(effort) - start), float(finds[start:].sum())
    visits = int(np.count_nonzero(effort[start:]))
    if scored < LEAST_PERIODS or found < LEAST_FINDS:
        why = (
            f"The history is too short to judge forecasts. That takes {WARM_UP + LEAST_PERIODS} "
            f"periods with effort, and {LEAST_FINDS} finds after the first {WARM_UP}. There "
            f"{'is' if len(effort) == 1 else 'are'} {plural(len(effort), 'period')}, "
            f"with {plural(found, 'such find')}."
        )
        return Backtest(False, scored, visits, found, [why])

    model, hot = PooledUCB(problem, 0), HotSpots(problem, 0)
    errors, sizes, expected = [], [], 0.0
    split = np.zeros((2, 2))  # (top fifth, rest) × (finds, effort)
    for t, (spent, got) in enumerate(zip(effort, finds, strict=True)):
        if t >= start:
            (seen,) = spent.nonzero()
            overall = (finds[:t].sum() + 1) / (effort[:t].sum() + problem.step)
            rivals = np.array([overall * spent, hot.rates() * spent])
            means = np.r_[model.predict(spent)[None], rivals if counts else -np.expm1(-rivals)]
            errors.append(_errors(means[:, seen], got[seen], counts).sum(axis=1))
            sizes.append(len(seen))
            expected += means[0].sum()
            # Ranked at one common effort, so that the effort really spent gives nothing away.
            promise = model.predict(np.full(len(spent), np.median(spent[seen])))
            ranked = seen[np.argsort(-promise[seen], kind="stable")]
            for row, part in zip(split, np.split(ranked, [-(-len(seen) // 5)]), strict=True):
                row += got[part].sum(), spent[part].sum()
        model.observe(spent, got)
        hot.observe(spent, got)

    totals, size = np.array(errors), np.array(sizes)
    against = {}
    for k, name in enumerate(RIVALS, 1):
        gains = totals[:, k] - totals[:, 0]
        gain = gains.sum() / visits
        error = np.sqrt(((gains - gain * size) ** 2).sum() * scored / (scored - 1)) / visits
        against[name] = Comparison(float(gain), float(error))
    top, rest = (float(got / spent) if spent else None for got, spent in split)
    summary = [
        f"Over {plural(scored, 'period')} and {plural(visits, 'visit')}, forecasts made beforehand "
        f"expected {expected:,.0f} finds, and {found:,.0f} were made.",
        f"They were {' and '.join(f'{c.verdict} {RIVALS[name]}' for name, c in against.items())}.",
        *[
            f"The fifth of visited locations that they ranked highest gave {top:.3g} finds for "
            f"each unit of effort; the rest gave {rest or 0:.3g}."
        ]
        * (rest is not None),
        "This says nothing about places that nobody visited.",
    ]
    return Backtest(
        True, scored, visits, found, summary, float(expected),
        "Poisson deviance" if counts else "Brier score",
        dict(zip(("pooled", *RIVALS), (totals.sum(axis=0) / visits).tolist(), strict=True)),
        against, top, rest,
    )  # fmt: skip


def _errors(mean: np.ndarray, found: np.ndarray, counts: bool) -> np.ndarray:
    if not counts:
        return (mean - found) ** 2
    return 2 * (xlogy(found, found / np.maximum(mean, 1e-12)) - found + mean)

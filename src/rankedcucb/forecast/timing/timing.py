"""Fitting the parts of time in turn, each with the others held."""

from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from ..basis import Basis
from ..likelihood import Counts, Likelihood
from ..records import Records
from .drift import Drift, fit_drift
from .level import Level, fit_level
from .quick import QuickFit
from .recovery import Recovery, fit_recovery, rise
from .seasons import Seasons, fit_seasons

PASSES = 3
PLAIN_TO_SEE = 0.7  # the belief in a recovery, from which it is fitted before the level
HEADROOM = 2.0  # times the largest usual visit
WILD = 10.0  # times both the most that is planned and a long visit
LEAST_ROUNDS, LEAST_FINDS = 2, 30  # with effort, below which time is not looked into


@dataclass(frozen=True, eq=False)
class Timing:
    """Each part is None if the records do not show it."""

    recovery: Recovery | None = None
    level: Level | None = None
    seasons: Seasons | None = None
    drift: Drift | None = None

    @property
    def is_steady(self) -> bool:
        return not (self.recovery or self.level or self.seasons or self.drift)

    def exposure(self, records: Records) -> np.ndarray:
        """The factor on each visit's intensity, apart from its location's own drift."""
        factors = np.ones(len(records))
        if self.recovery:
            factors *= self.recovery.stocks(records)[0]
        if self.level:
            factors *= self.level.factors[records.when]
        if self.seasons:
            factors *= self.seasons.factors(records.when, records.where)
        return factors

    def coming(self, records: Records) -> np.ndarray:
        """The same, for each location in the round to come."""
        factors = np.ones(records.locations)
        if self.recovery:
            factors *= self.recovery.stocks(records)[1]
        if self.level:
            factors *= self.level.factors[-1]
        if self.seasons:
            factors *= self.seasons.factors(records.rounds, slice(None))
        return factors


def fit_timing(
    records: Records, basis: Basis, likelihood: Likelihood, per_year: float | None
) -> Timing:
    # A slip, such as metres for kilometres, would pass for a recovery or for a bad month.
    if records.effort.max(initial=0) > WILD:
        records = records.select(records.effort <= WILD * max(np.quantile(records.effort, 0.9), 1))
    rounds = np.count_nonzero(np.diff(records.when)) + 1
    if records.finds.sum() < LEAST_FINDS or rounds < LEAST_ROUNDS:
        return Timing()
    # A maximum far above any real visit must not decide which recoveries are looked for.
    scale = min(1.0, HEADROOM * float(np.quantile(records.effort, 0.99)))
    timing = _fitted(replace(records, effort=records.effort / scale), basis, likelihood, per_year)
    if timing.recovery is None:
        return timing
    return replace(timing, recovery=replace(timing.recovery, sweep=timing.recovery.sweep / scale))


def _fitted(
    records: Records, basis: Basis, likelihood: Likelihood, per_year: float | None
) -> Timing:
    quick, shape = QuickFit(records, basis, likelihood), records.effort
    timing = _start(records, copy(quick), per_year)
    if timing.level:
        quick.refit(shape * timing.exposure(records))
    for _ in range(PASSES):
        quick.learn_dispersion(shape * timing.exposure(records))
        others = quick.at_risk * replace(timing, recovery=None).exposure(records)
        recovery, bend = fit_recovery(
            records, others, quick.rates, quick.dispersion, timing.recovery, per_year
        )
        timing, shape = replace(timing, recovery=recovery), rise(records.effort, bend)
        quick.refit(shape * timing.exposure(records))

        steady = quick.expected / Timing(level=timing.level).exposure(records)
        timing = replace(timing, level=fit_level(records, steady, quick.dispersion, per_year))
        if per_year:
            quick.refit(shape * timing.exposure(records))
            seasons = fit_seasons(
                records, quick.expected, quick.rates, quick.dispersion, timing.seasons, per_year
            )
            timing = replace(timing, seasons=seasons)
        if timing.is_steady:
            break
    if not isinstance(likelihood, Counts):
        return timing
    exposure = shape * timing.exposure(records)
    quick.refit(exposure)
    expected = quick.rates.prior[records.where] * exposure
    doubt = np.full(records.locations, np.log1p(1 / quick.rates.size))
    lasting = timing.recovery.rounds if timing.recovery else None
    return replace(timing, drift=fit_drift(records, expected, doubt, lasting))


def _start(records: Records, quick: QuickFit, per_year: float | None) -> Timing:
    """Whichever is fitted first takes a fall of the whole park for its own. Recovery may go first
    only if it shows with the level allowed for, as a difference between places."""
    quick.learn_dispersion(records.effort)
    timing = Timing(level=fit_level(records, quick.expected, quick.dispersion, per_year))
    if timing.level is None:
        return timing
    quick.refit(records.effort * timing.exposure(records))
    others = quick.at_risk * timing.exposure(records)
    recovery, _ = fit_recovery(records, others, quick.rates, quick.dispersion, None, per_year)
    return Timing() if recovery and recovery.belief > PLAIN_TO_SEE else timing

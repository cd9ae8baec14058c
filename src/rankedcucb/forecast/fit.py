"""From records to a forecast."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from threadpoolctl import ThreadpoolController

from .basis import Basis
from .clumping import Hauls
from .curves import curves, with_roughness
from .forecast import Forecast, Learned, between
from .kinds import kind_shares
from .likelihood import Counts, Likelihood
from .prior import Prior, fit_prior
from .records import Records
from .tally import Tally, era_starts, rungs_for
from .timing.timing import Timing, fit_timing

GROWTH = 1.04  # of the visits, before what all locations share is fitted again
VALID = 0.4  # the chance that an era is still valid, from which it informs other locations
MUCH_CHANGED = 0.9  # of the visits. With fewer still valid, the shared parts are fitted to those.
LEAST_TIMED = 1e-4  # the least factor that time may put on a location
# Luck in what was set lasts as long as the finds do, so one place's visits tell less than they seem
# to. They are discounted by this much of the share that lasts a round. It was chosen in simulation.
LASTING_LUCK = 0.4
SURE = 0.99  # The forecast uses a recovery that is likelier than not, but claims it only from this.
LIBRARIES = ThreadpoolController()


@dataclass(frozen=True, eq=False)
class _Shared:
    """What the first `visits` say of all locations together."""

    visits: int
    rounds: int
    timing: Timing
    prior: Prior
    ages: np.ndarray | None
    """As `Prior.ages` gives them for just those records, if that is known."""


class Forecaster:
    """`forecast` is a pure function of the records, which may only grow from call to call.

    Where rounds have no length there may be thousands, so what locations share is fitted only at
    milestones that the records themselves set, and is remembered from one call to the next. That
    will not do once a milestone shows that the park's level moves.
    """

    def __init__(
        self, basis: Basis, levels: int, likelihood: Likelihood, per_year: float | None
    ) -> None:
        self._basis, self._levels, self._likelihood = basis, levels, likelihood
        self._per_year = per_year
        self._shared: _Shared | None = None

    def forecast(self, records: Records) -> Forecast:
        # numpy's and scipy's threads fight over matrices this small, and their number would show
        # in the last digits.
        with LIBRARIES.limit(limits=1):
            observed = self._likelihood.observed(records)
            shared = None if self._per_year or not len(records) else self._at_milestone(records)
            if shared is None or (shared.timing.level and not _same(shared, records)):
                shared = self._fit(observed)
            return _applied(shared, observed)

    def kind_shares(self, records: Records, finds: np.ndarray) -> np.ndarray:
        with LIBRARIES.limit(limits=1):
            return kind_shares(records, finds, self._basis, self._per_year)

    def _at_milestone(self, records: Records) -> _Shared:
        rounds = _last_milestone(records)
        earlier = records.before(rounds)
        if self._shared is None or self._shared.visits != len(earlier):
            self._shared = self._fit(self._likelihood.observed(earlier))
        return self._shared

    def _fit(self, records: Records) -> _Shared:
        timing = fit_timing(records, self._basis, self._likelihood, self._per_year)
        rungs, exposure = rungs_for(records.effort, self._levels), timing.exposure(records)
        exposure /= _usual(exposure, records)
        # In the largest parks there is no room to hold the tally by era while the prior is fitted.
        by_era = partial(self._likelihood.tally, records, rungs, exposure)
        current, found = by_era().total(), records.finds > 0
        hauls = Hauls(records.where[found], records.finds[found], exposure[found])
        prior = fit_prior(self._basis, current, rungs, self._likelihood, hauls)
        tally = by_era()
        ages, gain = _ages(prior, tally, records)
        if timing.drift and gain > timing.drift.gain:  # Places jump, and do not drift.
            timing = replace(timing, drift=None)
        valid = ages.cumsum(axis=0)[:-1] > VALID
        visits = tally.visits.sum(axis=2)
        if timing.drift or visits[valid].sum() >= MUCH_CHANGED * visits.sum():
            return _Shared(
                len(records), records.rounds, timing, with_roughness(prior, current), ages
            )
        current = (tally * valid[:, :, None]).total()
        prior = fit_prior(self._basis, current, rungs, prior.family.likelihood, None)
        return _Shared(len(records), records.rounds, timing, with_roughness(prior, current), None)


def _applied(shared: _Shared, records: Records) -> Forecast:
    """Each location's own record, on top of what they all share."""
    timing, prior, n = shared.timing, shared.prior, records.locations
    likelihood, rungs = prior.family.likelihood, prior.family.rungs
    exposure = timing.exposure(records)
    usual = _usual(exposure, records)
    tally = likelihood.tally(records, rungs, exposure / usual)
    if timing.recovery:
        tally = tally * np.float32(1 - LASTING_LUCK * np.exp(-1 / timing.recovery.rounds))
    ages = shared.ages
    if timing.drift:  # Then no rate is ever drawn afresh.
        ages = np.eye(len(tally.visits) + 1, 1).repeat(n, axis=1)
    elif ages is None or timing.recovery or not _same(shared, records):
        ages = _ages(prior, tally, records)[0]
    means, deviations = curves(prior, tally, ages)
    tally = tally.total()  # That by era takes room.

    factor = np.maximum(timing.coming(records) / usual, LEAST_TIMED)
    clumping, drift, doubt = likelihood.clumping / factor, np.ones(n), np.zeros(n)
    if timing.drift:
        expected = between(rungs, means, records.effort, records.where) * exposure / usual
        _, drift, doubt = timing.drift.follow(records, expected, np.zeros(n))
        clumping = np.full(n, timing.drift.shock)
    if timing.seasons:
        doubt = doubt + timing.seasons.doubt
    if not timing.is_steady:
        deviations = np.sqrt(deviations**2 + np.expm1(doubt)[:, None] * means**2)
        means, deviations = likelihood.scaled(means, deviations, (factor * drift)[:, None])
    # How far each location still leans on the others, once its own record has had its say.
    leaning = 1 / (1 + prior.variance * likelihood.information(tally).sum(axis=1))
    return Forecast(
        rungs,
        means,
        deviations,
        patterns=prior.patterns * leaning[:, None],
        clumping=clumping if isinstance(likelihood, Counts) else np.empty(0),
        park_doubt=timing.level.doubt if timing.level else 0.0,
        learned=_learned(timing, records, drift),
    )


def _learned(timing: Timing, records: Records, drift: np.ndarray) -> Learned:
    recovery, level, seasons, none = timing.recovery, timing.level, timing.seasons, np.empty(0)
    if recovery and (recovery.belief < SURE or recovery.rounds > np.ptp(records.when)):
        recovery = None
    return Learned(
        half_recovery=np.log(2) * recovery.rounds if recovery else 0.0,
        stock=recovery.stocks(records)[1] if recovery else none,
        season=level.season if level else none,
        in_season=seasons.factors(records.rounds, slice(None)) if seasons else none,
        park_drift=level.drift if level else 1.0,
        drift=drift if timing.drift else none,
    )


def _same(shared: _Shared, records: Records) -> bool:
    return (shared.visits, shared.rounds) == (len(records), records.rounds)


def _last_milestone(records: Records) -> int:
    """The rounds after which the visits last reached a further power of `GROWTH`."""
    reached = GROWTH ** np.floor(np.log(len(records)) / np.log(GROWTH))
    return int(records.when[min(int(np.ceil(reached)), len(records)) - 1]) + 1


def _usual(exposure: np.ndarray, records: Records) -> float:
    """The exposure at which the rates are stated: that of the usual visit."""
    return float(np.average(exposure, weights=records.effort)) if len(records) else 1.0


def _ages(prior: Prior, tally: Tally, records: Records) -> tuple[np.ndarray, float]:
    end = records.when[-1] + 1 if len(records) else 0
    lengths = np.r_[np.diff(era_starts(records), append=end), records.rounds - end + 1]
    return prior.ages(tally, lengths)

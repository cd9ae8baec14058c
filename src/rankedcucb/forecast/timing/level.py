"""The whole park's level from round to round: a Gaussian process on its logarithm.

It is a sum of parts, whose variances are learned: shocks of one round, drift at several speeds, and
a yearly pattern that need not be a wave. The latest round may also be a freak, such as one whose
finds are not all in yet; what comes after it is then forecast much as if it had been ordinary.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..records import Records

MAX_BINS = 200  # Longer records are taken several rounds at a time.
DRIFTS = (2.0, 8.0, 32.0)  # bins in which a drift fades by a factor e
YEARLY_WIDTHS = (1.5, 0.45)  # of the periodic kernels: nearly a wave, and a pattern with corners
YEARLY_MEMORY = 12.0  # years over which the pattern with corners changes
LEAST_YEARS = 1.25  # of records, before a season is told from a drift
START = 0.02  # the variance of each part, at first
CONSTANT = 1.0  # the variance of the mean, which is really the rates' business
MODEST_DOUBT = 0.6  # a variance of the coming level that is believed whatever the past was like
STEPS = 16
LEAST_GAIN = 3.0  # in log evidence, for a level that moves; and again, for a yearly pattern
LEAST_GAIN_UNDATED = 8.0  # where rounds have no length, and so may be no time at all
TELLING = 2.0  # standard scores of excess scatter, without which nothing is even fitted
LEAST_FOR_FREAK = 6  # bins, with fewer of which nothing is known to be ordinary
LASTS = 0.1  # the chance that a freak round is the start of something
BANDS = 10  # of effort
IMAGINED = 5.0  # finds that are just as expected, in each band at each location
DRIFTING = slice(1, 1 + len(DRIFTS))  # These three are positions among the parts.
SEASONS = slice(DRIFTING.stop, DRIFTING.stop + len(YEARLY_WIDTHS))
FREAK = -1


@dataclass(frozen=True, eq=False)
class Level:
    factors: np.ndarray
    """For each round, with the one to come as the last."""
    doubt: float
    """The variance of that last one's logarithm."""
    drift: float
    """The last recorded round's factor against the usual, without its season and its shock."""
    season: np.ndarray
    """Factors for the year of rounds from that one on. Empty, if there is no pattern."""


def fit_level(
    records: Records, expected: np.ndarray, dispersion: float, per_year: float | None
) -> Level | None:
    """`expected` is each visit's finds at a steady level."""
    end, least_gain = records.when[-1], LEAST_GAIN if per_year else LEAST_GAIN_UNDATED
    if not per_year:
        expected = expected * _own_misfit(records, expected, dispersion)
    width = (end - records.when[0]) // MAX_BINS + 1
    # A haul at a place first seen in the latest round is that place's, until a later one says more.
    is_new = np.bincount(records.where)[records.where] == 1
    counted = ~(is_new & (records.when == end))
    found, due = (
        np.bincount((end - records.when) // width, counted * amounts) / dispersion
        for amounts in (records.finds, expected)
    )
    if len(bins := np.flatnonzero(due)) < 2 or not found.any():
        return None
    found, due = found[bins], due[bins] * found.sum() / due.sum()
    times = end - bins * width - (width - 1) / 2
    if per_year and not (per_year >= 3 * width and np.ptp(times) >= LEAST_YEARS * per_year):
        per_year = None
    parts = _Parts(times, width, per_year, odd_end=False)
    if not _scatters(parts.at(times), found, due):
        return None
    parts, fit = _likeliest(parts, found, due)
    if fit.evidence < _Fit.of(parts.at(times)[:0], found, due).evidence + least_gain:
        return None

    now, per_year = records.rounds, parts.per_year
    kernels = parts.at(np.arange(now + int(np.ceil(per_year or 1))))
    means = fit.variances[:, None] * (kernels @ fit.weights)
    mean = means.sum(axis=0) + CONSTANT * fit.weights.sum()
    reach = fit.variances @ kernels[:, now] + CONSTANT
    ordinary = fit.variances[:FREAK] if parts.odd_end else fit.variances
    doubt = max(ordinary.sum() + CONSTANT - reach @ fit.precision @ reach, 0)
    past, factors = slice(records.when[0], end + 1), np.exp(mean[: now + 1])
    # Rounds with no finds have levels of any depth. That must not raise hopes, or doubt, unbounded.
    usual, spread = factors[past].mean(), np.log1p(factors[past].var() / factors[past].mean() ** 2)
    ceiling = max(usual, factors[now] * np.exp(MODEST_DOUBT / 2))
    factors[now] = min(factors[now] * np.exp(doubt / 2), ceiling)
    if parts.odd_end:  # It may yet prove to be the first round at a new level.
        doubt += LASTS * fit.variances[FREAK]
    yearly, drift = means[SEASONS].sum(axis=0), np.exp(means[DRIFTING, past].sum(axis=0))
    return Level(
        factors,
        doubt=min(doubt, max(spread, MODEST_DOUBT)),
        drift=float(drift[-1] / drift.mean()),
        season=np.exp(yearly[now:] if per_year else []),
    )


def _own_misfit(records: Records, expected: np.ndarray, dispersion: float) -> np.ndarray:
    """How far `expected` is out, over all visits to the same location with about the same effort.

    In a long run, plans settle on the levels that beat their curve. That must not pass for a rise.
    """
    band = np.rint(BANDS * np.minimum(records.effort, 1)).astype(int)
    alike, imagined = records.where * (BANDS + 1) + band, IMAGINED * dispersion
    found, due = (np.bincount(alike, amounts) + imagined for amounts in (records.finds, expected))
    return (found / due)[alike]


@dataclass(frozen=True, eq=False)
class _Parts:
    """Which parts the level has."""

    times: np.ndarray
    """Of the bins, from the latest back."""
    width: int
    per_year: float | None
    odd_end: bool

    def at(self, rounds: np.ndarray) -> np.ndarray:
        """(parts, rounds, bins): each part's correlation between the two."""
        lags, width = np.abs(rounds[:, None] - self.times), self.width
        shock = 1.0 * (lags < width / 2)
        kernels = [shock, *(np.exp(-lags / (width * bins)) for bins in DRIFTS)]
        if self.per_year:
            apart = np.sin(np.pi * lags / self.per_year) ** 2
            kernels += [np.exp(-2 * apart / size**2) for size in YEARLY_WIDTHS]
            kernels[-1] *= np.exp(-lags / (YEARLY_MEMORY * self.per_year))
        if self.odd_end:
            kernels.append(shock * (self.times == self.times[0]))
        return np.array(kernels)


def _likeliest(parts: _Parts, found: np.ndarray, due: np.ndarray) -> tuple[_Parts, _Fit]:
    """A yearly pattern and a freak round are each kept only if they explain enough."""

    def fitted(parts: _Parts) -> _Fit:
        return _Fit.of(parts.at(parts.times), found, due)

    fit = fitted(parts)
    surprise = abs(fit.weights[0]) / np.sqrt(fit.precision[0, 0])
    if surprise > TELLING and len(found) >= LEAST_FOR_FREAK:
        odd = replace(parts, odd_end=True)
        if (other := fitted(odd)).evidence > fit.evidence + LEAST_GAIN:
            parts, fit = odd, other
    if parts.per_year:
        plain = replace(parts, per_year=None)
        if (other := fitted(plain)).evidence + LEAST_GAIN > fit.evidence:
            parts, fit = plain, other
    return parts, fit


def _scatters(kernels: np.ndarray, found: np.ndarray, due: np.ndarray) -> bool:
    """A score test, for each part alone."""
    surprise, noise = found - due, np.diag(due) - np.outer(due, due) / due.sum()
    spread = kernels @ noise
    excess = kernels @ surprise @ surprise - np.einsum("kii->k", spread)
    return bool(
        (excess > TELLING * np.sqrt(2 * np.einsum("kij,kji->k", spread, spread)) + 1e-6).any()
    )


@dataclass(frozen=True, eq=False)
class _Fit:
    variances: np.ndarray
    weights: np.ndarray
    precision: np.ndarray
    """Of the bins' noisy log levels. `weights` are it, times them."""
    evidence: float

    @classmethod
    def of(cls, kernels: np.ndarray, found: np.ndarray, due: np.ndarray) -> _Fit:
        """Laplace's method, with a step for the variances beside each step for the levels."""
        variances, level = np.full(len(kernels), START), np.log((found + 1) / (due + 1))
        for step in range(STEPS if len(kernels) else STEPS // 2):
            fitted = due * np.exp(level)
            prior = np.tensordot(variances, kernels, 1) + CONSTANT
            precision = np.linalg.inv(prior + np.diag(1 / fitted))
            weights = precision @ (level + found / fitted - 1)
            level = level + (prior @ weights - level).clip(-2, 2)
            if step < STEPS - 2:
                seen, due_to_chance = kernels @ weights @ weights, np.tensordot(kernels, precision)
                variances = variances * (seen / np.maximum(due_to_chance, 1e-12)).clip(0.2, 5)
        misfit = (due * np.exp(level) - found * level).sum() + weights @ level / 2
        volume = np.log(fitted).sum() - np.linalg.slogdet(precision)[1]
        return cls(variances, weights, precision, -misfit - volume / 2)

"""Places that boom and crash apart.

Each location's log rate has a slow and a fast part that wander about 0, and a Kalman filter follows
them. It needs counts: with detections alone, `changes` looks for places that have moved.
"""

import math
from dataclasses import astuple, dataclass, replace

import numpy as np

from ...compiled import compiled
from ..records import Records

CHOICES = {
    "slow": (0.0, 0.03, 0.1, 0.25, 0.6, 1.5),
    "slow_rounds": (12.0, 24.0, 60.0),
    "fast": (0.0, 0.03, 0.1, 0.25, 0.6),
    "fast_rounds": (1.5, 3.0, 6.0),
    "shock": (0.0, 0.03, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0),
}
LEAST_GAIN = 20.0  # in log evidence
LEAST_FINDS = 100
SAMPLE = 8_000  # visits, at the places with the most finds, from which the variances are learned


@dataclass(frozen=True)
class Drift:
    """Variances of log rates, and the rounds in which each part fades by a factor e."""

    shock: float = 0.0
    slow: float = 0.0
    slow_rounds: float = 24.0
    fast: float = 0.0
    fast_rounds: float = 3.0
    gain: float = 0.0
    """In log evidence, over steady rates."""

    def follow(
        self, records: Records, expected: np.ndarray, doubt: np.ndarray
    ) -> tuple[float, np.ndarray, np.ndarray]:
        """The log evidence; and each location's factor for the round to come, with the variance of
        its logarithm. `expected` is each visit's steady finds, known to within a log variance of
        `doubt` for each location."""
        order = np.argsort(records.where, kind="stable")
        edges = np.searchsorted(records.where[order], np.arange(records.locations + 1))
        visits = records.when[order], records.finds[order], expected[order]
        return _filter(edges, *visits, doubt, records.rounds, *astuple(self)[:-1])


def fit_drift(
    records: Records, expected: np.ndarray, doubt: np.ndarray, lasting: float | None
) -> Drift | None:
    """The variances that best forecast each visit from those before it, tried one at a time.

    Where finds last for `lasting` rounds, luck in what is set lasts as long. That is no drift.
    """
    if records.finds.sum() < LEAST_FINDS:
        return None
    richest = np.argsort(-records.by_location(expected), kind="stable")
    visits = np.bincount(records.where, minlength=records.locations)[richest]
    sampled = np.isin(records.where, richest[visits.cumsum() - visits < SAMPLE])
    order = np.flatnonzero(sampled)[np.argsort(records.where[sampled], kind="stable")]
    sample, expected = records.select(order), expected[order]
    tried: dict[Drift, float] = {}

    def best(drift: Drift, name: str) -> Drift:
        for other in (replace(drift, **{name: value}) for value in CHOICES[name]):
            if other not in tried:
                tried[other] = other.follow(sample, expected, doubt)[0]
        return max(tried, key=tried.__getitem__)

    steady = drift = best(Drift(), "shock")
    if lasting:
        for name in ("fast", "shock", "fast"):
            steady = drift = best(replace(steady, fast_rounds=lasting), name)
    for _ in range(2):
        for name in CHOICES:
            drift = best(drift, name)
        if tried[drift] < tried[steady] + LEAST_GAIN:
            return None
    return replace(
        drift, gain=(tried[drift] - tried[steady]) * records.finds.sum() / sample.finds.sum()
    )


@compiled
def _filter(
    edges: np.ndarray,
    when: np.ndarray,
    finds: np.ndarray,
    expected: np.ndarray,
    doubt: np.ndarray,
    now: int,
    shock: float,
    slow: float,
    slow_rounds: float,
    fast: float,
    fast_rounds: float,
) -> tuple[float, np.ndarray, np.ndarray]:
    """The state is a location's steady, slow and fast parts. A visit is weighed as a gamma prior
    with the same variance would weigh it."""
    evidence, factors, variances = 0.0, np.ones(len(doubt)), np.zeros(len(doubt))
    mean, covariance, lasting, reach = np.empty(3), np.empty((3, 3)), np.ones(3), np.empty(3)
    for i in range(len(doubt)):
        mean[:], covariance[:] = 0, 0
        covariance[0, 0], covariance[1, 1], covariance[2, 2] = doubt[i], slow, fast
        centre = (doubt[i] + slow + fast) / 2  # so that a factor starts with the mean 1
        for v in range(edges[i], edges[i + 1] + 1):
            if v > edges[i]:
                gap = (when[v] if v < edges[i + 1] else now) - when[v - 1]
                lasting[1], lasting[2] = math.exp(-gap / slow_rounds), math.exp(-gap / fast_rounds)
                for a in range(3):
                    mean[a] *= lasting[a]
                    for b in range(3):
                        covariance[a, b] *= lasting[a] * lasting[b]
                covariance[1, 1] += slow * (1 - lasting[1] ** 2)
                covariance[2, 2] += fast * (1 - lasting[2] ** 2)
            for a in range(3):
                reach[a] = covariance[a, 0] + covariance[a, 1] + covariance[a, 2]
            variances[i] = reach[0] + reach[1] + reach[2]
            factors[i] = math.exp(mean[0] + mean[1] + mean[2] + variances[i] / 2 - centre)
            if v == edges[i + 1]:
                break

            y, due, spread = finds[v], expected[v] * factors[i], variances[i] + shock + 1e-6
            size = 1 / spread
            evidence += size * math.log(size / (size + due))
            if y:
                evidence += (
                    math.lgamma(y + size) - math.lgamma(size) + y * math.log(due / (size + due))
                )
            after = 1 / (size + (y + due) / 2)
            shift = math.log((size + y) / (size + due)) + (spread - after) / 2
            for a in range(3):
                mean[a] += reach[a] * shift / spread
                for b in range(3):
                    covariance[a, b] -= reach[a] * reach[b] * (spread - after) / spread**2
    return evidence, factors, variances

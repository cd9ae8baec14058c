"""A visit leaves less to find, and the place then recovers.

Effort x leaves the share exp(−sweep × x) of a location's stock, and the shortfall fades by a factor
e in `rounds` rounds. Whether snares were removed or poachers scared off, the records cannot tell.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from ...compiled import compiled, vectorised
from ..family import normalised
from ..records import Records
from .rates import Rates

SWEEPS = np.geomspace(0.4, 6.4, 5)  # for effort as a share of the most
YEARS = np.geomspace(1 / 12, 8 / 3, 6)  # to recover
ROUNDS_PER_YEAR = 12  # where the rounds have no length
FINER = np.exp(np.linspace(-0.5, 0.5, 5))  # factors on an earlier estimate
# Finds rise with effort as (1 − exp(−bend × x)) / bend. Diminishing returns could pass for
# recovery, as places that get much effort in one round tend to get it in the next.
BENDS = np.array([-1.5, -0.6, 1e-6, 0.5, 1.0, 1.6, 2.5, 4.0, 8.0])
ODDS, ODDS_UNDATED = 1.0, 0.05  # on recovery, before any evidence; and where rounds have no length
KINSHIP = 0.7  # What a search takes also bends its own finds: sweep is within this log of the bend.
SAMPLE = 1_500  # locations, which are enough to tell


@dataclass(frozen=True)
class Recovery:
    sweep: float
    rounds: float
    belief: float = 1.0
    """The chance that there is any."""

    def stocks(self, records: Records) -> tuple[np.ndarray, np.ndarray]:
        """The share of a full stock at each visit, and at each location in the round to come."""
        lasting = np.exp(-1 / self.rounds)
        taken = np.exp(-self.sweep * records.effort)
        return _stocks(
            records.when, records.where, taken, lasting, records.locations, records.rounds
        )


def rise(effort: np.ndarray, bend: np.ndarray | float) -> np.ndarray:
    """Past the most that is planned it goes on straight, as the full model sees to the rest."""
    inside = np.minimum(effort, 1)
    return -np.expm1(-bend * inside) / bend * np.maximum(effort, 1)


def fit_recovery(
    records: Records,
    others: np.ndarray,
    rates: Rates,
    dispersion: float,
    near: Recovery | None,
    per_year: float | None,
) -> tuple[Recovery | None, float]:
    """The recovery, if there is any, and the bend. `others` are each visit's other factors."""
    sweeps, spans = SWEEPS, YEARS * (per_year or ROUNDS_PER_YEAR)
    if near is not None:
        sweeps, spans = near.sweep * FINER, near.rounds * FINER
    sweeps, spans = sweeps.clip(SWEEPS[0], SWEEPS[-1] * 2), spans.clip(min=0.3)
    rows = np.flatnonzero(rates.exposure)
    rows = rows[:: len(rows) // SAMPLE + 1]
    position = np.full(records.locations, -1)
    position[rows] = np.arange(len(rows))
    sampled = position[records.where] >= 0
    visits, others = records.select(sampled), others[sampled]

    # The last candidate is no recovery at all.
    pairs = np.array([*product(sweeps, spans), (0, 1)])
    efforts, which = np.unique(visits.effort.round(3), return_inverse=True)
    rises = rise(np.maximum(efforts, 1e-4)[:, None], BENDS)
    left = np.exp(-efforts[:, None] * pairs[:, 0])
    exposures, by_stock = _sums(
        visits.when, position[visits.where], which, visits.finds, others, rises, left,
        np.exp(-1 / pairs[:, 1]), len(rows),
    )  # fmt: skip
    by_bend = np.bincount(which, visits.finds, len(efforts)) @ np.log(rises)
    evidence = rates.evidence(exposures.reshape(len(rows), -1).T / dispersion, rows)
    evidence = evidence.reshape(len(BENDS), -1) + (by_bend[:, None] + by_stock) / dispersion

    belief = normalised(evidence + _log_prior(pairs[:-1, 0], ODDS if per_year else ODDS_UNDATED))
    if belief[:, -1].sum() > 0.5:
        return None, _mean_bend(belief[:, -1])
    some = belief[:, :-1].sum(axis=0)
    sweep, rounds = np.exp(some @ np.log(pairs[:-1]) / some.sum())
    found = Recovery(float(sweep), float(rounds), float(some.sum()))
    return found, _mean_bend(belief[:, :-1].sum(axis=1))


def _log_prior(sweeps: np.ndarray, odds: float) -> np.ndarray:
    """(bends, candidates), with no recovery as the last."""
    apart = np.log(sweeps / np.maximum(BENDS, SWEEPS[0] / 2)[:, None]) / KINSHIP
    some = np.exp(-(apart**2) / 2) + 0.01
    return np.log(np.c_[odds * some / some.sum(), np.full(len(BENDS), 1 / len(BENDS))])


def _mean_bend(belief: np.ndarray) -> float:
    return float(belief @ BENDS / belief.sum()) or 1e-6


@compiled
def _stocks(
    when: np.ndarray, where: np.ndarray, left: np.ndarray, lasting: float, locations: int, now: int
) -> tuple[np.ndarray, np.ndarray]:
    short, last, stock = np.zeros(locations), np.zeros(locations), np.empty(len(when))
    for v in range(len(when)):
        i = where[v]
        stock[v] = 1 - short[i] * lasting ** (when[v] - last[i])
        short[i], last[i] = 1 - stock[v] * left[v], when[v]
    return stock, 1 - short * lasting ** (now - last)


@vectorised
def _sums(
    when: np.ndarray,
    where: np.ndarray,
    which: np.ndarray,
    finds: np.ndarray,
    others: np.ndarray,
    rises: np.ndarray,
    left: np.ndarray,
    lasting: np.ndarray,
    locations: int,
) -> tuple[np.ndarray, np.ndarray]:
    """As `_stocks`, for all candidates at once. Returns each location's exposure, (locations,
    bends, candidates), and each candidate's sum of finds × log(stock)."""
    count = len(lasting)
    exposures, by_stock = np.zeros((locations, rises.shape[1], count)), np.zeros(count)
    short, stock = np.zeros((locations, count)), np.empty(count)
    last = np.zeros(locations, np.int64)
    fading = np.ones((when[-1] + 1, count))
    for gap in range(1, len(fading)):
        fading[gap] = np.maximum(fading[gap - 1] * lasting, 1e-12)
    for v in range(len(when)):
        i, gap = where[v], when[v] - last[where[v]]
        last[i] = when[v]
        for c in range(count):
            stock[c] = 1 - short[i, c] * fading[gap, c]
            short[i, c] = 1 - stock[c] * left[which[v], c]
        for b in range(rises.shape[1]):
            for c in range(count):
                exposures[i, b, c] += others[v] * rises[which[v], b] * stock[c]
        if finds[v]:
            for c in range(count):
                by_stock[c] += finds[v] * np.log(stock[c])
    return exposures, by_stock

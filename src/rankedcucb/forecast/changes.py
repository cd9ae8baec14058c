"""Hot spots that move: when did each location last get a new rate?

Between rounds a location may redraw its rate. How often that happens is weighed up over all
locations together: never, at a steady pace, or in an upheaval that struck many at once.
"""

import numpy as np

from ..compiled import vectorised
from ..threads import each
from .family import Family, normalised
from .tally import Tally, chunks

PACES = np.array([0, 0.004, 0.015, 0.05])  # chance of a change in a round
PACE_PRIOR = np.array([0.955, 0.025, 0.015, 0.005])
SHARES = np.array([0.15, 0.4, 0.8])  # of the locations that an upheaval strikes
ERA_TRUST = 12.0  # finds, roughly; with more, a change of effort could pass for a change of rate
UPHEAVAL_CHANCE = 0.001  # in a round
SAMPLE = 5_000  # locations that suffice to tell how often rates change


def last_changes(
    family: Family,
    tally: Tally,
    seen: np.ndarray,
    lengths: np.ndarray,
    shape: np.ndarray,
    fresh: np.ndarray,
) -> tuple[np.ndarray, float]:
    """(eras + 1, seen locations): the chance that the present rate dates from each era's start.
    And how much better the best story of change is than none, in log evidence.

    The last row is for a change just now. `lengths` are the eras' rounds, and then those from the
    last visit to the forecast. `shape` is each location's likeliest, and `fresh` (rates,) is what a
    new rate is drawn from.
    """

    def likelihood_at(rows: np.ndarray) -> np.ndarray:
        own = family.tempered(tally[:, rows], ERA_TRUST)
        table = _log_likelihood(own.visits, own.finds, family.terms32, shape[rows])
        return np.exp(table, out=table)

    every = -(-len(seen) // SAMPLE)
    sample = likelihood_at(seen[::every])
    hazard, gain = _hazard(sample, lengths, fresh)
    if every == 1:
        return _dated(sample, hazard, fresh), gain
    dated = each(lambda part: _dated(likelihood_at(seen[part]), hazard, fresh), chunks(len(seen)))
    return np.hstack(dated), every * gain


def _hazard(
    likelihood: np.ndarray, lengths: np.ndarray, fresh: np.ndarray
) -> tuple[np.ndarray, float]:
    """The chance of a change at each boundary of eras; and the gain of the best story."""
    # Rounds that each boundary stands for. Boundary b lies before era b; the last is the present.
    span = np.r_[0, (lengths[1:-1] + lengths[:-2]) / 2, lengths[-1]]
    hazards = 1 - (1 - PACES[:, None]) ** span
    before = _evidence(likelihood, fresh, hazards, False)
    after = _evidence(likelihood, fresh, hazards[:, ::-1].copy(), True)[:, ::-1]

    whole = before[:, -1]
    odds = np.exp((before + after - whole[:, None]).clip(-30, 30), dtype=np.float32)[:, 1:-1]
    upheaval = np.log1p((odds[:, :, None] - 1) * SHARES[:, None].astype(np.float32)).sum(axis=3)
    upheaval += np.log(UPHEAVAL_CHANCE * span[1:-1, None] / len(SHARES))
    stories = np.c_[np.zeros(len(PACES)), upheaval.reshape(len(PACES), -1)]
    stories = stories + (whole.sum(axis=1) + np.log(PACE_PRIOR))[:, None]
    belief = normalised(stories)
    hazard = belief.sum(axis=1) @ hazards
    struck = belief[:, 1:].sum(axis=0).reshape(-1, len(SHARES)) @ SHARES
    hazard[1:-1] += (1 - hazard[1:-1]) * struck
    return hazard, float(stories.max() - stories[0, 0])


def _dated(likelihood: np.ndarray, hazard: np.ndarray, fresh: np.ndarray) -> np.ndarray:
    before = _evidence(likelihood, fresh, hazard[None], False)[0]
    steady_after = _evidence(likelihood, fresh, np.zeros((1, len(hazard))), True)[0, ::-1]
    calm_since = np.r_[np.log1p(-hazard[:0:-1]).cumsum()[::-1], 0]
    chance = np.log(np.r_[1, hazard[1:] + 1e-30]) + calm_since
    return normalised(before + steady_after + chance[:, None], axis=0)


@vectorised
def _log_likelihood(
    visits: np.ndarray, finds: np.ndarray, terms: np.ndarray, shape: np.ndarray
) -> np.ndarray:
    """(locations, eras, rates), from 0 at the likeliest rate down to a floor."""
    eras, n, rungs = visits.shape
    out = np.zeros((n, eras, terms.shape[2]), np.float32)
    for b in range(eras):
        for i in range(n):
            for m in range(rungs):
                if visits[b, i, m]:
                    k, v, f = shape[i], visits[b, i, m], finds[b, i, m]
                    for r in range(out.shape[2]):
                        out[i, b, r] += v * terms[m, k, r] + f * terms[rungs + m, k, r]
        for i in range(n):
            top = out[i, b, 0]
            for r in range(out.shape[2]):
                top = out[i, b, r] if out[i, b, r] > top else top
            for r in range(out.shape[2]):
                out[i, b, r] = max(out[i, b, r] - top, np.float32(-20))
    return out


@vectorised
def _evidence(
    likelihood: np.ndarray, fresh: np.ndarray, hazards: np.ndarray, backwards: bool
) -> np.ndarray:
    """(hazards, eras + 1, locations): the log evidence of the first so many eras, or the last."""
    n, eras, rates = likelihood.shape
    out = np.zeros((len(hazards), eras + 1, n))
    belief = np.zeros(rates, np.float32)
    for i in range(n):
        for h in range(len(hazards)):
            total = np.float32(1)
            for b in range(eras):
                era = eras - 1 - b if backwards else b
                change = np.float32(max(hazards[h, b], 1e-9) if b else 1.0)
                stay = (np.float32(1) - change) / total
                total = np.float32(0)
                for r in range(rates):
                    belief[r] = (stay * belief[r] + change * fresh[r]) * likelihood[i, era, r]
                    total += belief[r]
                out[h, b + 1, i] = out[h, b, i] + np.log(total)
    return out

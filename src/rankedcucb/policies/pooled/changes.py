"""Hot spots that move: when did each location last get a new rate?

Between rounds a location may redraw its rate. How often that happens is weighed up over all
locations together: never, at a steady pace, or in an upheaval that struck many at once.
"""

import numpy as np

from ...compiled import compiled
from .family import Family, normalised
from .history import Tally

PACES = np.array([0, 0.004, 0.015, 0.05])  # chance of a change in a round
PACE_PRIOR = np.array([0.85, 0.08, 0.05, 0.02])
SHARES = np.array([0.15, 0.4, 0.8])  # of the locations that an upheaval strikes
UPHEAVAL_CHANCE = 0.004  # in a round


def last_changes(
    family: Family, tally: Tally, lengths: np.ndarray, shape: np.ndarray, fresh: np.ndarray
) -> np.ndarray:
    """(eras + 1, locations): the chance that the present rate dates from the start of each era.

    The last row is for a change just now. `lengths` are the eras' rounds, `shape` is each
    location's likeliest, and `fresh` (locations, rates) is what a new rate is drawn from.
    """
    tally = family.tempered(tally)
    likelihood = normalised(_log_likelihood(tally.visits, tally.finds, family.terms32, shape), 2)
    likelihood += np.float32(1e-9)
    # Rounds that each boundary stands for. Boundary b lies before era b; the last is the present.
    span = np.r_[0, (lengths[1:] + lengths[:-1]) / 2, 1]
    hazards = 1 - (1 - PACES[:, None]) ** span
    before = _evidence(likelihood, fresh, hazards, False)
    after = _evidence(likelihood, fresh, hazards[:, ::-1].copy(), True)[:, ::-1]

    whole = before[:, -1]
    odds = np.exp((before + after - whole[:, None]).clip(-30, 30), dtype=np.float32)[:, 1:-1]
    upheaval = np.log1p((odds[:, :, None] - 1) * SHARES[:, None].astype(np.float32)).sum(axis=3)
    upheaval += np.log(UPHEAVAL_CHANCE * span[1:-1, None] / len(SHARES))
    stories = np.c_[np.zeros(len(PACES)), upheaval.reshape(len(PACES), -1)]
    belief = normalised(stories + (whole.sum(axis=1) + np.log(PACE_PRIOR))[:, None])
    hazard = belief.sum(axis=1) @ hazards
    struck = belief[:, 1:].sum(axis=0).reshape(-1, len(SHARES)) @ SHARES
    hazard[1:-1] += (1 - hazard[1:-1]) * struck

    calm_since = np.r_[np.log1p(-hazard[:0:-1]).cumsum()[::-1], 0]
    chance = np.log(np.r_[1, hazard[1:] + 1e-30]) + calm_since
    return normalised(
        _evidence(likelihood, fresh, hazard[None], False)[0] + after[0] + chance[:, None], axis=0
    )


@compiled
def _log_likelihood(
    visits: np.ndarray, finds: np.ndarray, terms: np.ndarray, shape: np.ndarray
) -> np.ndarray:
    """(locations, eras, rates)."""
    eras, n, rungs = visits.shape
    out = np.zeros((n, eras, terms.shape[2]), np.float32)
    for b in range(eras):
        for i in range(n):
            for m in range(rungs):
                if visits[b, i, m]:
                    row, v, f = out[i, b], visits[b, i, m], finds[b, i, m]
                    visit, find = terms[m, shape[i]], terms[rungs + m, shape[i]]
                    for r in range(len(row)):
                        row[r] += v * visit[r] + f * find[r]
    return out


@compiled
def _evidence(
    likelihood: np.ndarray, fresh: np.ndarray, hazards: np.ndarray, backwards: bool
) -> np.ndarray:
    """(hazards, eras + 1, locations): the log evidence of the first so many eras, or the last."""
    n, eras, rates = likelihood.shape
    out = np.zeros((len(hazards), eras + 1, n))
    belief = np.empty(rates, np.float32)
    for i in range(n):
        new = fresh[i]
        for h in range(len(hazards)):
            total = np.float32(1)
            for b in range(eras):
                seen = likelihood[i, eras - 1 - b if backwards else b]
                change = np.float32(max(hazards[h, b], 1e-9) if b else 1.0)
                stay = (np.float32(1) - change) / total
                total = np.float32(0)
                for r in range(rates):
                    belief[r] = ((stay * belief[r] if b else 0) + change * new[r]) * seen[r]
                for r in range(rates):
                    total += belief[r]
                out[h, b + 1, i] = out[h, b, i] + np.log(total)
    return out

"""What all the records together say of any one location, before its own record is applied."""

from dataclasses import dataclass, replace

import numpy as np

from .basis import Basis
from .changes import last_changes
from .clumping import Hauls, learn_clumping
from .family import LINEAR, SHAPE_PRIOR, Family, normalised, shapes
from .field import Field, log_normal
from .likelihood import Counts, Likelihood
from .tally import Tally, chunks

RATES = 48
ODD_SHARE = 0.01  # of locations, whose rates are far from what the rest suggest
ODD_VARIANCE = 1.5  # that their log rates have besides
SHAPE_TRUST = 35.0  # finds, roughly, that one location may put behind a shape
FIRST_SWEEPS, MAX_SWEEPS, SETTLED = 3, 8, 0.02  # of `Field`, until priors move by less than that
LEAST_WEIGHT = 2e-3  # of a shape that is kept
IMAGINED = 0.7  # finds at the park's rate, which place a location with none on the grid of rates
FEW_FINDS = 8  # for each location. With fewer, the grid of log rates needs the wider margin.
MARGINS = (1.5, 2.5)
BOLDEST, MODESTY = 1.5, 1.5  # Past so many times the straight shape, belief falls by this power.
ALIKE = 0.98  # of locations, in the story that nearly all share one shape
MIXTURE_COST, MIXTURE_COST_PER_NAT = 1.5, 0.6  # in log evidence; both were chosen in simulation
SAMPLE = 2_000  # locations that suffice to learn what all of them share


@dataclass(frozen=True, eq=False)
class Prior:
    family: Family
    """Only the shapes that are still plausible."""
    shape_weights: np.ndarray
    mean: np.ndarray
    """(locations,): of the log rate."""
    variance: np.ndarray
    patterns: np.ndarray
    """As `Field.patterns`."""
    shape: np.ndarray
    """(locations,): the likeliest shape of each, given its own record too."""
    roughness: float = 0.0

    def log_rate_weights(self, rows: np.ndarray) -> np.ndarray:
        """(rows, rates). A few locations are nothing like the rest, so the tails are heavy."""
        usual, odd = (
            normalised(log_normal(self.family.log_rates, self.mean[rows], variance), axis=1)
            for variance in (self.variance[rows], self.variance[rows] + ODD_VARIANCE)
        )
        return np.log(usual + ODD_SHARE * odd)

    def ages(self, tally: Tally, lengths: np.ndarray) -> tuple[np.ndarray, float]:
        """As `last_changes`, for every location."""
        seen = np.flatnonzero(tally.visits.any(axis=(0, 2)))
        ages = np.zeros((len(lengths), len(self.mean)))
        ages[0], gain = 1, 0.0
        if len(seen) and len(lengths) > 2:
            # A new rate is drawn from the whole park's range, so a move of many cells shows too.
            spread = self.variance.mean() + self.mean.var()
            park = log_normal(self.family.log_rates, self.mean.mean()[None], spread[None])
            fresh = normalised(park[0])
            ages[:, seen], gain = last_changes(self.family, tally, seen, lengths, self.shape, fresh)
        return ages, gain


def fit_prior(
    basis: Basis, tally: Tally, rungs: np.ndarray, likelihood: Likelihood, hauls: Hauls | None
) -> Prior:
    """Fit from scratch to `tally` (locations, rungs). With `hauls`, clumping is learned too."""
    n = len(tally.visits)
    seen = np.flatnonzero(tally.visits.any(axis=1))
    tally = tally[seen]
    if hauls is not None:
        hauls = hauls._replace(where=np.searchsorted(seen, hauls.where))
    family, centre = _first_family(tally, rungs, likelihood)
    field = Field(basis, family.log_rates, centre, seen)
    weights, shape = _modest(family), np.full(n, LINEAR)
    if len(seen):
        sample = slice(None, None, -(-len(seen) // SAMPLE))
        kept = np.arange(len(weights)) == LINEAR
        for stage in range(3):
            by_rate, likeliest = _over_shapes(
                replace(family, shapes=family.shapes[kept]), tally, weights[kept], field.log_prior()
            )
            shape[seen] = np.flatnonzero(kept)[likeliest]
            for _ in range(MAX_SWEEPS if stage else FIRST_SWEEPS):
                if field.update(by_rate) < SETTLED:
                    break
            if stage == 2:
                break
            log_prior = field.log_prior()
            if isinstance(likelihood, Counts) and hauls is not None:
                found = learn_clumping(family, tally, shape[seen], log_prior, hauls)
                family = replace(family, likelihood=found)
            weights = _shape_weights(family, tally[sample], log_prior[sample])
            kept = weights > LEAST_WEIGHT
        family, weights = replace(family, shapes=family.shapes[kept]), weights[kept]
        shape[seen] = likeliest
    return Prior(family, weights / weights.sum(), *field.priors(), field.patterns(), shape)


def _first_family(tally: Tally, rungs: np.ndarray, likelihood: Likelihood) -> tuple[Family, float]:
    """Shapes and a grid of rates that suit the records, and the log rate of all of them pooled."""
    # Every shape is scaled to predict the same total. Otherwise the rate, which is fitted first,
    # would decide the shape.
    visits, table = tally.visits.sum(axis=0, dtype=float) + 1 / len(rungs), shapes(rungs)
    table *= (table[LINEAR] @ visits / (table @ visits))[:, None]
    exposure, finds = likelihood.searched(tally) @ rungs, tally.finds.sum(axis=1, dtype=float)
    pooled = (finds.sum() + 0.5) / (exposure.sum() + 1)
    own = np.log(np.r_[(finds + IMAGINED) / (exposure + IMAGINED / pooled), pooled])
    margin = MARGINS[int(finds.sum() < FEW_FINDS * (len(finds) + 4))]
    grid = np.linspace(own.min() - margin - 1, own.max() + margin, RATES)
    return Family(rungs, grid, table, likelihood), float(np.log(pooled))


def _modest(family: Family) -> np.ndarray:
    """The shapes' prior, less for those that promise much at efforts which nobody has tried."""
    top = family.shapes[:, np.searchsorted(family.rungs, 1 - 1e-9)]
    prior = SHAPE_PRIOR / np.maximum(top / top[LINEAR] / BOLDEST, 1) ** MODESTY
    return prior / prior.sum()


def _over_shapes(
    family: Family, tally: Tally, weights: np.ndarray, log_prior: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The log-likelihood of each rate, whatever the shape; and each location's likeliest shape."""
    by_rate, likeliest = np.empty_like(log_prior), np.empty(len(log_prior), int)
    for part in chunks(len(log_prior)):
        likelihood = normalised(family.log_likelihood(family.tempered(tally[part])), axis=(1, 2))
        by_shape = (likelihood @ normalised(log_prior[part], axis=1)[:, :, None])[:, :, 0] * weights
        by_rate[part] = np.log(weights.astype(np.float32) @ likelihood)
        likeliest[part] = by_shape.argmax(axis=1)
    return by_rate, likeliest


def _shape_weights(family: Family, tally: Tally, log_prior: np.ndarray) -> np.ndarray:
    """Average over "nearly all share shape k", for each k, and a free mixture."""
    joint = normalised(
        family.log_likelihood(family.tempered(tally, SHAPE_TRUST)) + log_prior[:, None], (1, 2)
    )
    evidence = joint.sum(axis=2, dtype=float)
    free = prior = _modest(family)
    for _ in range(25):
        shares = free * (evidence / (evidence @ free)[:, None]).sum(axis=0)
        free = (shares + 2 * prior) / (len(evidence) + 2)
    stories = np.r_[ALIKE * np.eye(len(free)) + (1 - ALIKE) * prior, free[None]]
    # The mixture was fitted to this very evidence, so it pays for how far it had to move.
    moved = free @ np.log(free / prior)
    cost = MIXTURE_COST + MIXTURE_COST_PER_NAT * moved * np.log(2 + len(evidence))
    belief = normalised(np.log(evidence @ stories.T).sum(axis=0) + np.r_[np.log(prior), -cost])
    return belief @ stories

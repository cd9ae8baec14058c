"""A ranking of groups, and the two ways to turn it into a coefficient for each group."""

import numpy as np


def pairs(ranks: np.ndarray) -> np.ndarray:
    """(groups, groups): is g ranked above h? Equal ranks form no pair."""
    return ranks[:, None] < ranks


def gap(ranks: np.ndarray) -> np.ndarray:
    """The paper's priority: the mean over pairs of the higher group's benefit less the lower's."""
    above = pairs(ranks)
    return (above.sum(axis=1) - above.sum(axis=0)) / max(above.sum(), 1)


def lift(ranks: np.ndarray) -> np.ndarray:
    """Coefficients that halve from each rank to the next and sum to 1. None is negative."""
    halves = 0.5 ** np.unique(ranks, return_inverse=True)[1]
    return halves / halves.sum()


PRIORITIES = {"gap": gap, "lift": lift}


def kendall_tau(ranks: np.ndarray, benefit: np.ndarray) -> np.ndarray:
    """Agreement of benefits (..., groups) with the ranking, from -1 to 1. NaN without a pair."""
    if not (above := pairs(ranks)).any():
        return np.full(benefit.shape[:-1], np.nan)
    agreement = np.zeros(benefit.shape[:-1])
    for group, below in enumerate(above):
        high, low = benefit[..., group, None], benefit[..., below]
        # Benefits that are equal on paper may differ in their last bits.
        agreement += (np.sign(high - low) * ~np.isclose(high, low, rtol=1e-12, atol=0)).sum(axis=-1)
    return agreement / above.sum()

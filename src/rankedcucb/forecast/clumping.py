"""How much counts scatter beyond a Poisson's."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from .family import Family
from .likelihood import Counts
from .tally import Tally

CLUMPINGS = np.geomspace(0.002, 40, 17)
GUESS, DOUBT = -1.0, 4.0  # the mean and the variance of its logarithm, before any evidence
ENOUGH = 100_000  # hauls. With more, only some of the locations are looked at.


class Hauls(NamedTuple):
    """The visits that found anything."""

    where: np.ndarray
    finds: np.ndarray
    exposure: np.ndarray


def learn_clumping(
    family: Family, tally: Tally, shape: np.ndarray, log_prior: np.ndarray, hauls: Hauls
) -> Counts:
    """The clumping that best explains all visits, with each location at its likeliest `shape`.

    `hauls.where` are rows of the tally.
    """
    every = len(hauls.finds) // ENOUGH + 1
    tally, shape, log_prior = tally[::every], shape[::every], log_prior[::every]
    finds, exposure = (part[hauls.where % every == 0] for part in (hauls.finds, hauls.exposure))
    pairs, times = np.unique(finds + 1j * np.log(exposure).round(1), return_counts=True)
    sizes = np.exp(pairs.imag) / CLUMPINGS[:, None]
    evidence = (gammaln(pairs.real + sizes) - gammaln(sizes)) @ times
    counts = np.concatenate([tally.visits, tally.finds], axis=1, dtype=float)
    for k in np.unique(shape):
        own = replace(family, shapes=family.shapes[k : k + 1])
        rows, prior = counts[shape == k], log_prior[shape == k]
        for c, clumping in enumerate(CLUMPINGS):
            joint = rows @ replace(own, likelihood=Counts(clumping)).terms[:, 0] + prior
            top = joint.max(axis=1, keepdims=True)
            rest = np.exp(np.maximum(joint - top, -40), dtype=np.float32).sum(axis=1)
            evidence[c] += top.sum() + np.log(rest).sum(dtype=float)
    logs = np.log(CLUMPINGS)
    evidence -= (logs - GUESS) ** 2 / (2 * DOUBT)
    near = np.clip(evidence.argmax(), 1, len(logs) - 2) + np.arange(-1, 2)
    fine = np.linspace(logs[near[0]], logs[near[2]], 41)
    peak = fine[np.polyval(np.polyfit(logs[near], evidence[near], 2), fine).argmax()]
    return Counts(float(np.exp(peak)))

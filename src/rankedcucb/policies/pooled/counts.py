"""What counts need beyond detection: a guard against freak hauls, and how much finds clump."""

from dataclasses import replace

import numpy as np
from scipy.special import gammaln

from .family import Family
from .history import History, Tally

CLUMPINGS = np.geomspace(0.002, 40, 17)


def without_freaks(history: History) -> np.ndarray:
    """The finds of each visit, capped where nothing else in the records comes near.

    The cap is ten times what the location's other visits suggest, or five times a large haul
    anywhere, whichever is more. A place that yields hauls again and again thus keeps them.
    """
    _, where, effort, finds = history.visits
    hauls = np.sort(finds[finds > 0])
    if not len(hauls):
        return finds
    large = hauls[int(0.9 * (len(hauls) - 2))] if len(hauls) > 1 else np.inf
    where = where.astype(int)
    other_finds = np.bincount(where, finds)[where] - finds
    other_effort = np.bincount(where, effort)[where] - effort
    usual = other_finds * effort / np.maximum(other_effort, effort)
    return np.minimum(finds, np.maximum(10 * usual, 5 * large))


def learn_clumping(
    family: Family, tally: Tally, shape: np.ndarray, log_prior: np.ndarray, finds: np.ndarray
) -> float:
    """The clumping that best explains all visits, with each location at its likeliest `shape`."""
    values, times = np.unique(finds, return_counts=True)
    sizes = 1 / CLUMPINGS[:, None]
    evidence = (gammaln(values + sizes) - gammaln(sizes)) @ times
    counts = np.concatenate([tally.visits, tally.finds], axis=1, dtype=float)
    for k in np.unique(shape):
        own = replace(family, shapes=family.shapes[k : k + 1])
        rows, prior = counts[shape == k], log_prior[shape == k]
        for c, clumping in enumerate(CLUMPINGS):
            joint = rows @ replace(own, clumping=clumping).terms[:, 0] + prior
            top = joint.max(axis=1, keepdims=True)
            rest = np.exp(np.maximum(joint - top, -40), dtype=np.float32).sum(axis=1)
            evidence[c] += top.sum() + np.log(rest).sum(dtype=float)
    logs = np.log(CLUMPINGS)
    evidence -= (logs + 1) ** 2 / 8
    near = np.clip(evidence.argmax(), 1, len(logs) - 2) + np.arange(-1, 2)
    fine = np.linspace(logs[near[0]], logs[near[2]], 41)
    return float(np.exp(fine[np.polyval(np.polyfit(logs[near], evidence[near], 2), fine).argmax()]))

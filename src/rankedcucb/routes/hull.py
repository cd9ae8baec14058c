"""Curves with their thresholds bridged."""

import numpy as np


def hull_slopes(values: np.ndarray) -> np.ndarray:
    """Of the least concave curve that lies above each row and never falls, with 0 past its end."""
    slopes = np.zeros(values.shape)
    hull = values[:, 0].copy()
    for level in range(values.shape[1] - 1):
        rises = (values[:, level + 1 :] - hull[:, None]) / np.arange(1, values.shape[1] - level)
        slopes[:, level] = np.maximum(rises.max(axis=1), 0)
        hull += slopes[:, level]
    return slopes


def bridged(values: np.ndarray) -> np.ndarray:
    """Rows that rise faster later on are replaced by that curve."""
    gains = np.diff(values)
    late = (np.diff(gains.clip(min=0)) > 1e-6 * np.abs(gains).max(axis=1)[:, None]).any(axis=1)
    hull = values.copy()
    hull[late, 1:] = values[late, :1] + hull_slopes(values[late])[:, :-1].cumsum(axis=1)
    return hull

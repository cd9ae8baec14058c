"""What share of each location's finds will be of each kind.

A kind's forecast is that share of the forecast for all finds. So a rare kind leans on the rest for
how much there is to find, and has a map and seasons of its own.
"""

from dataclasses import replace

import numpy as np

from .basis import Basis
from .likelihood import Counts
from .records import Records
from .timing.level import fit_level
from .timing.quick import QuickFit
from .timing.seasons import fit_seasons
from .timing.timing import LEAST_FINDS, Timing


def kind_shares(
    records: Records, finds: np.ndarray, basis: Basis, per_year: float | None
) -> np.ndarray:
    """(locations, kinds), for the round to come. `finds` are (visits, kinds)."""
    finds = np.column_stack([Counts().observed(replace(records, finds=f)).finds for f in finds.T])
    total = finds.sum(axis=1)
    if not total.any():
        return np.full((records.locations, finds.shape[1]), 1 / finds.shape[1])
    fruitful = replace(records, effort=total).select(total > 0)
    rates = np.column_stack(
        [_rate(replace(fruitful, finds=own[total > 0]), basis, per_year) for own in finds.T]
    )
    return rates / rates.sum(axis=1, keepdims=True)


def _rate(records: Records, basis: Basis, per_year: float | None) -> np.ndarray:
    """A kind's finds, for each find of any kind. Those stand in for effort."""
    quick = QuickFit(records, basis, Counts())
    quick.learn_dispersion(records.effort)
    if records.finds.sum() < LEAST_FINDS:
        return quick.rates.posterior
    timing = Timing(level=fit_level(records, quick.expected, quick.dispersion, per_year))
    quick.refit(records.effort * timing.exposure(records))
    if per_year:
        seasons = fit_seasons(
            records, quick.expected, quick.rates, quick.dispersion, None, per_year
        )
        timing = replace(timing, seasons=seasons)
        quick.refit(records.effort * timing.exposure(records))
    return quick.rates.posterior * timing.coming(records)

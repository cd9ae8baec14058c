"""A campaign has one unit of effort. It is learned from the first file that names one."""

from collections.abc import Sequence

import numpy as np

from ...errors import InputError
from ...files.units import same_unit
from ..storage.imports import Import
from ..storage.state import State


def unit_of(state: State, imports: Sequence[Import]) -> str | None:
    """Format 1 took tracks without setting the unit, so its imports may know what is not set."""
    return state.settings.unit or next((held.unit for held in imports if held.unit), None)


def _holds_effort(state: State, imports: Sequence[Import]) -> bool:
    logged = np.nan_to_num(state.totals.log["effort"]).any()
    return bool(logged) or any(held.has("fixes") for held in imports)


def check_new_unit(state: State, imports: Sequence[Import], unit: str | None) -> None:
    old = unit_of(state, imports)
    if old and not same_unit(old, unit or "") and _holds_effort(state, imports):
        raise InputError(
            f"The campaign holds effort in {old}, which a new unit would only relabel. Withdraw "
            "its imports first, or start another campaign.",
            "unit",
        )

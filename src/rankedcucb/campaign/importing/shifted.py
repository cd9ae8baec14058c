"""Knowing records that are held already, in a copy that has lost or mislabelled its clock."""

from collections.abc import Sequence
from datetime import tzinfo
from itertools import product

import numpy as np

from ...errors import InputError
from ...files.zones import offsets, to_utc
from ..storage.imports import Import
from ..totals.derive import within
from .receipt import files_of

SAMPLE = 1_000  # of the new fixes or events
LEAST_PLACES, LEAST_SHARE = 3, 0.1  # With so many that match, the hours between are no chance.


def refuse_shifted_copy(new: Import, imports: Sequence[Import], zone: tzinfo) -> None:
    """It has held positions at times that differ by just the park's offset from UTC."""
    if new.mode == "add":
        return
    for held, table in product(within(imports, new.first - 1, new.last + 1), ("fixes", "events")):
        if not (new.has(table) and held.has(table)):
            continue
        if _is_shifted(
            new.facts(table)[:: new.sizes[table] // SAMPLE + 1], held.facts(table), zone
        ):
            raise InputError(
                f"{files_of(new)} has positions of import {held.number} ({files_of(held)}), at "
                "times that differ by just the park's offset from UTC. One of the two has its "
                "clock wrong. If this one's bare times are in UTC, set the park's time zone, and "
                "then record it with --timezone UTC. If both are right, say --add.",
                "timezone",
            )


def _is_shifted(ours: np.ndarray, theirs: np.ndarray, zone: tzinfo) -> bool:
    ours = ours[ours["days"] == 0]
    theirs = theirs[np.isin(_places(theirs), _places(ours)) & (theirs["days"] == 0)]
    if min(len(ours), len(theirs)) < LEAST_PLACES:
        return False
    now, then = (to_utc(facts["time"], facts["ahead"], zone) for facts in (ours, theirs))
    held = set(zip(_places(theirs).tolist(), (then // 60).tolist(), strict=True))

    places = _places(ours).tolist()

    def matches(times: np.ndarray) -> int:
        """By places, as a parked unit matches itself at any hour."""
        spots = zip(places, (times // 60).tolist(), strict=True)
        return len({place for place, minute in spots if (place, minute) in held})

    shifted = max(matches(now + sign * offsets(now, zone)) for sign in (1, -1))
    enough = max(LEAST_PLACES, LEAST_SHARE * len(set(places)))
    return shifted >= enough and shifted > 2 * matches(now)


def _places(facts: np.ndarray) -> np.ndarray:
    """A number for each position, to about a metre."""
    lon, lat = ((facts[name].round(6) * 1e5).round().astype(np.int64) for name in ("lon", "lat"))
    return (lon << 32) + lat

"""The map and the clock against which tracks and events become totals."""

from dataclasses import dataclass
from datetime import timedelta, timezone, tzinfo

import numpy as np

from ...errors import InputError
from ...files.gis.overlay import Overlay
from ...files.map import Map
from ...tracks.points import Plane


@dataclass(frozen=True, eq=False)
class Ground:
    overlay: Overlay
    numbers: np.ndarray
    """The campaign's number for each of the overlay's locations."""
    set_zone: tzinfo | None

    @classmethod
    def of(cls, drawn: Map | None, numbers: np.ndarray, zone: tzinfo | None) -> Ground:
        if drawn is None or not drawn.shapes:
            raise InputError(
                "Tracks and events need the locations' borders, and these locations have none. "
                "Give them with --map areas.shp, in init or set, or make cells with grid.",
                "tracks",
            )
        return cls(Overlay(drawn.shapes), numbers, zone)

    @property
    def zone(self) -> tzinfo:
        """The park's time zone; or, until one is set, the sun's."""
        return self.set_zone or timezone(timedelta(hours=round(self.overlay.centre[0] / 15)))

    @property
    def plane(self) -> Plane:
        return Plane(*self.overlay.centre)

    def locate(self, facts: np.ndarray) -> np.ndarray:
        """The number of the location that holds each, or -1."""
        where = self.overlay.locate(facts["lon"], facts["lat"])
        return np.where(where >= 0, self.numbers[where], -1)

"""What a forecast is made from."""

from dataclasses import dataclass, replace

import numpy as np


@dataclass(frozen=True, eq=False)
class Records:
    """Visits in order of time: at most one for each location in each round.

    The forecast is for the round number `rounds`. Any round may be empty, the last ones too.
    """

    when: np.ndarray
    where: np.ndarray
    effort: np.ndarray
    """As a share of the highest level."""
    finds: np.ndarray
    locations: int
    rounds: int

    def __len__(self) -> int:
        return len(self.when)

    def select(self, visits: np.ndarray | slice) -> Records:
        columns = self.when, self.where, self.effort, self.finds
        when, where, effort, finds = (column[visits] for column in columns)
        return replace(self, when=when, where=where, effort=effort, finds=finds)

    def before(self, rounds: int) -> Records:
        """As they stood after so many rounds."""
        return replace(self.select(slice(np.searchsorted(self.when, rounds))), rounds=rounds)

    def by_location(self, values: np.ndarray) -> np.ndarray:
        """The sum of a value for each visit."""
        return np.bincount(self.where, values, self.locations)


class Recorder:
    """Gathers rounds one by one, without copying those before."""

    def __init__(self, locations: int) -> None:
        self._locations, self._size, self.rounds = locations, 0, 0
        self._places, self._amounts = np.empty((2, 1024), np.int64), np.empty((2, 1024))

    def add(self, effort: np.ndarray, finds: np.ndarray) -> None:
        (where,) = effort.nonzero()
        start, self._size = self._size, self._size + len(where)
        if self._size > self._places.shape[1]:
            room = self._size + self._size // 4
            self._places = _lengthened(self._places[:, :start], room)
            self._amounts = _lengthened(self._amounts[:, :start], room)
        new = slice(start, self._size)
        self._places[0, new], self._places[1, new] = self.rounds, where
        self._amounts[0, new], self._amounts[1, new] = effort[where], finds[where]
        self.rounds += 1

    @property
    def records(self) -> Records:
        (when, where), (effort, finds) = (t[:, : self._size] for t in (self._places, self._amounts))
        return Records(when, where, effort, finds, self._locations, self.rounds)


def _lengthened(table: np.ndarray, length: int) -> np.ndarray:
    """The new part takes no memory until it is written to."""
    longer = np.empty((len(table), length), table.dtype)
    longer[:, : table.shape[1]] = table
    return longer

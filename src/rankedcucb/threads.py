"""Sharing work on large arrays among cores. NumPy, Arrow and Numba let threads run at once."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from threading import Lock
from typing import Any

MOST = 2  # threads. Each holds a piece of the work, and the stated limits must fit in 4 GB.


def each[Piece, Result](work: Callable[[Piece], Result], pieces: Sequence[Piece]) -> list[Result]:
    """The results in the order of the pieces, so that none depends on the number of cores."""
    if len(pieces) < 2:
        return [work(piece) for piece in pieces]
    with ThreadPoolExecutor(min(os.process_cpu_count() or 1, MOST)) as pool:
        return list(pool.map(work, pieces))


class made_once[Value](cached_property[Value]):
    """As `cached_property`, but a second thread waits for the value, and does not make it again."""

    def __init__(self, make: Callable[[Any], Value]) -> None:
        super().__init__(make)
        self._lock = Lock()

    def __get__(self, instance: object, owner: type | None = None) -> Value:  # type: ignore[override]
        with self._lock:
            return super().__get__(instance, owner)

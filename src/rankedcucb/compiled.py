"""How hot loops are compiled."""

import logging
from collections.abc import Callable
from typing import Any, cast

import numba
from numba.core import event


class _Notice(event.Listener):
    """Says, once, why the first run is slow. Loading from the cache raises no event."""

    said = False

    def on_start(self, started: event.Event) -> None:
        if not self.said and started.data["dispatcher"].py_func.__module__.startswith(__package__):
            self.said = True
            logging.getLogger(__package__).info(
                "Compiling for this computer. That takes a minute or two, on the first run only."
            )

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Notice())


def compiled[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    """Compile on first call, and keep the machine code on disk where there is a place for it."""
    options |= {"nogil": True, "error_model": "numpy"}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # Neither the install nor the user's cache folder can be written to.
        return cast(Function, numba.njit(**options)(function))


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """As `compiled`, for a helper of a hot loop, to which handing arrays would cost the most."""
    return compiled(function, inline="always")


def vectorised[Function: Callable[..., Any]](function: Function) -> Function:
    """As `compiled`, for loops whose sums may be taken in any order."""
    return compiled(function, fastmath={"reassoc", "contract"})

"""How hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile on first call, and keep the machine code on disk where there is a place for it."""
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
    except RuntimeError:  # Neither the install nor the user's cache folder can be written to.
        return cast(Function, numba.njit(nogil=True, error_model="numpy")(function))

"""Checks on the numbers that callers pass in."""

from collections.abc import Collection
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError, examples


def numbers(
    name: str, values: ArrayLike, shape: tuple[int | None, ...], signed: bool = False
) -> np.ndarray:
    """`values` as finite floats of `shape` (None is any length), not negative unless `signed`."""
    if hasattr(values, "filled") and np.ma.is_masked(values):
        raise InputError(f"{name} has masked values. Fill them, or leave those rows out.", name)
    try:
        array = np.asarray(values, dtype=float, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold only numbers.", name) from error
    if array.shape != shape and not _fits(array.shape, shape):
        wanted = f"have shape {str(shape).replace('None', 'any')}" if shape else "be one number"
        raise InputError(f"{name} must {wanted}, but has shape {array.shape}.", name)
    good = np.isfinite(array) if signed else np.isfinite(array) & (array >= 0.0)
    if np.count_nonzero(good) < array.size:
        place = np.argwhere(~good)[0].tolist()
        raise InputError(
            f"{name}{place or ''} is {array[tuple(place)]:g}. "
            f"It must be a finite number{'' if signed else ', 0 or more'}.",
            name,
        )
    return array


@lru_cache(maxsize=256)
def _fits(shape: tuple[int, ...], wanted: tuple[int | None, ...]) -> bool:
    lengths = zip(wanted, shape, strict=False)
    return len(shape) == len(wanted) and all(want in (None, got) for want, got in lengths)


def number(name: str, value: ArrayLike, positive: bool = False) -> float:
    result = float(numbers(name, value, ()))
    if positive and result == 0:
        raise InputError(f"{name} is 0. It must be more than 0.", name)
    return result


def share(name: str, value: float) -> float:
    if (result := number(name, value)) > 1:
        raise InputError(
            f"{name} is {result:g}. It must lie between 0 and 1, or be a percentage such as 50%.",
            name,
        )
    return result


def whole(name: str, value: float, least: int = 0) -> int:
    if (result := number(name, value)) % 1 or result < least:
        raise InputError(f"{name} is {result:g}. It must be a whole number, {least} or more.", name)
    return int(value)


def choice(name: str, value: str, choices: Collection[str]) -> str:
    if value not in choices:
        raise InputError(f'{name} is "{value}". Choose from {examples(choices, 20)}.', name)
    return value

"""The one kind of error that users are meant to see, and the phrases that messages share."""

from collections.abc import Iterable
from itertools import islice


class InputError(ValueError):
    """A refusal. Its message names the cause and the fix, and nothing has been changed.

    `option` is the setting or argument that would settle it, where there is one.
    """

    def __init__(self, message: str, option: str | None = None) -> None:
        super().__init__(message)
        self.option = option


def plural(count: float, noun: str) -> str:
    return f"{amount(count)} {noun}{'' if count == 1 else 's'}"


def amount(value: float) -> str:
    """A number as people write it: 20,706 or 2.5, without floating-point noise."""
    return f"{value:,.2f}".rstrip("0").rstrip(".") if abs(value) >= 1 else f"{value:.3g}"


def examples(names: Iterable[object], most: int = 5) -> str:
    shown = [f'"{name}"' for name in islice(names, most + 1)]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "")

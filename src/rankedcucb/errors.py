"""The one kind of error that users are meant to see, and the phrases that messages share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice

LONGEST = 60  # characters of a name that a message repeats


class InputError(ValueError):
    """A refusal. Its message names the cause and the fix, and nothing has been changed.

    Args:
        message: For the user.
        option: The setting or argument that would settle it, where there is one.
        choices: Values to choose from for that, where the file offers some.

    Example:
        >>> rc.InputError("Give a budget.", "budget").option
        'budget'
    """

    def __init__(
        self, message: str, option: str | None = None, choices: Iterable[str] = ()
    ) -> None:
        super().__init__(message)
        self.option, self.choices = option, list(choices)


class Outdated(InputError):
    """The campaign is no longer as the user last saw it."""

    def __init__(self, cause: str = "The campaign has changed meanwhile") -> None:
        super().__init__(f"{cause}, so nothing was done.")


@contextmanager
def needs_extra(extra: str, job: str) -> Iterator[None]:
    """Turn a failed import into advice on what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"{job} needs the {extra} extra ({error.name} is missing). In the folder that you "
            f'installed rankedcucb from, run: pip install ".[{extra}]"'
        ) from None


def plural(count: float, noun: str) -> str:
    return f"{amount(count)} {noun}{'' if count == 1 else 's'}"


def amount(value: float) -> str:
    """A number as people write it: 20,706 or 2.5, without floating-point noise."""
    return f"{value:,.2f}".rstrip("0").rstrip(".") if abs(value) >= 1 else f"{value:.3g}"


def shortened(text: str) -> str:
    return text if len(text) <= LONGEST else f"{text[:LONGEST]}…"


def examples(names: Iterable[object], most: int = 5) -> str:
    shown = [f'"{shortened(str(name))}"' for name in islice(names, most + 1)]
    return ", ".join(shown[:most]) + (" and more" if len(shown) > most else "")


def figure(value: float) -> str:
    """An estimate, to about three figures."""
    return (
        f"{value:,.{0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2}f}"
        if abs(value) >= 0.01
        else f"{value:.2g}"
    )


def change(value: float, base: float) -> str:
    return f"{round(value / base - 1, 3) + 0.0:+.1%}" if base else "-"

"""What a user may have to say about a file that could be read two ways."""

from dataclasses import dataclass
from typing import Literal

from ..errors import InputError


@dataclass(frozen=True)
class Dialect:
    date_order: Literal["day-first", "month-first"] | None = None
    """How to read dates such as 03/04/2026, when no date in the file settles it."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark, when numbers such as 1,234 leave it in doubt."""
    sheet: str | None = None
    """The sheet of a workbook, or the layer of a map, when there are several."""

    def __post_init__(self) -> None:
        allowed = {"date_order": ("day-first", "month-first"), "decimal": ("point", "comma")}
        for name, words in allowed.items():
            if (value := getattr(self, name)) not in (None, *words):
                raise InputError(f'{name} is "{value}". Choose {" or ".join(words)}.', name)

"""What a user may have to say about a file that could be read two ways."""

from dataclasses import dataclass
from typing import Any

from ..options import declared, option
from .encoding import read_encoding


@dataclass(frozen=True)
class Dialect:
    date_order: str | None = option(
        "Date order",
        "How to read dates such as 03/04/2026, when no date in the file settles it.",
        choices=("day-first", "month-first"),
    )
    decimal: str | None = option(
        "Decimal mark",
        "The decimal mark, when numbers such as 1,234 leave it in doubt.",
        choices=("point", "comma"),
    )
    sheet: str | None = option(
        "Sheet or layer", "The sheet of a workbook, or the layer of a map, when there are several."
    )
    encoding: str | None = option(
        "Encoding",
        "The encoding of a text file or a Shapefile, if letters come out wrong: cp1250.",
        read=read_encoding,
    )

    @classmethod
    def taken_from(cls, given: dict[str, Any]) -> Dialect:
        """Take the options that describe a file out of `given`."""
        mine = {name: given.pop(name, None) for name in declared(cls)}
        return cls(
            **{name: o.value(name, mine[name]) for name, o in declared(cls).items() if mine[name]}
        )

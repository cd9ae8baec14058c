"""Which events are finds. Only columns of kinds are searched, never notes or comments."""

import re

import numpy as np

from ...errors import InputError, examples
from ..column import Column, distinct, plain
from ..header import key
from ..table import Table

EVERY = "all"
_KIND = re.compile(
    r"(observation)?category\d*|(report|event|observation|incident|sign)?type(internalvalue|value)?"
    r"|observation|event|kind|what|activity|threat|sign|label"
)


class Kinds:
    """The user's `match` terms, set against one table."""

    def __init__(self, table: Table, match: list[str]) -> None:
        self.file, self._match = table.file, match
        self.names = [name for name in table.names if _KIND.fullmatch(key(name))]
        self._terms: list[tuple[str, str]] = []
        for text in match if EVERY not in match else ():
            name, _, words = text.rpartition("=")
            if not name and not self.names:
                raise InputError(
                    f"{table.file}: which column holds the kind of event? "
                    f"Write --match COLUMN={words}. {table.listing()}",
                    "match",
                )
            columns = [table.find(name, "match")] if name else self.names
            self._terms += [(c, term) for c in columns for term in words.split(",") if term.strip()]

    @property
    def needed(self) -> list[str]:
        return self.names + [name for name, _ in self._terms]

    def chosen(self, columns: dict[str, Column], rows: int) -> np.ndarray:
        if not self._match and any(len(texts) > 1 for texts in self._values(columns)):
            raise InputError(
                f"{self.file} has events of several kinds. Say which are finds, as in --match "
                f"snare, or --match {EVERY}. {self.listing(columns)}",
                "match",
            )
        chosen = np.full(rows, not self._terms)
        for name, term in self._terms:
            chosen |= _mentions(columns[name], term)
        return chosen

    def listing(self, columns: dict[str, Column]) -> str:
        kinds = dict.fromkeys(text for texts in self._values(columns) for text in texts)
        # A GPX waypoint's label is free text, which may name someone.
        return f"Its kinds are {examples(kinds, 20)}." if kinds and self.names != ["label"] else ""

    def _values(self, columns: dict[str, Column]) -> list[list[str]]:
        return [[text for text in distinct(columns[name].cells)[0] if text] for name in self.names]


def _mentions(column: Column, term: str) -> np.ndarray:
    """Whole words only: "snare" is in "Wire snares" and "snare_rep", and "trap" not in "strap"."""
    words = re.escape(plain(term.replace("_", " ")).removesuffix("s"))
    pattern = re.compile(rf"(?<![a-z])(?<!\bno ){words}(e?s)?(?![a-z])")
    texts, codes = distinct(column.cells)
    return np.array([bool(pattern.search(plain(text.replace("_", " ")))) for text in texts])[codes]

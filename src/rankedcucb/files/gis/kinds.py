"""What kind each event is, and which are finds. Notes and comments are never searched or kept."""

import re

import numpy as np

from ...errors import InputError, examples
from ..column import Column, plain
from ..header import bare_key, key
from ..kinds import LEVELS, NOT, includes
from ..table import Table
from .phrases import mentions

EVERY = "all"
_FROM_A_LIST = re.compile(
    r"(report|event|observation|incident|sign|threat|find)?(category\d*|type(internalvalue|value)?)"
    r"|kind|threat"
)
"""Columns that are filled from a list. Any other may be typed freely, and so name someone."""
_KIND = re.compile(rf"{_FROM_A_LIST.pattern}|observation|event|what|activity|sign|label")
SHORT = 2  # words. Where no column is filled from a list, so short a cell is taken for a kind.
USUAL_FINDS = ("snare", "trap", "camp", "carcass")


class Kinds:
    """The user's `match` terms, set against one table."""

    def __init__(self, table: Table, match: list[str]) -> None:
        self.file, self._match = table.file, match
        self.names = [name for name in table.names if _KIND.fullmatch(key(name))]
        # "Type (EN)" will do; but beside "Threat", "Threat (details)" is a comment.
        self.names = self.names or [n for n in table.names if _KIND.fullmatch(bare_key(n))][:1]
        self._terms: list[tuple[str, str]] = []
        self.lacks: dict[str, InputError] = {}
        """For each term that names a column which this table lacks, the refusal that says so."""
        self._all = not match or EVERY in match
        if self._all:
            return
        for text in match:
            name, _, words = text.rpartition("=")
            if not name and not self.names:
                raise InputError(
                    f"{table.file}: which column holds the kind of event? "
                    f"Write --match COLUMN={words}. {table.listing()}",
                    "match",
                )
            try:
                columns = [table.find(name, "match")] if name else self.names
            except InputError as refusal:
                self.lacks[text], columns = refusal, []
            self._terms += [(c, term) for c in columns for term in words.split(",") if term.strip()]

    @property
    def needed(self) -> list[str]:
        return list(dict.fromkeys(self.names + [name for name, _ in self._terms]))

    @property
    def can_match(self) -> bool:
        return self._all or bool(self._terms)

    def chosen(self, columns: dict[str, Column], rows: int) -> np.ndarray:
        if not self._match and self._are_several(columns):
            raise InputError(
                f"{self.file} has events of several kinds. Say which are finds, as in --match "
                f"snare, or --match {EVERY}. {self.listing(columns)}",
                "match",
                self.listed(columns),
            )
        chosen = np.full(rows, self._all)
        for name, term in self._terms:
            texts, codes = columns[name].cells.distinct()
            chosen |= np.array([mentions(text, term) for text in texts])[codes]
        return chosen

    def of_rows(self, columns: dict[str, Column], chosen: np.ndarray) -> np.ndarray:
        kinds = np.full(len(chosen), "", object)
        for name in self.needed:
            texts, codes = columns[name].cells.distinct()
            part = np.array([self._kept(name, text) for text in texts], object)[codes]
            kinds += np.where((kinds != "") & (part != ""), LEVELS, "").astype(object) + part
        if terms := sorted({plain(term) for _, term in self._terms}):
            typed = np.logical_or.reduce([~columns[name].cells.blank for name, _ in self._terms])
            # To have the words and yet not match, it must deny them, as "no snares" does.
            denials = [kind for kind in set(kinds) if any(includes(t, kind) for t in terms)]
            kinds[~chosen & typed & np.isin(kinds, ["", *denials])] = NOT + ",".join(terms)
        return kinds

    def listing(self, columns: dict[str, Column]) -> str:
        kinds = self.listed(columns)
        return f"Its kinds are {examples(kinds, 20)}." if kinds else ""

    def listed(self, columns: dict[str, Column]) -> list[str]:
        cells = zip(self.names, self._values(columns), strict=True)
        kinds = [text for name, texts in cells for text in texts if self._is_kind(name, text)]
        return list(dict.fromkeys(kinds))

    def _are_several(self, columns: dict[str, Column]) -> bool:
        """Rows of no kind, beside some that have one, may be where nothing was found."""
        blank = np.logical_and.reduce([columns[name].cells.blank for name in self.names])
        partly_blank = blank.any() and not blank.all()
        return partly_blank or any(len(texts) > 1 for texts in self._values(columns))

    def _kept(self, name: str, text: str) -> str:
        """What may be stored of a cell. Of one that is typed freely, the words that matched."""
        terms = [term for column, term in self._terms if column == name and mentions(text, term)]
        if not self._all and not _FROM_A_LIST.fullmatch(key(name)):
            return plain(" ".join(terms))
        return plain(text) if self._is_kind(name, text) and plain(text) != "na" else ""

    def _is_kind(self, name: str, text: str) -> bool:
        if _FROM_A_LIST.fullmatch(key(name)):
            return True
        # A GPX waypoint's label is always free text.
        return self.names == [name] and key(name) != "label" and len(text.split()) <= SHORT

    def _values(self, columns: dict[str, Column]) -> list[list[str]]:
        return [[text for text in columns[name].cells.distinct()[0] if text] for name in self.names]


def refuse_unread_kinds(table: Table) -> None:
    """For a table whose rows are all to be finds. Its kinds may be under an unusual header."""
    for name in table.names:
        texts = set(map(plain, table.sample(name)))
        short = len(texts) > 1 and all(len(text.split()) <= SHORT for text in texts)
        if short and any(text.removesuffix("s") in USUAL_FINDS for text in texts):
            raise InputError(
                f'{table.file}: the column "{name}" seems to hold several kinds of event. Say '
                f'which are finds, as in --match "{name}=snare", or --match {EVERY}.',
                "match",
            )

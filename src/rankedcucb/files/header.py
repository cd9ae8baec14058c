"""Matching the column names that users give, or leave out, to those in a file."""

import re
from collections.abc import Sequence
from functools import lru_cache

from ..errors import InputError, examples
from .column import plain


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """A header without its case, spaces or punctuation."""
    return re.sub(r"[\s_.\-:*'\"\ufeff\u200b]+", "", plain(name))


def bare_key(name: str) -> str:
    """As `key`, and without a unit in brackets: "Effort (km)" is "effort"."""
    return re.sub(r"[(\[].*[)\]]$", "", key(name))


class Header:
    def __init__(self, file: str, names: list[str]) -> None:
        self.file, self.names = file, names

    def find(self, name: str, option: str) -> str:
        """The header that the user means by `name`."""
        for same in (str, key, bare_key):
            if found := [header for header in self.names if same(header) == same(name)]:
                if len(found) > 1:
                    raise InputError(
                        f'{self.file} has {len(found)} columns called "{name}". Rename one.', option
                    )
                return found[0]
        raise InputError(f'{self.file} has no column "{name}". {self.listing()}', option)

    def matching(self, usual: Sequence[str]) -> list[str]:
        return [header for name in usual for header in self.names if bare_key(header) == key(name)]

    def choose(self, name: str | None, usual: Sequence[str], option: str) -> str | None:
        """The column `name`; if that is None, the only one with a `usual` name, if any."""
        if name is not None:
            return self.find(name, option)
        found = self.matching(usual)
        # The first usual name goes before the others, and "Effort" before "Effort (planned)".
        for same in (key, bare_key):
            if best := [header for header in found if same(header) == key(usual[0])]:
                found = best
                break
        if len(found) > 1:
            raise InputError(
                f"{self.file}: more than one column could be the {option}: {examples(found)}. "
                f"Choose with --{option}.",
                option,
            )
        return found[0] if found else None

    def need(self, name: str | None, usual: Sequence[str], option: str) -> str:
        if (found := self.choose(name, usual, option)) is None:
            raise InputError(
                f"{self.file}: which column is the {option}? Name it with --{option}. "
                + self.listing(),
                option,
            )
        return found

    def listing(self) -> str:
        return f"Its columns are {examples(self.names, 30)}."

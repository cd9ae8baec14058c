"""Telling when two names are for one kind of find."""

import re
from functools import lru_cache

from .words import words_of

LEVELS = " / "
"""Between the parts of an event's kind, from broad to narrow: "human activity / trap / snare"."""
NOT = "≠ "
"""Before the words that a row was searched for in vain, where that is all that is kept of it."""
STATES = {
    "active", "inactive", "set", "sprung", "new", "fresh", "recent", "old", "very old", "abandoned",
    "removed", "destroyed", "unknown",
}  # fmt: skip
"""As a last category, these say how a thing was found, and not what it was."""
_CONDITIONS = STATES - {"removed", "destroyed"}  # Those two are what rangers then did.


@lru_cache(maxsize=4096)
def one_kind(one: str, other: str) -> bool:
    """An export may leave out broader categories, or narrower ones. "" may be any kind."""
    ours, theirs = _levels(one), _levels(other)
    return _among(ours, theirs) or _among(theirs, ours)


def may_be(kind: str, other: str) -> bool:
    """As `one_kind`; but all that is known of `kind` may be what it is `NOT`."""
    if kind.startswith(NOT):
        return not any(includes(term, other) for term in kind.removeprefix(NOT).split(","))
    return one_kind(kind, other)


def includes(name: str, kind: str) -> bool:
    """A name includes its narrower kinds: "snare" does "wire snare", but not the other way."""
    return set(spelling(name)) <= set(spelling(kind)) and one_kind(name, kind)


@lru_cache(maxsize=4096)
def counted_under(column: str, kind: str) -> bool:
    """Would a log count an event of this kind in that column? "Snare removed" is under "snares"."""
    ours, theirs = (set(spelling(name)) & _CONDITIONS for name in (column, kind))
    if ours and theirs and ours != theirs:  # An old snare is not among the active ones.
        return False
    things = re.split(r"\b/\b", kind)
    return one_kind(column, kind) or any(one_kind(_bare(column), _bare(t)) for t in things)


def _bare(name: str) -> str:
    """Without last words that say how it was found, or that it was counted."""
    words = "|".join([*STATES, "found", "collected", "seen", "wire", "count", "total"])
    return re.sub(rf"(?<=\w)([ _]({words}))+$", "", name)


def spelling(kind: str) -> tuple[str, ...]:
    """Equal for names that differ only in their plurals and in the marks between their words."""
    return tuple(word for level in _levels(kind) for word in level)


def stem(word: str) -> str:
    """The same for its singular and its plural: snare and snares, or carcass and carcasses."""
    word = word if word.endswith("ss") else word.removesuffix("s")
    return word.removesuffix("e") if word.endswith(("sse", "she", "che", "xe")) else word


def _among(levels: list[list[str]], others: list[list[str]]) -> bool:
    """A wire snare is a snare, but an elephant carcass is no elephant."""
    return all(
        any(words[-len(other) :] == other or other[-len(words) :] == words for other in others)
        for words in levels
    )


def _levels(kind: str) -> list[list[str]]:
    """The same words for "wire snares" and "wire_snare_rep". "Snare (old)" has two levels."""
    kind = re.sub(rf" (?:- |\()({'|'.join(STATES)})\)?$", rf"{LEVELS}\1", kind)
    # Any other word in brackets qualifies the thing: "carcass (elephant)" is an elephant carcass.
    parts = (re.sub(r"^(.+) \((.+)\)$", r"\2 \1", part) for part in kind.split(LEVELS))
    levels = map(words_of, parts)
    kept = ([stem(word) for word in words if word != "rep"] for words in levels)
    return [words for words in kept if words]

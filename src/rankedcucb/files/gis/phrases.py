"""Whether a few typed words speak of a thing, and not of its absence."""

import re

from ..column import plain
from ..kinds import stem

_LETTER = "[a-zß-ɏα-ӿ]"  # of the scripts that put spaces between words
# Only set phrases deny a word, as "no arrests snare removed" does not.
_NONE = "no|nil|zero|0|without"
_QUALIFIER = "any|new|old|fresh|recent|active|other|more|wire|cable|(signs?|evidence|traces?) of"
_DENIED_BEFORE = re.compile(
    rf"\b(non[ -]|no-|not (an? )?|({_NONE}) ([a-z]+(, [a-z]+)*,? or )?(({_QUALIFIER}) )*)$"
)
_DENIED_AFTER = re.compile(
    r"[ :(-]+(none|nil|free|not (found|seen|observed|present))(?! ?[a-z])| ?[:(-] ?(no|0)\)?$"
)
_LIST_START = re.compile(r"\bno ([a-z]+, )+$")
_LIST_END = re.compile(r"(, [a-z]+)*,? or ")


def mentions(text: str, term: str) -> bool:
    """Whole words only: "snare" is in "Wire snares" and "snare_rep", and "trap" not in "strap"."""
    text, term = plain(text.replace("_", " ")), plain(term.replace("_", " "))
    forms = "|".join(map(re.escape, (term.removesuffix("s"), stem(term))))
    before, after = (r"\d" if end.isdecimal() else _LETTER for end in (term[:1], term[-1:]))
    return any(
        not _is_denied(clause[: place.start()], clause[place.end() :])
        for clause in map(str.strip, text.split(";"))
        for place in re.finditer(rf"(?<!{before})({forms})(e?s)?(?!{after})", clause)
    )


def _is_denied(before: str, after: str) -> bool:
    """As in "no sign of snares", "snares: none" and "no camps, snares or traps"."""
    in_a_list = _LIST_START.search(before) and _LIST_END.match(after)
    return bool(_DENIED_BEFORE.search(before) or _DENIED_AFTER.match(after) or in_a_list)

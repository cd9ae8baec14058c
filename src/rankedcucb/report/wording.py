"""Messages in a page's words. They are written for the command line, and name its options."""

import re
from functools import cache

from ..campaign.importing.options import GroundFiles, RecordOptions
from ..campaign.settings import Settings
from ..files.dialect import Dialect
from ..options import Option, as_typed, declared

CONTROLS = {
    "locations": "Boundary or locations",
    "map": "Shapes of the locations",
    "map_id": "Id in the shapes",
    "cell": "Side of a cell",
    "layer": "Layers",
    "fill": "Where it has no data",
    "same_places": "Moved locations are the same places",
    "log": "Patrol log",
    "tracks": "Tracks",
    "events": "Events",
}
"""The labels of what no set of options declares."""
PHRASES = {
    r"The command undo": "Undo",
    r"The command imports lists": "The list of imports has",
    r"(,? with|, in init or) set( --locations)?\b": " in Settings",
    r"set --timezone changes it": "Settings can change it",
    r"with plan --out": "on the Plan tab",
    r",? or make cells with grid": "",
    r"Create a campaign with init\.": "",
    r"; or, for a --layer, as in .*": ".",
    r"\(--fill \S+ would fill them\)": "(“Where it has no data” would fill them)",
    r"as in --match snare, or --match all": "or write “all”",
}
_QUOTED = re.compile(r'("[^"]*")')
_NAME = re.compile(
    r"(?P<verb>\b(?:[Ss]ay|Use|with) )?--(?P<flag>[a-z][a-z-]*)"
    r"|(?<![\w.-])(?P<snake>[a-z]+(?:_[a-z]+)+)(?![\w-]|\.\w)"
    r"|^(?P<first>[a-z]+)(?=:| (?:is|has|names|gives|must|cannot)\b)"
)
_SET = re.compile(r"(?<=\b[Ss]et )[a-z_]+(?:(?: \([^)]*\))?, [a-z_]+)*(?= \(|\.|$)")


def plain(message: str) -> str:
    """Users' own text is in double quotes, and stays as it is."""
    parts = _QUOTED.split(message)
    parts[0] = _SET.sub(lambda match: re.sub(r"[a-z_]+", _setting, match[0]), parts[0])
    parts[::2] = map(_translated, parts[::2])
    return "".join(parts)


def label_of(name: str) -> str | None:
    name = name.replace("-", "_")
    return _options()[name].label if name in _options() else CONTROLS.get(name)


def _translated(text: str) -> str:
    for pattern, words in PHRASES.items():
        text = re.sub(pattern, words, text)
    return _NAME.sub(_named, text)


def _named(match: re.Match[str]) -> str:
    name, verb = match["flag"] or match["snake"] or match["first"], match["verb"] or ""
    if (label := label_of(name)) is None:
        return match[0]
    option = _options().get(name.replace("-", "_"))
    if verb and (name == "same-places" or (option and option.kind == "flag")):
        verb = {"with ": "by ticking ", "say ": "tick "}.get(verb, "Tick ")
    return f"{verb}“{label}”"


def _setting(match: re.Match[str]) -> str:
    label = None if match[0] == "locations" else label_of(match[0])
    return f"“{label}”" if label else match[0]


@cache
def _options() -> dict[str, Option]:
    found: dict[str, Option] = {}
    for options in (RecordOptions, Dialect, GroundFiles, Settings):
        found |= declared(options) | as_typed(options)
    return found

"""How an option is declared. The command line, Python and the app all follow from that.

A set of options is a frozen dataclass whose fields are made by `option`. This module loads no
heavy library, as `--help` needs it.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from .errors import InputError, examples

Reader = Callable[[str, Any], Any]
"""From an option's name and what was given, as text or as a plain value, to the value kept."""


def read_text(name: str, value: Any) -> str:
    return str(value).strip()


@dataclass(frozen=True)
class Option:
    label: str
    """Its name in the app."""
    help: str
    read: Reader = read_text
    kind: Literal["text", "texts", "flag", "column"] = "text"
    """ "texts" may be given several times. A "column" is chosen from a file's header."""
    choices: tuple[str, ...] = ()
    spelt: str = ""
    """What users type, if that is not the field's name."""
    only: str = ""
    """The one use that it has, if it does not have all the uses of its set."""
    form: Literal["main", "more", "own"] = "more"
    """Where the app asks: in plain view, under "More options", or with a control of its own."""
    topic: Literal["park", "ranking", "ground", "effort"] = "effort"
    """For a setting: the step of the app's set-up that it belongs to."""
    refits: bool = False
    """A change to it changes what is learned from the records."""

    def value(self, name: str, given: Any) -> Any:
        if self.kind == "flag":
            if isinstance(given, str) and given:
                raise InputError(f'{name} is "{given}". Give True or False.', name)
            return bool(given)
        if not self.choices:
            return self.read(name, given)
        word = str(given).strip().lower()
        if word not in self.choices:
            raise InputError(f'{name} is "{word}". Choose from {examples(self.choices, 20)}.', name)
        return word


def option(label: str, help: str, *, default: Any = None, **traits: Any) -> Any:
    """A dataclass field. A callable `default` makes the value; `traits` are those of `Option`."""
    metadata = {"option": Option(label, help, **traits)}
    if callable(default):
        return field(default_factory=default, metadata=metadata)
    return field(default=default, metadata=metadata)


def flag(label: str, help: str, **traits: Any) -> Any:
    return option(label, help, default=False, kind="flag", **traits)


def declared(options: type, use: str | None = None) -> dict[str, Option]:
    """The options of a set, by field name; with `use`, those that have that use."""
    found = {item.name: item.metadata["option"] for item in fields(options)}
    return {name: o for name, o in found.items() if use is None or o.only in ("", use)}


def as_typed(options: type, use: str | None = None) -> dict[str, Option]:
    """As `declared`, by the names that users type."""
    return {o.spelt or name: o for name, o in declared(options, use).items()}


def by_field(options: type, given: Mapping[str, Any], noun: str) -> dict[str, Any]:
    """What was given, under its field names. None is passed over, and unknown names refused."""
    known = declared(options)
    names = {name: name for name in known} | {o.spelt: name for name, o in known.items() if o.spelt}
    if unknown := given.keys() - names.keys():
        raise InputError(f'"{min(unknown)}" is not {noun}. They are {examples(known, 40)}.')
    return {
        names[name]: list(value) if isinstance(value, Iterator) else value
        for name, value in given.items()
        if value is not None
    }


def typed(name: str, value: Any) -> str:
    """A value that is kept, as it would be typed. Empty if it is not set."""
    if name == "rank":
        return ",".join("=".join(tier) for tier in value)
    if isinstance(value, dict):
        parts = [f"{key}={typed('', part)}" for key, part in value.items()]
        return ("; " if name.endswith("_in") else ",").join(parts)
    if isinstance(value, list):
        return ",".join(value)
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else str(value)

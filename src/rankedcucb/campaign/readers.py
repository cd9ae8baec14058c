"""Readers for the values of options. Each takes text as it is typed, or a plain value.

Heavy imports wait until a value is read, so that `--help` and `status` start at once.
"""

import re
from collections.abc import Mapping
from typing import Any

from ..errors import InputError
from ..options import Reader


def amount(name: str, value: Any) -> float:
    from ..model.checks import number

    return number(name, _figure(name, value))


def positive(name: str, value: Any) -> float:
    from ..model.checks import number

    return number(name, _figure(name, value), positive=True)


def pace(name: str, value: Any) -> float:
    if not 0.3 <= (speed := positive(name, value)) <= 30:
        raise InputError(f"{name} is {speed:g}. Give km/h, from 0.3 to 30.", name)
    return speed


def count(name: str, value: Any) -> int:
    from ..model.checks import whole

    return whole(name, _figure(name, value))


def share(name: str, value: Any) -> float:
    from ..model import checks

    return checks.share(name, _figure(name, value, percent=True))


def amount_or_column(name: str, value: Any) -> float | str:
    if isinstance(value, str) and not re.fullmatch(r"[-+\d\s.,]+(e[-+]?\d+)?%?", value):
        return value.strip()
    return amount(name, value)


def names(name: str, value: Any) -> list[str]:
    parts = value.split(",") if isinstance(value, str) else value
    return [text for part in parts if (text := str(part).strip())]


def texts(name: str, value: Any) -> list[str]:
    return [value] if isinstance(value, str) else [str(part) for part in value]


def ranking(name: str, value: Any) -> list[list[str]]:
    tiers = names(name, value) if isinstance(value, str) else value
    split = [names(name, tier.split("=") if isinstance(tier, str) else tier) for tier in tiers]
    return [tier for tier in split if tier]


def each(read: Reader) -> Reader:
    """A reader of name=value,name=value."""

    def read_pairs(name: str, value: Any) -> dict[str, Any]:
        pairs = value if isinstance(value, Mapping) else _pairs(name, ",".join(texts(name, value)))
        return {str(key): read(name, part) for key, part in pairs.items()}

    return read_pairs


def one_or_each(read: Reader) -> Reader:
    def read_either(name: str, value: Any) -> Any:
        several = isinstance(value, Mapping) or "=" in str(value)
        return each(read)(name, value) if several else read(name, value)

    return read_either


def threats(name: str, value: Any) -> dict[str, str]:
    """From KIND=HARM or KIND=HARM:GROUPS. Each kind keeps what follows its name, tidied."""
    found = {}
    for kind, text in _named(name, value, "snare=1, or logging=0.5:ape,hornbill", commas=True):
        harm, _, groups = text.partition(":")
        hurt = f":{','.join(names(name, groups))}" if groups.strip() else ""
        found[kind] = f"{amount(name, harm):.12g}{hurt}"
    return found


def by_months(read: Reader, example: str, once: bool = False) -> Reader:
    """A reader of MONTHS=VALUE, such as jun-sep=200. A month may have a value only `once`."""

    def read_seasons(name: str, value: Any) -> dict[str, Any]:
        from .periods import read_months

        found, taken = {}, set[int]()
        for months, text in _named(name, value, example):
            if taken & read_months(months, name) and once:
                raise InputError(f'{name} gives a month of "{months}" two values.', name)
            taken |= read_months(months, name)
            found[months.lower()] = read(name, text)
        return found

    return read_seasons


def calendar(name: str, value: Any) -> str:
    from .periods import Calendar

    return Calendar.of(str(value)).name


def zone(name: str, value: Any) -> str:
    from ..files.zones import read_zone

    read_zone(str(value))
    return str(value).strip()


def _figure(name: str, value: Any, percent: bool = False) -> Any:
    from ..files.numbers import read_number

    if not percent and str(value).strip().endswith("%"):
        raise InputError(f'{name} is "{value}". Give the amount itself, not a percentage.', name)
    return read_number(value, name) if isinstance(value, str) else value


def _named(name: str, value: Any, example: str, commas: bool = False) -> list[tuple[str, Any]]:
    """Pairs whose values may hold commas. Semicolons part them, or `commas` before a name."""
    if isinstance(value, Mapping):
        return [(str(key), str(v) if isinstance(v, int | float) else v) for key, v in value.items()]
    parts = [
        part.strip() for text in texts(name, value) for part in text.split(";") if part.strip()
    ]
    if commas:
        parts = [piece for part in parts for piece in re.split(r",\s*(?=[^,=]+=)", part)]
    pairs = [(key.strip(), text.strip()) for key, _, text in (p.partition("=") for p in parts)]
    for part, (key, text) in zip(parts, pairs, strict=True):
        if not key or not text:
            raise InputError(f'{name} is "{part}". Write it as {example}.', name)
    if len({key.casefold() for key, _ in pairs}) < len(pairs):
        raise InputError(f"{name} gives a name twice.", name)
    return pairs


def _pairs(name: str, text: str) -> dict[str, str]:
    # A comma before digits alone belongs to the number.
    parts = [part.rpartition("=") for part in re.split(r",(?![\d.%\s]+(?:,|$))", text) if part]
    if not all(key.strip() for key, _, _ in parts):
        raise InputError(f'{name} is "{text}". Write it as name=value,name=value.', name)
    pairs = {key.strip(): value for key, _, value in parts}
    if len(pairs) < len(parts):
        raise InputError(f'{name} is "{text}", which gives a name twice.', name)
    return pairs

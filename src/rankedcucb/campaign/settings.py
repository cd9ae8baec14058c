"""A campaign's settings, read from what users type or from plain Python values."""

import re
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from datetime import tzinfo
from functools import partial
from typing import Any

from ..errors import InputError, examples
from ..files.numbers import read_number
from ..files.zones import read_zone
from ..model.checks import choice, number, share, whole
from ..model.problem import REWARDS
from ..model.ranking import PRIORITIES
from ..policies import PAPER_POLICIES, POLICIES
from .periods import Calendar


@dataclass(frozen=True)
class Settings:
    """`Options` describes each. A per-location value is a number, or the name of a column."""

    budget: float | dict[str, float] | None = None
    step: float = 1
    max_effort: float | str | None = None
    rank: list[list[str]] = field(default_factory=list)
    reward_weight: float = 0.8
    max_loss: float | None = None
    floors: dict[str, float] = field(default_factory=dict)
    priority: str | None = None
    cost: float | str = 1
    access_cost: float | str = 0
    sector: str | None = None
    min_effort: float | str = 0
    closed: list[str] = field(default_factory=list)
    require: list[str] = field(default_factory=list)
    max_sites: int | dict[str, int] | None = None
    roam: float | None = None
    id: str | None = None
    features: list[str] = field(default_factory=list)
    coords: list[str] | None = None
    """None to go by the header, and empty for no coordinates."""
    crs: str | None = None
    unit: str | None = None
    every: str = "month"
    timezone: str | None = None
    reward: str | None = None
    policy: str = "pooled"
    seed: int = field(default_factory=lambda: secrets.randbits(48))

    def changed(self, changes: Mapping[str, Any]) -> "Settings":
        """With `changes` applied. None leaves a setting alone, and "none" restores its default."""
        given = {{"floor": "floors"}.get(k, k): v for k, v in changes.items() if v is not None}
        read: dict[str, Any] = {}
        for name, value in given.items():
            if name not in _READERS:
                raise InputError(f'"{name}" is not a setting. They are {examples(_READERS, 30)}.')
            if str(value).strip().lower() in ("none", "", "['none']"):
                read[name] = [] if name == "coords" else getattr(Settings(), name)
            else:
                read[name] = _READERS[name](name, value)
        if "reward_weight" in read:
            if read.get("max_loss") is not None:
                raise InputError("Give --reward-weight or --max-loss, but not both.", "max_loss")
            read["max_loss"] = None
        return replace(self, **read)

    def without(self, retired: set[str]) -> "Settings":
        """With no rule that names a location which is no longer in use."""
        closed, require = (
            [n for n in names if n not in retired] for names in (self.closed, self.require)
        )
        return replace(self, closed=closed, require=require)

    def resolved(self) -> "Settings":
        """With what was left open filled in: the paper's choices for its policies, else ours."""
        paper = self.policy in PAPER_POLICIES
        if paper and self.reward == "count":
            raise InputError(f"The policy {self.policy} needs --reward detection.", "reward")
        return replace(
            self,
            priority=self.priority or ("gap" if paper else "lift"),
            reward=self.reward or ("detection" if paper else "count"),
            roam=(0.0 if paper else 0.1) if self.roam is None else self.roam,
        )

    @property
    def groups(self) -> list[str]:
        return [name for tier in self.rank for name in tier]

    @property
    def calendar(self) -> Calendar:
        return Calendar.of(self.every)

    @property
    def zone(self) -> tzinfo | None:
        return None if self.timezone is None else read_zone(self.timezone)

    def stored(self) -> dict[str, Any]:
        return {item.name: getattr(self, item.name) for item in fields(self)}


def _numeric(check: Callable[[str, Any], Any]) -> Callable[[str, Any], Any]:
    def read(name: str, value: Any) -> Any:
        return check(name, read_number(value, name) if isinstance(value, str) else value)

    return read


def _names(name: str, value: Any) -> list[str]:
    parts = value.split(",") if isinstance(value, str) else value
    return [text for part in parts if (text := str(part).strip())]


def _rank(name: str, value: Any) -> list[list[str]]:
    tiers = _names(name, value) if isinstance(value, str) else value
    ranking = [_names(name, tier.split("=") if isinstance(tier, str) else tier) for tier in tiers]
    return [tier for tier in ranking if tier]


def _pairs(read: Callable[[str, Any], Any], name: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        text = value if isinstance(value, str) else ",".join(value)
        # A comma before digits alone belongs to the number.
        parts = [part.rpartition("=") for part in re.split(r",(?![\d.%\s]+(?:,|$))", text) if part]
        if not all(key.strip() for key, _, _ in parts):
            raise InputError(f'{name} is "{text}". Write it as name=value,name=value.', name)
        value = {key.strip(): amount for key, _, amount in parts}
        if len(value) < len(parts):
            raise InputError(f'{name} is "{text}", which gives a name twice.', name)
    return {str(key): read(name, amount) for key, amount in value.items()}


def _one_or_each(read: Callable[[str, Any], Any], name: str, value: Any) -> Any:
    each = isinstance(value, Mapping) or "=" in str(value)
    return _pairs(read, name, value) if each else read(name, value)


def _number_or_column(name: str, value: Any) -> float | str:
    if isinstance(value, str) and not re.fullmatch(r"[-+\d\s.,]+(e[-+]?\d+)?", value):
        return value.strip()
    return _numeric(number)(name, value)


def _word(choices: Any, name: str, value: Any) -> str:
    return choice(name, str(value).strip().lower(), choices)


def _text(name: str, value: Any) -> str:
    return str(value).strip()


def _zone(name: str, value: Any) -> str:
    read_zone(str(value))
    return str(value).strip()


_READERS: dict[str, Callable[[str, Any], Any]] = {
    "budget": partial(_one_or_each, _numeric(number)),
    "max_sites": partial(_one_or_each, _numeric(whole)),
    "floors": partial(_pairs, _numeric(share)),
    "step": _numeric(number),
    "seed": _numeric(whole),
    "rank": _rank,
    "priority": partial(_word, PRIORITIES),
    "reward": partial(_word, REWARDS),
    "policy": partial(_word, POLICIES),
    "every": lambda name, value: Calendar.of(str(value)).name,
    "timezone": _zone,
    **dict.fromkeys(("reward_weight", "max_loss", "roam"), _numeric(share)),
    **dict.fromkeys(("max_effort", "min_effort", "cost", "access_cost"), _number_or_column),
    **dict.fromkeys(("closed", "require", "features", "coords"), _names),
    **dict.fromkeys(("id", "sector", "crs", "unit"), _text),
}

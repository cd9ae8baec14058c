"""The kinds of find that a plan tells apart: what each counts for, and whom it hurts."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...errors import InputError, examples
from ...files.header import key
from ...files.kinds import LEVELS, STATES, includes, one_kind, spelling
from ..settings import Settings

MOST_UNNAMED = 5  # kinds that are told apart although no threat names them
REST = ("other", "all else", "all others")
"""Names for the finds that are not told apart. The first that is no threat's is used."""


@dataclass(frozen=True, eq=False)
class Threats:
    names: list[str]
    harm: np.ndarray
    hurts: np.ndarray
    """(names, groups)."""
    of_kind: dict[str, int]
    """For each kind that is recorded, its place in `names`."""

    @classmethod
    def of(cls, settings: Settings, found: Mapping[str, int]) -> Threats:
        """`found` counts the finds by kind. Those of no named kind are under ""."""
        counts, names = Counter(found), list(settings.threats)
        _refuse_twins(names)
        rest = next(name for name in REST if name not in map(str.casefold, names))
        short = _short_names([kind for kind, _ in counts.most_common() if kind])
        label = {
            kind: (_threat_of(kind, names) or short[kind]) if kind else rest for kind in counts
        }
        unnamed: Counter[str] = Counter()
        for kind, name in label.items():
            if name not in names:
                unnamed[name] += counts[kind]
        names += [name for name, _ in unnamed.most_common(MOST_UNNAMED)]
        if len(unnamed) > MOST_UNNAMED and rest not in names:
            names.append(rest)
        harm, hurts = np.ones(len(names)), np.ones((len(names), len(settings.groups)), bool)
        for k, text in enumerate(settings.threats.values()):
            amount, _, groups = text.partition(":")
            harm[k] = float(amount)
            if groups:
                hurts[k] = _hurt(groups.split(","), settings.groups)
        of_kind = {kind: names.index(n if n in names else rest) for kind, n in label.items()}
        return cls(names, harm, hurts, of_kind)


def unknown_threats(settings: Settings, kinds: list[str]) -> list[str]:
    """Those that no find is of. None are, until there are finds."""
    named = [kind for kind in kinds if kind]
    unseen = [t for t in settings.threats if not any(includes(t.casefold(), k) for k in named)]
    return unseen if kinds else []


def refuse_unknown(settings: Settings, kinds: list[str]) -> None:
    if unknown := unknown_threats(settings, kinds):
        named = examples(filter(None, kinds), 20)
        listed = f"The kinds are {named}." if named else "The records name no kinds."
        raise InputError(f'No find is of the kind "{unknown[0]}". {listed}', "threats")


def _refuse_twins(threats: list[str]) -> None:
    first: dict[tuple[str, ...], str] = {}
    for name in threats:
        if (other := first.setdefault(spelling(name.casefold()), name)) != name:
            raise InputError(f'"{other}" and "{name}" are one threat. Give it once.', "threats")


def _threat_of(kind: str, threats: list[str]) -> str:
    """The most exact threat that fits the kind, if any: "snare" goes before "poaching"."""
    levels = kind.split(LEVELS)

    def exactness(threat: str) -> tuple[int, int]:
        """How far down the kind's levels it reaches; and then its words."""
        broader = (LEVELS.join(levels[:depth]) for depth in range(1, len(levels)))
        short_of = sum(not includes(threat.casefold(), other) for other in broader)
        return short_of, len(spelling(threat.casefold()))

    return max((t for t in threats if includes(t.casefold(), kind)), key=exactness, default="")


def _short_names(kinds: list[str]) -> dict[str, str]:
    """For each kind, as few of its narrowest levels as tell it from the other kinds.

    Of several spellings of a name, the first stands for all.
    """
    levels = {kind: kind.split(LEVELS) for kind in kinds}
    for parts in levels.values():
        while len(parts) > 1 and parts[-1] in STATES:
            parts.pop()
    by_last = defaultdict(list)
    for parts in levels.values():
        by_last[spelling(parts[-1])].append(parts)
    names, spelt = {}, dict[tuple[str, ...], str]()
    for kind, parts in levels.items():
        alike = by_last[spelling(parts[-1])]
        rivals = [other for other in alike if not one_kind(LEVELS.join(other), LEVELS.join(parts))]
        count = 1
        while count < len(parts) and any(_end_alike(rival, parts, count) for rival in rivals):
            count += 1
        name = LEVELS.join(parts[-count:])
        names[kind] = spelt.setdefault(spelling(name), name)
    # Where some records say only "camps", those that say "poacher camp" are no other kind.
    bare = {spelling(kind): names[kind] for kind in kinds if len(spelling(kind)) == 1}
    return {
        kind: name if LEVELS in name else bare.get(spelling(name)[-1:], name)
        for kind, name in names.items()
    }


def _end_alike(one: list[str], other: list[str], count: int) -> bool:
    return spelling(LEVELS.join(one[-count:])) == spelling(LEVELS.join(other[-count:]))


def _hurt(named: list[str], groups: list[str]) -> list[bool]:
    if unknown := [name for name in named if key(name) not in map(key, groups)]:
        raise InputError(
            f'A threat hurts "{unknown[0]}", but the groups are {examples(groups, 20)}.', "threats"
        )
    return [key(group) in map(key, named) for group in groups]

"""Which rows of the logs stand.

A row has no identity. An import that was added only adds. Any other restates its locations and
dates, and takes the place of what earlier ones gave there.
"""

from collections.abc import Iterable
from hashlib import sha256

import numpy as np

from ...files.facts import ANY_KIND, all_finds, kind_in, kinds_of, log_rows
from ...files.kinds import counted_under
from ..storage.imports import Import
from .dated import keys, overlapping, summed
from .totals import of_all_kinds


def standing_rows(
    imports: Iterable[Import], log: np.ndarray, overruled: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """What `imports` make of a `log`, and of the places where logs have `overruled` the field."""
    parts = [log]
    for new in imports:
        if new.has("log"):
            rows = new.facts("log")
            if new.mode == "add":
                parts.append(rows)
            else:
                others = [left for part in parts if len(left := _without(part, rows, new))]
                parts = [*others, _with_held_kinds(rows, parts)]
            if new.mode == "replace":
                overruled = _without(overruled, rows, new)
            if new.has("overruled"):
                overruled = _joined([overruled, new.facts("overruled")])
        elif new.has("restated"):
            restated = new.facts("restated")
            parts = [_without(part, restated, new) for part in parts]
            overruled = _without(overruled, restated, new)
    return _joined(parts), overruled


def _with_held_kinds(rows: np.ndarray, parts: list[np.ndarray]) -> np.ndarray:
    """If the rows name no kinds, the finds that they repeat keep those that the log has for them.

    The kinds are dealt out in turn to a location and date's rows, and each row keeps its total.
    What is left, if only 0, stays of no kind. So `overlap` knows to compare those rows by totals.
    """
    named = [part for part in parts if kinds_of(part) != [ANY_KIND]]
    if kinds_of(rows) != [ANY_KIND] or not named:
        return rows
    held, totals, spans = summed(_joined(named)), summed(rows), keys(rows)
    held = held[np.isin(keys(held), spans)]
    kinds = [kind for kind in kinds_of(held) if kind != ANY_KIND]
    known = np.nansum([held[kind] for kind in kinds], axis=0)
    # Where there are now fewer, nothing tells which have gone.
    held = held[known <= totals[ANY_KIND][np.searchsorted(keys(totals), keys(held))]]
    (repeats,) = np.isin(spans, keys(held)).nonzero()
    repeats = repeats[np.argsort(spans[repeats], kind="stable")]
    at, finds = np.searchsorted(keys(held), spans[repeats]), rows[ANY_KIND][repeats]
    # The finds in each row's location and date that come before its own.
    before = np.nancumsum(finds) - np.nan_to_num(finds)
    before -= before[np.searchsorted(at, at)]

    rows, dealt = _stacked([rows], [ANY_KIND, *kinds]), np.zeros(len(repeats))
    for kind in kinds:
        so_far = dealt + np.nan_to_num(held[kind][at])
        rows[kind][repeats] = (so_far - before).clip(0, finds) - (dealt - before).clip(0, finds)
        dealt = so_far
    rows[ANY_KIND][repeats] = finds - (dealt - before).clip(0, finds)
    return rows


def _without(log: np.ndarray, restated: np.ndarray, by: Import) -> np.ndarray:
    """The log, less the amounts that an import gives anew. Finds of other kinds stay."""
    if not overlapping(log, restated).any():
        return log
    log = log.copy()
    log["effort"][overlapping(log, restated[np.isfinite(restated["effort"])])] = np.nan
    with_finds = overlapping(log, restated[np.isfinite(all_finds(restated))])
    for kind in kinds_of(log):
        if _restates(by, kind):
            log[kind][with_finds] = np.nan
    return log[np.isfinite(log["effort"]) | np.isfinite(all_finds(log))]


def _restates(source: Import, field: str) -> bool:
    if source.has("log"):
        return field in source.kinds or ANY_KIND in (field, *(source.kinds or [ANY_KIND]))
    return any(counted_under(kind_in(field), kind) for kind in source.kinds)


def restated_in_field(imports: Iterable[Import], amount: str) -> np.ndarray:
    """Where tracks or events have taken the place of this amount of a log."""
    rows = _joined([held.facts("restated") for held in imports if held.has("restated")])
    return rows[np.isfinite(rows[amount])]


def log_digest(totals: np.ndarray) -> str:
    """Of a log's `summed` rows, whatever its kinds are called."""
    return sha256(of_all_kinds(totals).data).hexdigest()[:32]


def _joined(parts: list[np.ndarray]) -> np.ndarray:
    parts = [part for part in parts if len(part)] or [log_rows(0)]
    if len(parts) == 1:
        return parts[0]
    return _stacked(parts, sorted({kind for part in parts for kind in kinds_of(part)}))


def _stacked(parts: list[np.ndarray], kinds: list[str]) -> np.ndarray:
    log, start = log_rows(sum(map(len, parts)), kinds), 0
    for part in parts:
        for name in part.dtype.names or ():
            log[name][start : start + len(part)] = part[name]
        start += len(part)
    return log

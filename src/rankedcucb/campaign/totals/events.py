"""Which events of several files are one event.

Two are one if they have the same id; or else if time, kind and place agree, to within rounding.
Each row of a file is an event of its own.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...files.facts import EVENT, park_days, rounding
from ...files.kinds import may_be
from ...files.zones import to_utc
from ..storage.imports import Import
from . import format1
from .dated import overlapping
from .ground import Ground
from .totals import FOUND

NEAR = 1.5e-5  # degrees. Metres of a grid, rounded, come back this near.
FAR = 1e-3  # degrees: the most that `rounding` allows
UUID = 32  # characters, at least
WHEN = ["utc", "first", "last", "timed"]
WHERE = ["lon", "lat", "rounding"]
SEEN = np.dtype(
    [
        *zip(WHEN, ("f8", "i4", "i4", "?"), strict=True),
        *((name, "f8") for name in (*WHERE, "count")),
        ("kind", "O"),
        ("id", "O"),
        ("counted", "?"),  # in the totals of a format-1 campaign
    ]
)
"""A count of NaN is a row that is no find."""
PAIR = np.dtype([("held", int), ("new", int)])
"""A position among the events that are held, and one among those of a file."""


@dataclass(frozen=True, eq=False)
class Meeting:
    """A file's events, set against those held. `same` and `corrected` are rows of `PAIR`."""

    held: np.ndarray
    new: np.ndarray
    same: np.ndarray
    corrected: np.ndarray
    surplus: np.ndarray
    """Held events of which the file has fewer."""

    @property
    def fresh(self) -> np.ndarray:
        fresh = np.isfinite(self.new["count"])
        fresh[np.r_[self.same["new"], self.corrected["new"]]] = False
        return fresh

    @property
    def corrects_another(self) -> bool:
        """Might a correction be of another event, which only has the same id?"""
        was, now = self.held[self.corrected["held"]], self.new[self.corrected["new"]]
        return bool(_numbered_twice(was, now).any())

    def outcome(self) -> np.ndarray:
        """What is held afterwards. Of two accounts of an event, the more exact is kept."""
        held, at = self.held.copy(), self.same["held"]
        old, new = held[at], self.new[self.same["new"]]
        finer_time = _vagueness(new) < _vagueness(old)
        fuller_kind = [len(a) > len(b) for a, b in zip(new["kind"], old["kind"], strict=True)]
        for names, better in (
            (WHEN, finer_time),
            (WHERE, new["rounding"] < old["rounding"]),
            (["kind"], np.array(fuller_kind, bool) & np.isfinite(new["count"])),
            (["id"], old["id"] == ""),
        ):
            for name in names:
                held[name][at[better]] = new[name][better]
        held["counted"][at] &= new["counted"] | np.isnan(new["count"])
        held[self.corrected["held"]] = self.new[self.corrected["new"]]
        held["count"][self.surplus] = np.nan
        # A report that was taken back stays, so that an older export cannot bring it back unasked.
        kept = np.isfinite(held["count"]) | (held["id"] != "")
        return np.concatenate([held[kept], self.new[self.fresh]])


def held_events(imports: Sequence[Import], ground: Ground) -> np.ndarray:
    held = np.empty(0, SEEN)
    for _, _, after in replayed(imports, ground):
        held = after
    return held


def replayed(
    imports: Sequence[Import], ground: Ground
) -> Iterator[tuple[Import, Meeting, np.ndarray]]:
    """For each file of events in turn: its import, its meeting, and what is held after it."""
    held, marks = np.empty(0, SEEN), format1.held_marks(imports)
    for source in (source for source in imports if source.has("events")):
        events = source.facts("events")
        for file in np.unique(events["file"]):
            new = as_seen(events[events["file"] == file], ground, marks, source.mode)
            meeting = meet(held, new, source.mode)
            held = meeting.outcome()
            yield source, meeting, held


def located(events: np.ndarray, ground: Ground, restated: np.ndarray) -> np.ndarray:
    """The finds among these events that are in the park, as rows of `FOUND`.

    Those in the totals of format 1 are left out, except where these have been `restated`.
    """
    events = events[events["count"] > 0]
    found = np.zeros(len(events), FOUND)
    found["location"] = ground.locate(events)
    for name in ("first", "last", "kind", "count"):
        found[name] = events[name]
    return found[(found["location"] >= 0) & (~events["counted"] | overlapping(found, restated))]


def as_seen(events: np.ndarray, ground: Ground, marks: np.ndarray, mode: str) -> np.ndarray:
    """One file's events, by the park's clock."""
    seen = np.zeros(len(events), SEEN)
    for name in set(EVENT.names or ()) & set(SEEN.names or ()):
        seen[name] = events[name]
    seen["utc"] = to_utc(events["time"], events["ahead"], ground.zone)
    seen["first"], seen["last"] = park_days(events, ground.zone)
    seen["timed"], seen["rounding"] = events["days"] == 0, max(rounding(events), NEAR)
    if len(marks) and mode != "replace":
        finds = np.isfinite(seen["count"])
        when = np.where(seen["timed"], seen["utc"] // 1, seen["first"])
        seen["counted"][finds] = format1.counted_events(events[finds], when[finds], marks)
    return seen


def meet(held: np.ndarray, new: np.ndarray, mode: str) -> Meeting:
    """Pair each of a file's events with at most one that is held."""
    alike = _alike(held, new)
    ours, theirs = held[alike["held"]], new[alike["new"]]
    equal, no_find = ours["count"] == theirs["count"], np.isnan(theirs["count"])
    # Further work may be another count at the same time and place, but not under the same id.
    recounted = ~equal & ~no_find & ((mode != "add") | _same_id(ours, theirs))

    free = _Free(np.ones(len(held), bool), np.ones(len(new), bool))
    same = free.take(alike[equal])
    corrected = free.take(alike[recounted])
    same = np.r_[same, free.take(alike[no_find])]
    corrected = np.r_[corrected, free.take(_restated_by_id(held, new, free, mode))]

    surplus = np.empty(0, int)
    if mode == "replace":
        surplus = np.unique(alike["held"][(ours["kind"] == theirs["kind"]) & ~no_find])
    return Meeting(held, new, same, corrected, surplus[free.held[surplus]])


class _Free(NamedTuple):
    """Which events are in no pair yet."""

    held: np.ndarray
    new: np.ndarray

    def take(self, candidates: np.ndarray) -> np.ndarray:
        """Each pair in turn whose two events are both still free."""
        taken = np.zeros(len(candidates), bool)
        for k, (held, new) in enumerate(candidates.tolist()):
            if self.held[held] and self.new[new]:
                self.held[held] = self.new[new] = False
                taken[k] = True
        return candidates[taken]


def _alike(held: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Pairs that agree in time, place and kind, and do not differ in id. The closest come first."""
    pairs = _neighbours(held, new)
    a, b = held[pairs["held"]], new[pairs["new"]]
    agree = _same_time(a, b) & _same_place(a, b)
    agree[agree] = list(map(_may_be_one, a["id"][agree], b["id"][agree], strict=True))
    agree[agree] = _kinds_fit(a[agree], b[agree])
    waited = np.abs(a["utc"] - b["utc"])
    order = np.lexsort((_apart(a, b), waited, a["kind"] != b["kind"], ~_same_id(a, b)))
    return pairs[order[agree[order]]]


def _may_be_one(one: str, other: str) -> bool:
    """For two ids. A system may give an event both a serial number and a UUID."""
    short, long = sorted((one, other), key=len)
    return short in ("", long) or (short.isdecimal() and len(long) >= UUID)


def _neighbours(held: np.ndarray, new: np.ndarray) -> np.ndarray:
    if not len(new):
        return np.empty(0, PAIR)
    (near,) = (
        (held["last"] >= new["first"].min() - 1) & (held["first"] <= new["last"].max() + 1)
    ).nonzero()
    if not len(near):
        return np.empty(0, PAIR)
    from scipy.spatial import KDTree

    days = 1 + max((events["last"] - events["first"]).max() for events in (held[near], new))
    ours, theirs = (
        KDTree(np.c_[events["lon"] / FAR, events["lat"] / FAR, events["first"] / days])
        for events in (held[near], new)
    )
    close = ours.sparse_distance_matrix(theirs, 1.001, p=np.inf, output_type="ndarray")
    pairs = np.empty(len(close), PAIR)
    pairs["held"], pairs["new"] = near[close["i"]], close["j"]
    return pairs


def _restated_by_id(held: np.ndarray, new: np.ndarray, free: _Free, mode: str) -> np.ndarray:
    """Pairs with one id that differ in something else. Finds come first, and then the closest, as
    two teams may each have used the id."""
    by_id = defaultdict(list)
    for k in np.flatnonzero(free.held & (held["id"] != "")).tolist():
        by_id[held["id"][k]].append(k)
    rows = np.flatnonzero(free.new).tolist()
    pairs = np.array([(k, row) for row in rows for k in by_id.get(new["id"][row], ())], PAIR)
    a, b = held[pairs["held"]], new[pairs["new"]]
    alike, no_find = _kinds_fit(a, b), np.isnan(b["count"])
    # A row that is no find may only have been left out by --match, or be another team's.
    anothers = (a["first"] != b["first"]) & ~_same_place(a, b)
    if len(pairs) and ids_recur(held):
        anothers = _numbered_twice(a, b)
    corrects = ~(no_find & (alike | anothers | np.isnan(a["count"])))
    if mode == "add":  # Further work may be another kind in the same report.
        corrects &= ~_numbered_twice(a, b) & (alike | no_find)
    order = np.lexsort((_apart(a, b), np.abs(a["utc"] - b["utc"]), _numbered_twice(a, b), no_find))
    return pairs[order[corrects[order]]]


def ids_recur(held: np.ndarray) -> bool:
    """Is an id held for several days, as when each team or each month counts from 1?"""
    numbered = held[held["id"] != ""]
    return len(set(numbered[["id", "first"]].tolist())) > len(set(numbered["id"]))


def _kinds_fit(held: np.ndarray, new: np.ndarray) -> np.ndarray:
    return np.array(list(map(may_be, new["kind"], held["kind"], strict=True)), bool)


def _numbered_twice(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Might two events with one id be two, as when each team or each month counts from 1?

    Within a day, a correction mends the time or the place, and seldom both.
    """
    shares_a_time = a["timed"] & b["timed"] & _same_time(a, b)
    return (a["first"] != b["first"]) | (~_same_place(a, b) & ~shares_a_time)


def _same_time(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.where(
        a["timed"] & b["timed"],
        np.abs(a["utc"] - b["utc"]) < np.maximum(_vagueness(a), _vagueness(b)),
        (a["first"] <= b["last"]) & (b["first"] <= a["last"]),
    )


def _same_place(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return _apart(a, b) <= np.maximum(a["rounding"], b["rounding"])


def _apart(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """In degrees."""
    return np.maximum(np.abs(a["lon"] - b["lon"]), np.abs(a["lat"] - b["lat"]))


def _same_id(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return (a["id"] != "") & (a["id"] == b["id"])


def _vagueness(events: np.ndarray) -> np.ndarray:
    """Seconds within which each happened."""
    to_the_minute = np.where(events["utc"] % 60 == 0, 60, 1)
    return np.where(events["timed"], to_the_minute, 86_400 * (events["last"] - events["first"] + 1))

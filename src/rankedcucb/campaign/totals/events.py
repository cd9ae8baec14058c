"""Which events of several files are one event.

Two are one if they have the same id; or else if time, kind and place agree, to within rounding.
Each row of a file is an event of its own.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...files.facts import EVENT, park_days, rounding
from ...files.kinds import one_kind
from ...files.zones import to_utc
from ..storage.imports import Import
from . import format1
from .dated import overlapping
from .ground import Ground
from .totals import FOUND

NEAR = 1.5e-5  # degrees. Metres of a grid, rounded, come back this near.
FAR = 1e-3  # degrees: the most that `rounding` allows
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


@dataclass(frozen=True, eq=False)
class Meeting:
    """A file's events, set against those held. A pair is a position in each: (held, new)."""

    held: np.ndarray
    new: np.ndarray
    same: np.ndarray
    corrected: np.ndarray
    surplus: np.ndarray
    """Held events of which the file has fewer."""

    @property
    def fresh(self) -> np.ndarray:
        fresh = np.isfinite(self.new["count"])
        fresh[np.r_[self.same[:, 1], self.corrected[:, 1]]] = False
        return fresh

    def outcome(self) -> np.ndarray:
        """What is held afterwards. Of two accounts of an event, the more exact is kept."""
        held, (at, by) = self.held.copy(), self.same.T
        old, new = held[at], self.new[by]
        finer_time = _vagueness(new) < _vagueness(old)
        fuller_kind = [len(a) > len(b) for a, b in zip(new["kind"], old["kind"], strict=True)]
        for names, better in (
            (WHEN, finer_time),
            (WHERE, new["rounding"] < old["rounding"]),
            (["kind"], np.array(fuller_kind, bool)),
            (["id"], old["id"] == ""),
        ):
            for name in names:
                held[name][at[better]] = new[name][better]
        held["counted"][at] &= new["counted"] | np.isnan(new["count"])
        held[self.corrected[:, 0]] = self.new[self.corrected[:, 1]]
        held["count"][self.surplus] = np.nan
        return np.concatenate([held[np.isfinite(held["count"])], self.new[self.fresh]])


def held_events(imports: Sequence[Import], ground: Ground) -> np.ndarray:
    held, marks = np.empty(0, SEEN), format1.held_marks(imports)
    for source in (source for source in imports if source.has("events")):
        events = source.facts("events")
        for file in np.unique(events["file"]):
            new = as_seen(events[events["file"] == file], ground, marks, source.mode)
            held = meet(held, new, source.mode).outcome()
    return held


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
    ours, theirs = held[alike[:, 0]], new[alike[:, 1]]
    equal = ours["count"] == theirs["count"]
    only_spoken_of = np.isnan(theirs["count"])
    # Further work may be another count at the same time and place, but not under the same id.
    recounted = ~equal & ~only_spoken_of & ((mode != "add") | _same_id(ours, theirs))

    free = np.ones(len(held), bool), np.ones(len(new), bool)
    same = _paired(alike[equal], *free)
    corrected = _paired(alike[recounted], *free)
    same += _paired(alike[only_spoken_of], *free)
    corrected += _paired(_restated_by_id(held, new, *free, mode), *free)

    surplus = np.empty(0, int)
    if mode == "replace":
        surplus = np.unique(alike[(ours["kind"] == theirs["kind"]) & ~only_spoken_of, 0])
        surplus = surplus[free[0][surplus]]
    pairs = (np.array(found, int).reshape(-1, 2) for found in (same, corrected))
    return Meeting(held, new, next(pairs), next(pairs), surplus)


def _alike(held: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Pairs that agree in time, place and kind, and do not differ in id. The closest come first."""
    pairs = _neighbours(held, new)
    a, b = held[pairs[:, 0]], new[pairs[:, 1]]
    apart = np.maximum(np.abs(a["lon"] - b["lon"]), np.abs(a["lat"] - b["lat"]))
    waited = np.abs(a["utc"] - b["utc"])
    then = np.where(
        a["timed"] & b["timed"],
        waited < np.maximum(_vagueness(a), _vagueness(b)),
        (a["first"] <= b["last"]) & (b["first"] <= a["last"]),
    )
    there = apart <= np.maximum(a["rounding"], b["rounding"])
    numbered_apart = (a["id"] != "") & (b["id"] != "") & (a["id"] != b["id"])
    agree = then & there & ~numbered_apart
    agree[agree] = list(map(one_kind, a["kind"][agree], b["kind"][agree]))
    order = np.lexsort((apart, waited, a["kind"] != b["kind"], ~_same_id(a, b)))
    return pairs[order[agree[order]]]


def _neighbours(held: np.ndarray, new: np.ndarray) -> np.ndarray:
    if not len(new):
        return np.empty((0, 2), int)
    (near,) = (
        (held["last"] >= new["first"].min() - 1) & (held["first"] <= new["last"].max() + 1)
    ).nonzero()
    if not len(near):
        return np.empty((0, 2), int)
    from scipy.spatial import KDTree

    days = 1 + max((events["last"] - events["first"]).max() for events in (held[near], new))
    ours, theirs = (
        KDTree(np.c_[events["lon"] / FAR, events["lat"] / FAR, events["first"] / days])
        for events in (held[near], new)
    )
    pairs = ours.sparse_distance_matrix(theirs, 1.001, p=np.inf, output_type="ndarray")
    return np.c_[near[pairs["i"]], pairs["j"]]


def _restated_by_id(
    held: np.ndarray, new: np.ndarray, held_free: np.ndarray, new_free: np.ndarray, mode: str
) -> np.ndarray:
    """Pairs with one id that differ in something else."""
    by_id = defaultdict(list)
    for at in np.flatnonzero(held_free & (held["id"] != "")).tolist():
        by_id[held["id"][at]].append(at)
    pairs = []
    for by in sorted(np.flatnonzero(new_free).tolist(), key=lambda k: np.isnan(new["count"][k])):
        for at in by_id.get(new["id"][by], ()):
            # Numbers that start again, or another system's, fall on other days.
            further = mode == "add" and held["first"][at] != new["first"][by]
            unchosen = np.isnan(new["count"][by]) and one_kind(held["kind"][at], new["kind"][by])
            if not further and not unchosen:
                pairs.append((at, by))
    return np.array(pairs, int).reshape(-1, 2)


def _paired(
    candidates: np.ndarray, held_free: np.ndarray, new_free: np.ndarray
) -> list[tuple[int, int]]:
    """Take each pair whose two events are both still free, and mark them as taken."""
    pairs = []
    for at, by in candidates.tolist():
        if held_free[at] and new_free[by]:
            held_free[at] = new_free[by] = False
            pairs.append((at, by))
    return pairs


def _same_id(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return (a["id"] != "") & (a["id"] == b["id"])


def _vagueness(events: np.ndarray) -> np.ndarray:
    """Seconds within which each happened."""
    to_the_minute = np.where(events["utc"] % 60 == 0, 60, 1)
    return np.where(events["timed"], to_the_minute, 86_400 * (events["last"] - events["first"] + 1))

"""From fixes to kilometres for each location and day."""

from collections import Counter, defaultdict

import numpy as np

from ...errors import InputError, amount, plural
from ..dates import DAY
from .crs import kilometres
from .items import Items
from .stamps import Reading, fingerprints

CHUNK = 50_000


def measure_tracks(
    fixes: np.ndarray, reading: Reading, items: Items, max_gap: float, max_speed: float
) -> list[str]:
    """Add the tracks' effort to `items`. Returns an account of every fix and kilometre."""
    repeated = _repeated(fixes)
    km: dict[str, float] = defaultdict(float)
    steps: dict[str, int] = Counter()
    held = 0.0
    for start in range(0, len(fixes) - 1, CHUNK):
        part = fixes[start : start + CHUNK + 1]
        a, b = part[:-1], part[1:]
        length, took = kilometres(a["lon"], a["lat"], b["lon"], b["lat"]), b["time"] - a["time"]
        sound = (a["track"] == b["track"]) & (length > 0)
        for why, wrong in (
            ("that repeat another track", repeated[start : start + CHUNK]),
            (f"over {amount(max_gap)} km", (length > max_gap) & ~a["drawn"]),
            (f"over {amount(max_speed)} km/h", length * 3600 > max_speed * np.maximum(took, 1)),
            ("across a pause of over a day", took > DAY),
        ):
            km[why] += length[sound & wrong].sum()
            steps[why] += int((sound & wrong).sum())
            sound &= ~wrong
        a, b, length = a.compress(sound), b.compress(sound), length[sound]

        step, begin, end, days = _by_day(a, b, reading)
        east, north = (b["lon"] - a["lon"] + 180) % 360 - 180, b["lat"] - a["lat"]
        lon, lat, east, north = a["lon"][step], a["lat"][step], east[step], north[step]
        piece, where, share = reading.overlay.cut(
            lon + begin * east, lat + begin * north, lon + end * east, lat + end * north
        )
        effort, inside = (length[step] * (end - begin))[piece] * share, where >= 0
        km["used"] += effort[inside].sum()
        km["outside"] += effort[~inside].sum()
        piece = piece[inside]
        held += items.add(
            "effort", where[inside], days[piece], effort[inside], _marks(a, b)[step[piece]]
        )

    dropped = [
        f"{km[why]:,.2f} km in {plural(count, 'step')} {why}"
        for why, count in steps.items()
        if count
    ]
    lost = sum(km[why] for why in steps)
    account = [
        f"Fixes: {len(fixes):,} used"
        + "".join(f", {n:,} dropped as {why}" for why, n in reading.dropped.items() if n)
        + ".",
        f"Tracks: {km['used'] + km['outside'] + lost:,.2f} km in all: {km['used']:,.2f} km used, "
        f"{km['outside']:,.2f} km outside the park, {lost:,.2f} km dropped.",
        *[f"Dropped: {'; '.join(dropped)}."] * bool(dropped),
        *[f"Of the kilometres used, {held:,.2f} came in an earlier import too, and count once."]
        * (held > 0),
    ]
    if not km["used"]:
        cause = "are all outside the park" if km["outside"] else "have no usable step"
        raise InputError(f"The tracks {cause}. {' '.join(account)}", "tracks")
    return account


def _marks(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """A step is its two times, to the second, and its two places, to about ten metres."""
    times = (np.where(np.isnan(end["time"]), end["days"][:, 0], end["time"] // 1) for end in (a, b))
    return fingerprints(*times, *(end[axis] * 1e4 for end in (a, b) for axis in ("lon", "lat")))


def _repeated(fixes: np.ndarray) -> np.ndarray:
    """For each fix but the last: does an earlier track have the step that starts there?"""
    starts = range(0, len(fixes) - 1, CHUNK)
    parts = (fixes[start : start + CHUNK + 1] for start in starts)
    marks = np.concatenate(
        [np.empty(0, np.uint64), *(_marks(part[:-1], part[1:]) for part in parts)]
    )
    ordered, repeated = np.sort(marks), np.zeros(len(marks), bool)
    if len(twice := ordered[1:][ordered[1:] == ordered[:-1]]):
        (rows,) = np.isin(marks, twice).nonzero()
        _, first, which = np.unique(marks[rows], return_index=True, return_inverse=True)
        repeated[rows] = fixes["track"][rows] != fixes["track"][rows[first][which]]
    return repeated


def _by_day(a: np.ndarray, b: np.ndarray, reading: Reading) -> tuple[np.ndarray, ...]:
    """Cut steps at the park's midnight: each part's step, its start and end as shares, its days."""
    days, (timed,) = a["days"].copy(), np.isfinite(a["time"]).nonzero()
    local = reading.local(a["time"][timed])
    days[timed] = (local // DAY)[:, None]
    left, took = DAY - local % DAY, (b["time"] - a["time"])[timed]
    late, end = timed[left < took], np.ones(len(a))
    end[late] = left[left < took] / took[left < took]
    return (
        np.r_[np.arange(len(a)), late],
        np.r_[np.zeros(len(a)), end[late]],
        np.r_[end, np.ones(len(late))],
        np.r_[days, days[late] + 1],
    )

"""Finding the earlier version of a track that is given again, corrected.

A version has some of the very same fixes. Another team that rode in the same truck has none, as its
own GPS had errors of its own.
"""

from itertools import pairwise

import numpy as np

from .points import bounds, cut
from .same import CLOCK_ERROR, SPACING, agree, beside

EXACT = 1.5  # metres, by which five decimals may move a fix
LEAST_SHARE = 0.2  # of a correction's places
NEARLY_ALL = 0.9  # of a copy's places


def without_corrected(points: np.ndarray, corrects: np.ndarray, rounding: np.ndarray) -> np.ndarray:
    """Drop each correction's earlier version, for the time that the correction covers.

    `points` are cut by day. Their `source` counts up in time, and indexes the other two: the number
    of the correction that a source is part of, or 0; and the metres by which it was rounded.
    """
    if not corrects.any():
        return points
    edges, kept = bounds(points), np.ones(len(points), bool)
    first, last = points[edges[:-1]], points[edges[1:] - 1]
    for k in np.flatnonzero(corrects[first["source"]]):
        track = points[edges[k] : edges[k + 1]]
        earlier = (first["source"] < first["source"][k]) & (first["day"] == first["day"][k])
        earlier &= corrects[first["source"]] != corrects[first["source"][k]]
        earlier &= (first["t"] <= last["t"][k]) & (last["t"] >= first["t"][k])
        rivals = [
            np.flatnonzero(kept[edges[j] : edges[j + 1]]) + edges[j]
            for j in np.flatnonzero(earlier)
        ]
        for j in _versions(track, [points[rows] for rows in rivals], rounding):
            kept[rivals[j][_covered(points[rivals[j]], track)]] = False
    points = points.copy()
    cut(points, ~kept[:-1])
    return points[kept]


def _covered(version: np.ndarray, track: np.ndarray) -> np.ndarray:
    """The fixes in the track's time; but for one at either end that the track bears out, and from
    which the version goes on."""
    covered = (version["t"] >= track["t"][0]) & (version["t"] <= track["t"][-1])
    goes_on = np.r_[False, ~covered[:-1]] | np.r_[~covered[1:], False]
    return covered & ~(goes_on & beside(version, track))


def _versions(track: np.ndarray, rivals: list[np.ndarray], rounding: np.ndarray) -> list[int]:
    """The pieces of the track's earlier version, and the copies of those."""
    pieces = _earlier_version(track, rivals)

    def is_copy(rival: np.ndarray, piece: np.ndarray) -> bool:
        ours, theirs = _during(rival, piece), _during(piece, rival)
        if not len(ours) or not len(theirs):
            return False
        reach = max(EXACT, *rounding[[ours["source"][0], theirs["source"][0]]])
        # Either may have been thinned.
        return max(_shared(ours, theirs, reach), _shared(theirs, ours, reach)) >= NEARLY_ALL

    return [
        k
        for k, rival in enumerate(rivals)
        if k in pieces or any(is_copy(rival, rivals[piece]) for piece in pieces)
    ]


def _during(track: np.ndarray, other: np.ndarray) -> np.ndarray:
    if not len(other):
        return track[:0]
    return track[(track["t"] >= other["t"][0]) & (track["t"] <= other["t"][-1])]


def _earlier_version(track: np.ndarray, rivals: list[np.ndarray]) -> list[int]:
    """The rival with the most of its very fixes; and so on, for the time that that one lacks."""
    shares, waiting = [_shared(track, rival) for rival in rivals], np.ones(len(track), bool)
    pieces = []
    for k in sorted(np.flatnonzero(shares).tolist(), key=lambda k: -shares[k]):
        start, end = rivals[k]["t"][[0, -1]]
        during = waiting & (track["t"] > start - CLOCK_ERROR) & (track["t"] < end + CLOCK_ERROR)
        if during.any() and _shared(track[during], rivals[k]) >= LEAST_SHARE:
            pieces.append(k)
            waiting &= ~during
    return pieces if sum(shares[k] for k in pieces) >= LEAST_SHARE else []


def any_moved(held: np.ndarray, new: np.ndarray) -> bool:
    """Has a new track the times of a held one, while neither is anywhere in the other's file?"""
    ours, theirs = ([p[a:b] for a, b in pairwise(bounds(p))] for p in (held, new))
    by_span = {(track["t"][0], track["t"][-1]): track for track in ours if len(track) > 1}
    for track in theirs:
        twin = by_span.get((track["t"][0], track["t"][-1]))
        if twin is not None and not _among(track, ours) and not _among(twin, theirs):
            return True
    return False


def _among(track: np.ndarray, others: list[np.ndarray]) -> bool:
    start, end = track["t"][[0, -1]]
    meanwhile = (other for other in others if other[0]["t"] <= end and other[-1]["t"] >= start)
    return any(agree(track, other) or _shared(track, other) >= LEAST_SHARE for other in meanwhile)


def _shared(track: np.ndarray, other: np.ndarray, reach: float = EXACT) -> float:
    """The share of the track's places at which the other has one of its fixes."""
    from scipy.spatial import KDTree

    if not len(other):
        return 0.0
    ours, theirs = (
        np.c_[p["x"] / reach, p["y"] / reach, p["t"] / CLOCK_ERROR] for p in (track, other)
    )
    same = np.isfinite(KDTree(theirs).query(ours, p=np.inf, distance_upper_bound=1)[0])
    # By places, and not by fixes, so that a night in one camp proves little.
    place = np.unique(track["x"] // SPACING + 1j * (track["y"] // SPACING), return_inverse=True)[1]
    return float((np.bincount(place, same) > np.bincount(place) / 2).mean())

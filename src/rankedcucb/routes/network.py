"""A problem's paths and posts, as the search takes them."""

from copy import copy
from dataclasses import replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from ..model.problem import Problem
from ..model.rules import Rules
from . import search
from .search import FAR, Ground, Patrols, Room

TICKS_A_MOVE = 2.2  # so that a quick move and a slow one are seldom taken for the same
FINEST = 30  # ticks in the usual move, at most
MOST_LABELS = 4_000_000
SLACK = 1e-9  # minutes, so that rounding never rules out a walk that just fits


_KNOWN: WeakKeyDictionary[Rules, Network] = WeakKeyDictionary()


def network_of(problem: Problem) -> Network:
    """Problems that differ only in their weights share their rules, and so can share this."""
    if problem.rules not in _KNOWN:
        bare = copy(problem)
        bare.rules = replace(problem.rules)  # Holding the key itself would keep it alive for ever.
        _KNOWN[problem.rules] = Network(bare)
    return _KNOWN[problem.rules]


class Network:
    """Moves into closed locations are left out."""

    def __init__(self, problem: Problem) -> None:
        paths, self.problem = problem.paths, problem
        assert paths is not None
        self.places = paths.places_among(len(problem))
        closed, points = problem.rules.closed[self.places], np.arange(len(self.places) + 1)
        short = paths.within(problem.posts)
        (self.moves,) = (short & ~closed[paths.start] & ~closed[paths.end]).nonzero()
        self.moves = self.moves[np.argsort(paths.start[self.moves], kind="stable")]
        """The number that each of the ground's moves has in the paths."""
        start, end = (part[self.moves].astype(np.uint32) for part in (paths.start, paths.end))
        arriving = np.argsort(end, kind="stable").astype(np.uint32)
        self.ground = Ground(
            first=np.searchsorted(start, points).astype(np.uint32),
            place=self.places.astype(np.uint32),
            start=start,
            end=end,
            minutes=paths.minutes[self.moves],
            places=self.places[np.c_[start, end]].astype(np.uint32),
            steps=paths.effort[self.moves] / problem.step,
            once=(paths.once & (start != end)).astype(np.int8),
            arriving_first=np.searchsorted(end[arriving], points).astype(np.uint32),
            arriving=arriving,
            tick=_tick(paths.minutes[short]),
        )

    def idle(self) -> Patrols:
        """The posts' patrols, all still at home."""
        posts = self.problem.posts
        post = np.arange(len(posts)).repeat([each.patrols for each in posts])
        home, limit = (
            np.array([getattr(p, name) for p in posts])[post] for name in ("location", "minutes")
        )
        return self.patrols(home, limit, post)

    def patrols(self, home: np.ndarray, limit: np.ndarray, post: np.ndarray) -> Patrols:
        longest = int(self._longest / self.ground.tick) + search.TICKS + 2
        moves, length = np.zeros((len(home), longest), np.int32), np.zeros(len(home), np.int64)
        return Patrols(home, limit + SLACK, post, moves, length, np.zeros(len(self.problem)))

    def room(self, patrols: Patrols, seed: int) -> Room:
        points = len(self.places)
        labels = max(min(points * patrols.moves.shape[1], MOST_LABELS), 16 * points)
        return search.room_for(self.ground, patrols, labels, seed)

    @cached_property
    def reach(self) -> list[np.ndarray]:
        """For each post: the locations that a patrol can go to, and still get back."""
        ground = self.ground
        backwards = ground._replace(
            start=ground.end,
            arriving_first=ground.first,
            arriving=np.arange(len(ground.end), dtype=np.uint32),
        )
        room, found = self.room(self.idle(), 0), []
        for post in self.problem.posts:
            both, limit = [], post.minutes + SLACK
            for way in (ground, backwards):
                near = room.near[: search.times_to(way, post.location, limit, room)].copy()
                both.append((near, room.to_goal[near]))
                room.to_goal[near] = FAR
            (home, back), (out, there) = both
            points, a, b = np.intersect1d(home, out, assume_unique=True, return_indices=True)
            found.append(np.unique(self.places[points[back[a] + there[b] <= limit]]))
        return found

    @cached_property
    def reachable(self) -> np.ndarray:
        """(locations,): can any patrol go there?"""
        found = np.zeros(len(self.problem), bool)
        for post, places in zip(self.problem.posts, self.reach, strict=True):
            found[places] |= post.patrols > 0
        return found

    @property
    def _longest(self) -> float:
        return max(post.minutes for post in self.problem.posts)


def _tick(minutes: np.ndarray) -> float:
    """Every move takes a tick at least, so few may be much shorter than one."""
    short, usual = np.quantile(minutes, [0.05, 0.5])
    return float(np.clip(short, usual / FINEST, usual / TICKS_A_MOVE))

"""The ground that patrols walk, and the posts that they walk it from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from .checks import number, numbers, whole

MAX_MOVES, MAX_PATROLS = 5_000_000, 10_000
MAX_STRIDES = 2_000  # of the usual move, in one patrol


class Paths:
    """The moves that a patrol can make. Each argument has one entry for each move.

    Args:
        start: The location that it leaves.
        end: The location that it reaches. A move from a location to itself searches it.
        km: Its length. Half of that is effort at each end.
        minutes: The time that it takes.
        places: If a location has several points to walk between, as on both banks of a river: the
            location of each point. `start`, `end` and posts then name points.
        effort: (moves, 2), if the effort at its start and at its end is not half of its km each.
        once: A patrol takes no move twice, searches apart, so that none paces up and down.

    Example:
        >>> len(rc.Paths(start=[0, 1, 1], end=[1, 0, 1], km=[1, 1, 1], minutes=[20, 15, 30]))
        3
    """

    def __init__(
        self,
        start: ArrayLike,
        end: ArrayLike,
        km: ArrayLike,
        minutes: ArrayLike,
        *,
        places: ArrayLike | None = None,
        effort: ArrayLike | None = None,
        once: bool = False,
    ) -> None:
        self.start = _indices("start", start, None)
        if (count := len(self.start)) > MAX_MOVES:
            raise InputError(f"There are {count:,} moves. The limit is {MAX_MOVES:,}.", "paths")
        self.end = _indices("end", end, count)
        self.km, self.minutes = numbers("km", km, (count,)), numbers("minutes", minutes, (count,))
        if not count or not self.minutes.all():
            raise InputError("Paths need moves, and each must take some minutes.", "paths")
        self.places = None if places is None else _indices("places", places, None)
        halves = np.c_[self.km, self.km] / 2
        self.effort = halves if effort is None else numbers("effort", effort, (count, 2))
        self.once = bool(once)

    def __len__(self) -> int:
        return len(self.start)

    def within(self, posts: tuple[Post, ...]) -> np.ndarray:
        """True for the moves that are short enough for some patrol; for all, if none is."""
        short = self.minutes <= max(post.minutes for post in posts)
        return short if short.any() else ~short

    def places_among(self, locations: int) -> np.ndarray:
        """The location of each point."""
        places = np.arange(locations) if self.places is None else self.places
        if max(self.start.max(), self.end.max()) >= len(places) or places.max() >= locations:
            raise InputError(f"The paths name a location past the last, {locations - 1}.", "paths")
        return places


@dataclass(frozen=True)
class Post:
    """Where patrols start and end.

    Args:
        location: Its position among the locations.
        patrols: How many it sends out in a round.
        minutes: The most that each may take.
        name: For messages.

    Example:
        >>> rc.Post(location=0, patrols=4, minutes=360, name="Ford").patrols
        4
    """

    location: int
    patrols: int
    minutes: float
    name: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "location", whole("a post's location", self.location))
        object.__setattr__(self, "patrols", whole("patrols", self.patrols))
        object.__setattr__(self, "minutes", number("minutes", self.minutes, positive=True))
        object.__setattr__(self, "name", self.name or f"at location {self.location}")


def check_posts(paths: Paths, posts: tuple[Post, ...], points: int) -> None:
    if not posts or not all(isinstance(post, Post) for post in posts):
        raise InputError("Paths need a list of posts, each a Post.", "posts")
    if (patrols := sum(post.patrols for post in posts)) > MAX_PATROLS:
        raise InputError(f"There are {patrols:,} patrols. The limit is {MAX_PATROLS:,}.", "posts")
    longest = MAX_STRIDES * np.median(paths.minutes[paths.within(posts)])
    for post in posts:
        if post.location >= points:
            raise InputError(f"The post {post.name} is past the last location.", "posts")
        if post.minutes > longest:
            raise InputError(
                f"A patrol from the post {post.name} takes {post.minutes / 60:,.0f} hours. The "
                f"limit is {MAX_STRIDES:,} usual moves, which take {longest / 60:,.0f}.",
                "posts",
            )


def _indices(name: str, values: ArrayLike, count: int | None) -> np.ndarray:
    found = numbers(name, values, (count,))
    if (found % 1).any():
        raise InputError(f"{name} must hold whole numbers.", "paths")
    return found.astype(np.int64)

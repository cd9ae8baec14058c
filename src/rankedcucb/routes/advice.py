"""What more patrols would add: one more at each post, or a few from a new post."""

import numpy as np

from ..model.score import between_levels
from .route import Routes

CANDIDATES = 40  # sites that are tried, of those with most left to find around them
SPREAD = 3  # moves, over which that is summed


def one_more(routes: Routes, values: np.ndarray) -> list[float]:
    """For each post: what one more patrol would add to the routes, by these values."""
    posts = routes.router.network.problem.posts
    return [_added(routes, values, post.location, post.minutes, 1)[0] for post in posts]


def new_posts(routes: Routes, values: np.ndarray, count: int = 3) -> list[tuple[int, float]]:
    """The best points for a post like the usual one, each with what its patrols would add.

    They are alternatives, and no two would walk the same ground.
    """
    network = routes.router.network
    ground, posts = network.ground, network.problem.posts
    minutes = float(np.median([post.minutes for post in posts]))
    patrols = max(round(np.median([post.patrols for post in posts])), 1)
    steps = routes.patrols.steps
    left = (between_levels(values, steps + 2) - between_levels(values, steps))[network.places]
    near = np.maximum(left, 0)
    for _ in range(SPREAD):
        near = np.bincount(ground.start, near[ground.end], len(near))

    tried = []
    for _ in range(CANDIDATES):
        if near[point := int(near.argmax())] <= 0:
            break
        tried.append((point, *_added(routes, values, point, minutes, patrols)))
        beside = ground.end[ground.start == point]
        near[np.r_[point, ground.end[np.isin(ground.start, beside)]]] = 0
    chosen, taken = [], np.zeros(len(steps), bool)
    for point, gain, walked in sorted(tried, key=lambda site: -site[1]):
        if gain > 0 and not taken[network.places[point]]:
            chosen.append((point, gain))
            taken |= walked
    return chosen[:count]


def _added(
    routes: Routes, values: np.ndarray, home: int, minutes: float, count: int
) -> tuple[float, np.ndarray]:
    """The gain from further patrols, with the others left as they are; and where they would go."""
    network, before = routes.router.network, routes.patrols.steps
    extra = network.patrols(
        np.full(count, home), np.full(count, float(minutes)), np.zeros(count, int)
    )
    extra.steps[:] = before
    gain = routes.router.of(network, values, 0).send_out(extra, np.arange(count)).sum()
    return float(gain), extra.steps > before + 1e-9

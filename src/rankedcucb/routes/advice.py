"""What more patrols would add: one more at each post, or a few from a new post."""

import numpy as np

from ..model.score import between_levels
from ..threads import each
from .route import Routes
from .router import Router

CANDIDATES = 40  # sites that are tried, of those with most left to find around them
SPREAD = 3  # moves, over which that is summed


def one_more(routes: Routes, values: np.ndarray) -> list[float]:
    """For each post: what one more patrol would add to the routes, by these values."""
    router = Router.of(routes.router.network, values, 0)
    posts = router.network.problem.posts
    return each(lambda post: _added(router, routes, post.location, post.minutes, 1)[0], posts)


def new_posts(routes: Routes, values: np.ndarray, count: int = 3) -> list[tuple[int, float]]:
    """The best points for a post like the usual one, each with what its patrols would add.

    They are alternatives, and none is on the walks of a better one.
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

    router, tried = Router.of(network, values, 0), []
    for _ in range(CANDIDATES):
        if near[point := int(near.argmax())] <= 0:
            break
        tried.append((point, *_added(router, routes, point, minutes, patrols)))
        beside = ground.end[ground.start == point]
        near[np.r_[point, ground.end[np.isin(ground.start, beside)]]] = 0
    chosen, taken = [], np.zeros(len(steps), bool)
    for point, gain, walked in sorted(tried, key=lambda site: -site[1]):
        if gain > 0 and not taken[network.places[point]]:
            chosen.append((point, gain))
            taken |= walked
    return chosen[:count]


def _added(
    router: Router, routes: Routes, home: int, minutes: float, count: int
) -> tuple[float, np.ndarray]:
    """The gain from further patrols, with the others left as they are; and where they would go."""
    network, before = router.network, routes.patrols.steps
    extra = network.patrols(
        np.full(count, home), np.full(count, float(minutes)), np.zeros(count, int)
    )
    extra.steps[:] = before
    gain = router.send_out(extra, np.arange(count)).sum()
    return float(gain), extra.steps > before + 1e-9

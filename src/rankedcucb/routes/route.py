"""Routes, as users get them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..model.paths import Post
from .bound import upper_bound
from .router import Router
from .search import Patrols


@dataclass(frozen=True, eq=False)
class Route:
    """One patrol."""

    post: Post
    locations: list[int]
    """From the post and back to it. A location that comes twice in a row is searched."""
    moves: np.ndarray
    """Their numbers in the problem's paths."""
    km: float
    minutes: float


class Routes(Sequence[Route]):
    """A round's patrols, post by post. Those that stay at home are left out."""

    def __init__(self, router: Router, patrols: Patrols) -> None:
        self.router, self.patrols, network = router, patrols, router.network
        problem, paths = network.problem, network.problem.paths
        assert paths is not None
        self.effort = np.zeros(len(problem))
        """(locations,): the kilometres that they give each."""
        self._routes = []
        for p in np.flatnonzero(patrols.length):
            moves = network.moves[patrols.moves[p, : patrols.length[p]]]
            locations = network.places[np.r_[patrols.home[p], paths.end[moves]]]
            np.add.at(self.effort, np.c_[locations[:-1], locations[1:]], paths.effort[moves])
            km, minutes = (float(amounts[moves].sum()) for amounts in (paths.km, paths.minutes))
            self._routes.append(
                Route(problem.posts[patrols.post[p]], locations.tolist(), moves, km, minutes)
            )

    def __getitem__(self, index: Any) -> Any:
        return self._routes[index]

    def __iter__(self) -> Iterator[Route]:
        return iter(self._routes)

    def __len__(self) -> int:
        return len(self._routes)

    @property
    def worth(self) -> float:
        """By the values that they were planned for."""
        return self.router.worth(self.effort / self.router.network.problem.step)

    def bound(self) -> float:
        """A proven limit on the `worth` of any routes. It takes longer than finding these did."""
        return upper_bound(self.router, self.patrols)

"""What only a planner can tell a manager: what is out of reach, and what more would add."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...errors import figure, plural
from ...files.terrain import Terrain
from ...model.problem import Problem
from ...routes import advice
from ...routes.route import Routes


@dataclass(frozen=True)
class Site:
    location: str
    lon: float
    lat: float
    gain: float


@dataclass(frozen=True, eq=False)
class Advice:
    """Gains are expected finds times their locations' weights, with other patrols unchanged."""

    problem: Problem
    terrain: Terrain
    routes: Routes
    values: np.ndarray
    ranges: np.ndarray
    """(locations, groups): each group's density, whatever threatens it."""

    @cached_property
    def out_of_reach(self) -> dict[str, float]:
        """The share of each group's range that is open, but that no patrol can get to."""
        shares = self._beyond @ self.ranges / self.ranges.sum(axis=0)
        return dict(zip(self.problem.groups, shares.tolist(), strict=True))

    @property
    def _beyond(self) -> np.ndarray:
        return ~self.routes.router.network.reachable & ~self.problem.rules.closed

    @cached_property
    def one_more(self) -> dict[str, float]:
        """What one more patrol would add, at each post."""
        names = [post.name for post in self.terrain.land.posts]
        return dict(zip(names, advice.one_more(self.routes, self.values), strict=True))

    @cached_property
    def new_posts(self) -> list[Site]:
        """The best few sites for a post or a camp, with the usual post's patrols and hours."""
        sites = []
        for point, gain in advice.new_posts(self.routes, self.values):
            (lon, lat), place = self.terrain.points[point].tolist(), self.terrain.places[point]
            sites.append(Site(str(self.problem.locations[place]), lon, lat, gain))
        return sites

    @property
    def reach_in_words(self) -> str:
        if not (count := int(self._beyond.sum())):
            return "The posts can reach every open location."
        if max(self.out_of_reach.values()) < 0.01:
            places = plural(count, "location")
            return f"No post can reach {places}, with under 1% of each group's range."
        shares = ", ".join(f"{name} {share:.0%}" for name, share in self.out_of_reach.items())
        return f"No post can reach this much of each group's range: {shares}."

    @property
    def sites_in_words(self) -> list[str]:
        return [
            f"A post or camp in {site.location}, at latitude {site.lat:.4f} and longitude "
            f"{site.lon:.4f}, would add {figure(site.gain)} finds, as ranked."
            for site in self.new_posts
        ]

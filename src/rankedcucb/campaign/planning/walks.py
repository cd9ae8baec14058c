"""A campaign's routes: the pace that they assume, their lines, and what more posts would add."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from ...errors import InputError, amount, figure
from ...files.terrain import LEVEL_PACE, Terrain
from ...files.walks import Walk
from ...model.problem import Problem
from ..storage.state import State

if TYPE_CHECKING:
    from ...routes.route import Route, Routes

STOPS = 6  # With fewer searches, a patrol is told of the best places that it passes.
LEAST_TRACKED = 50.0  # km walked, from which the park's own pace is used
SLOWEST, FASTEST = 1.0, 5.0  # km/h. A pace outside these says more of the tracks than of the legs.


def tracked_pace(state: State, before: int) -> float | None:
    """The level pace at which the ground's speeds match the tracks from before a day."""
    terrain, travel = state.park.terrain, state.totals.travel
    if terrain is None:
        return None
    speeds = np.zeros(len(state.all_ids))
    speeds[state.numbers] = terrain.speeds(len(state.numbers))
    travel = travel[
        (travel["last"] < before) & (travel["hours_walked"] > 0) & (speeds[travel["location"]] > 0)
    ]
    if travel["walked"].sum() < LEAST_TRACKED:
        return None
    due = (travel["walked"] / speeds[travel["location"]]).sum()
    return round(
        float(np.clip(LEVEL_PACE * due / travel["hours_walked"].sum(), SLOWEST, FASTEST)), 2
    )


def check_posts(problem: Problem) -> None:
    """Refuse a post from which a patrol could do nothing at all. No location may be closed."""
    paths = problem.paths
    assert paths is not None
    for post in (post for post in problem.posts if post.patrols):
        leaving = (paths.start == post.location) & (paths.end != post.location)
        coming = (paths.end == post.location) & (paths.start != post.location)
        out = dict(zip(paths.end[leaving].tolist(), paths.minutes[leaving], strict=True))
        back = dict(zip(paths.start[coming].tolist(), paths.minutes[coming], strict=True))
        least = min((out[point] + back[point] for point in out), default=np.inf)
        if post.minutes < least:
            cause = f"The shortest trip takes {figure(least / 60)} hours."
            raise InputError(
                f"A patrol of {amount(post.minutes / 60)} hours from the post {post.name} can "
                f"reach no other location and get back. {cause if out else 'It is shut in.'}",
                "posts",
            )


@dataclass(frozen=True, eq=False)
class Walker:
    """Turns the router's moves into lines and effort."""

    terrain: Terrain
    problem: Problem
    search_km: float

    def effort(self, routes: Sequence[Route]) -> np.ndarray:
        moves = np.concatenate([np.empty(0, int), *(route.moves for route in routes)])
        return self.terrain.effort(moves, self.search_km, len(self.problem)).round(3)

    def walks(self, routes: Routes, yields: np.ndarray) -> list[Walk]:
        """`yields` are the finds expected of a kilometre in each location."""
        return [self._walk(number, route, yields) for number, route in enumerate(routes, 1)]

    def _walk(self, number: int, route: Route, yields: np.ndarray) -> Walk:
        terrain, ids, paths = self.terrain, self.problem.locations, self.problem.paths
        assert paths is not None
        post = terrain.land.posts[self.problem.posts.index(route.post)]
        travelled = route.moves[route.moves < len(terrain.km)]
        home = terrain.points[route.post.location]
        line = np.concatenate([[home], *(terrain.line(m)[1:] for m in travelled)])
        line[:, 0] = np.unwrap(line[:, 0], period=360).round(6)  # It stays whole across 180°.
        stops = self._stops(route, 60 * post.hours, yields)
        ends = np.c_[route.locations[:-1], route.locations[1:]]
        return Walk(
            route=number,
            post=post.name,
            km=round(float(terrain.km[travelled].sum()), 2),
            search_km=self.search_km * (len(route.moves) - len(travelled)),
            hours=int(route.minutes / 0.6) / 100,
            days=1 + sum(stop["kind"] == "camp" for stop in stops),
            climb_m=round(float(terrain.climb[travelled].sum())),
            expected_finds=round(float((paths.effort[route.moves] * yields[ends]).sum()), 3),
            line=line.tolist() if len(travelled) else [home.tolist()] * 2,
            stops=stops,
            through=[str(ids[place]) for place, _ in groupby(route.locations)],
            clips=[str(ids[k]) for k in terrain.entered(travelled) if k not in route.locations],
        )

    def _stops(self, route: Route, day: float, yields: np.ndarray) -> list[dict[str, Any]]:
        """Searches; the best places that are only passed; and a camp wherever a `day` of so many
        minutes ends."""
        terrain, paths = self.terrain, self.problem.paths
        assert paths is not None
        stops: list[dict[str, Any]] = []
        sights, elapsed, today = _best_passed(route, yields), 0.0, 1
        for move in route.moves.tolist():
            start, end, minutes = paths.start[move], paths.end[move], paths.minutes[move]
            if start == end:
                search = self._stop("search", start, terrain.points[start], today)
                if not stops or stops[-1] | {"search_km": 0} != search:
                    stops.append(search)
                stops[-1]["search_km"] += self.search_km
            while today * day < elapsed + minutes - 1e-6:
                share = (today * day - elapsed) / minutes
                at = terrain.points[start] if start == end else _along(terrain.line(move), share)
                stops.append(self._stop("camp", start if share < 0.5 else end, at, today))
                today += 1
            if terrain.places[end] in sights:
                sights.remove(terrain.places[end])
                stops.append(self._stop("look", end, terrain.points[end], today))
            elapsed += minutes
        return stops

    def _stop(self, kind: str, point: int, at: np.ndarray, day: int) -> dict[str, Any]:
        location = str(self.problem.locations[self.terrain.places[point]])
        lon, lat = round((float(at[0]) + 180) % 360 - 180, 6), round(float(at[1]), 6)
        return {
            "kind": kind,
            "lon": lon,
            "lat": lat,
            "location": location,
            "day": day,
            "search_km": 0,
        }


def _best_passed(route: Route, yields: np.ndarray) -> list[int]:
    searched = {here for here, there in pairwise(route.locations) if here == there}
    passed = sorted(set(route.locations) - searched - {route.locations[0]})
    return sorted(passed, key=lambda place: -yields[place])[: max(STOPS - len(searched), 0)]


def _along(line: np.ndarray, share: float) -> np.ndarray:
    line = np.unwrap(line, period=360, axis=0)
    gone = np.r_[0, np.hypot(*np.diff(line, axis=0).T).cumsum()]
    return np.array([np.interp(share * gone[-1], gone, axis) for axis in line.T])

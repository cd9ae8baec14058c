"""The router beside PyVRP, on synthetic hills with known curves."""

import time

import numpy as np
import pyvrp
from pyvrp.stop import MaxRuntime
from scipy.ndimage import gaussian_filter
from scipy.sparse import csgraph, csr_array

import rankedcucb as rc

from .measure import SEED, check, shown

PARKS = {  # side, posts, patrols from each, hours for each
    "One post": (16, 1, 6, 7),
    "Day walks": (24, 4, 6, 7),
    "Expeditions": (40, 3, 3, 28),
    "Large": (70, 20, 10, 8),
}
REPEATS, LEVELS = 2, 8
PRIZE = 1e6  # PyVRP does well only where prizes dwarf the cost of distance.
WORTHWHILE = (1, 2)  # The kilometres offered to PyVRP, for each one that its patrols can walk.


def park(
    rng: np.random.Generator, side: int, posts: int, patrols: int, hours: int
) -> tuple[rc.Problem, np.ndarray]:
    def patches(width: float) -> np.ndarray:
        values = gaussian_filter(rng.normal(size=(side, side)), width).ravel()
        return values / values.std()

    xy, heights = np.mgrid[:side, :side].reshape(2, -1).T, 0.12 * patches(1.5)
    around = (xy[:, None] + np.mgrid[-1:2, -1:2].reshape(2, -1).T).reshape(-1, 2)
    inside = ((around >= 0) & (around < side)).all(axis=1)
    start, end = np.arange(len(xy)).repeat(9)[inside], around[inside] @ [side, 1]
    km = np.hypot(*(xy[end] - xy[start]).T).clip(min=1)
    kmh = 3.4 * np.exp(-3.5 * np.abs((heights[end] - heights[start]) / km + 0.05))
    homes = rng.choice(len(xy), posts, replace=False).tolist()
    problem = rc.Problem(
        np.ones((len(xy), 1)),
        max_effort=LEVELS,
        reward_weight=1,
        paths=rc.Paths(start, end, km, np.ceil(60 * km / kmh)),
        posts=[rc.Post(home, patrols, 60 * hours) for home in homes],
    )
    snares = np.exp(0.9 * patches(2.5) + 0.4 * rng.normal(size=len(xy)))
    return problem, snares[:, None] * -np.expm1(-0.2 * np.arange(LEVELS + 1))


def worth(problem: rc.Problem, curves: np.ndarray, walks: list[list[int]]) -> float:
    paths, effort = problem.paths, np.zeros(len(problem))
    lengths = csr_array((paths.km, (paths.start, paths.end)))
    for walk in walks:
        for ends in (walk[:-1], walk[1:]):
            effort += np.bincount(ends, lengths[walk[:-1], walk[1:]] / 2, len(effort))
    return float((np.diff(curves) * (effort[:, None] - np.arange(LEVELS)).clip(0, 1)).sum())


def by_pyvrp(problem: rc.Problem, curves: np.ndarray, seconds: float, offered: int) -> list:
    """Each of the best kilometres in reach is an optional client; past a cell's first, it takes a
    search. Patrols go by the quickest ways, and are credited with all that they pass."""
    paths, homes = problem.paths, [post.location for post in problem.posts]
    graph = csr_array((paths.minutes, (paths.start, paths.end)))
    there, back = (csgraph.dijkstra(way, indices=homes) for way in (graph, graph.T))
    gains = np.diff(curves) * ((there + back).min(axis=0) <= problem.posts[0].minutes)[:, None]
    best = np.argsort(-gains.ravel())[: min(int(offered * problem.budget), (gains > 0).sum())]
    cell, level = np.divmod(best, LEVELS)
    sites = np.unique(np.r_[homes, cell])
    minutes, before = csgraph.dijkstra(graph, indices=sites, return_predecessors=True)
    times, searches = minutes[:, sites].astype(int), graph.diagonal().astype(int)
    clients = [
        pyvrp.Client(
            sites.searchsorted(c),
            service_duration=searches[c] if k else 0,
            prize=int(PRIZE * gains[c, k]),
            required=False,
        )
        for c, k in zip(cell, level, strict=True)
    ]
    teams = [
        pyvrp.VehicleType(
            post.patrols, start_depot=k, end_depot=k, shift_duration=int(post.minutes)
        )
        for k, post in enumerate(problem.posts)
    ]
    depots = [pyvrp.Depot(sites.searchsorted(home)) for home in homes]
    places = [pyvrp.Location(0, 0) for _ in sites]
    data = pyvrp.ProblemData(places, clients, depots, teams, [times], [times])
    params = pyvrp.SolveParams(penalty=pyvrp.PenaltyParams(max_penalty=10 * PRIZE))
    found = pyvrp.solve(data, MaxRuntime(seconds), collect_stats=False, params=params).best

    walks = []
    for route in filter(pyvrp.Route.is_feasible, found.routes()):
        walk = [homes[route.start_depot()]]
        stops = [(cell[stop.idx], level[stop.idx]) for stop in route.schedule() if stop.is_client()]
        for goal, k in [*stops, (walk[0], 0)]:
            way = [goal]
            while way[-1] != walk[-1]:
                way.append(before[sites.searchsorted(walk[-1]), way[-1]])
            walk += way[-2::-1] + ([goal] if k else [])
        walks.append(walk)
    return [walk for walk in walks if len(walk) > 1]


def main() -> None:
    rng, ratios = np.random.default_rng(SEED), []
    rc.best_routes(*park(rng, 8, 1, 1, 4)).bound()
    for name, sizes in PARKS.items():
        rows = []
        for _ in range(REPEATS):
            problem, curves = park(rng, *sizes)
            start = time.perf_counter()
            routes = rc.best_routes(problem, curves)
            took = time.perf_counter() - start
            theirs = max(
                worth(problem, curves, by_pyvrp(problem, curves, 10 * took, offered))
                for offered in WORTHWHILE
            )
            ours = worth(problem, curves, [route.locations for route in routes])
            rows.append((took, ours, theirs, routes.bound()))
        took, ours, theirs, bound = np.mean(rows, axis=0)
        ratios.append(ours / theirs)
        print(f"{name}: {shown(took)}; {ratios[-1]:.2f} of PyVRP's; bound +{bound / ours - 1:.1%}")
    check("ours / PyVRP's in ten times as long, mean", np.mean(ratios), least=1.08)

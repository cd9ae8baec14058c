"""Sectors, `max_sites`, floors and `max_loss` together at 70 locations, against HiGHS."""

import time

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

import rankedcucb as rc
from rankedcucb.solve.planner import Planner

from .measure import SEED, check, shown

N, LEVELS, GROUPS, MIXES = 70, 6, 4, 300


def mix(rng: np.random.Generator) -> tuple[rc.Problem, np.ndarray]:
    sectors, effort = int(rng.integers(2, 7)), np.arange(LEVELS + 1) / LEVELS
    shapes = (
        effort ** rng.uniform(0.3, 1, (N, 1)),
        effort ** rng.uniform(0.3, 3, (N, 1)),
        effort * rng.random((N, LEVELS + 1)).cumsum(axis=1),
    )
    by_sector = dict(enumerate(rng.integers(2, 8, sectors)))
    problem = rc.Problem(
        rng.random((N, GROUPS)) ** rng.choice([1, 3, 8]),
        max_effort=LEVELS,
        sector=np.arange(N) % sectors,
        budget=dict(enumerate(rng.uniform(6, 30, sectors))),
        cost=rng.uniform(1, 2, N) if rng.random() < 0.5 else 1,
        access_cost=rng.uniform(0, 2, N) * rng.integers(2),
        max_sites=by_sector if rng.random() < 0.5 else int(rng.integers(4, 25)),
        floors={g: rng.uniform(0.3, 0.75) for g in range(rng.integers(1, GROUPS), GROUPS)},
        max_loss=rng.choice([0.02, 0.05, 0.1, 0.2]),
    )
    return problem, rng.lognormal(0, 0.6, (N, 1)) * shapes[rng.integers(3)]


def highs(planner: Planner, values: np.ndarray) -> float | None:
    """The best value under the same promises, or None if no plan keeps them."""
    rules, curves = planner.problem.rules, planner.curves

    def at_most(use: np.ndarray, most: np.ndarray) -> LinearConstraint:
        cells = ((rules.sector * (len(most) > 1)).repeat(LEVELS + 1), np.arange(values.size))
        use = np.broadcast_to(use, values.shape).ravel()
        return LinearConstraint(sparse.csr_array((use, cells)), ub=most)

    promises = [*planner.floors[0], planner.loss_promise(planner.problem.max_loss)]
    constraints = [
        LinearConstraint(sparse.kron(sparse.eye(N), np.ones((1, LEVELS + 1))), 1, 1),
        at_most(rules.costs, rules.budgets),
        at_most(1.0 * (rules.steps > 0), rules.max_sites),
        *(LinearConstraint((p.weights[:, None] * curves).ravel(), p.least) for p in promises),
    ]
    answer = milp(
        -values.ravel(),
        constraints=constraints,
        integrality=1,
        bounds=Bounds(0, 1),
        options={"mip_rel_gap": 0.001},
    )
    return -answer.fun if answer.success else None


def compare(seed: int) -> tuple[float, float, float]:
    """Our shortfall, as a share: NaN if both find no plan. Our seconds, and HiGHS's."""
    problem, curves = mix(np.random.default_rng([SEED, seed]))
    planner = Planner(problem, curves, curves.copy)
    values, start = problem.priority_weights[:, None] * curves, time.perf_counter()
    try:
        ours = values[np.arange(N), planner.plan().levels].sum()
    except rc.InputError:
        ours = -np.inf
    middle = time.perf_counter()
    best = highs(planner, values)
    shortfall = np.nan if best is None else (best - ours) / abs(best)
    return shortfall, middle - start, time.perf_counter() - middle


def main() -> None:
    compare(MIXES)  # Compiles.
    short, ours, theirs = np.transpose([compare(seed) for seed in range(MIXES)])
    print(f"{np.isfinite(short).sum()} of {MIXES} mixes have a plan")
    print(f"Median: {shown(np.median(ours))}; HiGHS {shown(np.median(theirs))}")
    print(f"Slowest: {shown(ours.max())}; HiGHS {shown(theirs.max())}")
    check("worst shortfall from HiGHS, in %", 100 * np.nanmax(short), most=0.5)
